"""The main job: scan, label, track, explain, publish."""

import pyarrow as pa

from sentivar_spark import tables
from sentivar_spark.explain.explanation import Assignments, Explainer
from sentivar_spark.explain.groups import fit_and_count
from sentivar_spark.intake import Intake
from sentivar_spark.job import Summary, run_job
from sentivar_spark.reasons.method import Method
from sentivar_spark.report.sentences import plural
from sentivar_spark.report.summary import last_bucket, listed_fits, listed_targets, listed_variations
from sentivar_spark.sentiment.labeller import Labeller
from sentivar_spark.settings import RunSettings
from sentivar_spark.sifted import Sifted
from sentivar_spark.tracking.variations import near_variations, variations_in


def run(settings: RunSettings) -> Summary:
    """Publish a run in the output folder, and give its summary."""
    labeller, method = Labeller.of(settings), Method(settings.seed, settings.as_paper)
    clock = settings.bucket, settings.timezone

    def analyse(sifted: Sifted) -> Summary:
        kept, run = sifted.kept, sifted.run
        series = kept.select(tables.SERIES.names)
        run.save("series", series)
        found = {row["variation"]: row for row in variations_in(series, *clock, method.as_paper).to_pylist()}
        assignments = Assignments(run.folder / "assignments", tables.ASSIGNMENTS, run.scratch / "assigned")
        explainer = Explainer(found, method, labeller, assignments)

        message = f"Looking for the reasons of {plural(len(found), 'shift')}"
        with sifted.progress.stage("explain", message, "fit") as gauges:
            shelf = sifted.shelf({id: (method, own) for id, own in _posts_of(found, kept).items()}, gauges)
            posts = sifted.posts(near_variations(found.values()))
            outcome = fit_and_count(posts, explainer.windows(), explainer, *clock, shelf)
        made = sifted.save(explainer.rows(outcome), tables.EXPLAINED, assignments=tables.ASSIGNMENTS)
        failed = [
            {name: found[id][name] for name in ("variation", "target", "sentiment", "start", "end")} | {"error": error}
            for id, error in sorted(outcome.errors.items())
        ]
        return {
            "fits": listed_fits(shelf, failed),
            "targets": listed_targets(labeller.targets, kept),
            "last_bucket": last_bucket(sifted.tallies, settings),
            "variations": listed_variations(made, outcome.errors),
        }

    return run_job("run", settings, lambda cache: [Intake(settings.input, settings, labeller, cache)], analyse)


def _posts_of(variations: dict[str, Summary], kept: pa.Table) -> dict[str, object]:
    """What changes if any post of a variation's windows does."""
    digests = {(row["target"], row["bucket"]): row["digest"] for row in kept.to_pylist()}
    return {
        id: [
            [(start.timestamp(), digests[own["target"], start]) for start in own[name]] for name in ("before", "during")
        ]
        for id, own in variations.items()
    }
