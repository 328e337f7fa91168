import pyarrow as pa
import pytest
from sentivar_spark.stories.finding import find_stories
from sentivar_spark.stories.method import Method

from tests.talk import talk, tokenised

BACKGROUND = tokenised(talk(900, seed=1) + talk(300, "camera", seed=1))
USUAL = talk(300) + talk(100, "camera")


def stories(texts, **options):
    foreground = tokenised(texts)
    finding = find_stories(foreground, BACKGROUND, Method(**options))
    assigned = finding.scorer.assign(pa.array(foreground["tokens"]))["story"].to_numpy() if finding.scorer else None
    return finding.account, assigned


def test_each_event_is_one_story_and_an_old_subject_is_none():
    account, assigned = stories(talk(120, "battery") + talk(40, "roaming") + USUAL)
    assert [story.words[0] for story in account.stories.values()] == ["battery", "roaming"]
    assert (assigned == [0] * 120 + [1] * 40 + [-1] * 400).mean() > 0.98
    assert "battery" in account.stories[0].text


def test_two_events_that_share_their_anger_stay_apart():
    angry = [f"{text} furious outrage" for text in talk(80, "battery") + talk(80, "roaming")]
    account, assigned = stories(angry + USUAL)
    assert len(account.stories) == 2
    assert len(set(assigned[:80])) == len(set(assigned[80:160])) == 1


def test_the_angles_of_one_story_are_counted_under_it():
    texts = [f"minister {text}" for text in talk(120, "roaming") + talk(80, "prize")]
    account, _ = stories(texts + USUAL)
    (story,) = account.stories.values()
    assert story.words[0] == "minister"
    assert {"roaming", "prize"} <= {word for _, angle in account.angles.values() for word in angle.words[:2]}


@pytest.mark.parametrize("seed", range(2, 7))
def test_noise_has_no_story(seed):
    assert stories(talk(300, seed=seed) + talk(100, "camera", seed=seed))[0].stories == {}


def test_the_papers_rule_finds_stories_even_in_noise():
    account, assigned = stories(USUAL, as_paper=True)
    assert set(assigned) - {-1} == set(account.stories) != set()


@pytest.mark.parametrize("texts", [["@a https://t.co/x"] * 50, ["", "!"], ["lonely"], []])
def test_no_story_is_made_of_nothing(texts):
    assert stories(texts)[0].stories == {}
