"""Runs in the sandbox, between the host and a live game: `monitor.py SETTINGS COMMAND...`.

It passes each request to the game and the records back, with a last one of its own. It ends a game
whose frame does not end, and keeps the snapshots: forks of the game, each with the files that it
had saved. Every process has its own connection, so a crash is that connection's end.
"""

import json
import os
import select
import signal
import socket
import sys
import time
from contextlib import suppress
from typing import Any, NamedTuple

FOLDER = os.environ.get("PROBE_FOLDER", "")
OVERDUE = f"{FOLDER}/overdue"
PAUSE = 0.1
IDLE_FACTOR = 4
"""A deadlock uses no processor time. It may sleep this many times as long."""
GRACE = 0.5
"""The processor seconds that a hung game gets to say where it is, for each way of asking."""
MAX_SNAPSHOTS = 128
MAX_STORAGE = 16 << 20
CORE_FIELD = 36
"""Of /proc/PID/stat, after the name."""

Record = dict[str, Any]


class Branch:
    """One process of the game."""

    def __init__(self, pid: int, link: socket.socket) -> None:
        self.pid, self.link = pid, link
        self.counted = 0.0
        """The processor time that the host has been told of."""
        self._seconds = 0.0
        self._core = -1
        link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)

    def send(self, request: bytes) -> None:
        with suppress(OSError):
            self.link.sendall(len(request).to_bytes(4, "little") + request)

    def receive(self) -> bytes:
        try:
            return self.link.recv(1 << 16)
        except OSError:
            return b""

    def seconds(self) -> float:
        with suppress(OSError):
            # The clock that clock_getcpuclockid(3) gives for it.
            self._seconds = time.clock_gettime(~self.pid << 3 | 2)
        return self._seconds

    def move_to_this_core(self) -> None:
        """Physics hands work to a thread and waits, several times a frame. Across cores, waking
        it costs more than the work. The scheduler has just found this core free for us."""
        core = int(_read("/proc/self/stat").rpartition(b") ")[2].split()[CORE_FIELD])
        if core != self._core:
            self._core = core
            with suppress(OSError):
                for task in os.listdir(f"/proc/{self.pid}/task"):
                    os.sched_setaffinity(int(task), {core})

    def is_asleep(self) -> bool:
        """Not merely waiting for its turn on a busy machine."""
        with suppress(OSError):
            for task in os.listdir(f"/proc/{self.pid}/task"):
                status = _read(f"/proc/{self.pid}/task/{task}/stat")
                if not status.rpartition(b") ")[2].startswith(b"S"):
                    return False
        return True

    def memory(self) -> int:
        """Its share of the pages that it has in common with other forks, and all of its own."""
        return _number(f"/proc/{self.pid}/smaps_rollup", b"Pss_Anon:") << 10

    def signal(self, number: int) -> None:
        with suppress(ProcessLookupError):
            os.kill(self.pid, number)

    def kill(self) -> None:
        self.signal(signal.SIGKILL)
        self.link.close()


class Snapshot(NamedTuple):
    branch: Branch
    files: dict[str, bytes | None]


class Storage:
    """The folders that the game can save in. None stands for a folder."""

    def __init__(self, roots: list[str]) -> None:
        self._roots = roots
        self._known: dict[str, tuple[tuple[int, int], bytes]] = {}

    def read(self) -> dict[str, bytes | None]:
        files: dict[str, bytes | None] = {}
        folders = list(self._roots)
        while folders:
            for entry in os.scandir(folders.pop()):
                if entry.is_dir(follow_symlinks=False):
                    files[entry.path] = None
                    folders.append(entry.path)
                elif entry.is_file(follow_symlinks=False) and not entry.name.endswith(".gd"):
                    files[entry.path] = self._content(entry)
        return files

    def write(self, files: dict[str, bytes | None]) -> None:
        present = self.read()
        for path in sorted(present, reverse=True):
            if path not in files or files[path] != present[path]:
                (os.rmdir if present.pop(path) is None else os.remove)(path)
        for path in sorted(files.keys() - present.keys()):
            if (content := files[path]) is None:
                os.mkdir(path)
            else:
                with open(path, "wb") as file:
                    file.write(content)

    def _content(self, entry: os.DirEntry[str]) -> bytes:
        status = entry.stat()
        if status.st_size > MAX_STORAGE:
            raise OSError(f"{entry.path} is too large to keep.")
        version = status.st_ctime_ns, status.st_size
        if (known := self._known.get(entry.path)) and known[0] == version:
            return known[1]
        content = _read(entry.path)
        # File times are coarse: a file that was just written may change again unnoticed.
        if time.time() - status.st_ctime > PAUSE:
            self._known[entry.path] = version, content
        return content


class Monitor:
    def __init__(self, command: list[str], settings: Record) -> None:
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._storage = Storage(settings["storage"])
        self._memory_limit: int = settings["snapshot_memory"]
        self._snapshots: dict[int, Snapshot] = {}
        """The one that was used longest ago comes first."""
        self._sizes: dict[int, int] = {}
        """The one that was measured longest ago comes first."""
        self._taken = 0
        self._one_core: bool = settings["one_core"]
        self._memory_kills = _memory_kills()
        env = (
            os.environ
            | settings["environment"]
            | {"PROBE_PORT": str(self._listener.getsockname()[1])}
        )
        for link, target in settings["links"].items():
            for folder in (target, os.path.dirname(link)):
                os.makedirs(folder, exist_ok=True)
            os.symlink(target, link)
        if settings["draws"]:
            env["DISPLAY"] = _start_display()
        self._game = self._connected(_spawn(command, env))

    def answer(self, line: bytes) -> Record:
        request = json.loads(line)
        match request["do"]:
            case "snapshot":
                return {"snapshot": self._snapshot()}
            case "restore":
                return {"restored": self._restore(request["snapshot"], request["alone"])}
        if not (game := self._game):
            return {"ended": "gone", "seconds": 0}
        if self._one_core:
            game.move_to_this_core()
        game.send(line)
        ended = self._relay(game, request["patience"], request["budget"])
        seconds, game.counted = game.seconds() - game.counted, game.seconds()
        if ended:
            game.kill()
            self._game = None
            with suppress(FileNotFoundError):
                os.remove(OVERDUE)
        return {"ended": ended, "seconds": seconds}

    def _relay(self, game: Branch, patience: float, budget: float) -> str:
        """Passes records on until the answer. Returns how the game ended instead, if it did."""
        unread, silent_since, slept, hung, crashed = b"", None, 0.0, False, False
        while game.seconds() - game.counted < budget:
            if select.select([game.link], [], [], PAUSE)[0]:
                if not (data := game.receive()):
                    return "hung" if hung else "memory" if self._lacked_memory() else "gone"
                *lines, unread = (unread + data).split(b"\n")
                sys.stdout.buffer.writelines(line + b"\n" for line in lines)
                if lines and lines[-1].startswith(b'{"kind":"answer"'):
                    return "hung" if hung else ""
                if b"heartbeat" in data:
                    sys.stdout.buffer.flush()
                    if self._one_core:
                        game.move_to_this_core()
                # A loop that raises errors for ever is no sign of life.
                if not hung and (b"heartbeat" in data or b'"kind":"s' in data):
                    silent_since, slept = None, 0.0
                    continue
            else:
                slept += PAUSE * game.is_asleep()
                _send({"kind": "heartbeat"})
            silent_since = game.seconds() if silent_since is None else silent_since
            overdue = game.seconds() - silent_since + slept / IDLE_FACTOR - patience
            if overdue > 0 and not hung:
                hung = True
                open(OVERDUE, "w").close()
            elif overdue > 2 * GRACE:
                return "hung"
            elif overdue > GRACE and not crashed:
                # It is in no `while` loop. Unless it is deadlocked, its work may well have an end.
                if not game.is_asleep():
                    return "slow"
                crashed = True
                game.signal(signal.SIGILL)
        return "slow"

    def _lacked_memory(self) -> bool:
        before, self._memory_kills = self._memory_kills, _memory_kills()
        return self._memory_kills > before

    def _snapshot(self) -> int | None:
        try:
            files = self._storage.read()
        except OSError:
            return None
        if not self._game or not (branch := self._fork(self._game)):
            return None
        self._taken += 1
        self._snapshots[self._taken] = Snapshot(branch, files)
        self._trim()
        return self._taken

    def _trim(self) -> None:
        """Measuring takes a millisecond, so the snapshots take turns."""
        turn = next(iter(self._sizes), self._taken)
        self._sizes.pop(turn, None)
        measured = self._snapshots[turn]
        size = measured.branch.memory() + sum(len(one or b"") for one in measured.files.values())
        self._sizes |= {self._taken: size, turn: size}
        # The first one stays: it is the game's start.
        while len(self._snapshots) > 2 and (
            len(self._snapshots) > MAX_SNAPSHOTS or sum(self._sizes.values()) > self._memory_limit
        ):
            self._drop(next(number for number in self._snapshots if number != 1))

    def _drop(self, number: int) -> None:
        self._snapshots.pop(number).branch.kill()
        del self._sizes[number]

    def _restore(self, number: int, alone: bool) -> bool:
        """`alone`: the other snapshots are no longer wanted."""
        snapshot = self._snapshots.get(number)
        if not snapshot or not (branch := self._fork(snapshot.branch)):
            return False
        self._snapshots[number] = self._snapshots.pop(number)
        if self._game:
            self._game.kill()
        self._game = branch
        self._storage.write(snapshot.files)
        for other in self._snapshots.keys() - {number} if alone else ():
            self._drop(other)
        return True

    def _fork(self, branch: Branch) -> Branch | None:
        branch.send(b'{"do": "fork"}')
        answer = b""
        while not answer.endswith(b"\n") and (data := branch.receive()):
            answer += data
        child = json.loads(answer.splitlines()[-1]).get("child", 0) if answer else 0
        return self._connected(child) if child > 0 else None

    def _connected(self, pid: int) -> Branch | None:
        """None if it ends first."""
        while not select.select([self._listener], [], [], PAUSE)[0]:
            if _read(f"/proc/{pid}/stat").rpartition(b") ")[2][:1] in b"ZX":
                return None
        return Branch(pid, self._listener.accept()[0])


def _spawn(command: list[str], env: dict[str, str], output: int | None = None) -> int:
    """Neither requests nor records are its to touch."""
    nothing = os.open(os.devnull, os.O_RDWR)
    actions = [(os.POSIX_SPAWN_DUP2, nothing, 0), (os.POSIX_SPAWN_DUP2, output or nothing, 1)]
    return os.posix_spawnp(command[0], command, env, file_actions=actions)


def _start_display() -> str:
    ours, theirs = os.pipe()
    _spawn(["Xvfb", "-displayfd", "1", "-screen", "0", "3840x2160x24"], dict(os.environ), theirs)
    os.close(theirs)
    return f":{os.fdopen(ours).readline().strip()}"


def _memory_kills() -> int:
    files = ("/sys/fs/cgroup/memory.events", "/sys/fs/cgroup/memory/memory.oom_control")
    return sum(_number(path, b"oom_kill ") for path in files)


def _number(path: str, name: bytes) -> int:
    return sum(int(line.split()[1]) for line in _read(path).splitlines() if line.startswith(name))


def _read(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError:
        return b""


def _send(record: Record) -> None:
    sys.stdout.buffer.write(json.dumps(record, separators=(",", ":")).encode() + b"\n")
    sys.stdout.buffer.flush()


if __name__ == "__main__":
    monitor = Monitor(sys.argv[2:], json.loads(sys.argv[1]))
    for request_line in sys.stdin.buffer:
        _send({"kind": "end", **monitor.answer(request_line)})
