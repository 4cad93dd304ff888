"""Starts commands, gathers their output and ends them.

One loop does it all, so it keeps working when project code has used up the process limit.
"""

import os
import select
import signal
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress

from . import files, usage
from .wire import PIECE, Header

TICK = 0.05
# When memory runs out, the kernel is to pick the command and not the supervisor.
_LAUNCH = '{ echo 1000 >/proc/self/oom_score_adj; } 2>/dev/null; cd "$0" && exec "$@"'


class Output:
    """Keeps the start and the end of what is written."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.kept = bytearray()
        self.truncated = False

    def add(self, data: bytes) -> None:
        self.kept += data
        if (excess := len(self.kept) - self.limit) > 0:
            self.truncated = True
            del self.kept[self.limit // 2 : self.limit // 2 + excess]


class Run:
    def __init__(self, request: Header, output_limit: int) -> None:
        self.request = request
        self.started = time.monotonic()
        self.memory_kills = usage.kernel_memory_kills()
        self.outputs = [Output(output_limit), Output(output_limit)]
        self.exceeded: set[str] = set()


class Processes:
    def __init__(self, limits: dict[str, int], reply: Callable[[Header, bytes], None]) -> None:
        self._limits = limits
        self._reply = reply
        self._disk = usage.Disk(limits["disk"])
        self._jobs: deque[Callable[[], None]] = deque()
        self._runs: dict[int, Run] = {}  # By process id, which is also the run's session.
        self._daemons: set[int] = set()  # Sessions that may outlive their run.
        self._pipes: dict[int, Output] = {}
        self._memory_checked = 0.0
        self._woken, self._wake = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
        self._poll = select.poll()
        self._poll.register(self._woken, select.POLLIN)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        signal.set_wakeup_fd(self._wake, warn_on_full_buffer=False)

    @property
    def busy(self) -> bool:
        return bool(self._runs or self._daemons)

    def start(self, request: Header, stdin: bytes) -> None:
        self._soon(lambda: self._start(request, stdin))

    def check_disk(self) -> None:
        """Counting can be slow, so this is for another thread than the loop's."""
        if self.busy and self._disk.is_over(routine=True):
            self._soon(self._out_of_disk)

    def serve(self) -> None:
        while True:
            for pipe, _ in self._poll.poll(TICK * 1000 if self.busy else None):
                if pipe == self._woken:
                    os.read(pipe, PIECE)
                else:
                    self._drain(pipe)
            while self._jobs:
                self._jobs.popleft()()
            self._enforce()
            self._reap()

    def _soon(self, job: Callable[[], None]) -> None:
        self._jobs.append(job)
        with suppress(BlockingIOError):
            os.write(self._wake, b".")

    def _start(self, request: Header, stdin: bytes) -> None:
        run = Run(request, self._limits["output"])
        streams = [os.memfd_create("stdin")]
        os.pwrite(streams[0], stdin, 0)
        for output in run.outputs:
            ours, theirs = os.pipe()
            os.set_blocking(ours, False)
            self._pipes[ours] = output
            self._poll.register(ours, select.POLLIN)
            streams.append(theirs)
        try:
            pid = os.posix_spawn(
                "/bin/sh",
                ["sh", "-c", _LAUNCH, request["cwd"], *request["argv"]],
                request["env"],
                file_actions=[(os.POSIX_SPAWN_DUP2, fd, n) for n, fd in enumerate(streams)],
                setsid=True,
                setsigdef=(signal.SIGPIPE, signal.SIGXFSZ),
            )
            self._runs[pid] = run
        except (OSError, ValueError) as error:
            self._reply({"id": request["id"], "error": f"start a command: {error}"}, b"")
        finally:
            for stream in streams:
                os.close(stream)

    def _drain(self, pipe: int) -> None:
        with suppress(BlockingIOError):
            if data := os.read(pipe, PIECE):
                self._pipes[pipe].add(data)
            else:
                self._poll.unregister(pipe)
                del self._pipes[pipe]
                os.close(pipe)

    def _enforce(self) -> None:
        now = time.monotonic()
        for pid, run in self._runs.items():
            if now - run.started > run.request["timeout"] and not run.exceeded:
                run.exceeded.add("time")
                self._kill(pid, strays=False)
        if self.busy and now - self._memory_checked >= TICK:
            self._memory_checked = now
            if usage.over_memory(self._limits["memory"]):
                self._stop_all("memory")

    def _stop_all(self, exceeded: str) -> None:
        for run in self._runs.values():
            run.exceeded.add(exceeded)
        self._daemons.clear()
        kill_everything()

    def _out_of_disk(self) -> None:
        self._stop_all("disk")
        files.wipe()

    def _reap(self) -> None:
        with suppress(ChildProcessError):
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if ended[0] in self._runs:
                    self._finish(ended[0], os.waitstatus_to_exitcode(ended[1]))

    def _finish(self, pid: int, exit_code: int) -> None:
        run = self._runs.pop(pid)
        seconds = time.monotonic() - run.started
        if run.request["daemons"] and not run.exceeded:
            family = usage.family()
            ours = [each for each, owner in self._owners(pid).items() if owner in (pid, None)]
            self._daemons |= {family[each][1] for each in ours if each in family}
        else:
            # A process that left both its session and its parent could be any current run's.
            self._kill(pid, strays=not self._runs)
        for pipe in [pipe for pipe, output in self._pipes.items() if output in run.outputs]:
            self._drain(pipe)
        if usage.kernel_memory_kills() > run.memory_kills and exit_code:
            run.exceeded.add("memory")
        if self._disk.is_over(routine=False):
            run.exceeded.add("disk")
            self._out_of_disk()
        stdout, stderr = run.outputs
        result = {
            "id": run.request["id"],
            "exit_code": exit_code if exit_code >= 0 else 128 - exit_code,
            "seconds": seconds,
            "exceeded": sorted(run.exceeded),
            "truncated": stdout.truncated or stderr.truncated,
            "stdout_size": len(stdout.kept),
        }
        self._reply(result, bytes(stdout.kept + stderr.kept))
        # A daemon may write on; closing its pipes would kill it.
        stdout.limit = stderr.limit = 0

    def _owners(self, run: int) -> dict[int, int | None]:
        """For each process, the session of the run or daemon that it descends from."""
        family = usage.family()
        self._daemons &= {session for _, session in family.values()}
        sessions = {run, *self._runs, *self._daemons}

        def owner(pid: int) -> int | None:
            for _ in family:
                if pid not in family:
                    break
                pid, session = family[pid]
                if session in sessions:
                    return session
            return None

        return {pid: owner(pid) for pid in family}

    def _kill(self, run: int, *, strays: bool) -> None:
        owners = {run, None} if strays else {run}
        deadline = time.monotonic() + 2
        while doomed := [pid for pid, owner in self._owners(run).items() if owner in owners]:
            if time.monotonic() > deadline:  # They multiply faster than they can be listed.
                kill_everything()
                return
            for pid in doomed:
                with suppress(ProcessLookupError):
                    os.killpg(os.getpgid(pid), signal.SIGKILL)
            time.sleep(0.001)


def kill_everything() -> None:
    """Every other process of the sandbox, in one step. `main` made sure that we are its first."""
    with suppress(ProcessLookupError):
        os.kill(-1, signal.SIGKILL)
