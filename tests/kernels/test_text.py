import pyarrow as pa
from hypothesis import given, settings
from hypothesis import strategies as st

from sentivar_spark.sentiment.lexicon import word_valences
from sentivar_spark.sentiment.maxent import features
from sentivar_spark.text.tokens import hashes, tokenise
from sentivar_spark.text.vocabulary import encode
from tests.reference import text as reference

PIECES = [*"aasdo13 ' ’&@#:=-()[</3.,!?\n|_é東💔", "ooo", "'s", " (: ", "<3"]


@settings(max_examples=300)
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=25).map("".join), max_size=5))
def test_tokens_are_those_of_the_regular_expression(texts):
    assert [tokens.split() for tokens in tokenise(pa.array(texts, pa.string())).to_pylist()] == [
        reference.tokens(text) for text in texts
    ]


@given(st.lists(st.text(), min_size=2))
def test_hashes_are_fnv_also_in_a_slice(texts):
    assert hashes(pa.array(texts)[1:]).view("u8").tolist() == [reference.fnv(text) for text in texts[1:]]


@given(st.lists(st.lists(st.sampled_from(["good", "awful", "not", ".", "tea"]), max_size=9), min_size=1, max_size=4))
def test_each_feature_has_one_slot_of_its_own(posts):
    slots = features(encode(pa.array(posts, pa.list_(pa.string())))).indices.tolist()
    names = [name for post in posts for name in reference.features(post, word_valences(), {"not"}, {"."})]
    assert len(set(zip(names, slots, strict=True))) == len(set(names)) == len(set(slots))
