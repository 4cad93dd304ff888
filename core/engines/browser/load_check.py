"""The browser's part of the `build` check: the game loads, and shows something."""

import io
from collections.abc import Iterator
from itertools import islice
from typing import Any

from core.engines.browser import ENGINE, project
from core.engines.browser.faults import how_to_allow
from core.engines.browser.game import BrowserGame
from core.engines.browser.names import Names, finding
from core.engines.browser.site import Site
from core.outcome import Outcome
from core.play.steps import Click, Hold, Step, Wait
from core.verdict import Finding
from workspace.messages import say

FIRST_FRAMES = 30
# A game may begin in the dark, or draw nothing until it is started.
LAST_FRAME = 600
FEW_ELEMENTS = 12


def check(game: BrowserGame, site: Site) -> Outcome:
    game.settings["drawing"] = "first"
    progress = game.perform([Wait(wait=FIRST_FRAMES)])
    outcome = Outcome(list(progress.findings), unverified=progress.unverified)
    if outcome.unverified or any(one.severity == "error" for one in outcome.findings):
        return outcome
    names = Names(site.tree)
    seen = game.inspect(names.free)
    used = {site.prefix + path for path in game.faults.loaded} | {at for at, _ in progress.reached}
    outcome.findings += [*names.findings(seen, game.faults, used), *_unused(site, used)]
    nudges = _nudges(game)
    while _is_blank(game, seen):
        if progress.frames >= LAST_FRAME:
            return _blank(game, site, seen, outcome)
        for step in islice(nudges, 4):
            progress = game.perform([step, Wait(wait=15)])
            if progress.ended:
                outcome.findings += [one for one in progress.findings if one.severity == "error"]
                outcome.unverified = progress.unverified
                return outcome
        seen = game.inspect([])
    return outcome


def _nudges(game: BrowserGame) -> Iterator[Step]:
    """What might start a game: each button and key once, and then a click in the middle."""
    tried: set[object] = set()
    while True:
        seen = game.observe()
        buttons = [one.target for one in seen.widgets if not one.obstacle][:10]
        steps: list[Step] = [Click(click=target, within=0) for target in buttons]
        left, top, width, height = seen.stage or (0, 0, *seen.window)
        steps += [Click(click=(left + width / 2, top + height / 2))]
        steps += [Hold(hold=(key,), frames=4) for key in seen.inputs]
        step = next((one for one in steps if one not in tried), Wait(wait=30))
        tried.add(step)
        yield step


def _is_blank(game: BrowserGame, seen: dict[str, Any]) -> bool:
    from PIL import Image

    if seen["blankCanvas"] is not None:
        return bool(seen["blankCanvas"])
    return Image.open(io.BytesIO(game.picture()), formats=["PNG"]).getcolors(1) is not None


def _blank(game: BrowserGame, site: Site, seen: dict[str, Any], outcome: Outcome) -> Outcome:
    if lacking := game.faults.out_of_reach():
        outcome.unverified = say("nothing-shown", "Nothing is shown.") + " " + how_to_allow(lacking)
        return outcome
    if on_canvas := seen["blankCanvas"]:
        message = say(
            "blank-canvas", "Nothing is ever drawn on the canvas, even after ten seconds of input."
        )
    else:
        message = say("blank-page", "The page stays blank, even after ten seconds of input.")
    page = site.prefix + site.built.page
    # On a page that is full of other things, the canvas may be for an occasional effect.
    certain = not on_canvas or seen["elements"] <= FEW_ELEMENTS
    outcome.findings += [
        finding(certain, page if page in site.tree else site.built.page, None, message)
    ]
    return outcome


def _unused(site: Site, used: set[str]) -> Iterator[Finding]:
    written = {function.file for function in ENGINE.reader.functions(site.tree)}
    loads_script = any(
        path.endswith(project.SCRIPTS) for path in used - set(project.own_sources(site.tree))
    )
    if written and loads_script and not (written & used or site.built.made):
        message = say(
            "sources-unused",
            "The page loads none of the game's sources, so a change to them is not played. If it "
            "loads a bundle, add the command that makes it to package.json, as the `build` script.",
        )
        yield Finding(check="build", severity="warning", message=message)
