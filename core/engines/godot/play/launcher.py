"""Starts live games on one tree. A start that was booted before is forked, not booted again."""

import threading
from collections.abc import Hashable, Mapping
from contextlib import closing, suppress
from functools import cached_property, partial

from core.config import ProjectConfig
from core.engines.godot import project
from core.engines.godot.play.controls import controls
from core.engines.godot.play.drawing import display_options
from core.engines.godot.play.game import Booted, GodotGame, boot
from core.engines.godot.play.process import GameProcess, Lost
from core.engines.godot.play.scripts import Scripts
from core.engines.godot.runs import Record
from core.engines.godot.warm.stages import Stages
from core.play.game import Game, Options, Progress
from core.play.playtest import Playtest
from core.play.steps import Wait
from workspace.errors import BadInput
from workspace.git.tree import Tree
from workspace.messages import say
from workspace.paths import clean_path

MAX_IDLE = 4
BOOT_FRAMES = 120
SLOW_SECONDS = 5
"""Of processor time. A slow game is left alone for fewer frames."""
USUAL_START = Playtest(name="Start", steps=())


class Launcher:
    def __init__(self, stages: Stages, tree: Tree) -> None:
        """The sandbox has to hold the tree imported whenever a game is opened."""
        self.tree, self.scripts, self._stages = tree, Scripts(tree), stages
        self._idle: list[tuple[Hashable, Booted]] | None = []
        """Processes of closed games, by their start, the oldest first. None once this is closed."""
        self._sorting, self._trying = threading.Lock(), threading.Lock()
        self._left_alone: Progress | None = None

    def open(self, start: Playtest, options: Options, storage: Mapping[str, bytes]) -> Game:
        scene = self._scene(start)
        is_usual = not (scene or start.locale or storage) and start.seed == USUAL_START.seed
        if is_usual and options == Options() and self.scripts.forks:
            self.left_alone()  # The build needs that anyway, and this way the two share a boot.
        return self._open(scene, start, options, storage)

    def left_alone(self) -> Progress:
        """What the game does from its usual start, with no input. Raises CannotPlay."""
        with self._trying:
            if self._left_alone is None or self._left_alone.unverified:
                with closing(self._open("", USUAL_START, Options(), {})) as game:
                    self._left_alone = _first_frames(game)
            return self._left_alone

    def drawing(self, probe: str, job: Record) -> GameProcess:
        """Another probe than the live game's, with the same display and compiled shaders."""
        display = display_options(self.tree)
        return GameProcess(
            self._stages, self.scripts.overlay, job | {"fps": 60}, {}, display, probe
        )

    def close(self) -> None:
        """Games that are still open go on."""
        with self._sorting:
            idle, self._idle = self._idle or [], None
        for _, booted in idle:
            booted.process.close()

    def _open(
        self, scene: str, start: Playtest, options: Options, storage: Mapping[str, bytes]
    ) -> Game:
        stored = {_in_storage(place): data for place, data in storage.items()}
        job = {
            "scene": scene,
            "seed": start.seed,
            "locale": start.locale or "",
            "fps": options.fps or ProjectConfig.of(self.tree).fps,
            "always": options.always,
            "draws": options.draws,
            "clip_interval": options.clip_interval * options.draws,
            "watch": options.watch,
            "traced": options.traced,
        }
        key = (*job.values(), *sorted(stored.items()))
        booted = self._fork(key) if options.snapshots else None
        booted = booted or self._boot(job, options, stored)
        return GodotGame(booted, self.tree, self.scripts, options, partial(self._keep, key))

    def _boot(self, job: Record, options: Options, stored: Mapping[str, bytes]) -> Booted:
        names = {place: f"stored/{number}" for number, place in enumerate(stored)}
        files = {names[place]: data for place, data in stored.items()}
        job = job | self.facts | {"files": names}
        display = display_options(self.tree) if options.draws else ()
        process = GameProcess(self._stages, self.scripts.overlay, job, files, display)
        try:
            forks = options.snapshots and self.scripts.forks and not options.draws
            return boot(process, options, forks=forks)
        except BaseException:
            process.close()
            raise

    @cached_property
    def facts(self) -> Record:
        return {
            "controls": controls(self.scripts),
            "seeds_itself": self.scripts.seeds_itself,
        }

    def _fork(self, key: Hashable) -> Booted | None:
        with self._sorting:
            idle = self._idle or []
            index = next((index for index, (other, _) in enumerate(idle) if other == key), None)
            if index is None:
                return None
            booted = idle.pop(index)[1]
        with suppress(Lost):
            request = {"do": "restore", "snapshot": booted.snapshot, "alone": True}
            if booted.process.ask(request).records[-1]["restored"]:
                return booted
        booted.process.close()
        return None

    def _keep(self, key: Hashable, booted: Booted) -> None:
        unwanted: Booted | None = booted
        with self._sorting:
            if self._idle is not None:
                self._idle.append((key, booted))
                unwanted = self._idle.pop(0)[1] if len(self._idle) > MAX_IDLE else None
        if unwanted:
            unwanted.process.close()

    def _scene(self, start: Playtest) -> str:
        if not start.start:
            if not project.main_scene(self.tree):
                raise BadInput(
                    say(
                        "scene-needed",
                        "The project has no main scene, so the playtest needs a `scene:`.",
                    )
                )
            return ""
        if start.start.startswith("uid://"):
            return start.start
        if (path := clean_path(start.start)) not in self.tree:
            name = project.resource(path)
            raise BadInput(say("scene-missing", "scene: {name} does not exist.", name=name))
        return project.resource(path)


def _first_frames(game: Game) -> Progress:
    progress = game.perform(())
    limit = progress.processor_seconds + SLOW_SECONDS
    while not progress.ended and progress.frames < BOOT_FRAMES:
        if progress.processor_seconds > limit:
            break
        later = game.perform([Wait(wait=min(10, BOOT_FRAMES - int(progress.frames)))])
        later.unverified = later.unverified or progress.unverified
        progress = progress.then(later)
    return progress


def _in_storage(place: str) -> str:
    if "://" in place.removeprefix("user://"):
        raise BadInput(say("not-in-storage", "files: {place} is not in user://.", place=place))
    return f"user://{clean_path(place.removeprefix('user://'))}"
