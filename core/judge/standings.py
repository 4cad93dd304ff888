"""How far something has been shown."""

from collections.abc import Iterable
from typing import Literal, get_args

from workspace.messages import Text, Worded

Standing = Literal["unproven", "checked", "inspected", "proven"]
STANDINGS: tuple[Standing, ...] = get_args(Standing)
"""From the least. `checked`: there is no new error. `inspected`: a property was read, or the game
was staged. `proven`: play shows it."""


class Proof(Worded, frozen=True):
    """A test that turned green, or an error that was mended, and what that is worth."""

    kind: Literal["test", "error"]
    file: str | None
    standing: Standing
    doubt: Text = ""
    """Why it is less than proven."""


def best_of(proofs: Iterable[Proof]) -> Standing:
    """For a change that has passed."""
    return max((proof.standing for proof in proofs), key=STANDINGS.index, default="checked")


def reaches(standing: str, least: str) -> bool:
    return standing in STANDINGS[STANDINGS.index(least) :]
