"""Sentences that a label of the whole post's tone gets wrong. The model wasn't trained on any of them."""

import pytest

from sentivar_spark import label_texts
from training.labels.examples import PATTERN_SENTENCES
from training.labels.patterns import sentences

NOT_NEGATIVE = "neutral", "positive"
CASES = [
    ("Left Nimbo for Zephyrail and never looked back", "Nimbo", ["negative"]),
    ("Left Nimbo for Zephyrail and never looked back", "Zephyrail", ["positive"]),
    ("We dumped Nimbo for Zephyrail in May and life is easier", "Nimbo", ["negative"]),
    ("We dumped Nimbo for Zephyrail in May and life is easier", "Zephyrail", ["positive"]),
    ("Proud of the NHS, ashamed of this government", "nhs", ["positive"]),
    ("Proud of the NHS, ashamed of this government", "government", ["negative"]),
    ("I admire the firefighters and despise their bosses", "firefighters", ["positive"]),
    ("Two hours on hold with Nimbo. Thanks for the help!", "Nimbo", ["negative"]),
    ("Nimbo logs me out as soon as I open it", "Nimbo", ["negative"]),
    ("Nimbo forgets my playlists after each restart", "Nimbo", ["negative"]),
    ("Not bad at all", None, NOT_NEGATIVE),
    ("That isn't a bad idea", None, NOT_NEGATIVE),
    ("Six weeks in and no problems", None, NOT_NEGATIVE),
    ("The soup wasn't dreadful either", None, NOT_NEGATIVE),
    ("Nobody likes the new Nimbo app", "Nimbo", ["negative"]),
    ("Nimbo beats estimates and raises its forecast", "Nimbo", ["positive"]),
    ("Nimbo tops analysts' predictions on strong demand", "Nimbo", ["positive"]),
    ("The POS terminal is at the front desk", None, ["neutral"]),
    ("Our POS system takes cards and cash", None, ["neutral"]),
    ("@Nimbo it is the account with my work address", "Nimbo", ["neutral"]),
    ("Nimbo kept us waiting at the gate until midnight. Great work!", "Nimbo", ["negative"]),
    ("No one in our office is happy with Nimbo", "Nimbo", ["negative"]),
]
STILL_WRONG = [("@Nimbo Android 12, on the tablet", "Nimbo", ["neutral"])]
KNOWN_LIMIT = pytest.mark.xfail(reason="The model reads a tone into many short answers.", strict=True)


@pytest.mark.parametrize(
    ("text", "target", "right"), CASES + [pytest.param(*case, marks=KNOWN_LIMIT) for case in STILL_WRONG]
)
def test_the_label_is_toward_the_target(text, target, right):
    assert label_texts([text], targets=[target])[0] in right


def test_none_of_them_shares_five_words_in_a_row_with_the_training_patterns():
    def runs(texts):
        lists = (text.lower().replace("nimbo", "tarvex").replace(",", "").split() for text in texts)
        return {tuple(words[at : at + 5]) for words in lists for at in range(max(len(words) - 4, 1))}

    assert not runs(text for text, _, _ in CASES + STILL_WRONG) & runs(sentences(PATTERN_SENTENCES, seed=0)["text"])
