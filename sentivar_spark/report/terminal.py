"""The top findings, as plain lines."""

import textwrap
from collections.abc import Iterator
from typing import Any

from sentivar_spark.report import sentences

VARIATIONS, REASONS, WORDS, WIDTH = 6, 3, 6, 150


def findings(summary: dict[str, Any]) -> Iterator[str]:
    yield sentences.accounting(summary["counts"])
    for variation in summary["variations"][:VARIATIONS]:
        yield ""
        yield sentences.headline(variation, summary["settings"])
        for reason in variation["reasons"][:REASONS]:
            yield from reason_lines(reason, ", ".join(sentences.marks(reason, variation["sentiment"])))
        for subject in variation["faded"][:1]:
            yield f"  Faded: {', '.join(subject['words'][:WORDS])} ({subject['points']:+.1f} points)"
        if not variation["reasons"] and not variation["faded"]:
            yield f"  {sentences.NO_REASON}"
    yield ""
    if (more := len(summary["variations"]) - VARIATIONS) > 0:
        yield f"The report has {sentences.plural(more, 'smaller variation')} too."
    yield from sentences.quiet_targets(summary)


def reason_lines(reason: dict[str, Any], marks: str) -> Iterator[str]:
    size = f"{reason['points']:+.1f} points, {sentences.plural(reason['posts'], 'post')}"
    yield f"  {reason['reason']}. {', '.join(reason['words'][:WORDS])} ({size}; {marks})"
    yield f"     “{textwrap.shorten(sentences.one_line(reason['text']), WIDTH, placeholder=' …')}”"
