"""Starts commands, gathers their output and ends them.

One loop does it all, so it keeps working when project code has used up the process limit.
"""

import math
import os
import select
import signal
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from itertools import count

from . import files, usage
from .pipes import Pipes
from .wire import PIECE, Header

TICK = 0.05
# A spawned process may live long and say much; its last words are what explains its end.
_SPAWNED_OUTPUT = 256 << 10
# When memory runs out, the kernel is to pick the command and not the supervisor.
# The limit on file locks, which Linux ignores, holds the run's number: every descendant inherits
# it, even one that leaves its session and its parent.
_LAUNCH = """{ echo 1000 >/proc/self/oom_score_adj; } 2>/dev/null
ulimit -w %d && cd "$0" && exec "$@"
"""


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
    def __init__(self, request: Header, number: int, output_limit: int) -> None:
        self.request = request
        self.number = number
        self.started = time.monotonic()
        self.memory_kills = usage.kernel_memory_kills()
        self.outputs = [Output(output_limit), Output(output_limit)]
        self.exceeded: set[str] = set()
        self.pipes: Pipes | None = None
        self.reaped_seconds = 0.0  # Processor time of those that the supervisor waited for.
        self.measured_seconds = 0.0


class Processes:
    def __init__(self, limits: dict[str, int], reply: Callable[[Header, bytes], None]) -> None:
        self._limits = limits
        self._reply = reply
        self._disk = usage.Disk(limits["disk"])
        self._jobs: deque[Callable[[], None]] = deque()
        self._runs: dict[int, Run] = {}  # By process id.
        self._spawned: dict[int, Run] = {}  # By the host's id for them.
        self._daemons: set[int | None] = set()  # Numbers of runs whose processes may stay.
        self._numbers = count(1)
        self._reaping = threading.Lock()
        self._pipes: dict[int, Output] = {}
        self._memory_due = 0.0
        self._woken, self._wake = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
        self._poll = select.poll()
        self._poll.register(self._woken, select.POLLIN)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        signal.set_wakeup_fd(self._wake, warn_on_full_buffer=False)

    @property
    def busy(self) -> bool:
        return bool(self._runs or self._daemons)

    def start(self, request: Header, stdin: bytes) -> None:
        if request["do"] == "spawn":
            run = Run(request, next(self._numbers), min(self._limits["output"], _SPAWNED_OUTPUT))
            run.pipes = Pipes(request["process"], self._reply)
            self._spawned[request["process"]] = run
        else:
            run = Run(request, next(self._numbers), self._limits["output"])
        self._soon(lambda: self._start(run, stdin))

    def write(self, process: int, data: bytes) -> None:
        if pipes := self._spawned[process].pipes:
            pipes.write(data)

    def acknowledge(self, process: int, pieces: int) -> None:
        if pipes := self._spawned[process].pipes:
            pipes.acknowledge(pieces)

    def kill(self, process: int) -> None:
        run = self._spawned[process]
        pipes, run.pipes = run.pipes, None

        def end() -> None:
            self._kill(run)
            if pipes:
                pipes.close()

        self._soon(end)

    def processor_seconds(self, process: int) -> float:
        """Never less than before, though a child that nobody waits for takes its time with it."""
        run = self._spawned[process]
        with self._reaping:
            seconds = run.reaped_seconds + usage.processor_seconds(run.number)
        run.measured_seconds = max(run.measured_seconds, seconds)
        return run.measured_seconds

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

    def _start(self, run: Run, stdin: bytes) -> None:
        request, streams = run.request, []
        try:
            if run.pipes:
                streams += run.pipes.open()
            else:
                streams += [os.memfd_create("stdin"), self._gather(run.outputs[0])]
                os.pwrite(streams[0], stdin, 0)
            streams.append(self._gather(run.outputs[1]))
            pid = os.posix_spawn(
                "/bin/sh",
                ["sh", "-c", _LAUNCH % run.number, request["cwd"], *request["argv"]],
                request["env"],
                file_actions=[(os.POSIX_SPAWN_DUP2, fd, n) for n, fd in enumerate(streams)],
                setsid=True,
                setsigdef=(signal.SIGPIPE, signal.SIGXFSZ),
            )
            self._runs[pid] = run
            if run.pipes:
                self._reply({"id": request["id"]}, b"")
        except (OSError, ValueError, RuntimeError) as error:
            self._reply({"id": request["id"], "error": f"start a command: {error}"}, b"")
        finally:
            for stream in streams:
                os.close(stream)

    def _gather(self, output: Output) -> int:
        ours, theirs = os.pipe()
        os.set_blocking(ours, False)
        self._pipes[ours] = output
        self._poll.register(ours, select.POLLIN)
        return theirs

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
        for run in self._runs.values():
            if now - run.started > run.request.get("timeout", math.inf) and not run.exceeded:
                run.exceeded.add("time")
                self._kill(run)
        if self.busy and now >= self._memory_due:
            if usage.over_memory(self._limits["memory"]):
                self._stop_all("memory")
            # Many forks of a large process are slow to count.
            self._memory_due = now + max(TICK, 5 * (time.monotonic() - now))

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
            while ended := os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT):
                with self._reaping:
                    number = usage.label(ended.si_pid)
                    pid, status, used = os.wait4(ended.si_pid, 0)
                    for run in list(self._spawned.values()):
                        if run.number == number:
                            run.reaped_seconds += used.ru_utime + used.ru_stime
                if pid in self._runs:
                    self._finish(self._runs.pop(pid), os.waitstatus_to_exitcode(status))

    def _finish(self, run: Run, exit_code: int) -> None:
        seconds = time.monotonic() - run.started
        if run.request.get("daemons") and not run.exceeded:
            self._daemons.add(run.number)
        else:
            self._kill(run)
        if self._daemons:
            self._daemons &= set(usage.labels().values())
        for pipe in [pipe for pipe, output in self._pipes.items() if output in run.outputs]:
            self._drain(pipe)
        if usage.kernel_memory_kills() > run.memory_kills and exit_code:
            run.exceeded.add("memory")
        if self._disk.is_over(routine=False):
            run.exceeded.add("disk")
            self._out_of_disk()
        stdout, stderr = run.outputs
        key = "process" if "process" in run.request else "id"
        result = {
            key: run.request[key],
            "exit_code": exit_code if exit_code >= 0 else 128 - exit_code,
            "seconds": seconds,
            "exceeded": sorted(run.exceeded),
            "truncated": stdout.truncated or stderr.truncated,
            "stdout_size": len(stdout.kept),
        }
        self._reply(result, bytes(stdout.kept + stderr.kept))
        # A daemon may write on; closing its pipes would kill it.
        for output in run.outputs:
            output.limit, output.kept = 0, bytearray()

    def _kill(self, run: Run) -> None:
        """Also kills whatever has changed its label to one that nobody owns."""
        others = {pid: other.number for pid, other in self._runs.items() if other is not run}
        spared = {*self._daemons, *others.values()}
        deadline = time.monotonic() + 2
        # A run that has only just started has no label yet.
        while doomed := [
            pid
            for pid, label in usage.labels().items()
            if label not in spared and pid not in others
        ]:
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
