"""The part of the `build` check that boots each preset's pack."""

import re
from dataclasses import replace

from core.engines.godot import ENGINE, project
from core.engines.godot.build import IDLE_FACTOR, LOAD_SECONDS
from core.engines.godot.errors import logged
from core.engines.godot.exports import packs, presets
from core.engines.godot.exports.left_out import needed_but_left_out
from core.engines.godot.exports.presets import Preset
from core.engines.godot.play.launcher import BOOT_FRAMES, SLOW_SECONDS
from core.engines.godot.runs import Run, run_probe
from core.engines.godot.warm.notes import Notes
from core.engines.godot.warm.stages import without_arguments
from core.index.store import Index, View, index_of
from core.outcome import Outcome
from core.verdict import Finding
from sandbox.isolation import Sandbox
from workspace.git.tree import Tree
from workspace.messages import joined, say

MAX_PACKS = 8
# The pack is booted by the editor's binary, which would answer these as the editor.
_AS_RELEASE = {
    rb"""OS\.(has_feature\(&?["'](editor\w*|debug)["']\)|is_debug_build\(\))""": b"bool(false)",
    rb"""OS\.has_feature\(&?["'](template|release|template_release)["']\)""": b"bool(true)",
}
_MAY_BE_INSTALLED = say("maybe-installed", "It may need what is installed beside the game.")


def with_exports(built: Outcome, sandbox: Sandbox, notes: Notes, tree: Tree) -> Outcome:
    """A game that does not boot from its folder would only say the same again."""
    chosen = presets.presets_of(tree)
    if not (chosen and built.steps and project.main_scene(tree)):
        return built
    outcome = replace(built, findings=list(built.findings), steps=list(built.steps))
    if chosen[MAX_PACKS:]:
        outcome.unverified = say(
            "too-many-presets",
            "Over {count} export presets pack different files. "
            "Name some under godot.skip_presets in playproof.yaml.",
            count=MAX_PACKS,
        )
    index = index_of(ENGINE, tree)
    for number, preset in enumerate(chosen[:MAX_PACKS]):
        try:
            pack = packs.pack(sandbox, notes, tree, preset, number)
            found = _faults(_boot(sandbox, index, pack), index, preset, built.findings)
        except packs.CannotPack as error:
            outcome.unverified = joined([outcome.unverified, str(error)])
            continue
        step = f"export {preset.name}"
        outcome.findings += [one.model_copy(update={"step": step}) for one in found]
        outcome.steps.append(step)
        note = say("exported", 'Packed it as "{preset}" does.', preset=preset.name)
        outcome.note = joined([outcome.note, note])
    return outcome


def _boot(sandbox: Sandbox, index: Index, pack: packs.Pack) -> Run:
    tree, plain = index.tree, without_arguments(index.tree)
    replaced = {
        path: _as_release(plain.content(path))
        if path.endswith(project.SCRIPTS)
        else tree.read(path)
        for path in {*pack.edited, *plain.versions, *_asking_for_features(index)}
    }
    # Native libraries and assemblies are put beside a pack by the full export.
    boots = not View(index).meanings("habit:unread code")
    job = {
        "files": [path for path in tree.files if not path.endswith(project.COMPANIONS)],
        "replaced": list(replaced),
        "scene": project.main_scene(tree) if boots else "",
        "frames": BOOT_FRAMES,
        "seconds": SLOW_SECONDS,
    }
    return run_probe(
        sandbox,
        "pack.gd",
        job,
        options=["--main-pack", pack.path],
        files={f"replaced/{number}": content for number, content in enumerate(replaced.values())},
        cwd=packs.EMPTY,
        timeout=IDLE_FACTOR * LOAD_SECONDS,
        processor_seconds=LOAD_SECONDS,
    )


def _faults(run: Run, index: Index, preset: Preset, known: list[Finding]) -> list[Finding]:
    cut_short = run.result.ran_out_of or run.result.timed_out
    if (lacking := run.last("lacking")) is None or cut_short:
        raise packs.CannotPack(
            say(
                "pack-not-run",
                'The pack of the export preset "{preset}" could not be run.',
                preset=preset.name,
            )
        )
    found = needed_but_left_out(index, preset, set(lacking["paths"]))
    if any(one.severity == "error" for one in found):
        return found  # What the boot raised follows from these.
    reading = logged.read(run.all("logged"), index.tree, "build", "export")
    causes = {one.place or one.message for one in known}
    raised = [
        one
        for one in (*reading.loading, *reading.running)
        if one.severity == "error" and (one.place or one.message) not in causes
    ]
    if not (raised or (run.last("finished") or {}).get("frames")):
        stop = say("pack-stopped", "The game does not start.")
        raised = [Finding(check="build", severity="error", file=presets.FILE, message=stop)]
    for one in raised:
        message = say(
            "only-when-exported",
            'Only when exported with "{preset}": {error}',
            preset=preset.name,
            error=one.message,
        )
        fault = one.model_copy(update={"message": message, "code": "only-when-exported"})
        looks_beside = one.file in index.outlines.mentioning("get_executable_path")
        found.append(logged.doubted(fault, _MAY_BE_INSTALLED) if looks_beside else fault)
    return found


def _asking_for_features(index: Index) -> list[str]:
    paths = (
        *index.outlines.mentioning("has_feature"),
        *index.outlines.mentioning("is_debug_build"),
    )
    return [path for path in paths if path.endswith(project.SCRIPTS)]


def _as_release(script: bytes) -> bytes:
    for question, answer in _AS_RELEASE.items():
        script = re.sub(question, answer, script)
    return script
