"""The `lint` check: what loading a project does not show, found by reading it."""

from collections.abc import Iterator

from core.config import CONFIG_FILE, ProjectConfig
from core.engines.godot import project
from core.engines.godot.errors.folding import folded
from core.engines.godot.errors.logged import doubted
from core.engines.godot.lint import (
    actions,
    animations,
    configuration,
    deltas,
    groups,
    members,
    node_paths,
    signals,
    unheard,
)
from core.engines.godot.lint.files import Files
from core.engines.godot.lint.game import Code, Game
from core.engines.godot.lint.newer_api import check_newer_api
from core.engines.godot.lint.older_api import check_older_api
from core.engines.godot.lint.signals import Question
from core.engines.godot.lint.spots import Places
from core.engines.godot.lint.unheard import Suspect
from core.engines.godot.suites.frameworks import FRAMEWORKS
from core.engines.godot.text.facts import Resource, Script
from core.index.queries import files_read
from core.index.store import Index, View
from core.outcome import Outcome
from core.verdict import Finding
from workspace import paths
from workspace.messages import say


def lint(index: Index) -> Outcome:
    if reason := project.refusal(index.tree):
        return Outcome.skip(reason)
    results = _results(index)
    found = [one for found in results.values() for one in found or ()]
    findings = [one for one in found if isinstance(one, Finding)]
    for suspect in (one for one in found if isinstance(one, Suspect)):
        findings += unheard.settle(index, suspect)
    findings = folded([*findings, *check_newer_api(index), *check_older_api(index)])
    return Outcome(
        findings=sorted(findings, key=lambda one: (one.file or "", one.line or 0, one.message)),
        note=files_read(len(results)),
        masked=sorted(path for path, found in results.items() if found is None),
    )


def questions(index: Index) -> list[Question]:
    """What only the engine can settle."""
    found = (one for found in _results(index).values() for one in found or ())
    asked = [one for one in found if isinstance(one, Question)]
    typed = {(one.fault.file, one.member) for one in asked}
    untyped = members.check_untyped(index)
    return [*asked, *(one for one in untyped if (one.fault.file, one.member) not in typed)]


def _results(index: Index) -> dict[str, list[Finding | Question | Suspect] | None]:
    config = ProjectConfig.of(index.tree)
    hidden = config.hidden_patterns
    game = Game(View(index))
    skipped = project.skipped(index.tree)
    # These are often kept out of git. The build check says when one is absent.
    installed_apart = tuple(framework.base_file for framework in FRAMEWORKS)

    def is_withheld(path: str) -> bool:
        return paths.is_secret(path) or hidden.covers(path) or path in installed_apart

    files = Files(game, is_withheld, bool(config.hidden))

    def check(path: str) -> list[Finding | Question | Suspect] | None:
        """None for a file that does not parse, which is the build check's to report."""
        game.view.outline(CONFIG_FILE)
        facts = game.view.outline(path).facts
        if not isinstance(facts, Resource | Script) or not game.is_scanned(path):
            return []
        if path.startswith(skipped):
            return []
        if facts.broken:
            return None
        # What stops a file from loading is a fault wherever the file is.
        missing = list(dict.fromkeys(files.check(path, facts, on_load=True)))
        found = list(dict.fromkeys(_check(game, files, path, facts)))
        if path.startswith("addons/"):
            # It is written for projects that lint does not see, and is not the team's to tidy.
            found = [one for one in found if isinstance(one, Finding) and one.severity == "error"]
            found = [
                _doubted(one, say("maybe-unused", "The game may never use this part."))
                for one in found
            ]
        elif index.engine.files.is_test(path):
            found = [
                _doubted(one, say("maybe-on-purpose", "A test may do this on purpose."))
                for one in found
            ]
        elif isinstance(facts, Script):
            found += members.check_typed(game, Code(path), facts)
            return [*missing, *found, *unheard.suspects(game, Code(path), facts)]
        return [*missing, *found]

    return index.derive(check, game.view)


def _doubted(found: Finding | Question, reason: str) -> Finding | Question:
    if isinstance(found, Question):
        return found._replace(fault=doubted(found.fault, reason))
    return doubted(found, reason)


def _check(
    game: Game, files: Files, path: str, facts: Resource | Script
) -> Iterator[Finding | Question]:
    yield from files.check(path, facts, on_load=False)
    if isinstance(facts, Script):
        yield from _check_script(game, Code(path), facts)
        return
    yield from signals.check_connections(game, path, facts)
    yield from node_paths.check_exported(game, path, facts)
    yield from configuration.check_configuration(game, path, facts)
    yield from groups.check_groups(game, path, facts)
    yield from animations.check_autoplay(game, path, facts)
    for inner, script in facts.scripts.items():
        if not script.broken:
            yield from files.check(path, script, on_load=True)
            yield from files.check(path, script, on_load=False)
            yield from _check_script(game, Code(path, inner), script)


def _check_script(game: Game, code: Code, script: Script) -> Iterator[Finding]:
    yield from actions.check_actions(game, code, script)
    yield from signals.check_callables(game, code, script)
    yield from deltas.check_deltas(code, script)
    if script.nodes or script.animations:
        places = Places(game, code)
        yield from node_paths.check_paths(game, code, script, places)
        yield from animations.check_animations(game, code, script, places)
