"""`sentivar facets`, through a real session."""

import pandas as pd
import pytest

from sentivar_spark import commands
from sentivar_spark.facets import analysis
from sentivar_spark.spark import fits
from tests.facets.reviews import FACETS, TONES, reviews

POSTS = reviews(3000)
TRUTH = pd.crosstab(POSTS["facet"], POSTS["tone"], normalize="index")


def facets(folder, posts, **options):
    posts.to_csv(folder / "reviews.csv", index=False)
    return commands.facets(input=folder / "reviews.csv", output=folder / "out", **options)


@pytest.fixture(scope="module")
def discovered(spark, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:  # So that the fit is on a sample, and the posts are decoded in parts.
        patch.setattr(analysis, "SAMPLE", 1500)
        patch.setattr(fits, "PART", 1000)
        result = facets(tmp_path_factory.mktemp("facets"), POSTS[["date", "text"]])
    own = {
        name: next(row for row in result.summary["facets"] if row["words"][0] in words)
        for name, words in FACETS.items()
    }
    return result, own


def test_each_facet_is_found_once_with_its_shares(discovered):
    result, own = discovered
    for name, facet in own.items():
        assert set(facet["words"][:5]) == set(FACETS[name])
        assert facet["posts"] == (POSTS["facet"] == name).sum()
        assert [facet[tone] for tone in TONES] == pytest.approx(TRUTH.loc[name].tolist(), abs=0.05)
    assert not {"terrible", "good", "love", "great"} & {
        word for row in result.summary["facets"] for word in row["words"]
    }


def test_the_examples_have_their_facet_and_their_tone(discovered):
    for name, facet in discovered[1].items():
        assert {example["sentiment"] for example in facet["examples"]} == set(TONES)
        for example in facet["examples"]:
            assert example["text"].split()[1] in FACETS[name]
            assert example["text"].endswith(tuple(TONES[example["sentiment"]]))


def test_a_burst_shows_in_its_bucket(discovered):
    result, own = discovered
    dynamics = result.dynamics.set_index(["facet", "sentiment", "bucket"]).sort_index()
    for sentiment in ("negative", "neutral"):
        words = dynamics.loc[own["battery"]["facet"], sentiment]["words"]
        assert words.idxmax().day == 7
        assert words.max() > 3 * words.median()
    battery = dynamics.loc[own["battery"]["facet"]].unstack(0)
    assert battery["strength", "neutral"].idxmax().day == 7
    assert (
        battery["strength", "negative"].tolist()
        == (battery["words", "negative"] / battery["words", "positive"]).tolist()
    )
    screen = dynamics.loc[own["screen"]["facet"]]["words"].unstack(0)
    assert (screen["positive"] > 2 * screen["negative"]).all()
    assert screen["negative"].max() < 3 * screen["negative"].median()


def test_seeded_facets_keep_their_names_and_undated_posts_have_no_dynamics(spark, tmp_path):
    result = facets(tmp_path, POSTS[["text"]], facet=["Power=battery,chargers", "nothing=unheard of"])
    power, nothing, *others = result.summary["facets"]
    assert (power["name"], power["seeded"], power["target"]) == ("Power", True, "all")
    assert [power[tone] for tone in TONES] == pytest.approx(TRUTH.loc["battery"].tolist(), abs=0.05)
    assert (nothing["name"], nothing["posts"], nothing["positive"]) == ("nothing", 0, None)
    assert not {word for other in others for word in other["words"][:3]} & set(FACETS["battery"])
    assert result.dynamics.empty
    assert result.series.empty


def test_a_blank_date_loses_no_post(spark, tmp_path):
    result = facets(tmp_path, POSTS[["date", "text"]].assign(date=POSTS["date"].where(POSTS.index % 2 == 0))[:400])
    assert (len(result.posts), result.series["posts"].sum()) == (400, 200)


def test_posts_with_no_words_have_no_facets(spark, tmp_path):
    result = facets(tmp_path, pd.DataFrame({"id": [1, 2], "text": ["@a https://t.co/x", "the"]}))
    assert "No facet stands out" in repr(result)
