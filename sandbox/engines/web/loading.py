"""The browser's part of the `build` check: the game loads, and shows something."""

import base64
import io
from collections.abc import Callable
from difflib import get_close_matches
from typing import Any

from sandbox.engines.web import project
from sandbox.engines.web.outline import facts_in
from sandbox.git.tree import Tree
from sandbox.play.playtest import Playtest
from sandbox.play.results import Observed
from sandbox.play.steps import Wait
from sandbox.verdict import Finding

Run = Callable[..., dict[str, Any]]

FIRST_LOOK = Playtest(name="Load", steps=(Wait(wait=30),))
# A game may begin in the dark, or draw nothing until it is started.
SECOND_LOOKS = (120, 300, 600)
FEW_ELEMENTS = 12
NOT_OF_A_PAGE = {"arguments", "importScripts", "require", "module", "exports", "process", "global"}


def check(tree: Tree, page: str, run: Run) -> Observed:
    """`run(playtest, observed, **options)` plays, and fills `observed` in."""
    free, declared = _free_names(tree)
    observed = Observed()
    seen = run(FIRST_LOOK, observed, drawing="first", look=True, names=list(free))
    if observed.unverified or observed.errors or "look" not in seen:
        return observed
    in_use = {*seen["loaded"], *(file for file, _ in observed.reached)}
    offline = any(fault["kind"] == "blocked" for fault in seen["faults"])
    for name in seen["look"]["undefined"]:
        close = get_close_matches(name, declared, n=1, cutoff=0.8)
        message = f"{name} is not declared anywhere." + (
            f" Did you mean {close[0]}?" if close else ""
        )
        # Unless it looks like a slip, a script that is loaded later may yet define it.
        observed.findings += [
            _finding(bool(close) and not offline, path, line, message)
            for path, line in free.get(name, ())
            if path in in_use
        ]
    if _is_blank(seen):
        for frames in SECOND_LOOKS:
            explore = {"frames": frames, "seconds": 60, "seed": 1, "keys": []}
            seen = run(FIRST_LOOK, Observed(), drawing="all", look=True, names=[], explore=explore)
            if "look" not in seen or not _is_blank(seen):
                return observed
        # On a page that is full of other things, the canvas may be for an occasional effect.
        certain = seen["look"]["elements"] <= FEW_ELEMENTS or not seen["look"]["blankCanvas"]
        what = (
            "Nothing is ever drawn on the canvas"
            if seen["look"]["blankCanvas"]
            else "The page stays blank"
        )
        observed.findings.append(
            _finding(certain, page, None, f"{what}, even after ten seconds of input.")
        )
    return observed


def _is_blank(seen: dict[str, Any]) -> bool:
    from PIL import Image

    if seen["look"]["blankCanvas"]:
        return True
    picture = Image.open(io.BytesIO(base64.b64decode(seen["end"])), formats=["PNG"])
    return picture.getcolors(1) is not None


def _free_names(tree: Tree) -> tuple[dict[str, list[tuple[str, int]]], list[str]]:
    """Names that the game reads and never declares, with their places; and those it declares.

    Only the browser can say which of the first are its own, or a library's.
    """
    facts = {path: facts_in(tree, path) for path in project.own_sources(tree)}
    declared = set().union(*(one.declared for one in facts.values()))
    free: dict[str, list[tuple[str, int]]] = {}
    for path, one in facts.items():
        if not one.syntax_errors and not path.endswith(project.TYPESCRIPT):
            for name in sorted(one.read.keys() - declared - NOT_OF_A_PAGE):
                if not name.startswith("__"):  # By custom, a constant that the build fills in.
                    free.setdefault(name, []).append((path, one.read[name]))
    return free, sorted(declared)


def _finding(certain: bool, file: str, line: int | None, message: str) -> Finding:
    severity = "error" if certain else "warning"
    return Finding(check="build", severity=severity, file=file, line=line, message=message)  # type: ignore[arg-type]
