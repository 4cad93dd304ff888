"""The browser's part of the `build` check: the game loads, and shows something."""

import base64
import io
from collections.abc import Callable
from typing import Any

from core.engines.browser.faults import how_to_allow, out_of_reach
from core.engines.browser.names import Names, finding
from core.play.playtest import Playtest
from core.play.results import Observed
from core.play.steps import Wait
from workspace.git.tree import Tree

Run = Callable[..., dict[str, Any]]

FIRST_LOOK = Playtest(name="Load", steps=(Wait(wait=30),))
# A game may begin in the dark, or draw nothing until it is started.
SECOND_LOOKS = (120, 300, 600)
FEW_ELEMENTS = 12


def check(tree: Tree, page: str, run: Run) -> Observed:
    """`run(playtest, observed, **options)` plays, and fills `observed` in."""
    names = Names(tree)
    observed = Observed()
    seen = run(FIRST_LOOK, observed, drawing="first", look=True, names=list(names.free))
    if observed.unverified or observed.errors or "end" not in seen:
        return observed
    observed.findings += names.findings(seen, {file for file, _ in observed.reached})
    for frames in SECOND_LOOKS:
        if not _is_blank(seen):
            return observed
        explore, again = {"frames": frames, "seconds": 60, "seed": 1, "keys": []}, Observed()
        seen = run(FIRST_LOOK, again, drawing="all", look=True, names=[], explore=explore)
        if "end" not in seen:
            observed.findings += again.errors
            observed.unverified = again.unverified
            return observed
    if not _is_blank(seen):
        return observed
    if blocked := out_of_reach(seen["faults"], tree):
        observed.unverified = f"Nothing is shown. {how_to_allow(blocked)}"
        return observed
    on_canvas = seen["look"]["blankCanvas"]
    what = "Nothing is ever drawn on the canvas" if on_canvas else "The page stays blank"
    # On a page that is full of other things, the canvas may be for an occasional effect.
    certain = not on_canvas or seen["look"]["elements"] <= FEW_ELEMENTS
    observed.findings += [finding(certain, page, None, f"{what}, even after ten seconds of input.")]
    return observed


def _is_blank(seen: dict[str, Any]) -> bool:
    from PIL import Image

    if seen["look"]["blankCanvas"]:
        return True
    picture = Image.open(io.BytesIO(base64.b64decode(seen["end"])), formats=["PNG"])
    return picture.getcolors(1) is not None
