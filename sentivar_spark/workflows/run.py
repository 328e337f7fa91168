"""`sentivar run`: find when each target's sentiment shifted, and why."""

from sentivar_spark.schema import tables
from sentivar_spark.schema.records import extend
from sentivar_spark.schema.summary import FailedFit, RunSummary, Summary
from sentivar_spark.schema.variations import ExplainedVariation, Variation
from sentivar_spark.schema.windows import Clock
from sentivar_spark.settings import RunSettings
from sentivar_spark.spark import fits
from sentivar_spark.stories.assignments import Assignments
from sentivar_spark.stories.reasons import ReasonAnalysis
from sentivar_spark.text.printable import plural
from sentivar_spark.tracking.variations import near_variations, variations_in
from sentivar_spark.workflows.choices import choose_labeller, choose_method
from sentivar_spark.workflows.job import Job, run_job
from sentivar_spark.workflows.scan import Input
from sentivar_spark.workflows.sift import Tallies


def run(settings: RunSettings) -> Summary:
    """Publish a run in the output folder, and return its summary."""
    labeller, method = choose_labeller(settings), choose_method(settings.method)
    clock = Clock(settings.bucket, settings.timezone)

    def analyse(job: Job) -> Summary:
        variations = {found.variation: found for found in variations_in(job.tallies.series, clock, method.detector)}
        assignments = Assignments(job.run.folder / "assignments", job.run.scratch / "assigned", job.columns)
        analysis = ReasonAnalysis(variations, method.search, settings.seed, labeller, assignments)
        dependencies = {
            id: (method.search, settings.seed, _digests(own, job.tallies)) for id, own in variations.items()
        }
        message = f"Looking for the reasons of {plural(len(variations), 'shift')}"
        with job.fitting("explain", message, dependencies) as cache:
            outcome = fits.analyse(job.posts(near_variations(variations.values())), analysis, clock, cache)
        job.run.ensure("assignments", assignments.schema)
        findings = analysis.in_order(outcome.findings)
        job.save({"series": job.tallies.series, **tables.tabulate(findings, tables.RUN_TABLES)})
        return RunSummary(
            settings=settings,
            fits=job.fits([_failed(variations[id], error) for id, error in sorted(outcome.errors.items())]),
            targets=job.tallies.totals(labeller.targets),
            last_bucket=job.tallies.last_bucket(clock, settings.until),
            variations=[
                _explained(variation, found, outcome.errors.get(variation.variation))
                for found in findings
                for variation in found.variations
            ],
        )

    return run_job("run", settings, lambda cache: [Input(settings.input, settings, labeller, cache)], analyse)


def _digests(variation: Variation, tallies: Tallies) -> object:
    """Return a digest of the posts in each of a variation's buckets, for the fit cache's key."""
    windows = variation.before, variation.during
    return [[(start.timestamp(), tallies.digests[variation.target, start]) for start in window] for window in windows]


def _failed(variation: Variation, error: str) -> FailedFit:
    return FailedFit(
        target=variation.target,
        variation=variation.variation,
        sentiment=variation.sentiment,
        start=variation.start,
        end=variation.end,
        error=error,
    )


def _explained(variation: Variation, found: tables.Findings, error: str | None) -> ExplainedVariation:
    return extend(
        variation,
        ExplainedVariation,
        remainder=variation.points - sum(reason.points for reason in found.reasons),
        error=error,
        reasons=list(found.reasons),
        faded=list(found.faded),
        facets=list(found.facets),
    )
