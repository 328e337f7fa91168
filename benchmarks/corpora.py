"""The real tweets that the benchmarks draw on."""

from functools import cache
from pathlib import Path

import pandas as pd
import pyarrow as pa

from sentivar_spark.text.content import copy_keys
from sentivar_spark.text.tokens import tokenise

FOLDERS = {"london": "covid-london-2020", "trump": "trump-may-2023", "aapl": "aapl-2020-2022"}


@cache
def tweets(data: Path, name: str) -> pd.DataFrame:
    """A corpus's `time`, `text`, `tokens` and `copy` key."""
    paths = sorted((data / "corpora" / FOLDERS[name]).iterdir())
    tables = [pd.read_csv(path) if ".csv" in path.name else pd.read_json(path, lines=True) for path in paths]
    table = pd.concat(tables).rename(columns={"date": "time", "created_at": "time"}).dropna(subset="text")
    table = table.drop_duplicates(["time", "text"]).reset_index()
    return with_tokens(pd.DataFrame({"time": pd.to_datetime(table["time"], utc=True), "text": table["text"]}))


def with_tokens(posts: pd.DataFrame) -> pd.DataFrame:
    tokens = tokenise(pa.array(posts["text"]))
    return posts.assign(tokens=tokens.to_pylist(), copy=copy_keys(tokens))
