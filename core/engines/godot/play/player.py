"""Plays a Godot game: by a playtest, or by itself."""

import base64
import hashlib
from dataclasses import replace
from functools import cache

from core.config import ProjectConfig
from core.engines.godot import project
from core.engines.godot.play.controls import controls
from core.engines.godot.play.observing import NO_GRAPHICS, observed
from core.engines.godot.play.scripts import Scripts
from core.engines.godot.runs import Record, Run, run_probe
from core.engines.godot.text.document import unquote
from core.engines.godot.warm.stages import Stages
from core.play.pictures import as_clip, clip_interval
from core.play.playtest import Playtest
from core.play.results import Explored, Played
from core.play.shown import ClipRun, Frame, Shown, Turn
from core.play.steps import MAX_FRAMES, VERBS, Step
from workspace.errors import BadInput
from workspace.git.tree import Tree
from workspace.paths import clean_path

HUNG_SECONDS = 15.0
"""Of processor time, in one frame."""
DRAWING_SECONDS = 60.0
IMPATIENT_SECONDS = 1.5
SLOW_SECONDS = 15.0
"""Of processor time, after which autoplay settles for what it has played."""
LONGEST_RUN = 600
MAX_RESTARTS = 5
ENDINGS = {
    "slow": "the game is too slow for more",
    "quit": "then the game quit",
    "lacking": "then it needed a graphics card",
}


class Player:
    """For one tree, which the sandbox holds imported."""

    def __init__(self, stages: Stages, tree: Tree) -> None:
        self.tree, self.scripts, self._stages = tree, Scripts(tree), stages

    def play(
        self, playtest: Playtest, *, fps: int | None, pictures: bool, watch: bool, impatient: bool
    ) -> Played:
        interval = clip_interval(playtest.longest) if pictures else 0
        job: Record = {"clip_interval": interval, "watch": watch}
        job |= {"fps": fps} if fps else {}
        job |= {"patience": DRAWING_SECONDS} if pictures else {}
        job |= {"patience": IMPATIENT_SECONDS} if impatient else {}
        run = self._run(playtest, job)
        played = Played(**vars(observed(run, self.tree, self.scripts.functions, at_random=False)))
        end = run.last("finished") or {}
        played.failure = _failure(end, played)
        played.step = len(run.all("step")) - 1 if played.failure and run.all("step") else None
        played.values = end.get("values", {})
        played.motion = [record["things"] for record in run.all("motion")]
        played.shown = _shown(self.tree, end["shown"]) if "shown" in end else Shown()
        if pictures:
            shots = {shot["name"]: base64.b64decode(shot["data"]) for shot in run.all("screenshot")}
            if (last := shots.pop("", None)) and not (shots and played.passed):
                shots["end"] = last
            frames = [base64.b64decode(frame["data"]) for frame in run.all("clip")]
            played.screenshots, played.clip = shots, as_clip(frames, interval)
        return played

    def explore(self, start: Playtest | None, seconds: int, seed: int) -> Explored | None:
        start = start or Playtest(name="Autoplay", steps=())
        if not (start.start or self._main_scene()):
            return None
        job: Record = {"processor_seconds": SLOW_SECONDS, "avoid": [], "suspects": []}
        job |= controls(self.scripts)
        frames, reached, saw_no_menu = 0, set[tuple[str, str]](), False
        for restarts in range(MAX_RESTARTS + 1):
            job |= {"frames": seconds * 60 - frames, "seed": seed + restarts}
            run = self._run(start, {"explore": job})
            end = run.last("finished") or {}
            seen = observed(run, self.tree, self.scripts.functions, at_random=True)
            moves = [record for record in run.all("step") if "key" in record]
            frames += seen.frames - int(moves[0]["frames"]) if moves else 0
            reached |= seen.reached
            saw_no_menu |= end.get("saw_no_menu", False)
            if seen.unverified == NO_GRAPHICS and moves:
                seen.unverified, end = "", {"lacking": True}
            stopped = end.get("quit") or end.get("lacking")
            if not stopped or seen.errors or not moves or frames >= seconds * 60:
                break
            # Its last move may have ended the game. It starts again, and leaves that alone.
            held = moves[-1]["step"].get("hold") or [moves[-1]["key"]]
            job["suspects" if held[1:] else "avoid"] += held
        if end.get("unopened"):
            return None
        if end.get("failure"):
            seen.unverified = f"The playtest that autoplay follows is red. {end['failure']}"
        return Explored(
            **vars(replace(seen, frames=min(frames, seconds * 60), reached=reached)),
            inputs=start.with_steps([*start.steps, *_steps_taken(run)]),
            left_menu=saw_no_menu or self._is_past_menus(reached),
            cut_short=next((reason for key, reason in ENDINGS.items() if end.get(key)), ""),
        )

    def _is_past_menus(self, reached: set[tuple[str, str]]) -> bool:
        """Some games always have buttons on the screen. Then it goes by how much has run."""
        simulates = any(name == "_physics_process" for _, name in reached)
        return simulates or len({file for file, _ in reached}) >= len(self.scripts.names) * 0.6

    def _main_scene(self) -> bool:
        return bool(unquote(project.setting(self.tree, "application", "run/main_scene")))

    def _run(self, playtest: Playtest, options: Record) -> Run:
        stored = {
            _in_storage(place): data for place, data in playtest.stored_files(self.tree).items()
        }
        job = {
            "scene": self._scene(playtest),
            "seed": playtest.seed,
            "steps": playtest.plain_steps(),
            "files": {place: f"stored/{number}" for number, place in enumerate(stored)},
            # Only a fault in the probe itself could get this far.
            "most_frames": 3 * MAX_FRAMES + 10 * len(playtest.steps),
            "functions": self.scripts.names,
            "first_bits": self.scripts.function_bits,
            "seeds_itself": any(script.seeds for script in self.scripts.by_path.values()),
            "fps": ProjectConfig.of(self.tree).fps,
            "patience": HUNG_SECONDS,
            "clip_interval": 0,
            "watch": False,
            "explore": None,
        } | options
        with self._stages.set_with(self.scripts.overlay) as folder:
            return run_probe(
                self._stages.sandbox,
                "play.gd",
                job,
                timeout=LONGEST_RUN,
                options=("--fixed-fps", str(job["fps"])),
                files={f"stored/{number}": data for number, data in enumerate(stored.values())},
                cwd=folder,
                screen=bool(job["clip_interval"]),
            )

    def _scene(self, playtest: Playtest) -> str:
        if not playtest.start:
            if not self._main_scene():
                raise BadInput("The project has no main scene, so the playtest needs a `scene:`.")
            return ""
        if playtest.start.startswith("uid://"):
            return playtest.start
        if (path := clean_path(playtest.start)) not in self.tree:
            raise BadInput(f"scene: {project.resource(path)} does not exist.")
        return project.resource(path)


def _shown(tree: Tree, seen: Record) -> Shown:
    """The probe knows a file by its resource path."""

    @cache
    def digest(resource: str) -> str:
        path = project.local(resource)
        return hashlib.sha256(tree.read(path)).hexdigest() if path and path in tree else ""

    def frame(resource: str, *part: float) -> Frame:
        return Frame(digest(resource), *map(int, part))

    return Shown(
        drawn=set(map(digest, seen["drawn"])),
        heard=set(map(digest, seen["heard"])),
        turns=[Turn(frame(*old), frame(*new), held) for old, new, held in seen["turns"]],
        clips=[ClipRun(digest(file), name, seconds) for file, name, seconds in seen["clips"]],
    )


def _in_storage(place: str) -> str:
    if "://" in place.removeprefix("user://"):
        raise BadInput(f"files: {place} is not in user://.")
    return f"user://{clean_path(place.removeprefix('user://'))}"


def _failure(end: Record, played: Played) -> str:
    if "failure" in end or played.unverified:
        return str(end.get("failure", ""))
    if end.get("unopened"):
        return "The scene cannot be opened."
    return f"The game {'quit' if end.get('quit') else 'stopped'} before the playtest ended."


def _steps_taken(run: Run) -> list[Step]:
    steps: list[Step] = []
    for record in run.records:
        if record["kind"] in ("step", "instead") and (given := record.get("step")):
            if record["kind"] == "instead":
                steps.pop()
            kind = VERBS[given["verb"]]
            # A replay may wait for its target as long as any playtest does.
            fields = {name: given[name] for name in kind.model_fields.keys() & given.keys()}
            fields.pop("within", None)
            steps.append(kind.model_validate(fields))
    return steps
