"""Godot's live game, as the host sees it."""

import base64
import hashlib
import threading
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from pydantic import TypeAdapter

from core.engines.godot import project
from core.engines.godot.errors.gaps import allow_for, find_gaps
from core.engines.godot.play import faults
from core.engines.godot.play.process import GameProcess, Lost
from core.engines.godot.play.scripts import Scripts
from core.engines.godot.runs import Record, Records
from core.engines.godot.text.document import quote
from core.play.game import CannotPlay, Ending, Frame, Game, Options, Progress, Recording, Value
from core.play.observation import Observation
from core.play.shown import ClipRun, Shown, Turn
from core.play.shown import Frame as SpriteFrame
from core.play.steps import Do, Expect, Remember, Step
from core.play.tracing import Tracing
from workspace.git.tree import Tree
from workspace.messages import joined, say, term

HUNG_SECONDS = 15.0
"""Of processor time, in one frame."""
IMPATIENT_SECONDS = 1.5
DRAWING_SECONDS = 60.0
LOADING_SECONDS = 15.0
"""The first frame gets this much more."""
CALL_SECONDS = 600
"""Of processor time, for one call."""
ENDED = say("game-ended", "The game has ended.")

_PLACES = TypeAdapter(list[tuple[float, ...]])


class Booted(NamedTuple):
    """A game's process, and what happened in its opening frames."""

    process: GameProcess
    opening: Records
    snapshot: int | None
    """Of the moment after those frames."""


@dataclass(frozen=True)
class Snapshot:
    number: int
    frames: float
    log: faults.Log = field(compare=False)


def boot(process: GameProcess, options: Options, *, forks: bool) -> Booted:
    """Raises CannotPlay."""
    try:
        opening = process.ask(_request("perform", options, LOADING_SECONDS, steps=[]))
        if not (settings := opening.last("settings")):
            failure = faults.probe_failure(opening.all("logged"))
            raise CannotPlay(failure or process.why_gone())
        forks &= opening.last("answer") is not None and not settings["extensions"]
        snapshot = process.ask({"do": "snapshot"}).records[-1]["snapshot"] if forks else None
    except Lost as reason:
        raise CannotPlay(str(reason)) from reason
    return Booted(process, opening, snapshot)


class GodotGame(Game):
    def __init__(
        self,
        booted: Booted,
        tree: Tree,
        scripts: Scripts,
        options: Options,
        hand_back: Callable[[Booted], None],
    ) -> None:
        """`hand_back` takes the process when this game is closed, to start another from it."""
        self._booted, self._process, self._hand_back = booted, booted.process, hand_back
        self._tree, self._scripts, self._options = tree, scripts, options
        self._settings = booted.opening.last("settings") or {}
        self._log = faults.Log()
        self._in_use, self._closing, self._closed = threading.Lock(), threading.Lock(), False
        self._frames = 0.0
        self._ended: Ending = ""
        self._opening: Progress | None = self._progress(booted.opening, ())
        self._opening.staged += filter(scripts.changing_call, options.always)

    def perform(self, steps: Sequence[Step]) -> Progress:
        opening, self._opening = self._opening, None
        if self._ended or not steps:
            return opening or Progress(frames=self._frames, ended=self._ended)
        try:
            reply = self._ask("perform", steps=[step.plain() for step in steps])
            progress = self._progress(reply, steps)
        except Lost as reason:
            self._ended = "crashed"
            progress = Progress(frames=self._frames, ended="crashed", unverified=str(reason))
        return opening.then(progress) if opening else progress

    def evaluate(self, expressions: Sequence[str]) -> list[Value]:
        calls = {text: self._scripts.changing_call(text) for text in expressions}
        reading = [text for text in expressions if not calls[text]]
        answer = self._look("evaluate", expressions=reading)
        values = dict(zip(reading, answer.get("values", ()), strict=False))
        return [
            Value(*values[text])
            if text in values
            else Value(error=_refusal(calls[text]) if calls[text] else ENDED)
            for text in expressions
        ]

    def observe(self) -> Observation:
        return self._observed(glance=False)

    def glance(self) -> Observation:
        return self._observed(glance=True)

    def trace(self, steps: Sequence[Step], expressions: Sequence[str]) -> Tracing:
        reading = [text for text in expressions if not self._scripts.changing_call(text)]
        answer = self._look("trace", steps=[step.plain() for step in steps], expressions=reading)
        if not answer:
            raise CannotPlay(ENDED)
        tracing = Tracing.model_validate(answer)
        own = tuple(
            one for one in tracing.costs if one.calls and one.file.partition("::")[0] in self._tree
        )
        return tracing.model_copy(update={"costs": own})

    def locate(self, name: str) -> tuple[float, ...] | None:
        place = self.evaluate([f"node({quote(name)}).global_position"])[0].json
        is_place = isinstance(place, list) and all(type(part) in (int, float) for part in place)
        return tuple(place) if is_place and len(place) in (2, 3) else None

    def floors(self, body: str, spacing: float, radius: float) -> list[tuple[float, ...]]:
        answer = self._look("floors", body=body, spacing=spacing, radius=radius)
        return _PLACES.validate_python(answer.get("places", []))

    def touches(self, thing: str, trigger: str) -> bool | None:
        body, area = f"node({quote(thing)})", f"node({quote(trigger)})"
        could = f"{area}.monitoring and {area}.collision_mask & {body}.collision_layer"
        touching = self.evaluate([f"{area}.overlaps_body({body}) if {could} else null"])[0].json
        return touching if isinstance(touching, bool) else None

    def placing(self, thing: str, target: str) -> str:
        shape = f"node({quote(target)}).shape_owner_get_owner(0)"
        return f"node({quote(thing)}).global_position = {shape}.global_position"

    def picture(self) -> bytes:
        if not (png := self._look("picture").get("png")):
            raise CannotPlay(ENDED)
        return base64.b64decode(png)

    def frame(self, longest_side: int, plain: bool) -> Frame:
        if not (seen := self._look("frame", longest=longest_side, plain=plain)):
            raise CannotPlay(ENDED)
        return Frame(base64.b64decode(seen["image"]), tuple(seen["size"]), seen["captures_mouse"])

    def storage(self) -> dict[str, bytes]:
        return self._process.saved_files()

    def recording(self) -> Recording:
        answer = self._look("recording")
        return Recording(
            clip=[base64.b64decode(frame) for frame in answer.get("clip", ())],
            motion=answer.get("motion", []),
            shown=_shown(self._tree, answer["shown"]) if answer.get("shown") else Shown(),
        )

    def snapshot(self) -> Hashable | None:
        if self._ended or not self._options.snapshots or not self._can_fork():
            return None
        number = self._tell_monitor({"do": "snapshot"}).get("snapshot")
        return Snapshot(number, self._frames, self._log) if number else None

    def restore(self, snapshot: Hashable) -> bool:
        assert isinstance(snapshot, Snapshot)
        request = {"do": "restore", "snapshot": snapshot.number, "alone": False}
        if restored := bool(self._tell_monitor(request).get("restored")):
            self._log, self._frames, self._ended = snapshot.log, snapshot.frames, ""
        return restored

    def close(self) -> None:
        with self._closing:
            if self._closed:
                return
            self._closed = True
        # Another thread may be waiting for an answer. Then the process is of no use to anyone.
        if self._booted.snapshot and self._in_use.acquire(blocking=False):
            self._in_use.release()
            self._hand_back(self._booted)
        else:
            self._process.close()

    def _observed(self, *, glance: bool) -> Observation:
        answer = self._look("observe", glance=glance)
        return Observation.model_validate(answer.get("observation", {}))

    def _can_fork(self) -> bool:
        return self._scripts.forks and not (self._options.draws or self._settings["extensions"])

    @contextmanager
    def _using(self) -> Iterator[GameProcess]:
        with self._in_use:
            if self._closed:
                raise Lost(say("game-closed", "The game was closed."))
            try:
                yield self._process
            except BaseException:
                # What it answers next would belong to this request.
                self._booted = self._booted._replace(snapshot=None)
                raise

    def _ask(self, verb: str, **arguments: object) -> Records:
        with self._using() as process:
            return process.ask(_request(verb, self._options, 0, **arguments))

    def _tell_monitor(self, request: Record) -> Record:
        try:
            with self._using() as process:
                return process.ask(request).records[-1]
        except Lost:
            return {}

    def _look(self, verb: str, **arguments: object) -> Record:
        """Empty if the game has ended. If looking ends it, the next `perform` says so."""
        if self._ended:
            return {}
        try:
            reply = self._ask(verb, **arguments)
            if answer := reply.last("answer"):
                return answer
            reason = faults.probe_failure(reply.all("logged")) or say(
                "ended-by-look", "The game stopped while it was being looked at."
            )
        except Lost as lost:
            reason = str(lost)
        self._ended = "crashed"
        self._opening = Progress(frames=self._frames, ended="crashed", unverified=reason)
        return {}

    def _progress(self, reply: Records, steps: Sequence[Step]) -> Progress:
        end, begun = reply.records[-1], len(reply.all("step"))
        last = reply.last("answer") or reply.last("finished") or reply.last("step") or {}
        self._frames = last.get("frames", self._frames)
        self._ended = ended = _ending(end["ended"], last.get("how", ""))
        reached = self._scripts.lines_of(last.get("lines", ()))
        progress = Progress(
            done=max(0, begun - bool(ended or last.get("failure"))),
            failure=last.get("failure", ""),
            reached=reached,
            functions=self._scripts.functions_begun(reached),
            staged=[text for step in steps[:begun] for text in self._staged(step)],
            printed=last.get("printed", []),
            values=last.get("values", {}),
            screenshots={
                shot["name"]: base64.b64decode(shot["png"]) for shot in reply.all("screenshot")
            },
            frames=self._frames,
            processor_seconds=end["seconds"] + last.get("slept", 0),
            ended=ended,
            unverified=faults.probe_failure(reply.all("logged"))
            or _UNVERIFIED.get(end["ended"], ""),
        )
        if last.get("how") == "unopened":
            progress.failure = say("unopenable-scene", "The scene cannot be opened.")
        self._add_findings(progress, reply, last)
        return progress

    def _add_findings(self, progress: Progress, reply: Records, last: Record) -> None:
        by_step: list[list[Record]] = [[]]
        for record in reply.records:
            if record["kind"] == "step":
                by_step.append([])
            elif record["kind"] in ("logged", "always"):
                by_step[-1].append(record)
        stopped = progress.ended in ("crashed", "hung") and not progress.failure
        if progress.ended == "crashed" and stopped and faults.lacks_graphics(by_step[-1]):
            progress.unverified, by_step[-1] = progress.unverified or faults.NO_GRAPHICS, []
        self._log = self._log.plus(reply.all("logged"), self._tree)
        for begun, records in enumerate(by_step):
            for record in records:
                is_logged = record["kind"] == "logged"
                if one := self._log.finding(record) if is_logged else faults.broken_always(record):
                    progress.findings.setdefault(one, begun)
        if stopped and not progress.unverified:
            stop = faults.stop(progress.ended, last, self._scripts.functions)
            progress.findings[stop] = len(by_step) - 1
        if progress.findings or progress.failure:
            self._allow_for_gaps(progress)

    def _allow_for_gaps(self, progress: Progress) -> None:
        """With part of the game missing, what it does or fails to do shows nothing."""
        if gaps := find_gaps(self._tree, self._settings, list(progress.findings)):
            progress.findings = {allow_for(gaps, one): at for one, at in progress.findings.items()}
            progress.unverified = progress.unverified or joined(gap.reason for gap in gaps)

    def _staged(self, step: Step) -> list[str]:
        match step:
            case Do():
                return [step.do]
            case Expect():
                return list(filter(self._scripts.changing_call, [step.expect]))
            case Remember():
                return list(filter(self._scripts.changing_call, step.remember.values()))
        return []


_UNVERIFIED = {
    "slow": say("too-slow", "The game is too slow to be played to the end."),
    "memory": say("boot-ran-out", "The game ran out of the sandbox's {lack}.", lack=term("memory")),
}


def _request(verb: str, options: Options, loading: float, **arguments: object) -> Record:
    patience = IMPATIENT_SECONDS if options.impatient else HUNG_SECONDS
    patience = DRAWING_SECONDS if options.draws else patience
    loading /= 3 if options.impatient else 1
    return {"do": verb, "patience": patience + loading, "budget": CALL_SECONDS, **arguments}


def _ending(seen_by_monitor: str, told_by_probe: str) -> Ending:
    if not seen_by_monitor:
        return ""
    if seen_by_monitor == "hung":
        return "hung"
    return "quit" if told_by_probe == "quit" else "crashed"


def _refusal(call: str) -> str:
    return say(
        "expression-changes",
        "{call}() may change the game, and expressions only read. Use a `do` step.",
        call=call,
    )


def _shown(tree: Tree, seen: Record) -> Shown:
    """The probe knows a file by its resource path."""

    @cache
    def digest(resource: str) -> str:
        path = project.local(resource)
        return hashlib.sha256(tree.read(path)).hexdigest() if path and path in tree else ""

    def frame(resource: str, *part: float) -> SpriteFrame:
        return SpriteFrame(digest(resource), *map(int, part))

    return Shown(
        drawn=set(map(digest, seen["drawn"])),
        heard=set(map(digest, seen["heard"])),
        turns=[Turn(frame(*old), frame(*new), held) for old, new, held in seen["turns"]],
        clips=[ClipRun(digest(file), name, seconds) for file, name, seconds in seen["clips"]],
    )
