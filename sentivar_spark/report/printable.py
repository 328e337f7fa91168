"""Users' text, made harmless."""

import re

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_DIRECTION = re.compile("[\u202a-\u202e\u2066-\u2069]")  # Twitter's apps put these around names.


def printable(text: str) -> str:
    """Posts and file names must steer neither the terminal nor the direction of the text around them."""
    return _CONTROL.sub("\ufffd", _DIRECTION.sub("", text))
