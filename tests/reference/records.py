"""Slow, obvious versions of the kernels that find where records start."""

import re


def marked_line_starts(data):
    return [match.end() for match in re.finditer(rb"\n(?=T\t)", data)]


def line_starts(data):
    return [match.end() for match in re.finditer(rb"\n(?=[ \t]*[^ \t\r\n])", data)]


FIELD = re.compile(rb'"(?:[^"]|"")*+"(?![^,\r\n])|"(?:[^"\r\n]|"")*+(?:"[^,\r\n]*)?|[^,\r\n]*')


def row_starts(data):
    """Return where CSV rows start. A field is properly quoted, or badly quoted and on one line, or unquoted."""
    starts, at = [], 0
    while (at := FIELD.match(data, at).end() + 1) <= len(data):
        if data[at - 1] in b"\r\n" and re.match(rb"[ \t,]*[^ \t,\r\n]", data[at:]):
            starts.append(at)
    return starts
