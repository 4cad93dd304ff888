"""A signal that nobody hears, beside a function that nothing calls: a connection was left out.

Either alone is common in healthy games. Whether a name is used at all is a question about the whole
project, so each script only yields its suspects, which `settle` then looks for everywhere.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from core.engines.godot.lint.game import Code, Game, finding
from core.engines.godot.lint.spots import Places, Spot, around
from core.engines.godot.text.facts import Script
from core.index.store import Index
from core.verdict import Finding
from workspace.messages import say


class Handler(NamedTuple):
    path: str
    name: str


class Suspect(NamedTuple):
    """A signal that nothing plainly connects to."""

    path: str
    signal: str
    line: int
    handlers: tuple[Handler, ...]
    """The functions that may have been meant for it, the likeliest first."""


def suspects(game: Game, code: Code, script: Script) -> Iterator[Suspect]:
    for signal, line in script.signals.items():
        if game.view.meanings(f"heard:{signal}"):
            continue
        if game.with_habit("unread code") or game.with_habit("computes handlers"):
            return
        handlers = [*_named_after(game, signal)]
        if _is_all_a_handler_does(game, script, signal):
            handlers += _above(game, code, script.parameters[signal])
        if handlers:
            yield Suspect(code.path, signal, line, tuple(dict.fromkeys(handlers)))


def settle(index: Index, suspect: Suspect) -> Iterator[Finding]:
    uses, emits = _uses(index, suspect.signal)
    if not emits or uses > emits:
        return
    uncalled = (one for one in suspect.handlers if not _uses(index, one.name)[0])
    if handler := next(uncalled, None):
        message = say(
            "unheard-signal",
            'The signal "{name}" is emitted and nothing hears it, while nothing calls {handler} '
            "in {script}. Is a connection missing?",
            name=suspect.signal,
            handler=handler.name,
            script=handler.path,
        )
        yield finding(suspect.path, suspect.line, message, True)


def _named_after(game: Game, signal: str) -> list[Handler]:
    """Those named `_on_..._SIGNAL`, then those that have the signal's first two words."""
    words = signal.split("_")
    named = re.compile(rf"_?on(_\w+)?_{'_'.join(words[:2])}" + r"(_\w+)?" * (len(words) > 1))
    handlers = [
        Handler(path, name)
        for path in game.view.meanings(f"handler:{words[0]}")
        if game.is_scanned(path) and not path.startswith("addons/")
        if (script := game.script(Code(path)))
        for name in filter(named.fullmatch, script.methods)
    ]
    return sorted(handlers, key=lambda one: (not one.name.endswith(signal), one))


def _is_all_a_handler_does(game: Game, script: Script, signal: str) -> bool:
    """As when a button's handler passes the press on. If nobody hears, the button is dead."""
    relays = (name for name, emitted in script.relays.items() if emitted == signal)
    return any(game.view.meanings(f"connected:{name}") for name in relays)


def _above(game: Game, code: Code, arguments: int) -> Iterator[Handler]:
    """Signals go up: the functions of the script's ancestors that take so many arguments."""
    for place in around(game, Places(game, code).direct):
        spot: Spot | None = place
        while spot and (spot := spot.parent):
            owner = spot.code()
            if owner and (script := game.script(owner)):
                for name in sorted(script.methods):
                    # Other names with an underscore may be the engine's callbacks.
                    is_own = not name.startswith("_") or name.startswith("_on_")
                    if is_own and script.parameters[name] == arguments:
                        yield Handler(owner.path, name)


def _uses(index: Index, name: str) -> tuple[int, int]:
    """How often the name occurs other than to declare it, and how many of those emit it."""
    uses = emits = 0
    for path in index.outlines.mentioning(name):
        outline = index.outlines[path]
        declared = (one for one in outline.symbols if one.kind in ("func", "signal"))
        uses += len(outline.references.get(name, ())) - sum(one.name == name for one in declared)
        if isinstance(outline.facts, Script):
            emits += outline.facts.emits.count(name)
    return uses, emits
