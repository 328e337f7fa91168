"""The top findings, as plain lines."""

import textwrap
from collections.abc import Iterator
from typing import TYPE_CHECKING

from sentivar_spark.report import sentences
from sentivar_spark.schema.reasons import Difference
from sentivar_spark.schema.summary import ComparisonSummary, Counts, FacetSummary, RunSummary, Summary

if TYPE_CHECKING:
    from sentivar_spark.sentiment.training import Trained

VARIATIONS, REASONS, DIFFERENCES, FACETS, WORDS, WIDTH = 6, 3, 10, 20, 6, 150


def findings(summary: Summary) -> Iterator[str]:
    yield sentences.accounting(summary.counts)
    if isinstance(summary, RunSummary):
        yield from _variations(summary)
    elif isinstance(summary, FacetSummary):
        yield from _facets(summary)
    elif isinstance(summary, ComparisonSummary):
        yield from _differences(summary)
    yield from sentences.failures(summary)


def _variations(summary: RunSummary) -> Iterator[str]:
    """The largest, but the new ones first."""
    for variation in sorted(summary.variations, key=lambda variation: not variation.new)[:VARIATIONS]:
        marks = [variation.variation, *sentences.alerts(variation, summary)]
        yield ""
        yield f"{sentences.headline(variation, summary.settings)} [{', '.join(marks)}]"
        for reason in variation.reasons[:REASONS]:
            yield from _reason_lines(reason, sentences.marks(reason, variation.sentiment))
        for subject in variation.faded[:1]:
            yield f"  Faded: {', '.join(subject.words[:WORDS])} ({subject.points:+.1f} points)"
        if not variation.reasons and not variation.faded:
            yield f"  {sentences.account(variation)[0]}"
    yield ""
    if (more := len(summary.variations) - VARIATIONS) > 0:
        yield f"The report has {sentences.plural(more, 'more shift')}."
    yield from sentences.quiet_targets(summary)


def _facets(summary: FacetSummary) -> Iterator[str]:
    for target in summary.targets:
        facets = [facet for facet in summary.facets if facet.target == target.target]
        yield ""
        yield f"{sentences.scope(target, summary.settings)}:"
        yield from (f"  {facet.name} ({sentences.tone(facet)})" for facet in facets[:FACETS])
        if len(facets) > FACETS:
            yield f"  The report has {sentences.plural(len(facets) - FACETS, 'more facet')}."
        if not facets:
            yield f"  {sentences.NO_FACETS}"
    yield ""


def _differences(summary: ComparisonSummary) -> Iterator[str]:
    yield ""
    for reason in summary.reasons[:DIFFERENCES]:
        yield from _reason_lines(reason, sentences.marks(reason))
    if not summary.reasons:
        yield sentences.NO_DIFFERENCE
    if leads := sentences.leads(summary):
        yield ""
        yield sentences.LEADS
        yield from (f"  {', '.join(topic.words[:WORDS])}" for topic in leads)
    yield ""


def scores(trained: "Trained") -> Iterator[str]:
    read = trained.posts + sum(trained.dropped.values())
    yield sentences.accounting(Counts(read=read, kept=trained.posts, dropped=trained.dropped))
    yield f"On {trained.held_out:,} held-out posts:"
    for name, score in {"your model": trained.own, "the shipped model": trained.shipped}.items():
        yield f"  {name:<18} accuracy {score.accuracy:.1%}, macro recall {score.macro_recall:.1%}"


def _reason_lines(reason: Difference, marks: list[str]) -> Iterator[str]:
    facts = [f"{reason.points:+.1f} points", sentences.plural(reason.posts, "post"), *marks]
    yield f"  {reason.reason}. {', '.join(reason.words[:WORDS])} ({', '.join(facts)})"
    yield f"     “{textwrap.shorten(sentences.one_line(reason.text), WIDTH, placeholder=' …')}”"
