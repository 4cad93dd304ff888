"""Methods and properties that are asked of an object which cannot have them.

Godot's parser lets these pass, since any object might be of a subclass. Lint knows the project's
subclasses, and leaves it to the engine to say what its own classes have.
"""

from collections.abc import Iterator

from core.engines.godot import project
from core.engines.godot.api.history import RENAMED
from core.engines.godot.lint.game import Code, Game, finding
from core.engines.godot.lint.signals import ALIKE, Question
from core.engines.godot.lint.spots import Spot
from core.engines.godot.text.facts import Resource, Script
from core.index.queries import suggestion
from core.index.store import Index, View
from workspace.messages import say

ANY_TYPE = ""
UNLISTED = frozenset(("new", "free", "script"))
"""The engine has these, and does not say so."""


def check_typed(game: Game, code: Code, script: Script) -> Iterator[Question]:
    """Of an autoload, or of a variable that is declared with one of the project's classes."""
    # An enum or an inner class hides a global class of its name.
    hidden = {name for one in game.lineage(code).scripts for name in one.declared}
    for use in script.asked:
        if not use.receiver or use.receiver in hidden or not _is_open(use.name):
            continue
        lineages = [game.lineage(one) for one in _codes_of(game, use.receiver)]
        names = {name for scripts, _ in lineages for one in scripts for name in one.declared}
        is_known = lineages and all(native for _, native in lineages)
        if is_known and not names & {use.name, "_get", "_set"}:
            message = say(
                "missing-member",
                '{owner} has no method or property "{name}".',
                owner=use.receiver,
                name=use.name,
            )
            message += suggestion(use.name, names, ALIKE)
            fault = finding(code.path, use.line, message, True)
            yield Question(lineages[0].native, use.name, False, fault)


def check_untyped(index: Index) -> Iterator[Question]:
    """Calls, on whatever object, of a method that no script declares."""
    view = View(index)
    game = Game(view)
    foreign = (path for path in game.with_habit("has foreign objects") if _is_own(index, path))
    if game.with_habit("unread code") or game.with_habit("loads packs") or any(foreign):
        return

    def names(path: str) -> tuple[set[str], dict[str, int]]:
        facts = view.outline(path).facts
        scripts = facts.scripts.values() if isinstance(facts, Resource) else [facts]
        found = [one for one in scripts if isinstance(one, Script)]
        is_checked = _is_own(index, path) and game.is_scanned(path)
        asked = (use for one in found if is_checked and not one.broken for use in one.asked)
        calls = {use.name: use.line for use in asked if not use.receiver and _is_open(use.name)}
        return {name for one in found for name in one.declared}, calls

    files = index.derive(names, view)
    declared = {name for own, _ in files.values() for name in own}
    skipped = project.skipped(index.tree)
    for path, (_, calls) in files.items():
        for name in () if path.startswith(skipped) else sorted(calls.keys() - declared):
            message = say("unknown-method", "Nothing has a method {name}.", name=name)
            yield Question(ANY_TYPE, name, False, finding(path, calls[name], message, True))


def _is_own(index: Index, path: str) -> bool:
    return not (path.startswith("addons/") or index.engine.files.is_test(path))


def _is_open(name: str) -> bool:
    """The engine lists no virtual methods, and those of Godot 3 have a warning of their own."""
    return not (name.startswith("_") or name in UNLISTED or name in RENAMED)


def _codes_of(game: Game, owner: str) -> list[Code]:
    settings = game.resource(project.SETTINGS)
    if settings and owner in settings.autoloads:
        path = game.resolve(settings.autoloads[owner]) or ""
        root = Spot.at(game, path, ".") if game.resource(path) else None
        code = root.code() if isinstance(root, Spot) else Code(path)
    else:
        code = next(map(Code, game.view.meanings(owner)), None)
    codes = game.heirs(code) if code else []
    # An inner class may extend one of them, and is not followed.
    names = (script.name for script in map(game.script, codes) if script)
    return [] if any(game.view.meanings(f"inner:{name}") for name in names) else codes
