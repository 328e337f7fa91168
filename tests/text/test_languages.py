import pyarrow as pa
import pytest
import Stemmer

from sentivar_spark.text.content import subject_stems
from sentivar_spark.text.language_filters import _detector, is_in_dictionary, is_in_language
from sentivar_spark.text.languages import ENGLISH, LANGUAGES, language_named, language_of
from sentivar_spark.text.tokens import split, tokenise

LATE_TRAINS = {
    "en": "The trains are late again this morning and nobody tells us why",
    "de": "Die Züge haben heute Morgen schon wieder Verspätung und niemand sagt uns warum",
    "nl": "De treinen hebben vanochtend alweer vertraging en niemand vertelt ons waarom",
    "fr": "Les trains sont encore en retard ce matin et personne ne nous dit pourquoi",
    "es": "Los trenes llegan tarde otra vez esta mañana y nadie nos explica nada",
    "pt": "Os comboios estão outra vez atrasados esta manhã e ninguém nos diz porquê",
    "ru": "Поезда сегодня утром снова опаздывают, и никто не объясняет почему",
    "hi": "आज सुबह ट्रेनें फिर से देर से चल रही हैं और कोई नहीं बताता क्यों",
}


def passes(texts, language=ENGLISH, rule=is_in_language):
    texts = pa.array(texts, pa.large_string())
    return rule(texts, tokenise(texts), language).tolist()


@pytest.mark.parametrize("code", LATE_TRAINS)
def test_a_filter_keeps_its_own_language_and_posts_with_no_words(code):
    assert passes([*LATE_TRAINS.values(), "👍", ""], language_named(code)) == [
        *(own == code for own in LATE_TRAINS),
        True,
        True,
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Xhaka and Aubameyang are out, so Saka will start with Lacazette",
        "$NMBO $ZPHR $QRTX up again, NVDA and TSMC flat",
        "suberb",
        "verry gud app",
    ],
)
def test_names_tickers_and_slips_fail_the_papers_rule_but_are_english(text):
    assert (passes([text]), passes([text], rule=is_in_dictionary)) == ([True], [False])


@pytest.mark.parametrize(
    "text",
    [
        "Ye app bilkul kaam nahi karta hai",
        "aap se vinti hai ki ads kam karo",
        "Bahut bekar app hai, paisa wapas do",
        "非常难用的应用",
    ],
)
def test_hindi_in_latin_letters_and_a_script_with_no_spaces_are_not_english(text):
    assert passes([text]) == [False]


def test_every_language_can_be_stemmed_and_detected():
    assert {own.name for own in LANGUAGES} <= set(Stemmer.algorithms())
    assert all({own.code, *own.kin} & set(_detector().labels) for own in LANGUAGES)
    assert language_named("pt-BR") == language_named("Portuguese")


@pytest.mark.parametrize("language", LANGUAGES, ids=lambda language: language.code)
def test_tokens_tell_their_language_by_a_tag_that_is_no_word(language):
    tokens = language.tag(tokenise(pa.array(["Zephyrail <3"])))
    assert language_of(tokens) == language
    assert len(subject_stems(split(tokens).vocabulary, language).drop_null()) == 1


def test_an_elided_article_is_no_part_of_a_stem():
    stems = subject_stems(pa.array(["l'application", "applications", "c'est", "jusqu'ici"]), language_named("fr"))
    assert stems.to_pylist() == ["appliqu", "appliqu", None, None]
