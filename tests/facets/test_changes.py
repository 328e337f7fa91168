import pytest

from sentivar_spark.facets.changes import is_coherent


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("battery charging call", True),
        ("nurses doctors colleagues", True),
        ("#qzxtag #qzxothertag", True),
        ("virus bottle perfume", False),
        ("uk across highest", False),
        ("sister door calendar", False),
    ],
)
def test_a_facet_is_coherent_if_its_words_are_close_in_meaning(name, expected):
    assert is_coherent(name.split()) == expected
