"""Applies a batch of operations to a file, checks the result, and says what else it affects."""

import posixpath
import re
from collections.abc import Callable, Iterator

from core.engines.editors import Edited
from core.engines.godot import ENGINE
from core.engines.godot.api.classes import Api
from core.engines.godot.lint import lint
from core.engines.godot.lint.game import Game
from core.engines.godot.lint.spots import Spot, around
from core.engines.godot.scenes.draft import EMPTY, Draft
from core.engines.godot.scenes.node_tree import describe_change
from core.engines.godot.scenes.operations import Operations
from core.engines.godot.scenes.path_updates import follow
from core.engines.godot.scenes.resource_operations import ResourceOperations
from core.engines.godot.scenes.tool import EditScene, Operation
from core.engines.godot.scenes.values import Values
from core.engines.godot.text.resources import connection, node_path
from core.index.queries import cut, listed
from core.index.store import Index, View, index_of
from workspace.errors import BadInput
from workspace.git.tree import Tree
from workspace.paths import clean_path

MAX_LINES = 20


def edit_scene(tree: Tree, api: Api, request: EditScene) -> Edited:
    path = clean_path(request.path)
    if not path.endswith(tuple(EMPTY)):
        raise BadInput(f"{path} is not a text scene (.tscn) or resource (.tres).")
    index = index_of(ENGINE, tree)
    draft = Draft(path, tree.read(path) if path in tree else EMPTY[path[-5:]])
    values = Values(api, Game(View(index)), tree, draft)
    if path.endswith(".tres"):
        _run_all(ResourceOperations(values).run, request.operations)
        files = {path: draft.content()}
        return Edited(files, "\n".join(_what_changed(tree, tree.with_files(files), path)))
    operations = Operations(values)
    _run_all(operations.run, request.operations)
    try:
        _check_touched(operations)
    except BadInput as error:
        raise BadInput(f"{error} Nothing was changed.") from error

    places = _places(index, path) if operations.moves else []
    others = _follow_elsewhere(tree, places, operations)
    if unasked := sorted(others.keys() - set(map(clean_path, request.also))):
        raise BadInput(
            f"Other scenes name nodes that this renames, moves or removes: {listed(unasked)}. "
            "List them in `also` to have them follow. Nothing was changed."
        )
    files = {path: draft.content(), **others}
    after = tree.with_files(files)
    lines = _what_changed(tree, after, path, operations.moved)
    lines += [f"{other} follows." for other in others]
    left = _left_to_mend(index, after, [path, *dict(places)], operations)
    lines += cut(operations.notes, MAX_LINES) + (
        ["To mend:", *cut(left, MAX_LINES)] if left else []
    )
    return Edited(files, "\n".join(lines))


def _run_all(run: Callable[[Operation], None], steps: list[Operation]) -> None:
    for number, step in enumerate(steps, 1):
        try:
            run(step)
        except BadInput as error:
            raise BadInput(
                f"Operation {number} ({step.op}): {error} Nothing was changed."
            ) from error


def _what_changed(
    before: Tree, after: Tree, path: str, moved: Callable[[str], str | None] | None = None
) -> list[str]:
    if before.file(path) == after.file(path):
        return ["Nothing needed to change."]
    old = before.text(path) if path in before else ""
    return cut(describe_change(old, after.text(path), moved), MAX_LINES) or [f"Changed {path}."]


def _check_touched(operations: Operations) -> None:
    """Left to the end, as a later operation may mend what an earlier one broke."""
    document, api = operations.draft.document, operations.api
    for section in filter(document.sections.__contains__, operations.touched):
        spot = operations.spot(node_path(section))
        code = spot.code()
        native = operations.game.lineage(code).native if code else ""
        known = native in api.classes and spot.type in api.classes
        if code and known and native not in api.ancestry(spot.type):
            raise BadInput(
                f"{code.path} extends {native}, so {spot.name} ({spot.type}) cannot have it. "
                "Change what the script extends first, or set another."
            )
        for wire in map(connection, document.all("connection")):
            if wire.source == spot.path:
                try:
                    operations.check_signal(spot, wire.signal)
                except BadInput as error:
                    raise BadInput(f"{error} It is connected: disconnect it too.") from error


def _places(index: Index, path: str) -> list[tuple[str, str]]:
    """The scenes that contain this one, each with the path that its root has there."""
    game = Game(View(index))
    spots = around(game, [Spot(game, [(path, ".")])])
    return list(dict.fromkeys((spot.scene, spot.path) for spot in spots if spot.scene != path))


def _follow_elsewhere(
    tree: Tree, places: list[tuple[str, str]], operations: Operations
) -> dict[str, bytes]:
    drafts = {scene: Draft(scene, tree.read(scene)) for scene in dict(places)}
    for move in operations.moves:
        for scene, top in places:
            draft, there = drafts[scene], move.under(top)
            operations.notes += follow(draft, there)
            is_rehomed = there.new and posixpath.dirname(there.new) != posixpath.dirname(there.old)
            if is_rehomed and there.new and draft.branch(there.new):
                draft.place(there.new, None)
    contents = {scene: draft.content() for scene, draft in drafts.items()}
    return {scene: data for scene, data in contents.items() if data != tree.read(scene)}


def _left_to_mend(
    index: Index, after: Tree, scenes: list[str], operations: Operations
) -> list[str]:
    """What lint now finds, and the lines of scripts and resources that hold an old name."""
    known = {(found.file, found.message) for found in lint(index).findings}
    findings = lint(index_of(ENGINE, after)).findings
    added = [found for found in findings if (found.file, found.message) not in known]
    lines: dict[str, str] = {}
    users = {
        used for scene in scenes for used in index.dependencies(scene) if not used.endswith(".tscn")
    }
    users |= {user for scene in scenes for user in index.dependents(scene) if user.endswith(".gd")}
    for old, new in operations.moves:
        name, fate = posixpath.basename(old), f"is now {new}" if new else "is gone"
        for place in _uses(index, users, name, f"[$%/\"']{re.escape(name)}"):
            lines.setdefault(place, f"It may name {old}, which {fate}.")
    for name, old, new in operations.retyped:
        for place in _uses(index, users, name, rf"(:|\bas)\s*{re.escape(old)}\b"):
            lines.setdefault(place, f"It takes {name} for a {old}, and that is now a {new}.")
    said = {found.place for found in added}
    guesses = [f"{place}: {message}" for place, message in lines.items() if place not in said]
    return [*(f"{found.place}: {found.message}" for found in added), *guesses]


def _uses(index: Index, files: set[str], name: str, pattern: str) -> Iterator[str]:
    for path in sorted(files.intersection(index.outlines.mentioning(name))):
        source = index.tree.text(path).split("\n")
        for line in index.outlines[path].references.get(name, ()):
            if re.search(pattern, "".join(source[line - 1 : line])):
                yield f"{path}:{line}"
