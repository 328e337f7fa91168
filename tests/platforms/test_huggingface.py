"""The command with a real Hugging Face classifier, which is downloaded on first use."""

import subprocess

import pandas as pd
import pytest

from sentivar_spark import label_texts, open_run
from tests import german
from tests.outputs import BIN
from tests.platforms.running import ENVIRONMENT, sentivar

MODEL = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
MULTILINGUAL_MODEL = "nlptown/bert-base-multilingual-uncased-sentiment"
THINGS = ["plot", "cast", "ending", "music", "script", "pacing", "dialogue", "opening", "camera work", "editing"]
VERDICTS = {
    "negative": ["is leaden", "plods along", "is a slog", "never comes alive", "is dreadful"],
    "positive": ["is luminous", "crackles with wit", "is a marvel", "lingers beautifully", "is superb"],
}


@pytest.fixture
def reviews(tmp_path):
    rows = [
        {"date": f"2020-01-{day:02}", "text": f"{opening} {thing} of Nimbo {verdict}", "right": sentiment}
        for day, opening in enumerate(["The", "To me the", "I think the", "In the end the"], 1)
        for sentiment, verdicts in VERDICTS.items()
        for verdict in verdicts
        for thing in THINGS
    ]
    pd.DataFrame(rows).to_csv(tmp_path / "reviews.csv", index=False)
    return tmp_path / "reviews.csv"


def train(*arguments):
    done = subprocess.run([BIN / "sentivar", "train", *arguments], env=ENVIRONMENT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
    return done


def test_a_hugging_face_model_labels_a_run(reviews, tmp_path):
    sentivar(
        "--input", reviews, "--target", "nimbo", "--hf-model", MODEL, "--carry", "right", "--output", tmp_path / "out"
    )
    posts = open_run(tmp_path / "out").posts
    assert len(posts) == 400
    assert (posts["sentiment"] == posts["right"]).mean() > 0.9


def test_a_teachers_judgement_is_distilled(reviews, tmp_path):
    model = tmp_path / "model.npz"
    done = train("--input", reviews, "--target", "nimbo", "--teacher", MODEL, "--sample", "300", "--output", model)
    assert "kept 300. Dropped: 100 not_sampled" in done.stdout
    assert "against the teacher's labels" in done.stdout
    posts = pd.read_csv(reviews)
    own, shipped = (
        (posts["right"] == label_texts(posts["text"], file, ["nimbo"] * len(posts))).mean()
        for file in (str(model), None)
    )
    assert own > max(shipped, 0.9)


def test_german_posts_are_labelled_by_a_trained_model_and_by_a_hugging_face_one(tmp_path):
    german.reviews().to_csv(tmp_path / "reviews.csv", index=False)
    posts = "--input", tmp_path / "reviews.csv", "--target", "nimbo"
    train(*posts, "--output", tmp_path / "de.npz")
    sentivar(*posts, "--language", "de", "--model", tmp_path / "de.npz", "--output", tmp_path / "out")
    assert open_run(tmp_path / "out").reasons["name"][0] in german.FAILURES
    sentivar(*posts, "--language", "de", "--hf-model", MULTILINGUAL_MODEL, "--output", tmp_path / "other")
    assert open_run(tmp_path / "other").reasons["name"][0] in german.FAILURES
