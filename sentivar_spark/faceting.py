"""The facets job: what people speak of in a whole corpus, in what tone, and how that moves (Mei et al. 2007)."""

from sentivar_spark import tables
from sentivar_spark.explain.faceter import Faceter
from sentivar_spark.explain.groups import fit_and_count
from sentivar_spark.facets.seeds import parse_seeds
from sentivar_spark.intake import Intake
from sentivar_spark.job import Summary, run_job
from sentivar_spark.report.summary import last_bucket, listed_fits, listed_targets
from sentivar_spark.sentiment.labeller import Labeller
from sentivar_spark.settings import FacetSettings
from sentivar_spark.sifted import Sifted


def facets(settings: FacetSettings) -> Summary:
    """Publish the facets of each target, or of all posts, in the output folder, and give the summary."""
    labeller, seeds = Labeller.of(settings), parse_seeds(settings.facet)

    def analyse(sifted: Sifted) -> Summary:
        kept = sifted.kept
        sifted.run.save("series", kept.select(tables.SERIES.names).drop_null())
        targets = listed_targets(labeller.targets, kept)
        posts = {target["target"]: target["posts"] for target in targets if target["posts"]}
        faceter = Faceter(posts, labeller, seeds, settings.discover, settings.seed)
        with sifted.progress.stage("facets", "Finding the facets", "fit") as gauges:
            shelf = sifted.shelf({name: (faceter[2:], sifted.digest(name)) for name in posts}, gauges)
            outcome = fit_and_count(
                sifted.posts(), faceter.windows(), faceter, settings.bucket, settings.timezone, shelf
            )
        made = sifted.save(faceter.rows(outcome), tables.FACETED)
        failed = [{"target": name, "error": error} for name, error in sorted(outcome.errors.items())]
        return {
            "fits": listed_fits(shelf, failed),
            "targets": targets,
            "last_bucket": last_bucket(sifted.tallies, settings),
            "facets": made["facets"].to_pylist(),
        }

    return run_job("facets", settings, lambda cache: [Intake(settings.input, settings, labeller, cache)], analyse)
