"""Node paths that no scene using the script has."""

import posixpath
from collections.abc import Iterator
from functools import partial

from core.engines.godot import project
from core.engines.godot.lint.game import MAY_BE_TESTED, Code, Game, finding
from core.engines.godot.lint.spots import Miss, Places, Spot, around
from core.engines.godot.text.facts import Resource, Script, Use
from core.index.queries import did_you_mean, listed, nearest, suggestion
from core.verdict import Finding
from workspace.messages import aside, say


def check_paths(game: Game, code: Code, script: Script, places: Places) -> Iterator[Finding]:
    known: dict[tuple[str, bool], tuple[str, str | bool]] = {}
    for use in script.nodes:
        if (key := (use.name, use.on_ready)) not in known:
            known[key] = (
                ("", "") if _is_guarded(script, use.name) else _fault(game, script, use, places)
            )
        message, doubt = known[key]
        if message:
            yield finding(code.path, use.line, message, doubt)


def check_exported(game: Game, scene: str, facts: Resource) -> Iterator[Finding]:
    for node in facts.nodes:
        for name, use in node.exported.items():
            spot = Spot.at(game, scene, node.path)
            if isinstance(spot, Spot) and not use.name.startswith("/"):
                miss = spot.find(use.name)
                if isinstance(miss, Miss):
                    message = say(
                        "missing-exported-node",
                        '{property} of {node} is null: there is no node "{name}".',
                        property=name,
                        node=node.name,
                        name=use.name,
                    )
                    yield finding(scene, use.line, message + _hint(use.name, miss, spot), True)


def _is_guarded(script: Script, path: str) -> bool:
    return any(
        f"{path}/".startswith(f"{tested}/") or tested.startswith(f"{path}/")
        for tested in script.guarded
    )


def _fault(game: Game, script: Script, use: Use, places: Places) -> tuple[str, str | bool]:
    path = use.name
    if path.startswith("/"):
        return _absolute_fault(game, path), True
    look = partial(Spot.find, path=path)
    misses, sure = places.misses(look)
    message = say(
        "missing-node",
        'There is no node "{name}": no scene that uses this script has it.',
        name=path,
    )
    if not misses and use.on_ready and len(places.direct) > 1:
        # It is looked up in every one of them, so each had better have it.
        for spot in places.direct:
            found = [look(same) for same in around(game, [spot])]
            if all(isinstance(one, Miss) for one in found):
                misses += [one for one in found[:1] if isinstance(one, Miss)]
        message, sure = _not_in(path, [miss.spot.scene for miss in misses]), False
    if not misses or any(game.view.meanings(f"node:{miss.name.lstrip('%')}") for miss in misses):
        return "", ""
    doubt = _doubt(game, script, misses, places)
    if doubt is None:
        return "", ""
    start = next((spot for spot in places.direct if spot.scene == misses[0].spot.scene), None)
    return message + _hint(path, misses[0], start), doubt or not sure


def _doubt(game: Game, script: Script, misses: list[Miss], places: Places) -> str | None:
    """How the node may yet be there when the line runs. None if it most likely is."""
    scenes = list(dict.fromkeys(miss.spot.scene for miss in misses))
    near = [script, *(one for scene in scenes for one in game.scripts_in(scene))]
    habits = {habit for one in near for habit in one.habits}
    users = {user for scene in scenes for user in game.view.users(scene) if user.endswith(".gd")}
    near += filter(None, map(game.script, map(Code, sorted(users))))
    builders = [one for one in near if "adds nodes" in one.habits]
    spawns = any(
        node.type == "MultiplayerSpawner"
        for scene in scenes
        for node in game.layout(scene).nodes.values()
    )
    for miss in misses:
        name, stem = miss.name, miss.name.rstrip("0123456789")
        if name.startswith("%"):
            if "makes unique names" in habits:
                return say(
                    "maybe-named-unique", "A script of the scene gives unique names as it runs."
                )
            continue
        parts = game.view.meanings(f"root:{name}")
        if parts and (spawns or "adds nodes" in habits) and _is_loaded(game, parts):
            return None
        if parts and game.with_habit("adds nodes") and _is_loaded(game, parts):
            return say("maybe-instanced", "A script may add {scene} there.", scene=parts[0])
        if (spawns or "numbers names" in habits) and (
            stem != name or not nearest(name, miss.choices)
        ):
            return say("maybe-numbered", "The scene adds nodes with readable names as it runs.")
        if any(_may_name(start, miss) for one in builders for start in one.computed_names):
            return say("maybe-computed", "A script of the scene adds nodes with computed names.")
        names = {node.name for node in game.layout(miss.spot.scene).nodes.values()}
        if {"moves nodes", "adds nodes"} <= habits and name in names:
            return say("maybe-moved", "A script of the scene moves nodes as it runs.")
    if "*has_node" in script.guarded:
        return MAY_BE_TESTED
    if any(
        game.view.meanings(f"new:{heir.name}")
        for heir in map(game.script, places.codes)
        if heir and heir.name
    ):
        return say("maybe-without-scene", "The script is also used without a scene.")
    return ""


def _may_name(start: str, miss: Miss) -> bool:
    """A name that could be anything does not excuse what looks like a slip of the pen."""
    return miss.name.startswith(start) if start else not nearest(miss.name, miss.choices, 0.75)


def _is_loaded(game: Game, scenes: tuple[str, ...]) -> bool:
    """Whether anything holds one of them, other than as a node of its own."""
    for scene in scenes:
        for user in game.view.users(scene):
            placed = (node.instance for node in game.layout(user).nodes.values() if node.instance)
            if user != project.SETTINGS and scene not in map(game.resolve, placed):
                return True
    return False


def _absolute_fault(game: Game, path: str) -> str:
    _, root, name, rest = [*path.split("/", 3), "", ""][:4]
    settings = game.resource(project.SETTINGS)
    if root != "root" or not name or not settings or game.view.meanings(f"node:{name}"):
        return ""
    autoload = settings.autoloads.get(name)
    scenes = [game.resolve(autoload) or ""] if autoload else game.view.meanings(f"root:{name}")
    if not scenes:
        hint = suggestion(name, settings.autoloads)
        return (
            say(
                "missing-autoload",
                'There is no node "{name}": no autoload or scene is named {root}.',
                name=path,
                root=name,
            )
            + hint
        )
    found = [Spot.at(game, scene, rest) if game.resource(scene) else None for scene in scenes]
    for miss in found:
        if not isinstance(miss, Miss) or any(
            game.view.meanings(f"{kind}:{miss.name}") for kind in ("node", "root")
        ):
            return ""
    assert isinstance(miss, Miss)
    return _not_in(path, [scenes[0]]) + _hint(path, miss, None)


def _not_in(path: str, scenes: list[str]) -> str:
    return say(
        "missing-node-in-scene",
        'There is no node "{name}": it is not in {scenes}.',
        name=path,
        scenes=listed(scenes, 3),
    )


def _hint(path: str, miss: Miss, start: Spot | None) -> str:
    names = path.split("/")
    if near := nearest(miss.name, miss.choices):
        names[names.index(miss.name) if miss.name in names else -1] = near
        if start is None or not isinstance(start.find("/".join(names)), Miss):
            return did_you_mean(f'"{"/".join(names)}"')
    nodes = miss.spot.game.layout(miss.spot.scene).nodes.values()
    elsewhere = [node.path for node in nodes if node.name == path.split("/")[-1].lstrip("%")]
    if elsewhere and miss.name.startswith("%"):
        return aside(say("not-unique", "{node} is not marked as a unique name.", node=elsewhere[0]))
    if elsewhere and start:
        return did_you_mean(f'"{posixpath.relpath(f"/{elsewhere[0]}", f"/{start.path}")}"')
    return did_you_mean(f'"{"/".join(names)}"') if near else ""
