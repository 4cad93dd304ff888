"""The host's end of the stream to a supervisor. Nothing that arrives on it is trusted."""

import json
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from importlib.resources import files
from itertools import chain, count
from typing import Protocol

from sandbox.isolation.backend import Connection
from sandbox.isolation.guest import wire
from sandbox.isolation.guest.wire import Frame, Header
from workspace.errors import Cancelled, PlayproofError, Unavailable

# Seconds that the supervisor may stay silent while it owes an answer.
PATIENCE = 120.0
_PING_INTERVAL = wire.LONGEST_SILENCE / 10

_GUEST_MODULES = (
    *("wire", "files", "workspace", "usage"),
    *("pipes", "processes", "relay", "supervisor"),
)
_LOADER = """import json, sys
sys.modules["guest"] = type(sys)("guest")
for name, source in json.loads(sys.stdin.buffer.readline()):
    module = sys.modules[name] = type(sys)(name)
    module.__package__ = "guest"
    exec(compile(source, name, "exec"), vars(module))
module.main()"""
SUPERVISOR = ["/usr/bin/python3", "-I", "-S", "-X", "utf8", "-c", _LOADER]


@dataclass
class _Call:
    patience: float
    on_file: Callable[[Header, bytes], None] | None
    active: float = field(default_factory=time.monotonic)
    done: threading.Event = field(default_factory=threading.Event)
    answer: Frame | None = None
    error: Exception | None = None


class Subscriber(Protocol):
    def deliver(self, header: Header, body: bytes) -> None: ...

    def wake(self) -> None:
        """The channel has ended."""


class Channel:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._ids = count()
        self._calls: dict[int, _Call] = {}
        self._subscribers: dict[int, Subscriber] = {}
        self._writing = threading.Lock()
        self._ending = threading.Lock()
        self._ended = threading.Event()
        self._reason: PlayproofError | None = None
        self._closing = False
        self.on_stream: Callable[[int, bytes], None] = lambda stream, data: None
        guest = files("sandbox.isolation.guest")
        sources = [(f"guest.{n}", (guest / f"{n}.py").read_text("utf-8")) for n in _GUEST_MODULES]
        self._unsent = bytearray(json.dumps(sources).encode() + b"\n")
        for job in (self._listen, self._watch):
            threading.Thread(target=job, name="sandbox", daemon=True).start()

    @property
    def alive(self) -> bool:
        return self._reason is None

    def check(self) -> None:
        if self._reason:
            raise type(self._reason)(str(self._reason))

    def subscribe(self, subscriber: Subscriber) -> int:
        """Returns the id under which the supervisor is to send a process's frames."""
        process = next(self._ids)
        self._subscribers[process] = subscriber
        return process

    def unsubscribe(self, process: int) -> None:
        self._subscribers.pop(process, None)

    def call(
        self,
        request: Header,
        body: bytes = b"",
        *,
        upload: Iterable[Frame] | None = (),
        on_file: Callable[[Header, bytes], None] | None = None,
        patience: float = PATIENCE,
    ) -> Frame:
        call_id, call = next(self._ids), _Call(patience, on_file)
        self._calls[call_id] = call
        try:
            if self.alive:
                rest = () if upload is None else chain(upload, [({}, b"")])
                self._send(chain([({**request, "id": call_id}, body)], rest))
                call.done.wait()
        except BaseException:
            self.end(Unavailable("The sandbox was left in the middle of a request."))
            raise
        finally:
            del self._calls[call_id]
        if call.answer is None:
            raise type(self._reason or Unavailable())(str(self._reason))
        if call.error:
            raise call.error
        if "error" in call.answer[0]:
            # Its state is unknown now; a fresh one is the cure.
            failure = Unavailable(f"The sandbox could not {call.answer[0]['error']!s:.500}")
            self.end(failure)
            raise failure
        return call.answer

    def post(self, header: Header, body: bytes = b"") -> None:
        """Unanswered, and no progress: a download does not excuse a command that overruns."""
        with self._writing, suppress(Exception):
            self._connection.write(wire.pack(header, body))

    def close(self) -> None:
        """An idle supervisor ends its processes itself, much sooner than Docker would."""
        stopped, self._closing = False, True
        if not self._calls:
            with suppress(PlayproofError):
                stopped = bool(self.call({"do": "stop"}, patience=1))
        self.end(Cancelled("The sandbox was closed."), force=not stopped)

    def end(self, reason: PlayproofError, *, force: bool = True) -> None:
        with self._ending:
            if not self.alive:
                return
            self._reason = reason
            try:
                self._connection.close(force=force)
            finally:
                self._ended.set()
                for call in list(self._calls.values()):
                    call.done.set()
                for subscriber in list(self._subscribers.values()):
                    subscriber.wake()

    def _send(self, frames: Iterable[Frame]) -> None:
        with self._writing:
            for frame in frames:
                self._unsent += wire.pack(*frame)
                if len(self._unsent) >= wire.PIECE and not self._flush():
                    return
            self._flush()

    def _flush(self) -> bool:
        data, self._unsent = bytes(self._unsent), bytearray()
        try:
            self._connection.write(data)
        except Exception:  # A Windows pipe raises no OSError.
            return False  # The listener learns why.
        self._note_progress()
        return True

    def _note_progress(self) -> None:
        """Requests are taken in order, so a transfer that moves excuses those behind it."""
        for call in list(self._calls.values()):
            call.active = time.monotonic()

    def _listen(self) -> None:
        try:
            for header, body in wire.frames(self._connection.read):
                self._deliver(header, body)
            cause = self._connection.complaint()
        except Exception as error:
            cause = self._connection.complaint() or str(error)
        lost = Unavailable(f"The sandbox stopped unexpectedly. {cause}".strip())
        self.end(Cancelled("The sandbox was closed.") if self._closing else lost)

    def _deliver(self, header: Header, body: bytes) -> None:
        if "stream" in header:
            self.on_stream(int(header["stream"]), body)
            return
        if "process" in header:
            # A process that is ended by the closing must not seem to have ended by itself.
            if (subscriber := self._subscribers.get(header["process"])) and not self._closing:
                subscriber.deliver(header, body)
            return
        call = self._calls.get(header["id"])
        if call is None:
            return
        if "file" not in header:
            call.answer = header, body
            call.done.set()
        elif call.on_file and not call.error:
            self._note_progress()
            try:
                call.on_file(header["file"], body)
            except (PlayproofError, OSError) as error:
                call.error = error

    def _watch(self) -> None:
        pinged = time.monotonic()
        while not self._ended.wait(1):
            now = time.monotonic()
            if any(now - call.active > call.patience for call in list(self._calls.values())):
                self.end(Unavailable("The sandbox stopped answering."))
            elif now - pinged > _PING_INTERVAL:
                pinged = now
                ping = partial(self.post, {"do": "ping"})
                threading.Thread(target=ping, name="sandbox", daemon=True).start()
