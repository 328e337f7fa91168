import random

import numpy as np
import pytest

from sentivar_spark.text.grammar import CLAUSE, COMMAND, FRAGMENT, NOUN_PHRASE, read
from sentivar_spark.text.lettering import in_sentence_case
from sentivar_spark.text.passages import joined, passages_of


def kind(sentence, phrase):
    words, first = sentence.split(), len(sentence[: sentence.index(phrase)].split())
    return read([words]).kinds(np.array([first]), np.array([first + len(phrase.split()) - 1]))[0].argmax()


@pytest.mark.parametrize("recase", [str, str.lower, str.upper, str.title])
@pytest.mark.parametrize(
    ("phrase", "expected"),
    [
        ("the council will close the library", CLAUSE),
        ("the library", NOUN_PHRASE),
        ("The mayor says the council", FRAGMENT),
        ("the council will close the", FRAGMENT),
        ("will close the library", FRAGMENT),
    ],
)
def test_the_grammar_tells_whole_phrases_from_fragments_in_any_letter_case(recase, phrase, expected):
    assert kind(recase("The mayor says the council will close the library in March"), recase(phrase)) == expected


def test_the_grammar_knows_a_command():
    assert kind("Keep the library open", "Keep the library open") == COMMAND


def test_a_passage_is_read_the_same_whatever_is_read_with_it():
    passages = [text.split() for text in ("Tolls will double", "The bridge is closed again", "Hello")]
    alone = read(passages[1:2]).kinds(np.array([0, 1]), np.array([3, 4]))
    assert read(passages).kinds(np.array([3, 4]), np.array([6, 7])) == pytest.approx(alone, abs=1e-4)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("RT @ann: @bob BREAKING: Tolls double. See https://t.co/x", ["Tolls double", "See"]),
        ("Nimbo $NMBO cuts 20% of its U.S. staff", ["Nimbo cuts 20% of its U.S. staff"]),
        ("Nimbo, $NMBO, cuts jobs (again) on Jan. 6", ["Nimbo cuts jobs on Jan. 6"]),
        ('Dr. Roe "quits" Marks &amp; Sons, at last 🎉 good', ["Dr. Roe quits Marks & Sons, at last", "good"]),
        ("The bridge will be clo…", ["The bridge will be …"]),
        ("🎉 https://t.co/x", []),
    ],
)
def test_posts_are_cut_into_passages_without_their_noise(text, expected):
    assert [joined(passage.words) for passage in passages_of(text)] == expected


@pytest.mark.parametrize(
    ("phrase", "others", "expected"),
    [
        ("NIMBO'S EPHONE PLANT IS CLOSED", ["I like Nimbo and its ePhone"], "Nimbo's ePhone plant is closed"),
        ("Protests Erupt At The Factory In Germany", [], "protests erupt at the factory in Germany"),
        ("the FBI must NOT close the case", [], "the FBI must not close the case"),
        ("we want the #library back", [], "we want the library back"),
        ("crowds fill regent park", ["We had lunch in Regent Park", "I park here"], "crowds fill Regent Park"),
    ],
)
def test_a_phrase_is_put_into_sentence_case(phrase, others, expected):
    words = phrase.split()
    assert joined(in_sentence_case(words, range(len(words)), [words, *map(str.split, others)])) == expected


def test_sentence_case_changes_nothing_but_case_and_hashes():
    chance = random.Random(0)
    stock = ["Nimbo’s", "IT'S", "#Toll", "$nmbo", "@Ann", "4-FOR-1", "U.S.", "&", ",", "_", "大桥", "ePhone", "a", "I"]
    for _ in range(100):
        words = chance.choices(stock, k=chance.randint(1, 8))
        spelt = in_sentence_case(words, range(len(words)), [words])
        assert [word.lower().lstrip("#") for word in spelt] == [word.lower().lstrip("#") for word in words]
