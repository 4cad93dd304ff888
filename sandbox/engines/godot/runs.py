"""Runs Godot in the sandbox, with a probe that reports through a file of its own."""

import json
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from sandbox.isolation import Result, Sandbox

PROBES = Path(__file__).parent / "probes"
GODOT = ("godot", "--headless", "--path", ".")
HOOKS_FILE = ".playproof/hooks.gd"

# The game runs in a folder of links to the project, in which the files given are real ones.
_STAGE = """game="$PROBE_FOLDER/game"
find "$PWD" -mindepth 1 -maxdepth 1 ! -name .godot -exec cp -rsn -t "$game" {} +
ln -s "$PWD/.godot" "$game" && cd "$game" && exec "$@"
"""
_SCREEN = ("xvfb-run", "--auto-servernum", "--server-args=-screen 0 3840x2160x24")
_RENDERING = (
    *("--display-driver", "x11", "--windowed", "--audio-driver", "Dummy"),
    *("--rendering-method", "gl_compatibility", "--rendering-driver", "opengl3"),
)

Record = dict[str, Any]


@dataclass(frozen=True)
class Run:
    records: list[Record]
    result: Result

    def all(self, kind: str) -> list[Record]:
        return [record for record in self.records if record.get("kind") == kind]

    def last(self, kind: str) -> Record | None:
        return next(reversed(self.all(kind)), None)

    @property
    def finished(self) -> bool:
        """Godot's exit status means nothing: only the probe can say that it reached its end."""
        return self.last("finished") is not None


def run_probe(
    sandbox: Sandbox,
    probe: str,
    job: Record,
    *,
    timeout: float,
    options: Sequence[str] = (),
    files: Mapping[str, bytes] = {},
    wrapper: Sequence[str] = (),
) -> Run:
    """`probe` is a script in probes/ that extends probe.gd. It finds `job` in `channel.job`.

    `files` go in the run's own folder, $PROBE_FOLDER. `wrapper` comes before Godot's command.
    """
    with _scratch(sandbox) as (folder, environment):
        contents = {**_probes(), **files, "job.json": json.dumps(job).encode()}
        sandbox.put({f"{folder}/{path}": content for path, content in contents.items()})
        command = [*wrapper, *GODOT, "--quiet", "--fixed-fps", "60", *options]
        result = sandbox.run(
            [*command, "--script", f"{folder}/{probe}"],
            timeout=timeout,
            env={**environment, "PROBE_FOLDER": folder},
        )
        written = b"".join(sandbox.get([f"{folder}/results.jsonl"]).values())
    records = []
    # The folder's name differs from run to run, and must not make two messages differ.
    for line in written.replace(folder.encode(), b"/tmp/probe").splitlines():
        with suppress(ValueError):  # A kill may cut the last line short.
            if isinstance(record := json.loads(line, strict=False), dict):
                records.append(record)
    return Run(records, result)


def run_staged(
    sandbox: Sandbox,
    probe: str,
    job: Record,
    *,
    timeout: float,
    options: Sequence[str] = (),
    files: Mapping[str, bytes] = {},
    screen: bool = False,
) -> Run:
    """Like `run_probe`, in a copy of the project, where `files` under game/ replace its own."""
    return run_probe(
        sandbox,
        probe,
        job,
        timeout=timeout,
        options=(*options, *(_RENDERING if screen else ())),
        files={**files, f"game/{HOOKS_FILE}": _probes()["play/hooks.gd"]},
        wrapper=("sh", "-c", _STAGE, "sh", *(_SCREEN if screen else ())),
    )


def run_import(sandbox: Sandbox, *, timeout: float) -> Result:
    with _scratch(sandbox) as (_, environment):
        return sandbox.run([*GODOT, "--quiet", "--import"], timeout=timeout, env=environment)


def exhausted(result: Result) -> str:
    """What the sandbox ran out of. Another machine might not have, so it is no certain fault."""
    return "memory" if result.out_of_memory else "disk space" if result.out_of_disk else ""


@cache
def _probes() -> dict[str, bytes]:
    return {path.relative_to(PROBES).as_posix(): path.read_bytes() for path in PROBES.rglob("*.gd")}


@contextmanager
def _scratch(sandbox: Sandbox) -> Iterator[tuple[str, dict[str, str]]]:
    """A home of its own, so that user:// starts empty and runs may go side by side."""
    folder = f"/tmp/godot-{uuid.uuid4().hex}"
    sandbox.put({f"{folder}/home/.keep": b""})
    yield folder, {"HOME": f"{folder}/home"}
    sandbox.run(["rm", "-rf", folder], timeout=60)
