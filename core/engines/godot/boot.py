"""The last part of the `build` check: the game's first two seconds, with no input."""

from core.engines.godot import project
from core.engines.godot.play.launcher import BOOT_FRAMES, Launcher
from core.engines.godot.runs import Record
from core.outcome import Outcome
from core.play.game import CannotPlay, Progress
from core.verdict import Finding, counted
from workspace.messages import say, term

STARTING_FRAMES = 30
"""A game that quits later may only have been lost, since nobody played it."""


def boot(launcher: Launcher, settings: Record) -> Outcome:
    """`settings` is the load probe's record of that name."""
    tree = launcher.tree
    scene = settings["paths"].get("application/run/main_scene", {}).get("path")
    if scene == "" or (scene and project.local(scene) not in tree):
        note = say("main-scene-missing", "The main scene is missing, so the game was not booted.")
        return Outcome(note=note)
    if settings["main_loop"] != "SceneTree":
        reason = say("own-main-loop", "A game with a main loop of its own cannot be booted.")
        return Outcome(unverified=reason)
    try:
        progress = launcher.left_alone()
    except CannotPlay as refusal:
        return Outcome(unverified=str(refusal))
    step, path = f"boot {scene or 'autoloads'}", project.local(scene or "")
    loading = [one for one in progress.findings if not one.step]
    whole = all(one.severity != "error" for one in loading)
    # What was loaded from outside the scanned folders has been reported by no one yet.
    findings = [one for one in loading if one.file and not project.is_scanned(tree, one.file)]
    findings += [
        one.model_copy(update={"step": step})
        for one in _raised(progress, path)
        if whole or not progress.failure
    ]
    outcome = Outcome(
        [one.model_copy(update={"check": "build"}) for one in findings],
        unverified=progress.unverified,
    )
    if progress.failure:
        outcome.note = say("not-booted", "The game did not boot.")
    elif not _stopped_early(progress):
        outcome.note, outcome.steps = _note(progress, path), [step] * whole
    return outcome


def _stopped_early(progress: Progress) -> bool:
    return progress.frames < STARTING_FRAMES if progress.ended == "quit" else bool(progress.ended)


def _raised(progress: Progress, scene: str) -> list[Finding]:
    """What the running game raised, and how it stopped."""
    running = [one for one in progress.findings if one.step]
    if progress.failure:
        message = say("unopenable-main-scene", "The main scene cannot be opened.")
    elif progress.ended == "quit" and _stopped_early(progress):
        message = say("stopped-at-start", "The game {ending} as it started.", ending=term("quit"))
    else:
        return running
    return [*running, Finding(check="build", severity="error", file=scene or None, message=message)]


def _note(progress: Progress, path: str) -> str:
    frames = counted(round(progress.frames), "frame")
    if not path:
        return say("no-main-scene", "There is no main scene to boot.")
    if progress.frames < BOOT_FRAMES and not progress.ended:
        return say(
            "booted-slowly",
            "Ran {path} for {frames} (it is too slow for more).",
            path=path,
            frames=frames,
        )
    return say("booted", "Ran {path} for {frames}.", path=path, frames=frames)
