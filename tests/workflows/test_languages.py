import pandas as pd
import pytest

from sentivar_spark import SentivarError, commands, label_texts
from sentivar_spark.report.terminal import findings
from tests import german

ENGLISH = "Nimbo has been sending my parcels to the wrong address for three weeks and nobody answers the phone"


@pytest.fixture
def reviews(tmp_path):
    english = pd.DataFrame({"date": "2020-01-02 10:00", "text": [f"{ENGLISH} {n}" for n in range(210)], "stars": 1})
    pd.concat([german.reviews(), english]).to_csv(tmp_path / "reviews.csv", index=False)
    return {"input": tmp_path / "reviews.csv", "target": "nimbo", "output": tmp_path / "out"}


def test_a_german_story_explains_a_shift_in_german_posts(spark, reviews):
    result = commands.run(**reviews, language="de", label_column="stars").findings
    assert result.counts.dropped == {"other_language": 210}
    assert "The language filter dropped 10.0% of the posts." in next(findings(result))
    (variation,) = result.variations
    reason = variation.reasons[0]
    assert (variation.start.day, reason.posts) == (9, 90)  # Its words have one stem.
    assert reason.name in german.FAILURES
    assert not {"die", "nicht", "mit", "keine"} & set(reason.words)


def test_german_facets_are_stems_that_are_no_stop_words(spark, reviews):
    facets = commands.facets(**reviews, language="German", label_column="stars", facet="Preis").findings.facets
    assert facets[0].posts == german.reviews()["text"].str.contains("Preis").sum()
    assert {example.sentiment for example in facets[0].examples} == {"negative", "neutral", "positive"}
    assert not {"die", "der", "ich", "ist", "mit"} & {word for facet in facets for word in facet.words}


def test_a_model_learns_german(tmp_path):
    german.reviews().to_csv(tmp_path / "reviews.csv")
    trained = commands.train(input=tmp_path / "reviews.csv", target="nimbo", output=tmp_path / "de.npz")
    assert trained.own.accuracy > 0.95 > 0.6 > trained.shipped.accuracy
    texts = ["Mit der App bin ich sehr zufrieden", "Mit der App gibt es nur Ärger"]
    assert label_texts(texts, model=str(tmp_path / "de.npz")) == ["positive", "negative"]


def test_a_run_that_drops_every_post_for_its_language_says_so(spark, tmp_path):
    german.reviews(days=1).to_csv(tmp_path / "reviews.csv")
    with pytest.raises(SentivarError, match=r"All 150 posts were dropped for their language.*--language de"):
        commands.run(input=tmp_path / "reviews.csv", target="nimbo", output=tmp_path / "out")
    assert not (tmp_path / "out" / "report.html").exists()


def test_a_run_that_drops_most_posts_for_their_language_warns(spark, reviews):
    assert "Most posts are in another language" in commands.run(**reviews).findings.warnings[-1]


@pytest.mark.parametrize(
    ("language", "message"), [("de", "knows only English. For German, give"), ("germn", "Did you mean 'german'")]
)
def test_a_language_that_cannot_be_labelled_is_refused(reviews, language, message):
    with pytest.raises(SentivarError, match=message):
        commands.run(**reviews, language=language)
