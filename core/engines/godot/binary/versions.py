"""Puts the Godot that a project needs first on the sandbox's PATH, where Debian's will not do."""

import hashlib
import time
from contextlib import suppress
from pathlib import Path

from core.engines.godot import ENGINE, project
from core.engines.godot.api.history import numbers
from core.engines.godot.binary import downloads
from core.engines.godot.errors.gaps import run_on_later_godot
from core.engines.godot.settings import GodotSettings
from core.index.store import View, index_of
from sandbox.isolation import Sandbox
from sandbox.isolation.toolchain import PATH
from workspace.errors import BadInput
from workspace.git.tree import Tree
from workspace.messages import say

FOLDER = "/work/godot"
BINARY = f"{FOLDER}/godot"
BUILD = "GODOT_BUILD"
"""A variable of the sandbox that tells this Godot from any other. Unset for Debian's."""
STANDARD = "4.6.3"
"""For a project that asks for nothing newer, so that two installs agree."""
OLDEST = (4, 5)
"""The first whose errors a script can hear."""
RETRY_SECONDS = 300
ARCHITECTURES = {"amd64": "x86_64", "arm64": "arm64"}


class Versions:
    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox
        self._debian: tuple[str, tuple[int, ...]] | None = None
        self._placed = ("", "")
        self._failed: dict[str, tuple[float, str]] = {}

    def choose(self, tree: Tree) -> None:
        """Raises BadInput, leaving Debian's in use, when the right one cannot be had."""
        self._sandbox.environment = {}
        version, pinned = project.version(tree), GodotSettings.of(tree).version
        asked, standard = numbers(version), numbers(STANDARD)
        if pinned and asked < OLDEST:
            raise BadInput(f"Godot {version} is too old to be checked. Ask for 4.5 or later.")
        binary = downloads.named_by_administrator(version) if asked >= OLDEST else None
        if not binary and (asked == standard[: len(asked)] or (asked < standard and not pinned)):
            # Debian moves on, and stands in only where the standard one cannot be had.
            with suppress(BadInput):
                self._use(STANDARD, None)
        else:
            self._use(version, binary)

    def clash(self, tree: Tree) -> str:
        """Why not even a probe can start: they extend Logger, which an older game may declare."""
        later = run_on_later_godot(tree, self._installed()[1]) if project.version(tree) else ""
        if later and View(index_of(ENGINE, tree)).meanings("Logger"):
            return later + " " + say("own-logger", "That one has a class Logger of its own.")
        return ""

    def _use(self, version: str, binary: Path | None) -> None:
        architecture, debian = self._installed()
        if not binary and numbers(version) == debian[: len(numbers(version))]:
            return
        when, reason = self._failed.get(version, (0, ""))
        if reason and not binary and time.monotonic() < when + RETRY_SECONDS:
            raise BadInput(reason)
        try:
            binary = binary or downloads.official(version, architecture, self._sandbox.progress)
            self._place(binary)
        except (BadInput, OSError) as error:
            reason = f"Godot {version} could not be had: {error}"
            self._failed[version] = time.monotonic(), reason
            raise BadInput(reason) from error
        self._sandbox.environment = {"PATH": f"{FOLDER}:{PATH}", BUILD: downloads.identity(binary)}

    def in_use(self) -> str:
        said = self._sandbox.run(["godot", "--version"], timeout=300).stdout
        return ".".join(map(str, numbers(said)))

    def is_behind(self, tree: Tree) -> bool:
        """Whether project.godot itself names a newer Godot than Debian's, and nothing else does."""
        newer = numbers(project.version(tree)) > self._installed()[1]
        return newer and not GodotSettings.of(tree).version

    def _installed(self) -> tuple[str, tuple[int, ...]]:
        """Asked of the sandbox, since Docker may be on another machine."""
        if self._debian is None:
            query = ["dpkg-query", "--show", "--showformat=${Architecture} ${Version}", "godot"]
            architecture, version = self._sandbox.run(query, timeout=60).stdout.split()
            self._debian = ARCHITECTURES.get(architecture, architecture), numbers(version)
        return self._debian

    def _place(self, binary: Path) -> None:
        """It lies where project code can write, so it is looked at before each use."""
        sandbox = self._sandbox
        if self._placed == (downloads.identity(binary), sandbox.fingerprint([FOLDER])):
            return
        content = binary.read_bytes()
        listing = sandbox.run(["sh", "-c", f"sha256sum {FOLDER}/*"], timeout=300).stdout
        if listing.split() != [hashlib.sha256(content).hexdigest(), BINARY]:
            sandbox.run(["rm", "-rf", FOLDER], timeout=60)
            sandbox.put({BINARY: content})
        started = sandbox.run(["sh", "-c", f"chmod +x {BINARY} && {BINARY} --version"], timeout=300)
        if started.exit_code or numbers(started.stdout) < OLDEST:
            said = (started.stderr or started.stdout).strip()[-200:]
            raise BadInput(f"{binary.name} is no Godot 4.5 or later for this Linux. {said}")
        self._placed = downloads.identity(binary), sandbox.fingerprint([FOLDER])
