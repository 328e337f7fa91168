import gzip
import json

import pytest
from click.testing import CliRunner

from sentivar_spark.cli import main
from tests.ingest.reading import Reading, snap

TIME = "2020-01-01 00:00:00"
TEXTS = [f"nimbo {number} " + "so long " * 40 for number in range(8000)]
FILES = {
    "snap": snap(*((TIME, "ann", text.strip()) for text in TEXTS)),
    "table": "A title\n\ndate;text\n" + "".join(f'{TIME};"{text}\né"\n' for text in TEXTS),
    "array": json.dumps([{"date": TIME, "text": text} for text in TEXTS], indent=1),
}


def test_the_parts_have_each_files_posts_in_order(spark, tmp_path):
    (tmp_path / "in").mkdir()
    for name, content in FILES.items():
        (tmp_path / "in" / f"{name}.gz").write_bytes(gzip.compress(content.encode()))
    command = ["split", "--input", str(tmp_path / "in"), "--output", str(tmp_path / "parts"), "--part-size", "1"]
    assert CliRunner().invoke(main, command, catch_exceptions=False).exit_code == 0
    for name in FILES:
        parts = sorted((tmp_path / "parts").glob(f"{name}.*"))
        assert len(parts) > 1
        assert [text for part in parts for text in Reading(part).texts] == Reading(tmp_path / "in" / f"{name}.gz").texts
    assert "not an empty folder" in CliRunner().invoke(main, command).output


@pytest.mark.usefixtures("spark")
def test_a_file_that_is_cut_short_leaves_no_parts(tmp_path):
    (tmp_path / "a.gz").write_bytes(gzip.compress((FILES["snap"] * 5).encode())[:-100])
    command = ["split", "--input", str(tmp_path / "a.gz"), "--output", str(tmp_path / "parts"), "--part-size", "1"]
    assert CliRunner().invoke(main, command).exit_code == 3
    assert not list((tmp_path / "parts").glob("[!.]*"))
