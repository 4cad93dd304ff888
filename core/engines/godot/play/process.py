"""A live game's processes in the sandbox, behind probes/monitor.py."""

import json
from collections.abc import Mapping, Sequence
from contextlib import ExitStack

from core.engines.godot.binary.toolchain import FORK_LIBRARY
from core.engines.godot.play.drawing import GODOT_CACHES, MESA, SHADERS
from core.engines.godot.runs import GODOT, Record, Records, probe_folder, records_in
from core.engines.godot.warm.stages import Overlay, Stages
from workspace.errors import BadInput
from workspace.messages import say

STORAGE = "game"
"""The name of the folder that is user://."""
SILENT_SECONDS = 120
"""The monitor speaks several times a second, even on a busy machine."""
PROFILING = ("--debug", "--ignore-error-breaks")
MEMORY_SHARE = 24
"""One game's snapshots get this part of the sandbox's memory, since several games may be open."""


class Lost(Exception):
    """The monitor is gone, and the snapshots with it. That is no fault of the game's."""


class GameProcess:
    def __init__(
        self,
        stages: Stages,
        overlay: Overlay,
        job: Record,
        files: Mapping[str, bytes],
        display: Sequence[str],
        probe: str = "live.gd",
    ) -> None:
        """`job` is for the probe, and `files` go in its folder. With no `display`
        options, the game is headless."""
        self._sandbox = sandbox = stages.sandbox
        with ExitStack() as cleanup:
            self._stage = cleanup.enter_context(stages.set_with(overlay))
            self._folder = folder = cleanup.enter_context(probe_folder(sandbox, job, files))
            command = [*GODOT, "--fixed-fps", str(job["fps"]), "--script", f"{folder}/{probe}"]
            command += PROFILING if job.get("traced") else ()
            self._storage = f"{folder}/home/.local/share/{STORAGE}"
            caches = {f"{self._storage}/{name}": f"{SHADERS}/{name}" for name in GODOT_CACHES}
            settings = {
                "storage": [f"{folder}/home", self._stage],
                "snapshot_memory": sandbox.limits.memory // MEMORY_SHARE,
                "environment": MESA if display else {"LD_PRELOAD": FORK_LIBRARY},
                "links": caches if display else {},
                "draws": bool(display),
                "one_core": not display,
            }
            monitor = ["python3", "-IS", f"{folder}/monitor.py", json.dumps(settings)]
            env = {"HOME": f"{folder}/home", "PROBE_FOLDER": folder}
            self._process = sandbox.spawn([*monitor, *command, *display], cwd=self._stage, env=env)
            cleanup.enter_context(self._process)
            self._cleanup = cleanup.pop_all()

    def ask(self, request: Record) -> Records:
        """The last record is the monitor's own."""
        self._process.send(json.dumps(request).encode() + b"\n")
        lines = []
        try:
            while line := self._process.readline(SILENT_SECONDS):
                if not line.startswith(b'{"kind":"heartbeat"'):
                    lines.append(line)
                if line.startswith(b'{"kind":"end"'):
                    return Records(records_in(b"".join(lines), self._folder, self._stage))
        except (TimeoutError, BadInput):
            pass
        raise Lost(self.why_gone())

    def why_gone(self) -> str:
        result = self._process.close()
        if lack := result.ran_out_of:
            return say("boot-ran-out", "The game ran out of the sandbox's {lack}.", lack=lack)
        if result.timed_out:
            return say("game-idle", "The game was closed, since it was left idle.")
        said = result.stderr.strip()[-300:]
        return say("godot-stopped", "Godot stopped answering. {said}", said=said)

    def saved_files(self) -> dict[str, bytes]:
        """By their places in user://."""
        found = self._sandbox.get([self._storage]).items()
        return {"user:/" + path.removeprefix(self._storage): data for path, data in found}

    def close(self) -> None:
        self._cleanup.pop_all().close()
