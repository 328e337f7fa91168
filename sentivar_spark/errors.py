"""The one kind of failure that the user can mend."""


class SentivarError(Exception):
    """Its message names the cause and the cure, and is shown without a stack trace."""
