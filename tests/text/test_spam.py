import pyarrow as pa
import pytest

from sentivar_spark.text.spam import is_tag_list

TAGS = " ".join(f"#tag{letter}" for letter in "abcdefghijkl")


@pytest.mark.parametrize(
    ("text", "is_spam"),
    [
        ("Join our room for alerts $AAA $BBB $CCC $DDD $EEE $FFF", True),
        (f"Follow me {TAGS}", True),
        ("The five largest are $AAA $BBB $CCC $DDD and $EEE", False),
        ("It cost $5, then $6, $7, $8, $9, $10 and now $11", False),
        (f"We walked along the whole coast today and took far too many photos of it {TAGS}", False),
        ("See https://example.org/$a/$b/$c/$d/$e/$f", False),
        ("", False),
    ],
)
def test_an_advert_is_known_by_its_list_of_tags(text, is_spam):
    assert is_tag_list(pa.array(["plain", text], pa.large_string())).tolist() == [False, is_spam]
