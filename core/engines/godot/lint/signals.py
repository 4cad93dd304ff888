"""Signals that are wired to no method. Godot says nothing of one until it is emitted."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from core.engines.godot.lint.game import Code, Game, finding
from core.engines.godot.lint.spots import Miss, Spot, around
from core.engines.godot.text.facts import Connection, Resource, Script
from core.index.queries import nearest, suggestion
from core.verdict import Finding
from workspace.messages import say, term

# No method of an engine node is named so, but for virtual ones, which only a script can supply.
NEVER_BUILT_IN = re.compile(r"_|on[_A-Z]")
# Lint has no engine to ask. The build check settles what these leave in doubt.
OFTEN_BUILT_IN = re.compile(
    r"(set|get|add|remove|queue|grab|release|popup|play|clear|emit|call|move|reset|select|apply)_.*"
    r"|hide|show|play|stop|start|pause|restart|popup|clear|free|select|deselect|advance|seek|set"
    r"|call|rpc|rpc_id|make_current|accept_event|append_text|update_minimum_size|propagate_call"
)
ALIKE = 0.8
"""Handlers all look somewhat alike, as in `_on_..._pressed`."""


class Question(NamedTuple):
    """A fault, unless the engine's class has the member."""

    native: str
    """Empty for any class or built-in type."""
    member: str
    is_exact: bool
    """The object is of that very class, and the member must be a method."""
    fault: Finding


def check_connections(game: Game, scene: str, facts: Resource) -> Iterator[Finding | Question]:
    for wire in facts.connections:
        source, target = (Spot.at(game, scene, end) for end in (wire.source, wire.target))
        for path, end in ((wire.source, source), (wire.target, target)):
            if isinstance(end, Miss):
                message = say(
                    "missing-connection-node",
                    'The signal "{name}" is not connected: there is no node "{node}".',
                    name=wire.signal,
                    node=path,
                )
                yield finding(scene, wire.line, message + suggestion(end.name, end.choices), True)
        if isinstance(target, Spot) and not isinstance(source, Miss):
            yield from _check_method(game, scene, wire, target)


def _check_method(
    game: Game, scene: str, wire: Connection, target: Spot
) -> Iterator[Finding | Question]:
    code = target.code()
    scripts, native = game.lineage(code) if code else ([], "" if target.opaque else target.type)
    methods = {method for script in scripts for method in script.methods}
    if wire.method in methods or not native:
        return
    doubt = ""
    if _is_given_later(game, target, wire.method):
        return
    if any("sets scripts" in script.habits for script in game.scripts_in(scene)):
        doubt = say("maybe-scripted-later", "A script of this scene sets scripts as it runs.")
    if code:
        owner = term("its built-in script") if code.inner else code.path
        lack = say("lacks-method", "{script} has no such method", script=owner)
    else:
        lack = term("that node has no script")
    sender = wire.source if wire.source != "." else Spot(game, [(scene, ".")]).name
    message = say(
        "missing-handler",
        'The signal "{name}" of {sender} calls "{method}" on {node}, but {lack}.',
        name=wire.signal,
        sender=sender,
        method=wire.method,
        node=target.name,
        lack=lack,
    )
    message += suggestion(wire.method, methods, ALIKE)
    native = target.type or native
    if NEVER_BUILT_IN.match(wire.method):
        yield finding(scene, wire.line, message, doubt)
        return
    yield Question(native, wire.method, True, finding(scene, wire.line, message, doubt))
    if not OFTEN_BUILT_IN.fullmatch(wire.method) or nearest(wire.method, methods, 0.9):
        yield finding(
            scene,
            wire.line,
            message,
            doubt or say("maybe-built-in-method", "It may be a method of {native}.", native=native),
        )


def _is_given_later(game: Game, target: Spot, method: str) -> bool:
    """A base scene may leave the method to the scenes that are made from it."""
    codes = (spot.code() for spot in around(game, [target]))
    lineages = (game.lineage(code) for code in codes if code)
    return any(
        not native or any(method in one.methods for one in scripts) for scripts, native in lineages
    )


def check_callables(game: Game, code: Code, script: Script) -> Iterator[Finding]:
    for use in script.callables:
        lineages = [game.lineage(heir) for heir in game.heirs(code)]
        methods = {name for scripts, _ in lineages for one in scripts for name in one.methods}
        certain = NEVER_BUILT_IN.match(use.name) and all(native for _, native in lineages)
        if certain and use.name not in methods:
            message = say(
                "missing-callable",
                'A signal is connected to "{name}", but this script has no such method.',
                name=use.name,
            )
            yield finding(code.path, use.line, message + suggestion(use.name, methods, ALIKE))
