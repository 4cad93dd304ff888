"""Animations that an AnimationPlayer's libraries, or a sprite's frames, do not have."""

from collections.abc import Iterator
from functools import partial

from core.engines.godot.lint.game import Code, Game, finding, may_be_added_by
from core.engines.godot.lint.spots import Miss, Places, Spot
from core.engines.godot.text.facts import Animations, Link, Resource, Script, Use
from core.index.queries import listed, suggestion
from core.verdict import Finding
from workspace.messages import aside, say

PLAYERS = ("AnimationPlayer", "AnimatedSprite2D", "AnimatedSprite3D")


def check_animations(game: Game, code: Code, script: Script, places: Places) -> Iterator[Finding]:
    if not script.animations:
        return
    bound = {name: path for one in game.lineage(code).scripts for name, path in one.bound.items()}
    for use in dict.fromkeys(script.animations):
        misses, sure = places.misses(partial(_look, use, bound))
        if not misses or use.name in script.guarded:
            continue
        scenes = dict.fromkeys(miss.spot.scene for miss in misses)
        near = [script, *(one for scene in scenes for one in game.scripts_in(scene))]
        if any("adds animations" in one.habits for one in near):
            continue
        doubt: str | bool = not sure or "*has_animation" in script.guarded
        if adders := [path for path in game.with_habit("adds animations") if "addons/" not in path]:
            doubt = may_be_added_by(adders[0])
        yield finding(code.path, use.line, _message(misses[0]), doubt)


def check_autoplay(game: Game, scene: str, facts: Resource) -> Iterator[Finding]:
    for node in facts.nodes:
        if node.autoplay and node.autoplay.name:
            spot = Spot.at(game, scene, node.path)
            miss = _has(spot, node.autoplay.name) if isinstance(spot, Spot) else None
            if isinstance(miss, Miss):
                message = (
                    say("missing-autoplay", "Nothing plays at the start:") + " " + _message(miss)
                )
                yield finding(scene, node.autoplay.line, message, True)


def _look(use: Use, bound: dict[str, str], spot: Spot) -> Miss | bool | None:
    path: str | None = use.receiver
    if use.receiver.startswith("="):
        member = use.receiver[1:]
        exported = (
            node.exported[member].name for _, node in spot.nodes() if member in node.exported
        )
        path = next(exported, bound.get(member))
    player = spot.find(path) if path and not path.startswith("/") else None
    return _has(player, use.name) if isinstance(player, Spot) else None


def _has(player: Spot, name: str) -> Miss | bool | None:
    if player.opaque or player.type not in PLAYERS:
        return None
    if code := player.code():
        scripts, native = player.game.lineage(code)
        if not native or any(one.methods & {"play", "queue"} for one in scripts):
            return None
    libraries: dict[str, Animations] = {}
    for _, node in player.nodes():
        libraries = node.libraries | libraries
    names = set()
    for prefix, library in libraries.items():
        if isinstance(library, Link):
            resource = player.game.resource(player.game.resolve(library))
            library = resource.animations if resource else None
        if library is None or isinstance(library, Link):
            return None
        names |= {f"{prefix}/{one}" if prefix else one for one in library}
    # With no animations at all, it is there to be filled by code.
    return name in names or (Miss(name, names, player) if names and name != "[stop]" else None)


def _message(miss: Miss) -> str:
    hint = suggestion(miss.name, miss.choices) or aside(
        say(
            "did-you-mean-one-of",
            "Did you mean one of {names}?",
            names=listed(sorted(miss.choices), 8),
        )
    )
    return (
        say(
            "missing-animation",
            '{node} has no animation "{name}".',
            node=miss.spot.name,
            name=miss.name,
        )
        + hint
    )
