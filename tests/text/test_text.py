import pyarrow as pa
import pytest

from sentivar_spark.text.content import copy_keys, learn_vocabulary
from sentivar_spark.text.slang import translate
from sentivar_spark.text.tokens import split, tokenise


def tokens(*texts):
    return tokenise(pa.array(texts, pa.string()))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("fish &amp; chips &lt;3", " fish chips <3"),
        ("fish &amp;amp; chips &#x2764;", " fish chips ❤"),
        ("I don’t like it", " i don't like it"),
        ("See https://t.co/x?a=1, www.example.org or pic.twitter.com/Ab\u00a0now", " see or now"),
        ("@a https://t.co/x", " @a"),
        ("sad💔💔:( #Tag's", " sad 💔 💔 :( #tag"),
        ("❤️👏🏽", " ❤ 👏"),
        ("Cafe\u0301 CAFÉ", " café café"),
        (None, ""),
    ],
)
def test_tokens(text, expected):
    assert tokens(text).to_pylist() == [expected]


def test_slang_becomes_standard_words():
    words, corpus = translate(split(tokens("idk u", "", "tea 💔")))
    assert words.take(corpus.words).to_pylist() == ["i", "don't", "know", "you", "tea", "sad", ":("]
    assert corpus.starts.tolist() == [0, 4, 4, 7]


def test_words_are_stemmed_for_the_fit_and_spelt_as_people_wrote_them():
    vocabulary, corpus = learn_vocabulary(tokens("the batteries died", "my batteries!", "a #battery 2009", "alone"))
    assert vocabulary == (["batteri"], ["batteries"])
    assert corpus.starts.tolist() == [0, 1, 2, 3, 3]


def test_a_retweet_and_a_copy_with_its_own_link_share_their_originals_key():
    text = "Win a brand new phone this week by following us and sharing this post with all your friends"
    keys = copy_keys(tokens(text, f"RT @shop: {text}", f"@bob {text} 17 http://t.co/b", f"{text} and foes"))
    assert keys[0] == keys[1] == keys[2] != keys[3]
