import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentivar_spark import SentivarError
from sentivar_spark.facets.fit import FacetFit, fit_facets
from sentivar_spark.facets.seeds import parse_seeds
from sentivar_spark.sentiment.labeller import Labeller
from sentivar_spark.store.packing import pack, unpack
from sentivar_spark.text.language_filters import is_any_language
from sentivar_spark.text.sentences import split_sentences
from sentivar_spark.text.targets import EVERYTHING, parse_targets
from tests.facets.reviews import review, reviews

LABELLER = Labeller((EVERYTHING,), language_filter=is_any_language)


def labelled(texts):
    tokens, sentiments, _ = LABELLER.label(pa.array(texts), pa.repeat("all", len(texts)))
    return pd.DataFrame({"target": "all", "text": texts, "tokens": tokens.to_pylist(), "sentiment": sentiments})


def opinions(texts, *seeds, sample=None):
    fit = fit_facets(labelled(sample or texts), LABELLER, parse_seeds(seeds), 0, 0, 1)
    counts = unpack(pack(fit), FacetFit).scorer.tally(labelled(texts), LABELLER)
    return [
        (row.post, fit.facets[row.facet].name, row.sentiment)
        for row in counts.query(f"posts > 0 and facet < {len(seeds)}").itertuples()
    ]


def test_each_facet_of_a_document_gets_the_tone_of_its_own_sentences():
    random = np.random.default_rng(0)
    tones = {"screen": "positive", "battery": "negative"}
    long = ". ".join(review(random, facet, tones[facet]) for facet in ["screen"] * 5 + ["battery"] * 2)
    short = "I tried the battery. What an awful mess! The screen is lovely."
    found = opinions([long, short], "screen", "battery", sample=reviews(600)["text"].tolist())
    assert found == [(post, facet, tone) for facet, tone in tones.items() for post in (0, 1)]


@pytest.mark.parametrize("between", [". ", "<br />", "; ", ", ", " but "])
def test_a_facet_that_is_seeded_alone_gets_none_of_what_is_said_of_other_things(between):
    text = f"The screen is lovely{between}the battery is an awful, horrible mess"
    assert opinions([text], "screen", sample=reviews(600)["text"].tolist()) == [(0, "screen", "positive")]


def test_a_facet_is_judged_by_what_is_said_of_its_own_words():
    found = opinions(
        ["I love the screen but hate the battery"], "screen", "battery", sample=reviews(600)["text"].tolist()
    )
    assert found == [(0, "screen", "positive"), (0, "battery", "negative")]


def test_posts_in_another_language_make_no_facet_though_no_filter_dropped_them():
    words = ["hai", "aap", "nahi", "bahut", "karo", "mera", "kuch", "raha", "kyu", "bhi"]
    hindi = [" ".join(np.random.default_rng(seed).choice(words, 6, replace=False)) for seed in range(200)]
    fit = fit_facets(labelled(reviews(600)["text"].tolist() + hindi), LABELLER, (), 8, 0, 1)
    assert fit.facets
    assert not set(words) & set(fit.scorer.terms)


def test_a_seed_that_is_also_the_targets_keyword_is_not_hidden():
    labeller = Labeller(parse_targets(["all=speakers,echo"]))
    posts = labelled(["My Echo is a speaker", "Speakers again", "Echo echo"])
    fit = fit_facets(posts, labeller, parse_seeds(["speaker"]), 0, 0, 1)
    assert fit.scorer.tally(posts, labeller).query("posts > 0")["post"].tolist() == [0, 1]
    assert "echo" not in fit.scorer.terms


@pytest.mark.parametrize(
    ("seed", "mentions", "others"),
    [
        ("charge", ["Charging it", "#charged"], ["a charity"]),
        ("customer service", ["Customer  services", "#CustomerService"], ["a customer", "the service"]),
        ("batter*", ["batteries", "battered"], ["a bat"]),
        ("support", ["no support", "not much support"], ["suppose"]),
        ("pics", ["the pics"], ["the picks"]),
        ("set up", ["setup", "to set up"], ["a set"]),
        ("4", ["model 4"], ["model 44"]),
        ("c.d(e", ["c.d(e"], ["cxd e"]),
    ],
)
def test_a_seed_matches_its_own_forms(seed, mentions, others):
    assert [post for post, *_ in opinions(mentions + others, seed)] == list(range(len(mentions)))


@pytest.mark.parametrize("entry", ["a=", "=a", "a=--", "*"])
def test_an_empty_seed_is_refused(entry):
    with pytest.raises(SentivarError, match="empty name or word"):
        parse_seeds([entry])


def test_the_fit_does_not_depend_on_the_order_of_the_posts():
    posts = labelled(reviews(300)["text"].tolist())
    assert pack(fit_facets(posts, LABELLER, (), 5, 0, 2)) == pack(fit_facets(posts[::-1], LABELLER, (), 5, 0, 2))


def test_sentences_end_at_their_marks_and_not_at_titles_or_numbers():
    sentences, posts = split_sentences(
        pa.array(["Mr. Li paid 3.5 in the U.S. for it. Why?! Good.It works\n\nso far", ""])
    )
    assert sentences.to_pylist() == ["Mr. Li paid 3.5 in the U.S. for it.", "Why?!", "Good.", "It works", "so far", ""]
    assert posts.tolist() == [0] * 5 + [1]


@given(st.lists(st.text('ab A.!?\n"é', max_size=30), max_size=5))
def test_splitting_loses_nothing_but_space(texts):
    sentences, posts = split_sentences(pa.array(texts, pa.string()))
    for number, text in enumerate(texts):
        assert "".join("".join(sentences.filter(posts == number).to_pylist()).split()) == "".join(text.split())
