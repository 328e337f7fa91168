"""The comparing job: what one collection has that another lacks (Tan et al. 2014, sections 4.4 and 4.5)."""

from datetime import UTC, datetime
from typing import Any

from pyspark.sql import functions as F

from sentivar_spark import tables
from sentivar_spark.errors import RunError, SentivarError, UsageError
from sentivar_spark.explain.explanation import Assignments, Explainer
from sentivar_spark.explain.groups import fit_and_count
from sentivar_spark.ingest.streams import blamed_on
from sentivar_spark.ingest.targets import Target
from sentivar_spark.intake import Intake
from sentivar_spark.job import Summary, run_job
from sentivar_spark.reasons.method import Method
from sentivar_spark.report.summary import listed_fits, records_by
from sentivar_spark.sentiment.labeller import Labeller
from sentivar_spark.settings import CompareSettings
from sentivar_spark.sifted import Sifted
from sentivar_spark.store.storage import Location

MOST_CANDIDATES = 200

# The collections are explained as one variation, in which each is a day and every post has the one sentiment.
_DAYS = {"background": datetime(1970, 1, 1, tzinfo=UTC), "foreground": datetime(1970, 1, 2, tzinfo=UTC)}
_SAME = {"target": "", "sentiment": "any"}


def compare(settings: CompareSettings) -> Summary:
    """Publish a comparison in the output folder, and give its summary."""
    method = Method(settings.seed, settings.method == "paper", is_comparison=True, candidates=_candidates(settings))

    def intakes(cache: Location) -> list[Intake]:
        """Each side is a target that every text mentions, so a duplicate is never looked for across them."""
        labellers = {side: Labeller((Target(side, ()),), is_given=True) for side in _DAYS}
        return [Intake(getattr(settings, side), settings, labellers[side], cache) for side in _DAYS]

    def analyse(sifted: Sifted) -> Summary:
        sizes = dict.fromkeys(_DAYS, 0) | records_by("target", sifted.kept)
        for side in (side for side, size in sizes.items() if not size):
            raise SentivarError(f"The {side} has no texts. Check --{side}.")
        day = F.when(F.col("target") == "foreground", _DAYS["foreground"]).otherwise(_DAYS["background"])
        posts = sifted.posts().withColumns({"time": day, **{name: F.lit(value) for name, value in _SAME.items()}})
        assignments = Assignments(sifted.run.folder / "assignments", tables.COMPARED_ASSIGNMENTS, sifted.run.scratch)
        explainer = Explainer({"": _variation(sizes)}, method, assignments=assignments)
        with sifted.progress.stage("explain", "Comparing the collections", "fit") as gauges:
            shelf = sifted.shelf({"": (method, [sifted.digest(side) for side in _DAYS])}, gauges)
            outcome = fit_and_count(posts, explainer.windows(), explainer, "day", "UTC", shelf)
        for error in outcome.errors.values():
            raise RunError(f"The fit failed: {error}")
        made = sifted.save(explainer.rows(outcome), tables.COMPARED, assignments=assignments.schema)
        found = {name: made[name].to_pylist() for name in ("reasons", "topics")}
        return {"fits": listed_fits(shelf, []), "posts": sizes, **found}

    return run_job("compare", settings, intakes, analyse, also_depends=method.candidates)


def _candidates(settings: CompareSettings) -> tuple[str, ...]:
    if not settings.candidates:
        return ()
    file = Location.of(settings.candidates)
    if not file.is_file():
        raise UsageError(f"There is no file at {settings.candidates}. Check --candidates.")
    with blamed_on(file):
        lines = file.read_bytes().decode(settings.encoding).removeprefix("\ufeff").splitlines()
    candidates = tuple(dict.fromkeys(filter(None, map(str.strip, lines))))
    if not 0 < len(candidates) <= MOST_CANDIDATES:
        raise SentivarError(
            f"{file} has {len(candidates):,} candidates. Give it from 1 to {MOST_CANDIDATES}, one a line."
        )
    return candidates


def _variation(sizes: dict[str, int]) -> dict[str, Any]:
    windows = {"before": [_DAYS["background"]], "during": [_DAYS["foreground"]], "share_before": 1, "share_during": 1}
    counts = {"posts_before": sizes["background"], "posts_during": sizes["foreground"], "points": 0, "sure": True}
    return {"variation": "", **_SAME, **windows, **counts}
