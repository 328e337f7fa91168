"""Where records start, the slow way."""

import re


def marked_line_starts(data):
    return [match.end() for match in re.finditer(rb"\n(?=T\t)", data)]


def line_starts(data):
    return [match.end() for match in re.finditer(rb"\n(?=[ \t]*[^ \t\r\n])", data)]


def row_starts(data):
    starts, state = [], "field start"
    for at, character in enumerate(data.decode()):
        if state == "quoted":
            state = "after quote" if character == '"' else "quoted"
        elif character == '"' and state != "plain":
            state = "quoted"
        else:
            state = "field start" if character in ",\r\n" else "plain"
            if character in "\r\n" and re.match(rb"[ \t,]*[^ \t,\r\n]", data[at + 1 :]):
                starts.append(at + 1)
    return starts
