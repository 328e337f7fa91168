"""The stages on a caller's session give what the commands give."""

from datetime import datetime
from pathlib import Path

import pandas as pd
import pytest
from chispa import assert_df_equality

from sentivar_spark import (
    SentivarError,
    commands,
    drop_floods,
    find_facets,
    find_posts,
    find_reasons,
    find_stories,
    find_variations,
    label_posts,
    sentiment_series,
)
from tests.facets.reviews import reviews
from tests.ingest.reading import Reading
from tests.outputs import table
from tests.talk import usual_day

MODEL = Path(__file__).parents[1] / "released" / "0.2.0" / "model.npz"


def rows(frame, *columns):
    return sorted(map(tuple, frame.select(*columns).collect()))


def test_the_stages_drop_the_same_duplicates_and_give_the_same_stories_and_reasons(spark, demo):
    read = [(post["seconds"], post["author"], post["text"]) for post in Reading(Path(demo.input[0])).posts]
    tweets = spark.createDataFrame(read, "seconds long, author string, text string")
    posts = (
        tweets.selectExpr("timestamp_seconds(seconds) time", "author", "text", "1 label")
        .transform(find_posts, ["Nimbo"])
        .transform(label_posts, ["Nimbo"])
    )
    assert len(set(read)) < len(read)
    assert posts.columns == ["time", "author", "text", "label", "target", "tokens", "sentiment"]
    assert posts.count() == (table(demo.output, "posts")["target"] == "Nimbo").sum()
    reasons = posts.transform(find_reasons, posts.transform(sentiment_series).transform(find_variations))
    expected = table(demo.output, "reasons").query("target == 'Nimbo'")[["variation", "reason", "text", "posts"]]
    assert rows(reasons, *expected) == sorted(map(tuple, expected.to_numpy().tolist()))

    expected = table(demo.output, "stories").query("target == 'Nimbo'")[["story", "name", "posts"]]
    assert rows(find_stories(posts), *expected) == sorted(map(tuple, expected.to_numpy().tolist()))


def test_posts_are_labelled_by_a_model_in_any_language_or_by_a_column(spark):
    foreign = "Los trenes de nimbo llegan tarde otra vez esta mañana y nadie nos explica nada"
    posts = spark.createDataFrame([("nimbo camera lens zoom", 1), (foreign, 5)], "text string, `my.stars` long")
    posts = posts.selectExpr("*", "'nimbo' target")
    assert rows(label_posts(posts, ["nimbo"]), "sentiment") == [("neutral",)]
    assert rows(label_posts(posts, ["nimbo"], model=MODEL), "sentiment") == [("positive",)]
    assert label_posts(posts, ["nimbo"], language="any").count() == 2
    given = label_posts(posts, ["nimbo"], label_column="my.stars")
    assert rows(given, "text", "sentiment") == [(foreign, "positive"), ("nimbo camera lens zoom", "negative")]
    with pytest.raises(SentivarError, match="'5' means no sentiment"):
        label_posts(posts, ["nimbo"], label_column="my.stars", label_map=["negative=1"])


@pytest.mark.parametrize("is_given", [False, True])
def test_facets_are_labelled_as_the_command_labels_them(spark, tmp_path, is_given):
    texts = reviews(400)["text"]
    written = pd.DataFrame({"text": "Nimbo: " + texts + ". " + texts[::-1].to_numpy(), "sentiment": "positive"})
    written.to_csv(tmp_path / "reviews.csv", index=False)
    labels = {"label_column": "sentiment"} if is_given else {"model": MODEL}
    expected = commands.facets(input=tmp_path / "reviews.csv", target="nimbo", output=tmp_path / "out", **labels).facets

    posts = find_posts(spark.createDataFrame(written.to_numpy().tolist(), list(written)), ["nimbo"])
    facets = find_facets(posts if is_given else label_posts(posts, ["nimbo"], model=MODEL), ["nimbo"])
    columns = ["name", "posts", "negative", "positive"]
    assert rows(facets, *columns) == sorted(map(tuple, expected[columns].to_numpy().tolist()))
    assert (expected["positive"] == 1).all() == is_given


@pytest.fixture(scope="module")
def labelled(spark):
    posts = pd.concat(usual_day(number, event="battery" if number == 6 else None) for number in range(1, 7))
    frame = spark.createDataFrame(posts[["date", "text", "label"]].to_numpy().tolist(), ["date", "text", "label"])
    frame = frame.selectExpr("timestamp(concat(date, 'Z')) time", "text", "label", "'nimbo' target")
    return label_posts(frame, ["nimbo"], label_column="label").persist()


def test_a_flood_is_dropped(labelled):
    flood = labelled.where("text like '%battery%'").selectExpr("*", "'bot' author")
    people = labelled.selectExpr("*", "text author")
    assert flood.count() == 100
    assert_df_equality(drop_floods(people.union(flood)), people, ignore_row_order=True, ignore_metadata=True)


@pytest.mark.parametrize("other", [{"timezone": "Asia/Tokyo"}, {"bucket": "hour"}, {"bucket": "week"}])
def test_another_clock_than_that_of_the_table_is_refused(labelled, other):
    series = sentiment_series(labelled)
    with pytest.raises(SentivarError, match="same bucket and timezone"):
        find_variations(series, **other)
    with pytest.raises(SentivarError, match="same bucket and timezone"):
        find_reasons(labelled, find_variations(series), **other)


def test_variations_of_other_posts_and_a_string_for_a_list_are_refused(labelled):
    variations = find_variations(sentiment_series(labelled))
    with pytest.raises(SentivarError, match="found in other posts"):
        find_reasons(labelled.where("label != 'pos'"), variations)
    with pytest.raises(TypeError, match="exclude_author is a list"):
        find_posts(labelled.drop("target"), ["nimbo"], exclude_author="bob")


def test_an_unknown_method_or_sentiment_is_named(labelled):
    with pytest.raises(SentivarError, match="Did you mean 'paper'"):
        find_variations(sentiment_series(labelled), method="Paper")
    with pytest.raises(SentivarError, match="sentiment must be one of"):
        find_variations(sentiment_series(labelled.selectExpr("target", "time", "label sentiment")))


def test_a_time_with_no_zone_is_on_the_zones_clock(spark):
    columns = "target string, time timestamp, sentiment string"
    instant = spark.createDataFrame([("a", datetime.fromisoformat("2020-01-01T23:30+09:00"), "neutral")], columns)
    wall_clock = instant.selectExpr("target", "timestamp_ntz'2020-01-01 23:30' time", "sentiment")
    series = (sentiment_series(posts, timezone="Asia/Tokyo") for posts in (instant, wall_clock))
    assert_df_equality(*series, ignore_row_order=True, ignore_nullable=True)
