"""Reading the public data sets of labelled texts."""

import csv
from pathlib import Path

import pandas as pd


def labelled(data: Path, name: str) -> pd.DataFrame:
    """Return the labelled data set of this name, with the columns `label`, `topic` and `text`."""
    return pd.read_csv(data / "sentiment" / f"{name}.tsv.gz", sep="\t", quoting=csv.QUOTE_NONE, keep_default_na=False)
