"""`sentivar run`: find each target's stories, when its sentiment shifted, and why."""

from msgspec.structs import asdict, replace

from sentivar_spark.schema import tables
from sentivar_spark.schema.records import extend
from sentivar_spark.schema.summary import RunSummary, Summary, TargetTotal
from sentivar_spark.schema.tracking import Overview
from sentivar_spark.schema.variations import ExplainedVariation
from sentivar_spark.schema.windows import Clock
from sentivar_spark.settings import RunSettings
from sentivar_spark.stories.assignments import Assignments
from sentivar_spark.stories.calendar import calendars_of
from sentivar_spark.text.printable import plural
from sentivar_spark.tracking.variations import track
from sentivar_spark.workflows.choices import choose_labeller, choose_method
from sentivar_spark.workflows.explain import Explanation
from sentivar_spark.workflows.job import Job, run_job
from sentivar_spark.workflows.scan import Input


def run(settings: RunSettings) -> Summary:
    """Publish a run in the output folder, and return its summary."""
    labeller, method = choose_labeller(settings), choose_method(settings.method)
    clock = Clock(settings.bucket, settings.timezone)

    def analyse(job: Job) -> Summary:
        series, choices = job.tallies.series, (settings.method, settings.seed, settings.bucket)
        variations, overviews, faults = track(series, clock, method.detector, job.tallies.records_by_bucket())
        explanation = Explanation(job.posts, calendars_of(series, clock), variations, method, settings.seed)
        with job.fitting(
            "search", "Looking for what people talked about", explanation.search_windows(), choices
        ) as cache:
            explanation.search(cache)
        with job.progress.stage("stories", "Linking and counting the stories"):
            stories = explanation.find_stories()
        assignments = Assignments(job.run.folder / "assignments", job.run.scratch / "assigned", job.columns)
        analysis = explanation.reason_analysis(variations, labeller, assignments)
        message = f"Looking for the reasons of {plural(len(analysis.cases), 'possible shift')}"
        with job.fitting("explain", message, analysis.windows(), choices) as cache:
            shifts = explanation.find_reasons(analysis, cache)

        job.run.ensure("assignments", assignments.schema)
        job.run.ensure("posts", job.columns.published(job.columns.with_story))
        job.save({"series": series, **tables.tabulate(shifts + stories, tables.RUN_TABLES)})
        errors = {fit.variation: fit.error for fit in explanation.failed}
        return RunSummary(
            settings=settings,
            fits=job.fits(explanation.failed),
            targets=[
                _with_overview(total, overviews.get(total.target)) for total in job.tallies.totals(labeller.targets)
            ],
            faults=sorted([*faults, *job.tallies.floods], key=lambda fault: fault.start),
            last_bucket=job.tallies.last_bucket(clock, settings.until),
            stories=[story for found in stories for story in found.stories],
            variations=[_explained(found, errors.get(found.variations[0].variation)) for found in shifts],
        )

    return run_job("run", settings, lambda cache: [Input(settings.input, settings, labeller, cache)], analyse)


def _with_overview(total: TargetTotal, overview: Overview | None) -> TargetTotal:
    return replace(total, **asdict(overview)) if overview else total


def _explained(found: tables.Findings, error: str | None) -> ExplainedVariation:
    (variation,) = found.variations
    return extend(
        variation,
        ExplainedVariation,
        remainder=variation.points - sum(reason.points for reason in found.reasons),
        error=error,
        reasons=list(found.reasons),
        faded=list(found.faded),
        themes=list(found.themes),
        facets=list(found.facets),
    )
