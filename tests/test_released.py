"""What released versions stored still opens, whole."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from sentivar_spark import commands, label_texts, open_run
from tests.talk import usual_day

RELEASED = Path(__file__).parent / "released"


@pytest.mark.parametrize("name", ["0.1.0", "0.2.0/run", "0.2.0/facets", "0.2.0/compare"])
def test_a_folder_opens_with_its_summary_and_every_table(name):
    result, stored = open_run(RELEASED / name), json.loads((RELEASED / name / "summary.json").read_text())
    assert result.summary == stored
    for folder in (path for path in (RELEASED / name / stored["run"]).iterdir() if path.is_dir()):
        pd.testing.assert_frame_equal(getattr(result, folder.name), pd.read_parquet(folder))
    assert len(result.posts) == result.findings.counts.kept
    word = (result.facets if "facets" in name else result.reasons)["words"][0][0]
    assert word in repr(result)
    assert word in result._repr_html_()


@pytest.mark.parametrize("name", ["0.1.0", "0.2.0/run", "0.2.0/compare"])
def test_the_posts_of_a_stored_reason_are_exported(name, tmp_path):
    result = open_run(RELEASED / name)
    reason = result.reasons.iloc[0]
    assert result.export(tmp_path / "posts.csv", reason.get("variation")) == reason["posts"]


@pytest.mark.parametrize("name", ["0.1.0", "0.2.0/run"])
def test_a_stored_run_is_sliced_and_explained(name, tmp_path):
    result = open_run(RELEASED / name)
    variation = result.findings.variations[0]
    assert len(result.posts_of(variation.variation, window="before")) == variation.posts_before
    explained = commands.explain(results=RELEASED / name, variation=variation.variation, output=tmp_path)
    assert explained.findings.reasons[0].words[0] == variation.reasons[0].words[0]


def test_a_new_run_replaces_the_spreadsheets_of_an_old_one_and_knows_its_shifts(spark, tmp_path):
    out = shutil.copytree(RELEASED / "0.2.0" / "run", tmp_path / "out")
    posts = pd.concat(usual_day(number, event="battery" if number == 6 else None) for number in range(1, 8))
    posts.to_csv(tmp_path / "posts.csv", index=False)
    old = open_run(out).findings
    new = commands.run(input=tmp_path / "posts.csv", target="nimbo", label_column="label", output=out).findings
    assert [(variation.new, variation.first_seen) for variation in new.variations] == [(False, old.run)]
    assert pd.read_csv(out / "variations.csv")["new"].tolist() == [False]


def test_a_model_file_gives_the_labels_that_it_gave():
    texts = ["battery charger smoke", "camera lens zoom", "screen pixels glass", "I love it so much"]
    labels = label_texts(texts, model=str(RELEASED / "0.2.0" / "model.npz"))
    assert labels == ["negative", "positive", "neutral", "positive"]
