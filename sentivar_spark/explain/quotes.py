"""Where each post that the report quotes came from."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any, NamedTuple

import pandas as pd


class Quote(NamedTuple):
    text: str
    seconds: int | None
    id: str | None
    author: str | None
    link: str | None

    def row(self) -> dict[str, Any]:
        return self._asdict() | {"time": None if self.seconds is None else datetime.fromtimestamp(self.seconds, UTC)}


def find_quotes(posts: pd.DataFrame, texts: Iterable[str]) -> list[Quote]:
    """The earliest post with each text."""
    found = posts[posts["text"].isin(set(texts))].sort_values(["seconds", "key"]).drop_duplicates("text")
    rows = found[list(Quote._fields)].itertuples(index=False)
    return [Quote(text, None if pd.isna(seconds) else int(seconds), *rest) for text, seconds, *rest in rows]
