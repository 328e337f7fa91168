import random

import pandas as pd
import pyarrow as pa
import pytest

from sentivar_spark.stories.fitted import Profile
from sentivar_spark.stories.texts import Texts
from sentivar_spark.stories.wording import put_in_words
from sentivar_spark.text.content import copy_keys
from sentivar_spark.text.tokens import tokenise
from tests.talk import SUBJECTS, talk

TOLLS = [
    "The council says Harbour Bridge tolls will double in March because of repair costs",
    "So Harbour Bridge tolls will double and nobody asked us",
    "Harbour Bridge Tolls Will Double, Council Says https://t.co/a",
    "I can't believe the bridge tolls are going up again",
    "Double tolls on the Harbour Bridge? I'll take the ferry",
    "My commute over the bridge is bad enough without new tolls",
    "Drivers are furious about the tolls on the Harbour Bridge #tolls",
]


def stems(words):
    return Texts(tokenise(pa.array([words]))).stems.tolist()


def wording(texts, risen, angles=(), given=None):
    """Put some posts into words. The `risen` words are rare elsewhere."""
    tokens = tokenise(pa.array(texts, pa.string()))
    posts = pd.DataFrame({"text": texts, "tokens": tokens.to_pylist(), "copy": copy_keys(tokens)})
    profile = Profile(dict.fromkeys(stems(risen), 0.002), {}, list(map(stems, angles)), given)
    return put_in_words(posts.assign(key=range(len(texts))), profile, len(texts))


def shown(words):
    return [words.text, *words.examples, *(angle.text for angle in words.angles)]


def test_a_name_is_a_whole_clause_with_the_main_words():
    assert wording(TOLLS, "harbour bridge tolls double council").name.startswith("Harbour Bridge tolls will double")


def test_a_name_keeps_a_denial():
    texts = [f"The mayor will not resign {when}" for when in ("today", "this year", "over the leak", "at all")]
    assert wording(texts, "mayor resign").name.startswith("Mayor will not resign")


def test_a_name_has_no_denial_that_only_one_post_makes():
    texts = [f"{who} calls the harbour audit damning" for who in ("The mayor", "A judge", "My paper", "Everyone")]
    assert "not" not in wording([*texts, "The harbour audit is not damning"], "harbour audit damning").name


def test_a_name_never_ends_on_an_article_even_where_a_post_does():
    texts = ["The mayor broke the parking rules for a https://t.co/a"] * 3
    assert wording(texts, "mayor broke parking rules").name == "Mayor broke the parking rules"


def test_a_petition_is_named_by_what_it_asks_for():
    petition = "City Council: Build a safe cycle lane on Mill Road - Sign the Petition! https://chng.it/"
    texts = [f"{petition}{number}" for number in range(40)] + ["Please sign this petition to the City Council"]
    assert "cycle lane" in wording(texts, "city council build safe cycle lane mill road sign petition").name


def test_a_broad_story_is_not_named_by_one_copied_headline():
    places, headline = ["north", "south", "east", "west", "centre", "suburbs"], "Actor rescues puppy from flood"
    forms = ["The flood has closed roads in the {}", "Roads in the {} are closed by the flood", "Flood in the {}"]
    name = wording(
        [form.format(place) for form in forms for place in places] + [headline] * 5,
        "flood roads closed actor rescues puppy",
    ).name
    assert "flood" in name.lower()
    assert "puppy" not in name


@pytest.mark.parametrize("subject", SUBJECTS)
@pytest.mark.parametrize("seed", range(3))
def test_shuffled_words_still_get_a_name_with_the_lead_word(subject, seed):
    assert subject in wording(talk(100, subject, seed), SUBJECTS[subject]).name.lower()


def test_a_copied_text_is_quoted_by_its_commonest_wording():
    usual = [f"Save the library! https://t.co/{number}" for number in range(5)]
    assert wording(["Save the library 📚📚 @ann"] * 2 + usual + TOLLS[:2], "save library").text in usual


def test_a_copied_text_is_quoted_by_its_original_and_not_a_retweet():
    assert wording(["RT @ann: Save the library"] * 5 + ["Save the library"], "save library").text == "Save the library"


def test_the_typical_post_is_prose_and_not_a_list_of_tags():
    tags = "#harbour #bridge #tolls #double #council #traffic #news https://t.co/b"
    assert wording([tags, *TOLLS], "harbour bridge tolls double council").text in TOLLS


@pytest.mark.parametrize("is_given", [False, True])
def test_no_post_is_shown_twice(is_given):
    texts = talk(30, "battery") + talk(30, "camera")
    subjects = [SUBJECTS["battery"], SUBJECTS["camera"]]
    given = wording(texts, " ".join(subjects), subjects).angles[0].text if is_given else None
    words = wording(texts + [f"RT @ann: {text}" for text in texts], " ".join(subjects), subjects, given)
    assert len(words.angles) == 2
    assert len({text.removeprefix("RT @ann: ") for text in shown(words)}) == len(shown(words))


@pytest.mark.parametrize(
    "texts",
    [
        [""],
        [" ", "🎉🎉", "https://t.co/a"],
        ["the of and"],
        ["x" * 500],
        ["The bridge is closed. " * 100_000],
        ["大桥今天关闭了", "पुल आज बंद है", "Мост сегодня закрыт"],
        ["ßßßß ßßßß ßßßß ßßßß ßßßß ßßßß ßßßß ßßßß ßßßß ßßßß ßßßß ßßßßß"],
    ],
    ids=["empty", "no words", "stop words", "one long word", "two megabytes", "other scripts", "capitals are longer"],
)
def test_odd_posts_get_a_name(texts):
    assert 0 < len(wording(texts, "bridge").name) <= 60


def test_any_posts_get_a_short_name_and_the_same_words_each_time():
    chance = random.Random(0)
    marks = [",", "…", "?", "(", ")", "&", "\n", "🎉", "#", "$NMBO", "@ann", "RT", "'s", "3.5", "İ", "_", "-", "\0"]
    stock = " ".join(TOLLS).split() + 3 * marks
    for _ in range(60):
        texts = [" ".join(chance.choices(stock, k=chance.randrange(25))) for _ in range(chance.randint(1, 12))]
        risen = " ".join(chance.choices(stock, k=4))
        words = wording(texts, risen, ["bridge tolls", "council ferry"])
        assert 0 < len(words.name) <= 60
        assert words.name == " ".join(words.name.split())
        assert len(set(shown(words))) == len(shown(words))
        assert set(shown(words)) <= set(texts)
        assert words == wording(texts, risen, ["bridge tolls", "council ferry"])
