"""How a request to a model can fail, by what the caller should do next."""

from sandbox.errors import BadInput, Unavailable


class ModelUnavailable(Unavailable):
    """Try again, after `retry_after` seconds if the provider named a time."""

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class ContextOverflow(BadInput):
    """The conversation is too long for the model: shorten it."""


class ModelRefused(BadInput):
    """A person must mend the key, the quota, the model's name or the request."""
