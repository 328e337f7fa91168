"""Decoding of HTML entities such as `&amp;`, which are common in exported posts."""

import html
import re
from html.entities import html5

_ENTITY = re.compile(r"&(?:amp;)*(#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z][a-zA-Z0-9]{1,31});")


def unescape(text: str) -> str:
    """Return the text with its HTML entities decoded, even those escaped repeatedly, such as `&amp;amp;lt;`."""
    return _ENTITY.sub(_character, text)


def _character(entity: re.Match[str]) -> str:
    """Return the character that an entity stands for, or the entity itself if it stands for none.

    `html.unescape` alone would read `&notable;` as `&not` followed by `able;`, and would delete `&#1;`.
    """
    whole = f"&{entity[1]};"
    return (html.unescape(whole) or whole) if entity[1][0] == "#" else html5.get(whole[1:], whole)
