import pyarrow as pa
import pytest

from sentivar_spark.errors import SentivarError
from sentivar_spark.ingest.targets import parse_targets
from sentivar_spark.text.normalise import normalise
from sentivar_spark.text.tokens import tokenise


@pytest.mark.parametrize(
    ("keyword", "mentions", "others"),
    [
        (
            "apple",
            ["APPLE!", "#Apple", "@apple", "$APPLE", "Apple’s", "an\napple💔"],
            ["pineapple", "apples", "apple_fan", "appleé"],
        ),
        ("apple", ["apple http://x.co/a"], ["http://apple.com/a", "www.x.org/apple", "bit.ly/apple"]),
        ("south*", ["Southern", "#southwest", "south"], ["portsmouth", "thesouth"]),
        ("c++", ["I write C++.", "c++17"], ["c", "abc++", "ccc"]),
        ("at&t", ["AT&T", "AT&amp;T"], ["at t", "that&t"]),
        ("$aapl", ["buy $AAPL"], ["aapl", "$aaplx"]),
        ("o'brien", ["O'Brien", "O’Brien", "O&#39;Brien"], ["brien"]),
        ("beyoncé", ["BEYONCÉ", "Beyonce\u0301", "beyonc&eacute;"], ["beyonc", "beyoncée"]),
        ("new york", ["New  York", "new\nyork", "#NewYork"], ["new yorker", "york new"]),
        ("a.b(c", ["a.b(c"], ["axb(c"]),
        ("東京", ["今日は東京です"], ["京東"]),
    ],
)
def test_keywords_are_whole_words_of_text(keyword, mentions, others):
    (target,) = parse_targets([keyword])
    found = target.mentioned_in(normalise(pa.array(mentions + others)))
    assert found.tolist() == [True] * len(mentions) + [False] * len(others)


def test_an_exclusion_leaves_the_post_out():
    (target,) = parse_targets(["apple=apple,iphone"], ["apple=apple pie"])
    assert target.mentioned_in(normalise(pa.array(["my iPhone", "Apple Pie!"]))).tolist() == [True, False]


def test_every_form_of_the_name_is_hidden():
    (target,) = parse_targets(["shop=best,best buy,nimb*,c++"])
    tokens = tokenise(pa.array(["Best Buy best @best #Nimbos is bestial, says C++", "best"]))
    assert target.hidden_in(tokens).to_pylist() == [" is bestial . says", ""]


@pytest.mark.parametrize(("targets", "exclude"), [(["a="], []), (["=a"], []), (["*"], []), (["apple"], ["aple=pie"])])
def test_a_target_that_can_match_nothing_or_everything_is_refused(targets, exclude):
    with pytest.raises(SentivarError):
        parse_targets(targets, exclude)
