"""Refusals that every way in (portal, API, command line) reports alike."""

from typing import TypeVar

from django.db.models import Model, QuerySet

from workspace.errors import PlayproofError

Row = TypeVar("Row", bound=Model)


class NotFound(PlayproofError):
    """Also raised for what exists but is hidden from this person."""


class Forbidden(PlayproofError):
    pass


class OutOfDate(PlayproofError):
    """The request was made for a state that has since changed."""


class TooOften(PlayproofError):
    def __init__(self, message: str, retry_after: int) -> None:
        super().__init__(message)
        self.retry_after = retry_after


def first_of(rows: QuerySet[Row], if_none: str) -> Row:
    if row := rows.first():
        return row
    raise NotFound(if_none)
