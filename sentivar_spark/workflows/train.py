"""`sentivar train`: read the user's labelled posts, and write a model that is adapted to them."""

from collections.abc import Iterator
from itertools import chain, islice

import pandas as pd

from sentivar_spark.errors import SentivarError, UsageError
from sentivar_spark.ingest.formats import Unusable
from sentivar_spark.ingest.layout import Health, Layout
from sentivar_spark.ingest.plan import plan
from sentivar_spark.ingest.sources import Fields
from sentivar_spark.ingest.streams import blamed_on
from sentivar_spark.ingest.survey import find_files
from sentivar_spark.sentiment import models
from sentivar_spark.sentiment.training import Trained, adapt
from sentivar_spark.settings import TrainSettings
from sentivar_spark.store.storage import Location

MOST_RECORDS = 2_000_000


def train(settings: TrainSettings) -> Trained:
    """Write the model, and return how it scored."""
    output = Location.of(settings.output)
    if output.exists() and not _is_model(settings.output):
        raise UsageError(
            f"{output} is there already and is no model, so it won't be replaced. Choose another --output."
        )
    records = _read(settings)
    model, trained = adapt(records[records["dropped"].isna()], settings.seed)
    output.write_bytes(model.dump())
    return trained._replace(dropped=records["dropped"].value_counts().to_dict())


def _is_model(path: str) -> bool:
    try:
        return bool(models.read(path))
    except SentivarError:
        return False


def _read(settings: TrainSettings) -> pd.DataFrame:
    """Return each record's `text` and `label`, or the reason why it is `dropped`."""
    files = [file for file in find_files(settings.input) if str(file.location) != str(Location.of(settings.output))]
    layouts = (layout for _, own in plan(files, settings, alone=len(files) == 1).layouts for layout in own)
    rows = list(islice(chain.from_iterable(map(_rows, layouts)), MOST_RECORDS + 1))
    if len(rows) > MOST_RECORDS:
        raise SentivarError(f"Training takes at most {MOST_RECORDS:,} records. Give it a sample.")
    return pd.DataFrame(rows, columns=["text", "label", "dropped"])


def _rows(layout: Layout) -> Iterator[tuple[str | None, str | None, str | None]]:
    health = Health()
    with blamed_on(layout):
        for number, post in enumerate(layout.records(), 1):
            health.seen = number
            meaning = post if isinstance(post, Unusable) else layout.interpret(post)
            if isinstance(meaning, Unusable):
                health.note(number, meaning)
                yield None, None, meaning.reason
            elif isinstance(post, Fields):
                _, sentiment = meaning
                yield post.text, sentiment, None if post.text.strip() else "empty"
        health.check()
