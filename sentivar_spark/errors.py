"""The failures that the user can mend, each with the command's exit status."""

import re


class SentivarError(Exception):
    """Its message names the cause and the cure, and is shown without a stack trace. Unless a child, it is bad data."""

    status = 3


class UsageError(SentivarError):
    """An option or a setting is wrong."""

    status = 2


class RunError(SentivarError):
    """Java, Spark or the storage failed. The same command may work later."""

    status = 1


def without_secrets(text: str) -> str:
    """The text, less the `key:secret@` of any URI in it."""
    return re.sub(r"(^|(?<=://))[^\s/:@]+:(?!//)[^\s@]*@", "", text)
