import json

import pandas as pd
import pytest
from click.testing import CliRunner

from sentivar_spark.cli import main
from tests.talk import talk

pytestmark = pytest.mark.usefixtures("spark")


def compare(folder, foreground, background, *options):
    paths = {"--foreground": foreground, "--background": background, "--output": "out"}
    arguments = [part for option, name in paths.items() for part in (option, str(folder / name))]
    result = CliRunner().invoke(main, ["compare", *arguments, *options], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    summary = json.loads((folder / "out" / "summary.json").read_text())
    return summary, pd.read_parquet(folder / "out" / summary["run"] / "assignments")


def write_documents(folder, *kinds):
    """Each kind is how many documents there are, and the subjects that each has a paragraph on."""
    folder.mkdir()
    for number, subjects in enumerate(subjects for count, *subjects in kinds for _ in range(count)):
        seed = 1000 * len(folder.name) + number
        paragraphs = [" ".join(talk(6, seed=seed)), *(" ".join(talk(2, subject, seed)) for subject in subjects)]
        (folder / f"{number}.txt").write_text(",\n\n".join(paragraphs))


def test_undated_posts_with_no_duplicates_across_the_sides(tmp_path):
    posts = pd.DataFrame({"text": talk(300)}).rename_axis("id")
    posts.to_csv(tmp_path / "old.csv")
    pd.concat([posts, pd.DataFrame({"text": talk(50, "battery")})]).rename_axis("id").to_csv(tmp_path / "new.csv")
    summary, assignments = compare(tmp_path, "new.csv", "old.csv")
    assert summary["counts"] == {"read": 650, "kept": 650, "dropped": {}}
    (reason,) = summary["reasons"]
    assert (reason["words"][0], reason["posts"], reason["points"]) == ("battery", 50, pytest.approx(100 * 50 / 350))
    assert sorted(assignments["text"]) == sorted(talk(50, "battery"))


def test_one_text_file_is_a_post_on_each_line(tmp_path):
    (tmp_path / "new.txt").write_text("\n\n".join(talk(100)))
    (tmp_path / "old.txt").write_text("\n".join(talk(200)))
    summary, _ = compare(tmp_path, "new.txt", "old.txt")
    assert (summary["posts"], summary["reasons"]) == ({"foreground": 100, "background": 200}, [])


def test_folders_of_long_documents_with_and_without_the_users_candidates(tmp_path):
    write_documents(tmp_path / "new", (20, "battery", "roaming"), (15, "battery"), (25, "camera"))
    write_documents(tmp_path / "older", (50, "camera"), (50,))
    summary, _ = compare(tmp_path, "new", "older")
    assert [(reason["posts"], "battery" in reason["words"]) for reason in summary["reasons"]] == [(35, True)]

    (tmp_path / "aspects.txt").write_text("The camera and its lens\n\nRoaming fees\nBattery\nSomething unheard of\n")
    summary, assignments = compare(tmp_path, "new", "older", "--candidates", str(tmp_path / "aspects.txt"))
    found = [(reason["text"], reason["posts"], reason["posts_before"]) for reason in summary["reasons"]]
    assert found == [
        ("Battery", 35, 0),
        ("Roaming fees", 20, 0),
        ("Something unheard of", 0, 0),
        ("The camera and its lens", 25, 50),
    ]
    assert assignments["text"].duplicated().sum() == 20
