"""Tells whether a request, an expectation and a piece of code speak of the same thing."""

import re

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W\dA-Za-z_]+")
_COMMON = """
    about after again all also and any are because been before bug but can cannot could does during
    each every fix for from game has have here how into its just make mend need not now once only
    out please problem repair report should since some sometimes still that the then there these
    they this too use verify very was what when whenever while why will with without would you

    await break call const continue delta elif else exists export false float func function get
    group has int let length module new node null pass process physics ready res return self set
    shows size string true tree tscn undefined var void
"""


def stems(text: str) -> set[str]:
    """Its telling words. `takeDamage`, `take_damage` and "taking damage" have the same."""
    return _stems(text) - _COMMON_STEMS


def last_word(key: str) -> str:
    """What a person calls it: "left" for ArrowLeft and move_left, and "w" for KeyW."""
    return "".join(re.findall(r"F\d+|[A-Z]?[a-z]+|[A-Z]|\d+", key)[-1:]).lower()


def is_named(key: str, request: str) -> bool:
    word = last_word(key)
    return bool(word and re.search(rf"(?i)(?<![a-z\d']){word}(?![a-z\d])", request))


def _stems(text: str) -> set[str]:
    words = (word.lower() for word in _WORD.findall(text) if len(word) > 2 or not word.isascii())
    return {
        re.sub(r"(?<=...)(.)\1$", r"\1", re.sub(r"(?<=...)(ing|ed|es|s|e)$", "", word))
        for word in words
    }


_COMMON_STEMS = _stems(_COMMON)
