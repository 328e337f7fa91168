"""`sentivar facets`: find what people speak of, in what tone, and how that moves (Mei et al. 2007)."""

from sentivar_spark.facets.analysis import FacetAnalysis, FacetOptions
from sentivar_spark.facets.seeds import parse_seeds
from sentivar_spark.schema import tables
from sentivar_spark.schema.summary import FacetSummary, FailedFit, Summary
from sentivar_spark.schema.windows import Clock
from sentivar_spark.settings import FacetSettings
from sentivar_spark.spark import fits
from sentivar_spark.workflows.choices import choose_labeller
from sentivar_spark.workflows.job import Job, run_job
from sentivar_spark.workflows.scan import Input


def facets(settings: FacetSettings) -> Summary:
    """Publish the facets of each target, or of all posts, in the output folder, and return the summary."""
    labeller, clock = choose_labeller(settings), Clock(settings.bucket, settings.timezone)
    options = FacetOptions(parse_seeds(settings.facet, labeller.language), settings.discover, settings.seed)

    def analyse(job: Job) -> Summary:
        totals = job.tallies.totals(labeller.targets)
        posts = {total.target: total.posts for total in totals if total.posts}
        analysis = FacetAnalysis(posts, labeller, options)
        with job.fitting("facets", "Finding the facets", analysis.windows(), options) as cache:
            outcome = fits.analyse(job.posts, analysis, cache)
        findings = [outcome.findings[target] for target in posts if target in outcome.findings]
        job.save({"series": job.tallies.series, **tables.tabulate(findings, tables.FACET_TABLES)})
        return FacetSummary(
            settings=settings,
            fits=job.fits([FailedFit(target=name, error=error) for name, error in sorted(outcome.errors.items())]),
            targets=totals,
            last_bucket=job.tallies.last_bucket(clock, settings.until),
            facets=[facet for found in findings for facet in found.facets],
        )

    return run_job("facets", settings, lambda cache: [Input(settings.input, settings, labeller, cache)], analyse)
