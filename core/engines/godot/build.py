"""The `build` check: load every script, scene, resource and shader, then boot the game."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from core.engines.godot import ENGINE, lint, project
from core.engines.godot.boot import boot
from core.engines.godot.errors import logged, messages
from core.engines.godot.errors.folding import folded
from core.engines.godot.errors.gaps import allow_for, find_gaps, run_on_later_godot
from core.engines.godot.play.launcher import Launcher
from core.engines.godot.play.starts import scenes_opened
from core.engines.godot.runs import Record, Run, run_probe
from core.engines.godot.suites.frameworks import FOLDERS
from core.engines.godot.warm import stale_files
from core.engines.godot.warm.notes import Notes
from core.index.store import index_of
from core.outcome import Outcome
from core.verdict import Finding, counted
from sandbox.isolation import Sandbox
from workspace.git.tree import Tree
from workspace.messages import joined, say, term

LOAD_SECONDS = 45
"""Of processor time, so that a busy machine does not make a sound game look hung."""
IDLE_FACTOR = 4
"""After this many times as long on the clock, loading is given up as unverified."""
MAX_STOPS = 3
UNUSED = say("loaded-alone", "Raised when the file was loaded on its own, outside the game.")

Members = list[tuple[str, str, bool]]


@dataclass
class Loading:
    records: list[Record] = field(default_factory=list)
    stops: list[Finding] = field(default_factory=list)
    unverified: str = ""

    def paths(self, kind: str) -> list[str]:
        return [project.local(item["path"]) for item in self.records if item["kind"] == kind]

    def read(self, tree: Tree) -> logged.Reading:
        return logged.read([one for one in self.records if one["kind"] == "logged"], tree, "build")


def build(sandbox: Sandbox, launcher: Launcher, notes: Notes) -> Outcome:
    tree = launcher.tree
    index = index_of(ENGINE, tree)
    asked = lint.questions(index)
    # A test framework is hundreds of scripts that the game does not use. The tests load it.
    passed_over = (*project.skipped(tree), *FOLDERS)
    own = [path for path in project.scanned(index.files) if not path.startswith(passed_over)]
    members = sorted({one[:3] for one in asked})
    due = stale_files.due(notes, index, own)
    loading, reading = _load_as_the_game_would(sandbox, tree, due, members)
    if not (loading.stops or loading.unverified):
        stale_files.remember(notes, tree, loading.records)
    settings = next((record for record in loading.records if record["kind"] == "settings"), None)
    if settings is None:
        return Outcome(
            loading.stops,
            unverified=loading.unverified or say("nothing-loaded", "Nothing could be loaded."),
        )
    findings = [*_setting_faults(tree, settings), *loading.stops]
    findings += reading.loading
    absent = [one for one in asked if list(one[:3]) in settings["absent_members"]]
    findings += [one.fault.model_copy(update={"check": "build"}) for one in absent if one.is_exact]
    findings += [_import_fault(tree, path) for path in loading.paths("not_imported")]
    findings += _unexplained(findings, reading.blocked, loading.paths("failed"))

    outcome = boot(launcher, settings)
    places = {(finding.file, finding.line) for finding in (*findings, *outcome.findings)}
    findings += [
        logged.doubted(finding, UNUSED)
        for finding in reading.running
        if (finding.file, finding.line) not in places and finding.file
    ]
    findings += outcome.findings
    findings += [
        one.fault.model_copy(update={"check": "build"})
        for one in absent
        if not one.is_exact and (one.fault.file, one.fault.line) not in places
    ]
    gaps = find_gaps(tree, settings, findings)
    findings = [allow_for(gaps, finding) for finding in dict.fromkeys(findings)]
    reasons = [*(gap.reason for gap in gaps), loading.unverified]
    reasons += [outcome.unverified] * (outcome.unverified not in joined(reasons))
    findings = folded(findings)
    versions = run_on_later_godot(tree, settings["version"])
    count = sum(path.endswith(project.LOADED) for path in own)
    loaded = say("files-loaded", "Loaded {files}.", files=counted(count, "file"))
    return Outcome(
        findings=sorted(findings, key=lambda finding: (finding.file or "", finding.line or 0)),
        note=joined(["" if loading.unverified else loaded, outcome.note, "" if gaps else versions]),
        unverified=joined(reasons),
        steps=outcome.steps,
        masked=sorted(reading.blocked),
        runtime=f"Godot {'.'.join(map(str, settings['version']))}",
    )


def _load_as_the_game_would(
    sandbox: Sandbox, tree: Tree, files: list[str], members: Members
) -> tuple[Loading, logged.Reading]:
    loading = _load(sandbox, files, members)
    reading = loading.read(tree)
    if not reading.blocked or any(one.severity == "error" for one in reading.loading):
        return loading, reading
    # Files that use one another in a ring may load from one end only: the game's.
    again = _load(sandbox, files, members, first=scenes_opened(tree))
    reread = again.read(tree)
    return (again, reread) if len(reread.blocked) < len(reading.blocked) else (loading, reading)


def _load(
    sandbox: Sandbox, files: list[str], members: Members, first: Sequence[str] = ()
) -> Loading:
    """A file that stops the engine is reported, and a new run goes on after it."""
    loading = Loading()
    left = [project.resource(path) for path in files if path.endswith(project.LOADED)]
    # What is wrong with a resource is heard only once, and should not be laid to a user of it.
    left.sort(key=lambda path: not path.endswith(".tres"))
    job = {
        "first": first,
        "assets": [project.resource(path) for path in files if not path.endswith(project.LOADED)],
        "members": members,
    }
    while len(loading.stops) < MAX_STOPS:
        run = run_probe(
            sandbox,
            "load.gd",
            job | {"files": left},
            timeout=IDLE_FACTOR * LOAD_SECONDS,
            processor_seconds=LOAD_SECONDS,
        )
        loading.records += run.records
        last = run.last("loading")
        if run.finished:
            return loading
        if lack := run.result.ran_out_of:
            loading.unverified = say(
                "loading-ran-out", "Loading ran out of the sandbox's {lack}.", lack=lack
            )
            return loading
        if run.result.timed_out:
            break
        if last is None:
            if run.last("started"):
                message = say(
                    "stopped-in-autoloads",
                    "Godot {ending} while making the autoloads.",
                    ending=_ending(run),
                )
                loading.stops.append(_error(None, message))
            loading.unverified = say(
                "stopped-before-loading",
                "Godot {ending} before any file was loaded.",
                ending=_ending(run),
            )
            return loading
        left = left[left.index(last["path"]) :]
        # A large project may use up the time with no one file being at fault.
        if not (run.hung and run.all("loading")[1:]):
            path = project.local(left.pop(0))
            message = say(
                "stopped-while-loading",
                "Godot {ending} while loading this file.",
                ending=_ending(run),
            )
            loading.stops.append(_error(path, message))
    loading.unverified = say(
        "loading-given-up",
        "Loading was given up with {files} left.",
        files=counted(len(left), "file"),
    )
    return loading


def _ending(run: Run) -> str:
    if run.hung:
        return term("hung")
    return term("crashed") if run.result.exit_code > 128 else term("quit")


def _setting_faults(tree: Tree, settings: Record) -> list[Finding]:
    faults = []
    for name, target in settings["paths"].items():
        if not target["path"]:
            message = messages.unknown_uid(target["value"])
        elif not target["exists"]:
            message = logged.missing(tree, target["path"])
        elif target["path"].endswith(".cs"):
            message = messages.unloadable(target["path"])
        else:
            continue
        line = project.line_of(tree, project.SETTINGS, target["value"])
        faults.append(_error(project.SETTINGS, f"{name}: " + message, line))
    for name in settings["not_nodes"]:
        line = project.line_of(tree, project.SETTINGS, "[autoload]", f"{name}=")
        message = say("autoload-not-node", "autoload/{name} does not extend Node.", name=name)
        faults.append(_error(project.SETTINGS, message, line))
    return faults


def _import_fault(tree: Tree, path: str) -> Finding:
    """Godot does not make the folders that an import's settings have it save in."""
    settings = f"{path}.import"
    text = tree.text(settings) if settings in tree else ""
    for target in re.findall(r'"save_to_file/(?:fallback_)?path": *"(res://[^"]+)"', text):
        folder = posixpath.dirname(project.local(target))
        if folder and not tree.subtree(folder).files:
            message = say(
                "import-folder-missing",
                "The import of {name} saves a part of it as {target}, and that folder is gone.",
                name=project.resource(path),
                target=target,
            )
            return _error(settings, message, project.line_of(tree, settings, target))
    name = project.resource(path)
    message = say("unimportable-file", "{name} cannot be imported. It may be damaged.", name=name)
    return _error(path, message)


def _unexplained(
    findings: list[Finding], blocked: dict[str, Finding], failed: list[str]
) -> list[Finding]:
    """No failure is dropped as the echo of an error that was never reported."""
    faulty = {finding.file for finding in findings if finding.severity == "error"}
    found = [
        _error(path, messages.unloadable(project.resource(path)))
        for path in failed
        if path not in faulty and path not in blocked
    ]
    known = {*faulty, *blocked, *failed}
    found += [
        finding
        for finding in blocked.values()
        if not known.issuperset(logged.named_files(finding.message))
    ]
    return found if faulty or found else list(blocked.values())


def _error(file: str | None, message: str, line: int | None = None) -> Finding:
    return Finding(check="build", severity="error", file=file, line=line, message=message)
