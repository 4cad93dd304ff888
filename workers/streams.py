"""Plays one game, or two in step, for a person at a page."""

import secrets
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from queue import Empty, SimpleQueue
from typing import Any

from core.play.game import CannotPlay
from core.play.hands import EVENTS
from core.play.playtest import brief
from core.play.session import PlaySession
from core.play.stream import PICTURES_A_SECOND, Stream, Tick
from services import live
from services.jobs.queue import Claim
from services.previews.streams import IDLE_MINUTES, LONGEST_MINUTES, SILENT_SECONDS, Line
from services.projects.models import Project
from workers.sandboxes import WarmSandboxes
from workspace.errors import Unavailable
from workspace.git.tree import Tree
from workspace.messages import say, wording_of

Message = dict[str, Any]
FRAMES_A_PICTURE = 60 // PICTURES_A_SECOND
LONGEST_LEAP = 20
"""Frames between two pictures. A game that is slower to draw than that runs slowly."""
MAX_UNSEEN = 5
"""Pictures on their way. Then the game waits, as it does for a page that is hidden or paused."""
MAX_ERRORS = 5
LONGEST_ERROR = 300
IDLE = say(
    "stream-idle",
    "The game was closed after {minutes} minutes with no input.",
    minutes=IDLE_MINUTES,
)
TOO_LONG = say(
    "stream-too-long",
    "The game was closed after {minutes} minutes, to let others play.",
    minutes=LONGEST_MINUTES,
)


class Over(Exception):
    """Its text tells the person why."""


def stream_game(claim: Claim, sandboxes: WarmSandboxes) -> None:
    arguments = claim.job.arguments
    project, line = Project.objects.get(id=arguments["project"]), Line(arguments["token"])
    with ExitStack() as stack:
        inbox = stack.enter_context(live.listening(line.to_game))
        threads = stack.enter_context(ThreadPoolExecutor(len(arguments["games"]), "stream"))
        _tell(line, kind="starting")
        held: dict[int, tuple[PlaySession, Tree]] = {}
        try:
            for preview, tree in arguments["games"]:
                verifier = stack.enter_context(sandboxes.single_use(claim, project))
                held[preview] = verifier.play(project.repository.tree(tree), lambda *both: both)
            Sitting(claim, line, inbox, threads, held).run()
        except Over as reason:
            _tell(line, kind="closed", text=reason.args[0], is_public=True)
        except (CannotPlay, Unavailable) as reason:  # Nobody would sit through the usual retries.
            claim.cancellation.check()
            give_up(claim, str(reason))


def give_up(claim: Claim, cause: str) -> None:
    _tell(Line(claim.job.arguments["token"]), kind="closed", text=cause)


class Sitting:
    def __init__(
        self,
        claim: Claim,
        line: Line,
        inbox: SimpleQueue[Message],
        threads: ThreadPoolExecutor,
        held: dict[int, tuple[PlaySession, Tree]],
    ) -> None:
        self._claim, self._line, self._inbox, self._threads = claim, line, inbox, threads
        self._held = held
        self._streams: dict[int, Stream] = {}
        self._running: set[int] = set()
        self._last_images: dict[int, bytes] = {}
        self._sent = self._seen = 0
        self._began = self._heard = self._touched = self._due = time.monotonic()

    def run(self) -> None:
        self._restart()
        while True:
            held_up = self._listen()
            late = time.monotonic() - self._due
            frames = FRAMES_A_PICTURE + int(late * 60)
            self._due += frames / 60
            self._advance(min(frames, LONGEST_LEAP), held_up)

    def _listen(self) -> float:
        """Until the next picture is due, and wanted. Gives how long it was not wanted."""
        began = wanted_at = time.monotonic()
        is_wanted = True
        while True:
            wanted_at = wanted_at if is_wanted else time.monotonic()
            is_wanted = bool(self._running) and self._sent - self._seen < MAX_UNSEEN
            try:
                wait = max(self._due - time.monotonic(), 0) if is_wanted else 0.25
                self._hear(self._inbox.get(timeout=wait))
            except Empty:
                if is_wanted:
                    self._check_limits()
                    return wanted_at - began
                self._due = time.monotonic()
            self._check_limits()

    def _hear(self, message: Message) -> None:
        self._heard = time.monotonic()
        match message:
            case {"do": "seen", "number": number}:
                self._seen = max(self._seen, number)
            case {"do": "inputs", "to": chosen, "events": events}:
                self._touched = self._heard
                for preview in self._running.intersection(chosen):
                    for event in EVENTS.validate_python(events):
                        self._streams[preview].hands.add(event)
            case {"do": "restart"}:
                self._restart()
            case {"do": "reopen"}:
                with self._starting():
                    self._each(lambda preview: self._streams[preview].reopen(), set(self._held))

    def _check_limits(self) -> None:
        self._claim.cancellation.check()
        now = time.monotonic()
        if now - self._heard > SILENT_SECONDS:
            raise Over(say("stream-lost", "The connection was lost."))
        if now - self._touched > IDLE_MINUTES * 60:
            raise Over(IDLE)
        if now - self._began > LONGEST_MINUTES * 60:
            raise Over(TOO_LONG)

    def _restart(self) -> None:
        seed = secrets.randbelow(2**31)

        def opened(preview: int) -> None:
            if former := self._streams.get(preview):
                former.close()
            self._streams[preview] = Stream(*self._held[preview], seed)

        with self._starting():
            self._each(opened, set(self._held))
            _tell(self._line, kind="started", seed=seed, number=self._sent)

    @contextmanager
    def _starting(self) -> Iterator[None]:
        """The time that it takes, with the first picture's shaders, is nobody's idleness."""
        yield
        # What came meanwhile was meant for the game before, further restarts included.
        while not self._inbox.empty():
            self._inbox.get()
        self._running, self._last_images, self._seen = set(self._held), {}, self._sent
        self._advance(FRAMES_A_PICTURE)
        self._heard = self._touched = self._due = time.monotonic()

    def _advance(self, frames: int, held_up: float = 0) -> None:
        ticks = self._each(
            lambda preview: self._streams[preview].advance(frames, held_up), self._running
        )
        if problem := next((tick.problem for tick in ticks.values() if tick.problem), ""):
            raise CannotPlay(problem)
        self._running = {preview for preview, tick in ticks.items() if not tick.ended}
        self._sent += 1
        games = [self._told(preview, tick) for preview, tick in ticks.items()]
        _tell(self._line, kind="picture", number=self._sent, games=games)

    def _told(self, preview: int, tick: Tick) -> Message:
        told: Message = {"preview": preview, "steps": list(map(brief, tick.steps))}
        if frame := tick.frame:
            is_new = self._last_images.get(preview) != frame.image
            self._last_images[preview] = frame.image
            told |= frame._asdict() | {"image": frame.image * is_new}
        errors = [f"{one.place} {one.message}"[:LONGEST_ERROR] for one in tick.errors[:MAX_ERRORS]]
        lowered = self._streams[preview].sizer.is_lowered
        return told | {"ended": tick.ended, "errors": errors, "lowered": lowered}

    def _each(self, work: Callable[[int], Any], previews: set[int]) -> dict[int, Any]:
        each = map if len(previews) == 1 else self._threads.map
        return dict(zip(previews, each(work, previews), strict=True))


def _tell(line: Line, **message: object) -> None:
    live.send(line.to_page, {**message, "wording": wording_of(message)})
