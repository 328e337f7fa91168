"""HTML entities, which posts come with."""

import html
import re
from html.entities import html5

_ENTITY = re.compile(r"&(?:amp;)*(#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z][a-zA-Z0-9]{1,31});")


def unescape(text: str) -> str:
    """Entities as the characters they stand for, however many times they were escaped."""
    return _ENTITY.sub(_character, text)


def _character(entity: re.Match[str]) -> str:
    """`html.unescape` alone would take `&notable;` for `&not` and `able;`, and `&#1;` for nothing at all."""
    whole = f"&{entity[1]};"
    return (html.unescape(whole) or whole) if entity[1][0] == "#" else html5.get(whole[1:], whole)
