"""HTML entities, which posts come with."""

import html
import re

_ENTITY = re.compile(r"&(?:amp;)*(#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z][a-zA-Z0-9]{1,31});")


def unescape(text: str) -> str:
    """Entities as the characters they stand for, however many times they were escaped."""
    return _ENTITY.sub(lambda entity: html.unescape(f"&{entity[1]};"), text)
