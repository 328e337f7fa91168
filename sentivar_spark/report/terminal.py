"""The top findings, as plain lines."""

import textwrap
from collections.abc import Iterator
from typing import Any

from sentivar_spark.report import sentences
from sentivar_spark.sentiment.training import Trained

VARIATIONS, REASONS, DIFFERENCES, WORDS, WIDTH = 6, 3, 10, 6, 150


def findings(summary: dict[str, Any]) -> Iterator[str]:
    yield sentences.accounting(summary["counts"])
    for variation in summary["variations"][:VARIATIONS]:
        yield ""
        yield sentences.headline(variation, summary["settings"])
        for reason in variation["reasons"][:REASONS]:
            yield from _reason_lines(reason, sentences.marks(reason, variation["sentiment"]))
        for subject in variation["faded"][:1]:
            yield f"  Faded: {', '.join(subject['words'][:WORDS])} ({subject['points']:+.1f} points)"
        if not variation["reasons"] and not variation["faded"]:
            yield f"  {sentences.NO_REASON}"
    yield ""
    if (more := len(summary["variations"]) - VARIATIONS) > 0:
        yield f"The report has {sentences.plural(more, 'smaller variation')} too."
    yield from sentences.quiet_targets(summary)


def differences(summary: dict[str, Any]) -> Iterator[str]:
    yield sentences.accounting(summary["counts"])
    yield ""
    for reason in summary["reasons"][:DIFFERENCES]:
        yield from _reason_lines(reason, sentences.marks(reason))
    if not summary["reasons"]:
        yield sentences.NO_DIFFERENCE
    if leads := sentences.leads(summary):
        yield ""
        yield sentences.LEADS
        yield from (f"  {', '.join(topic['words'][:WORDS])}" for topic in leads)
    yield ""


def scores(trained: Trained) -> Iterator[str]:
    read = trained.posts + sum(trained.dropped.values())
    yield sentences.accounting({"read": read, "kept": trained.posts, "dropped": trained.dropped})
    yield f"On {trained.held_out:,} held-out posts:"
    for name, score in {"your model": trained.own, "the shipped model": trained.shipped}.items():
        yield f"  {name:<18} accuracy {score.accuracy:.1%}, macro recall {score.macro_recall:.1%}"


def _reason_lines(reason: dict[str, Any], marks: list[str]) -> Iterator[str]:
    facts = [f"{reason['points']:+.1f} points", sentences.plural(reason["posts"], "post"), *marks]
    yield f"  {reason['reason']}. {', '.join(reason['words'][:WORDS])} ({', '.join(facts)})"
    yield f"     “{textwrap.shorten(sentences.one_line(reason['text']), WIDTH, placeholder=' …')}”"
