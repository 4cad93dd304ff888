"""Runs Godot in the sandbox, with a probe that reports through a file of its own."""

import json
import re
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from core.engines.godot.binary.toolchain import EDITOR_CACHE
from sandbox.isolation import Result, Sandbox
from sandbox.isolation.guest.wire import PROJECT

PROBES = Path(__file__).parent / "probes"
GODOT = ("godot", "--headless", "--path", ".")
EDITOR = ("sh", "-c", f'cp -r {EDITOR_CACHE} "$HOME/.cache"; exec "$0" "$@"', *GODOT, "--quiet")
OUT_OF_PROCESSOR_TIME = 128 + 24  # SIGXCPU
HOOKS_FILE = ".playproof/hooks.gd"
PROBE_FOLDER = "/tmp/probe"
"""What stands in records for a run's own folder."""

_SCREEN = ("xvfb-run", "--auto-servernum", "--server-args=-screen 0 3840x2160x24")
_RENDERING = (
    *("--display-driver", "x11", "--windowed", "--audio-driver", "Dummy"),
    *("--rendering-method", "gl_compatibility", "--rendering-driver", "opengl3"),
)

_TYPES = re.compile(r"(?m)^(?:const|class|enum) ([A-Z][a-z]\w*)")
_NOT_CODE = r""""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|#.*"""

_WARNINGS = """
    confusable_local_declaration confusable_local_usage incompatible_ternary inferred_declaration
    int_as_enum_without_cast integer_division narrowing_conversion redundant_await
    return_value_discarded shadowed_global_identifier shadowed_variable shadowed_variable_base_class
    static_called_on_instance unsafe_call_argument unsafe_cast unsafe_method_access
    unsafe_property_access unsafe_void_return untyped_declaration unused_parameter unused_signal
"""

Record = dict[str, Any]


@dataclass(frozen=True)
class Records:
    records: list[Record]

    def all(self, kind: str) -> list[Record]:
        return [record for record in self.records if record.get("kind") == kind]

    def last(self, kind: str) -> Record | None:
        return next(reversed(self.all(kind)), None)


@dataclass(frozen=True)
class Run(Records):
    result: Result

    @property
    def finished(self) -> bool:
        """Godot's exit status means nothing: only the probe can say that it reached its end."""
        return self.last("finished") is not None

    @property
    def hung(self) -> bool:
        return self.result.exit_code == OUT_OF_PROCESSOR_TIME


def run_probe(
    sandbox: Sandbox,
    probe: str,
    job: Record,
    *,
    timeout: float,
    options: Sequence[str] = (),
    files: Mapping[str, bytes] = {},
    cwd: str = PROJECT,
    screen: bool = False,
    processor_seconds: int | None = None,
) -> Run:
    """`probe` is a script in probes/ that extends probe.gd. It finds `job` in `channel.job`.

    `files` go in the run's own folder, $PROBE_FOLDER.
    """
    command = [*GODOT, "--quiet", "--fixed-fps", "60", *options]
    if screen:
        command = [*_SCREEN, *command, *_RENDERING]
    if processor_seconds:
        command = ["prlimit", f"--cpu={processor_seconds}:{processor_seconds + 1}", *command]
    with probe_folder(sandbox, job, files) as folder:
        result = sandbox.run(
            [*command, "--script", f"{folder}/{probe}"],
            timeout=timeout,
            cwd=cwd,
            env={"HOME": f"{folder}/home", "PROBE_FOLDER": folder},
        )
        written = b"".join(sandbox.get([f"{folder}/results.jsonl"]).values())
    return Run(records_in(written, folder, cwd), result)


def probe_folder(
    sandbox: Sandbox, job: Record, files: Mapping[str, bytes]
) -> AbstractContextManager[str]:
    return scratch(sandbox, {**probes(), **files, "job.json": json.dumps(job).encode()})


def records_in(written: bytes, folder: str, cwd: str) -> list[Record]:
    # Both folders differ from run to run, and must not make two messages differ.
    written = written.replace(folder.encode(), PROBE_FOLDER.encode())
    written = written.replace(cwd.encode(), PROJECT.encode())
    records = []
    for line in written.splitlines():
        with suppress(ValueError):  # A kill may cut the last line short.
            if isinstance(record := json.loads(line, strict=False), dict) and "kind" in record:
                records.append(record)
    logged = {record["number"]: record for record in records if record["kind"] == "logged"}
    for record in records:
        if record["kind"] == "count" and record["number"] in logged:
            logged[record["number"]]["count"] = record["count"]
    return records


def snippet_command(code: str) -> list[str]:
    """For a sandbox that is used once. What the script prints is its output."""
    script = f"""export SNIPPET=/tmp/snippet.gd
printf %s "$0" >$SNIPPET; printf %s "$1" >/tmp/main.gd
exec {" ".join(GODOT)} --no-header --fixed-fps 60 --script /tmp/main.gd"""
    return ["sh", "-c", script, code, (PROBES / "snippet.gd").read_text()]


def run_import(sandbox: Sandbox, *, timeout: float) -> Result:
    with scratch(sandbox) as folder:
        command = [*EDITOR, "--import"]
        return sandbox.run(command, timeout=timeout, env={"HOME": f"{folder}/home"})


@cache
def probes() -> dict[str, bytes]:
    scripts = {
        path.relative_to(PROBES).as_posix(): path.read_text() for path in PROBES.rglob("*.gd")
    }
    # The warnings that a game has turned into errors would hold for our scripts too.
    ignoring = f"@warning_ignore_start({json.dumps(_WARNINGS.split())[1:-1]})\n"
    renamed = {
        path: (ignoring + text).encode() for path, text in with_own_type_names(scripts).items()
    }
    return renamed | {"monitor.py": (PROBES / "monitor.py").read_bytes()}


def with_own_type_names(scripts: Mapping[str, str]) -> dict[str, str]:
    """A game's `class_name Screen` would win over a Screen of ours, so those are renamed."""
    types = {name for text in scripts.values() for name in _TYPES.findall(text)}
    uses = re.compile(rf"{_NOT_CODE}|\b({'|'.join(types)})\b")
    return {
        path: uses.sub(lambda found: "Playproof" * bool(found[1]) + found[0], text)
        for path, text in scripts.items()
    }


@contextmanager
def scratch(sandbox: Sandbox, files: Mapping[str, bytes] = {}) -> Iterator[str]:
    """A folder with a `home` in it, so that user:// starts empty and runs may go side by side."""
    folder = f"/tmp/godot-{uuid.uuid4().hex}"
    sandbox.put({f"{folder}/{path}": data for path, data in {"home/.keep": b"", **files}.items()})
    try:
        yield folder
    finally:
        if sandbox.alive:
            sandbox.run(["rm", "-rf", folder], timeout=60)
