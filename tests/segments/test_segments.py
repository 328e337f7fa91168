from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from sentivar_spark.report.breakdowns import shift_details
from sentivar_spark.schema.records import SENTIMENTS, extend
from sentivar_spark.schema.variations import ExplainedVariation, Variation
from sentivar_spark.segments.parts import parts_of
from sentivar_spark.segments.tones import segments_of

BEFORE, DURING = (datetime(2020, 1, day, tzinfo=UTC) for day in (1, 2))


def posts(random, bucket, segments):
    """Draw posts from each value's number of posts and its share of negative ones."""
    rows = [(value, random.random() < share) for value, (count, share) in segments.items() for _ in range(count)]
    table = pd.DataFrame(rows, columns=["value", "is_negative"])
    return table.assign(bucket=bucket, sentiment=table["is_negative"].map({True: "negative", False: "positive"}))


def cells_of(table):
    counts = pd.crosstab([table["value"], table["bucket"]], table["sentiment"]).reindex(
        columns=SENTIMENTS, fill_value=0
    )
    return counts.add_suffix("_posts").reset_index().assign(target="t", column="version", rated=0, stars=np.nan)


def explained(table):
    before, during = (table["is_negative"][table["bucket"] == bucket] for bucket in (BEFORE, DURING))
    variation = Variation(
        variation="v", target="t", sentiment="negative", start=DURING, end=DURING, before=[BEFORE], during=[DURING],
        share_before=before.mean(), share_during=during.mean(), points=100 * (during.mean() - before.mean()),
        points_low=None, points_high=None, sure=True, posts_before=len(before), posts_during=len(during),
    )  # fmt: skip
    segments, mixes = parts_of(variation, cells_of(table))
    return extend(variation, ExplainedVariation, remainder=0, segments=segments, mixes=mixes)


@pytest.mark.parametrize("seed", range(5))
def test_a_complaint_in_one_segment_is_placed_there(seed):
    random = np.random.default_rng(seed)
    usual = dict.fromkeys("abcde", (300, 0.25))
    complaints = posts(random, DURING, {"c": (400, 1)})
    table = pd.concat(
        [*(posts(random, BEFORE, usual) for _ in range(7)), posts(random, DURING, usual), complaints], ignore_index=True
    )
    found = explained(table)
    assert ([part.value for part in found.segments], found.mixes) == (["c"], [])
    assert found.segments[0].points == pytest.approx(100 * 400 * 0.75 / 1900, rel=0.1)


@pytest.mark.parametrize("seed", range(5))
def test_a_pure_change_of_mix_is_called_that(seed):
    random = np.random.default_rng(seed)
    before, during = {"web": (6000, 0.15), "app": (1500, 0.6)}, {"web": (800, 0.15), "app": (1600, 0.6)}
    found = explained(pd.concat([posts(random, BEFORE, before), posts(random, DURING, during)], ignore_index=True))
    assert found.mixes[0].points == pytest.approx(found.points, rel=0.15)
    assert shift_details(found)[0].startswith("It is a change in the mix of version")


def test_at_most_5_of_100_random_columns_give_a_finding():
    random, findings = np.random.default_rng(0), 0
    table = pd.concat(
        [posts(random, BEFORE, {"": (1500, 0.25)}), posts(random, DURING, {"": (300, 0.5)})], ignore_index=True
    )
    for _ in range(100):
        weights = random.dirichlet(np.ones(random.integers(2, 40)))
        table["value"] = random.choice(len(weights), len(table), p=weights).astype(str)
        found, segments = explained(table), segments_of(pa.Table.from_pandas(cells_of(table)))
        findings += bool(found.segments or found.mixes or any(segment.leans for segment in segments))
    assert findings <= 5
