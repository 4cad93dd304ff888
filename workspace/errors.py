"""Errors, named by who can mend them. Each message is written for a person to read."""


class PlayproofError(Exception):
    """Something foreseen went wrong, and the message says what."""


class BadInput(PlayproofError):
    """What a person, a project or a model gave cannot be used. Trying again will not help."""


class Unavailable(PlayproofError):
    """A sandbox, toolchain or outside service failed. The project is not at fault: try again."""


class Cancelled(PlayproofError):
    """The work was stopped on request."""
