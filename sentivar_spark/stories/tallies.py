"""Assigned posts → the counts that reasons are sized by. Parts are tallied apart, and then merged."""

import numpy as np
import pandas as pd
import pyarrow as pa

from sentivar_spark.text.strings import hashes

FEW_AUTHORS = 3
_CELL = ["window", "bucket", "sentiment"]


def tally_posts(posts: pd.DataFrame) -> pd.DataFrame:
    """The posts of each story, angle, subject and faded subject, and of them `all`, by window, bucket and sentiment."""
    cells = posts.groupby([*_CELL, "story", "angle", "subject", "faded"]).size().reset_index(name="posts")
    tallies = cells.assign(all=0).melt([*_CELL, "posts"], var_name="kind", value_name="number")
    return tallies[tallies["number"] >= 0]


def merge_tallies(parts: list[pd.DataFrame]) -> pd.DataFrame:
    tallies = pd.concat(parts).groupby([*_CELL, "kind", "number"], as_index=False)["posts"].sum()
    return tallies.assign(bucket=pd.to_datetime(tallies["bucket"], unit="s", utc=True))


def tally_voices(posts: pd.DataFrame) -> pd.DataFrame:
    """How many of each story's posts have each `copy` key and each author. It is all numbers, to stay small."""
    story, during = posts["story"].to_numpy(np.int16), (posts["window"] == "during").to_numpy()
    authors = hashes(pa.array(posts["author"].fillna(""), pa.large_string()))
    copies = pd.DataFrame({"story": story, "during": during, "is_author": False, "voice": posts["copy"].to_numpy()})
    signed = copies.assign(is_author=True, voice=authors)[posts["author"].notna().to_numpy() & during]
    return pd.concat([copies, signed]).value_counts(sort=False).astype(np.int32).reset_index(name="posts")


def merge_voices(parts: list[pd.DataFrame]) -> pd.DataFrame:
    """How each story's posts are spread over texts and over authors."""
    rows = []
    for (story, during, is_author), voices in pd.concat(parts).groupby(["story", "during", "is_author"]):
        posts = np.sort(voices.groupby("voice", sort=False)["posts"].sum().to_numpy(np.int64))[::-1]
        names = story, "during" if during else "before", "author" if is_author else "copy"
        rows.append((*names, len(posts), posts[0], posts[:FEW_AUTHORS].sum(), np.sqrt(posts).sum()))
    return pd.DataFrame(rows, columns=["story", "window", "kind", "distinct", "top", "leading", "weight"])
