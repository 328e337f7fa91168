"""One fit of a foreground against its background, without Spark."""

import numpy as np
import pytest

from sentivar_spark.stories import rules, search
from sentivar_spark.stories.wording import put_in_words
from tests.sentences import LUGGAGE, STRIKE, sentences
from tests.talk import talk, tokenised

BACKGROUND = talk(900, seed=1) + talk(300, "camera", seed=1)
USUAL = talk(300) + talk(100, "camera")
DEFAULT = search.TestedSearch()


def found(foreground, background=BACKGROUND, how=DEFAULT):
    """Return each subject's profile and wording, and each foreground post's subject or -1."""
    posts = tokenised(foreground)
    contrast = search.Contrast.of(posts, tokenised(background))
    subjects = how.find(contrast, seed=0, sweeps=30).subjects
    scores = rules.scores(contrast.texts, [subject.rule for subject in subjects], contrast.foreground)
    assigned = rules.best_columns(scores)
    posts = posts.assign(copy=contrast.texts.copies[contrast.foreground], key=range(len(posts)))
    own = [posts[assigned == number] for number in range(len(subjects))]
    return [
        (one.profile, put_in_words(rows, one.profile, len(rows))) for one, rows in zip(subjects, own, strict=True)
    ], assigned


def test_each_event_is_one_subject_and_an_old_one_is_none():
    subjects, assigned = found(talk(120, "battery") + talk(40, "roaming") + USUAL)
    assert [wording.words[0] for _, wording in subjects] == ["battery", "roaming"]
    assert (assigned == [0] * 120 + [1] * 40 + [-1] * 400).mean() > 0.98
    assert "battery" in subjects[0][1].text


def test_two_events_that_share_their_anger_stay_apart():
    angry = [f"{text} furious outrage" for text in talk(80, "battery") + talk(80, "roaming")]
    subjects, assigned = found(angry + USUAL)
    assert len(subjects) == 2
    assert len(set(assigned[:80])) == len(set(assigned[80:160])) == 1


def test_the_angles_of_one_subject_are_counted_under_it():
    texts = [f"minister {text}" for text in talk(120, "roaming") + talk(80, "prize")]
    ((_, wording),), _ = found(texts + USUAL)
    assert wording.words[0] == "minister"
    assert {"roaming", "prize"} <= {word for angle in wording.angles for word in angle.words[:2]}


@pytest.mark.parametrize("seed", range(3))
def test_sentences_that_share_a_meaning_and_no_word_are_one_subject(seed):
    lost, strike = sentences(90, LUGGAGE, seed), sentences(50, STRIKE, seed)
    subjects, assigned = found(lost + strike + sentences(500, seed=seed), sentences(1500, seed=seed))
    assert len(subjects) == 2
    of_lost, of_strike = (np.bincount(own + 1).argmax() - 1 for own in (assigned[:90], assigned[90:140]))
    assert (assigned == [of_lost] * 90 + [of_strike] * 50 + [-1] * 500).mean() > 0.97


def test_posts_that_open_alike_as_a_forms_do_are_not_copies():
    opening = "dear sir or madam I am writing to you about the following matter which concerns"
    forms = [f"{opening} {text}" for text in talk(500, "battery")]
    subjects, assigned = found(forms + USUAL)
    assert len(subjects) == 1
    assert (assigned == [0] * 500 + [-1] * 400).mean() > 0.98


@pytest.mark.parametrize("word", ["atm", "pos", "govt", "737", "s&p", "q3"])
def test_slang_a_number_or_a_short_name_can_name_a_subject(word):
    ((_, wording),), _ = found([f"{word} {text}" for text in talk(60, seed=7)] + USUAL)
    assert wording.words[0] == word
    assert word in wording.name.lower()


@pytest.mark.parametrize(("added", "has_substance"), [("#mondaymood", False), ("#mondaymood tram derailed", True)])
def test_a_tag_that_people_add_to_their_usual_talk_has_no_substance(added, has_substance):
    ((profile, _),), _ = found([f"{text} {added}" for text in talk(100, seed=7)] + USUAL)
    assert profile.has_substance == has_substance


@pytest.mark.parametrize("seed", range(2, 7))
def test_noise_has_no_subject(seed):
    assert found(talk(300, seed=seed) + talk(100, "camera", seed=seed))[0] == []
    assert found(sentences(500, seed=seed), sentences(1500, seed=seed))[0] == []


def test_the_papers_rule_finds_subjects_even_in_noise():
    subjects, assigned = found(USUAL, how=search.PaperSearch())
    assert len(subjects) > 2
    assert (assigned >= 0).any()


@pytest.mark.parametrize("texts", [["https://t.co/x"] * 50, ["", "!"], ["lonely"], []])
def test_no_subject_is_made_of_nothing(texts):
    assert found(texts)[0] == []
