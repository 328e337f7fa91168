"""Stories and reasons from end to end. One run has a target for each case, with 24 days of usual talk."""

import pandas as pd
import pytest
from click.testing import CliRunner

from sentivar_spark import commands
from sentivar_spark.cli import main
from tests.sentences import LUGGAGE, sentences
from tests.talk import day, talk

PETITION = "Give every nurse a proper mask and gown - sign the petition now"
TONES = ("neg", "neu", "pos")


def usual(name, number):
    """Return a day's groups of usual posts. The target `liked` has hardly a negative one."""
    write = sentences if name == "airline" else talk
    sizes = (1, 60, 120) if name == "liked" else (60, 60, 60)
    return [
        (name, tone, write(size, seed=3 * number + at))
        for at, (tone, size) in enumerate(zip(TONES, sizes, strict=True))
    ]


def in_all_tones(name, subject, count, seed=0):
    texts = talk(count, subject, seed)
    return [(name, tone, texts[at::3]) for at, tone in enumerate(TONES)]


def petition(count):
    return [("plea", "neu", [f"{PETITION} http://t.co/{count}x{at}" for at in range(count)])]


EVENTS = {
    "twice": {12: [*in_all_tones("twice", "battery", 90), *in_all_tones("twice", "roaming", 45)]},
    "week": {number: in_all_tones("week", "battery", 36, number) for number in range(11, 18)},
    "liked": {12: [("liked", "neg", talk(300, "battery"))]},
    "airline": {12: [("airline", "neg", sentences(120, LUGGAGE))]},
    "plea": {
        9: petition(150),
        10: petition(90),
        16: [*petition(170), ("plea", "neu", [f"{PETITION[:-22]} - firma la petizione"])],
    },
    "against": {12: [("against", "neg", talk(200, "battery")), ("against", "pos", talk(60, "prize"))]},
    "bare": {12: [("bare", "neg", talk(150, seed=99), "[deleted]")]},
    "nameless": {12: [("nameless", "neg", talk(100, "battery"), "[deleted]")]},
}


@pytest.fixture(scope="module")
def folder(spark, tmp_path_factory):
    folder = tmp_path_factory.mktemp("stories")
    for number in range(1, 25):
        rows = [day(number, *usual(name, number), *own.get(number, [])) for name, own in EVENTS.items()]
        pd.DataFrame(row for own in rows for row in own).to_csv(folder / f"{number}.csv", index=False)
    return folder


@pytest.fixture(scope="module")
def result(folder):
    return commands.run(input=folder, target=list(EVENTS), label_column="label", output=folder / "out")


def stories(result, target):
    return [story for story in result.findings.stories if story.target == target]


def shifts(result, target):
    return sorted((own for own in result.findings.variations if own.target == target), key=lambda own: own.start)


def test_two_events_of_one_day_are_two_stories_though_no_share_moved(result):
    found = [(story.words[0], story.start.day, story.end.day, story.posts) for story in stories(result, "twice")]
    assert found == [("battery", 12, 13, pytest.approx(90, abs=3)), ("roaming", 12, 13, pytest.approx(45, abs=3))]
    assert [story.points for story in stories(result, "twice")] == pytest.approx([0, 0], abs=1)
    assert shifts(result, "twice") == []


def test_one_event_over_a_week_is_one_story_that_is_counted_on_every_day(result):
    (story,) = stories(result, "week")
    assert [point.bucket.day for point in story.timeline] == list(range(11, 18))
    assert [point.posts for point in story.timeline] == pytest.approx([36] * 7, abs=2)


def test_every_post_is_linked_to_its_story_and_can_be_exported(result, folder, tmp_path):
    linked = result.posts["story"].value_counts().to_dict()
    assert linked == {story.story: story.posts for story in result.findings.stories}
    assert pd.read_csv(folder / "out" / "stories.csv", dtype=str)["story"].tolist() == result.stories["story"].tolist()

    (story,) = stories(result, "week")
    command = ["export", "--results", str(folder / "out"), "--output", str(tmp_path / "posts.csv"), "--story"]
    assert CliRunner().invoke(main, [*command, story.story]).exit_code == 0
    assert pd.read_csv(tmp_path / "posts.csv")["text"].str.contains("battery").sum() == 7 * 36
    assert f"Did you mean '{story.story}'" in CliRunner().invoke(main, [*command, story.story[1:]]).output


def test_a_liked_brands_first_crisis_is_the_reason_and_gets_the_shift_and_no_more(result):
    ((shift,), (story,)) = shifts(result, "liked"), stories(result, "liked")
    (reason,) = shift.reasons
    assert (reason.story, reason.name, reason.kind) == (story.story, story.name, "new")
    assert reason.points == pytest.approx(shift.points, rel=0.02)
    assert story.points < -90


def test_complaints_with_no_word_in_common_are_one_reason(result):
    (shift,) = shifts(result, "airline")
    (reason,) = shift.reasons
    assert reason.points == pytest.approx(shift.points, rel=0.1)


def test_a_petition_that_returns_is_one_story_by_many_people_in_its_commonest_wording(result):
    (story,) = stories(result, "plea")
    assert (story.start.day, story.peak.day, story.copies, story.few_authors) == (9, 16, True, False)
    assert story.text.startswith(f"plea {PETITION}")
    assert "shared by" in repr(result)
    first, second = (shift.reasons[0] for shift in shifts(result, "plea"))
    assert first.story == second.story == story.story
    assert second.began == story.start
    # The first wave is no part of the second's calm days, and is still on its timeline.
    assert {point.bucket.day: point.posts for point in second.timeline}.items() >= {9: 150, 10: 90, 11: 0}.items()


def test_a_story_that_pulled_the_other_way_is_in_the_same_sum(result):
    (shift,) = shifts(result, "against")
    assert [(reason.words[0], reason.points > 0) for reason in shift.reasons] == [("battery", True), ("prize", False)]
    assert sum(reason.points for reason in shift.reasons) == pytest.approx(shift.points, abs=1)


def test_a_shift_with_no_story_shows_untested_themes(result):
    (shift,) = shifts(result, "bare")
    assert (shift.reasons, stories(result, "bare")) == ([], [])
    assert shift.remainder == shift.points
    assert [theme.name for theme in shift.themes] == result.themes.query("target == 'bare'")["name"].tolist() != []


def test_a_deleted_author_is_no_author(result):
    (story,) = stories(result, "nameless")
    assert (story.posts, story.few_authors) == (pytest.approx(100, abs=3), False)
    assert (story.authors or 0) <= 3


def test_a_finished_story_keeps_its_id_as_days_are_added(result, folder):
    earlier = commands.run(
        input=folder,
        target=["twice", "liked", "week"],
        label_column="label",
        until="2020-01-14",
        output=folder / "early",
    )
    ids = {(story.target, story.words[0]): story.story for story in earlier.findings.stories}
    assert len(ids) == 4
    assert ids.items() <= {(story.target, story.words[0]): story.story for story in result.findings.stories}.items()
