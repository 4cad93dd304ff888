"""The `build` check: load every script, scene, resource and shader, then boot the game."""

from contextlib import nullcontext
from dataclasses import dataclass, field

from core.engines.godot import ENGINE, lint, project
from core.engines.godot.errors import logged, messages
from core.engines.godot.errors.gaps import allow_for, find_gaps
from core.engines.godot.runs import Record, Run, run_probe
from core.engines.godot.suites.frameworks import FOLDERS
from core.engines.godot.warm import stale_files
from core.engines.godot.warm.notes import Notes
from core.engines.godot.warm.stages import Stages, without_arguments
from core.index.store import index_of
from core.messages import joined, say, term
from core.outcome import Outcome
from core.verdict import Finding, counted
from sandbox.isolation import Sandbox
from sandbox.isolation.guest.wire import PROJECT
from workspace.git.tree import Tree

BOOT_FRAMES = 120
SLOW_SECONDS = 5
"""A slow game is booted for fewer frames."""
HUNG_SECONDS = 30
LOAD_SECONDS = 45
"""Both are processor time, so that a busy machine does not make a sound game look hung."""
IDLE_FACTOR = 4
"""A deadlock uses none. It gets this many times as long on the clock."""
MAX_STOPS = 3
UNUSED = say("loaded-alone", "Raised when the file was loaded on its own, outside the game.")


@dataclass
class Loading:
    records: list[Record] = field(default_factory=list)
    stops: list[Finding] = field(default_factory=list)
    unverified: str = ""

    def paths(self, kind: str) -> list[str]:
        return [project.local(item["path"]) for item in self.records if item["kind"] == kind]


def build(stages: Stages, notes: Notes, tree: Tree) -> Outcome:
    index = index_of(ENGINE, tree)
    asked = lint.questions(index)
    # A test framework is hundreds of scripts that the game does not use. The tests load it.
    passed_over = (*project.skipped(tree), *FOLDERS)
    own = [path for path in project.scanned(index.files) if not path.startswith(passed_over)]
    methods = [(one.native, one.method) for one in asked]
    loading = _load(stages.sandbox, stale_files.due(notes, index, own), methods)
    if not (loading.stops or loading.unverified):
        stale_files.remember(notes, tree, loading.records)
    settings = next((record for record in loading.records if record["kind"] == "settings"), None)
    if settings is None:
        return Outcome(
            loading.stops,
            unverified=loading.unverified or say("nothing-loaded", "Nothing could be loaded."),
        )
    reading = logged.read([r for r in loading.records if r["kind"] == "logged"], tree, "build")
    findings = [*_setting_faults(tree, settings), *loading.stops]
    findings += reading.loading
    findings += [
        one.fault.model_copy(update={"check": "build"})
        for one in asked
        if [one.native, one.method] in settings["absent_methods"]
    ]
    findings += [
        _error(
            path,
            say(
                "unimportable-file",
                "{name} cannot be imported. It may be damaged.",
                name=project.resource(path),
            ),
        )
        for path in loading.paths("not_imported")
    ]
    findings += _unexplained(findings, reading.blocked, loading.paths("failed"))

    outcome = _boot(stages, tree, settings)
    places = {(finding.file, finding.line) for finding in (*findings, *outcome.findings)}
    findings += [
        logged.doubted(finding, UNUSED)
        for finding in reading.running
        if (finding.file, finding.line) not in places and finding.file
    ]
    findings += outcome.findings
    gaps = find_gaps(tree, settings, findings)
    findings = [allow_for(gaps, finding) for finding in dict.fromkeys(findings)]
    reasons = [*(gap.reason for gap in gaps), loading.unverified, outcome.unverified]
    count = sum(path.endswith(project.LOADED) for path in own)
    loaded = say("files-loaded", "Loaded {files}.", files=counted(count, "file"))
    return Outcome(
        findings=sorted(findings, key=lambda finding: (finding.file or "", finding.line or 0)),
        note=joined(["" if loading.unverified else loaded, outcome.note]),
        unverified=joined(reasons),
        steps=outcome.steps,
        masked=sorted(reading.blocked),
        runtime=f"Godot {'.'.join(map(str, settings['version']))}",
    )


def _load(sandbox: Sandbox, files: list[str], methods: list[tuple[str, str]]) -> Loading:
    """A file that stops the engine is reported, and a new run goes on after it."""
    loading = Loading()
    left = [project.resource(path) for path in files if path.endswith(project.LOADED)]
    job = {
        "assets": [project.resource(path) for path in files if not path.endswith(project.LOADED)],
        "methods": methods,
    }
    while len(loading.stops) < MAX_STOPS:
        run = _run(sandbox, "load.gd", job | {"files": left}, LOAD_SECONDS)
        loading.records += run.records
        last = run.last("loading")
        if run.finished:
            return loading
        if lack := run.result.ran_out_of:
            loading.unverified = say(
                "loading-ran-out", "Loading ran out of the sandbox's {lack}.", lack=lack
            )
            return loading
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


def _boot(stages: Stages, tree: Tree, settings: Record) -> Outcome:
    scene = settings["paths"].get("application/run/main_scene", {}).get("path")
    if scene == "" or (scene and project.local(scene) not in tree):
        note = say("main-scene-missing", "The main scene is missing, so the game was not booted.")
        return Outcome(note=note)
    if settings["main_loop"] != "SceneTree":
        reason = say("own-main-loop", "A game with a main loop of its own cannot be booted.")
        return Outcome(unverified=reason)
    step = f"boot {scene or 'autoloads'}"
    job = {"scene": scene or "", "frames": BOOT_FRAMES, "seconds": SLOW_SECONDS}
    overlay = without_arguments(tree)
    with stages.set_with(overlay) if overlay.versions else nullcontext(PROJECT) as folder:
        run = _run(stages.sandbox, "boot.gd", job, HUNG_SECONDS, folder)
    reading = logged.read(run.all("logged"), tree, "build", step)
    findings = reading.running
    whole = not reading.blocked and all(found.severity != "error" for found in reading.loading)
    if not whole:
        findings = [finding for finding in findings if not messages.ABSENT.search(finding.message)]
    # What was loaded from outside the scanned folders has been reported by no one yet.
    findings += [
        finding
        for finding in reading.loading
        if finding.file and not project.is_scanned(tree, finding.file)
    ]
    if lack := run.result.ran_out_of:
        reason = say("boot-ran-out", "The game ran out of the sandbox's {lack}.", lack=lack)
        return Outcome(findings, unverified=reason)
    end = run.last("finished")
    if end is None:
        message = say("stopped-at-start", "The game {ending} as it started.", ending=_ending(run))
        stop = _error(scene and project.local(scene), message)
        return Outcome([*findings, stop.model_copy(update={"step": step})])
    if not scene:
        note = say("no-main-scene", "There is no main scene to boot.")
        return Outcome(findings, note=note, steps=[step] * whole)
    if not end["frames"]:
        message = say("unopenable-main-scene", "The main scene cannot be opened.")
        fault = [_error(project.local(scene), message)] * whole
        return Outcome(findings + fault, note=say("not-booted", "The game did not boot."))
    path, frames = project.local(scene), counted(end["frames"], "frame")
    if end["frames"] < BOOT_FRAMES:
        note = say(
            "booted-slowly",
            "Ran {path} for {frames} (it is too slow for more).",
            path=path,
            frames=frames,
        )
    else:
        note = say("booted", "Ran {path} for {frames}.", path=path, frames=frames)
    return Outcome(findings, note=note, steps=[step] * whole)


def _run(sandbox: Sandbox, probe: str, job: Record, seconds: int, cwd: str = PROJECT) -> Run:
    timeout = IDLE_FACTOR * seconds
    return run_probe(sandbox, probe, job, timeout=timeout, cwd=cwd, processor_seconds=seconds)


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
