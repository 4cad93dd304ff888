"""Answers the host's requests until its connection closes. The sandbox ends with this process."""

import ctypes
import os
import resource
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from itertools import takewhile

from . import files, wire
from .processes import TICK, Processes, kill_everything
from .relay import Relay
from .wire import Frame, Header
from .workspace import Workspace

_PR_SET_DUMPABLE = 4


class Supervisor:
    def __init__(self, requests: Iterator[Frame]) -> None:
        opening, _ = next(requests)
        self._requests = requests
        self._heard = time.monotonic()
        self._sending = threading.Lock()
        self._workspace = Workspace(opening["secret"])
        self._processes = Processes(opening["limits"], self._send)
        self._relay = Relay(self._send)
        os.mkdir("/tmp/home")
        for name, value in opening["resources"].items():
            resource.setrlimit(getattr(resource, name), (value, value))
        self._send({"id": opening["id"], "tree": self._workspace.tree})

    def serve(self) -> None:
        for job in (self._listen, self._watch):
            threading.Thread(target=_until_exit, args=(job,)).start()
        _until_exit(self._processes.serve)

    def _listen(self) -> None:
        for request, body in self._incoming():
            if self._take(request, body):
                continue
            # Frames that follow a request end with an empty one.
            upload = takewhile(lambda frame: frame[0], self._incoming())
            try:
                answer = self._answer(request, upload)
            except OSError as error:
                self._workspace.forget()
                answer = {"error": f"{request['do']} files: {error}"}
            deque(upload, maxlen=0)
            self._send({"id": request["id"], **answer})

    def _take(self, request: Header, body: bytes) -> bool:
        """Handles the requests of one frame, which are answered later or not at all."""
        match request["do"]:
            case "run" | "spawn":
                self._processes.start(request, body)
            case "input":
                self._processes.write(request["process"], body)
            case "acknowledge":
                self._processes.acknowledge(request["process"], request["pieces"])
            case "kill":
                self._processes.kill(request["process"])
            case "stream":
                self._relay.deliver(request["stream"], body)
            case other:
                return other == "ping"
        return True

    def _incoming(self) -> Iterator[Frame]:
        for frame in self._requests:
            self._heard = time.monotonic()
            yield frame

    def _answer(self, request: Header, upload: Iterator[Frame]) -> Header:
        match request["do"]:
            case "hold":
                arguments = [request[name] for name in ("tree", "changes", "whole", "spare")]
                return {"paths": self._workspace.hold(*arguments)}
            case "receive":
                self._workspace.receive(upload)
            case "compare":
                return {"paths": self._workspace.changed()}
            case "write":
                for frame in upload:
                    files.write(*frame)
            case "read":
                for header, content in files.read(request["globs"]):
                    self._send({"id": request["id"], "file": header}, content)
                    self._heard = time.monotonic()  # The host is still reading.
            case "fingerprint":
                return {"digest": files.fingerprint(request["globs"], request["but"])}
            case "remove":
                for path, _ in list(files.find(request["globs"])):
                    files.remove(path)
            case "listen":
                self._relay.listen(request["port"])
            case "measure":
                return {"seconds": self._processes.processor_seconds(request["process"])}
            case "stop":
                kill_everything()
        return {}

    def _watch(self) -> None:
        while time.monotonic() - self._heard < wire.LONGEST_SILENCE:
            time.sleep(TICK)
            self._processes.check_disk()

    def _send(self, header: Header, body: bytes = b"") -> None:
        with self._sending:
            sys.stdout.buffer.write(wire.pack(header, body))
            sys.stdout.buffer.flush()


def _until_exit(job: Callable[[], None]) -> None:
    try:
        job()
    except BaseException:
        sys.excepthook(*sys.exc_info())
    finally:
        os._exit(0)


def main() -> None:
    # The kernel drops signals sent to process 1 from inside unless it handles them, and keeps
    # the memory and open files of an undumpable process from others of the same user.
    if os.getpid() != 1 or os.getuid() == 0 or ctypes.CDLL(None).prctl(_PR_SET_DUMPABLE, 0, 0, 0):
        sys.exit("The supervisor must be process 1, undumpable and not root.")
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    os.umask(0o022)
    Supervisor(wire.frames(sys.stdin.buffer.read)).serve()
