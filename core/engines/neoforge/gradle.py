"""Gradle in one sandbox: offline, with a daemon and a configuration cache that stay warm."""

import json
import re
import shlex
from typing import NamedTuple

from core.engines.neoforge import fetch_step
from core.engines.neoforge.fetch_step import (
    FACTS,
    GUEST,
    HEAP_OPTION,
    HOME,
    INSTALLATION,
    LAUNCHER_MANIFEST,
)
from sandbox.dependencies import provide
from sandbox.isolation import Result, Sandbox
from sandbox.isolation.guest.wire import PROJECT
from workspace.git.tree import Tree
from workspace.messages import say

# Gradle gives a cancelled build ten seconds before it ends the daemon.
GRACE_SECONDS = 150
RESIDENT = [
    *("java", "-Xmx256m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"),
    *("-cp", f"{INSTALLATION}/lib/*", f"{GUEST}/Resident.java"),
    *(INSTALLATION, HOME, PROJECT, f"{GUEST}/gradle.socket"),
]
# Gradle would obey these in every later build, whichever tree had written them.
USER_SETTINGS = (f"{HOME}/init.*", f"{HOME}/gradle.properties")
UNCACHEABLE = re.compile(
    r"(?i)configuration cache (problems|state could not)|with the configuration cache"
)
# Whenever ModDevGradle transforms Minecraft again, it first downloads Mojang's list of versions.
WANTS_MANIFEST = re.compile(r"Execution failed for task '[^']*:createMinecraftArtifacts'")
# Not given from the start: it is an input of that task, which would then never be up to date.
FETCHED_MANIFEST = f"-PneoForge.neoFormRuntime.launcherManifestUrl=file://{LAUNCHER_MANIFEST}"


class Run(NamedTuple):
    output: str
    passed: bool
    problem: str
    """Why the build came to no end, which says nothing of the project."""


class Gradle:
    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox
        self.mirror: str | None = None
        self._is_running = False
        self._caches_configuration = True
        self._gives_manifest = False
        self.servers: list[str] = []
        """The tasks that start a GameTest server."""

    def hold(self, tree: Tree) -> None:
        """Raises FetchFailed or NotFetched."""
        spared = fetch_step.build_folders(tree)
        self._sandbox.hold(tree, spare=spared)
        self._sandbox.remove(USER_SETTINGS)
        for fetcher in (fetch_step.DISTRIBUTION, fetch_step.Dependencies(tree)):
            provided = provide(self._sandbox, fetcher, tree)
            if provided.restored:
                self._stop()
                self._caches_configuration, self._gives_manifest = True, False
        if provided.restored:
            # A project may keep files of its own in a folder called build.
            self._sandbox.hold(tree, spare=spared)
        self.mirror = provided.mirrors.get("maven")
        self.servers = json.loads(self._sandbox.get([FACTS])[FACTS])["servers"]

    def run(self, *tasks: str, seconds: int) -> Run:
        self._start()
        caching = f"--{'' if self._caches_configuration else 'no-'}configuration-cache"
        arguments = [*fetch_step.common_arguments(self.mirror), "--offline", "--continue", caching]
        arguments += [FETCHED_MANIFEST] * self._gives_manifest
        result = self._ask(str(seconds), *arguments, *tasks, timeout=seconds + GRACE_SECONDS)
        if (
            result.exit_code == 1
            and self._caches_configuration
            and UNCACHEABLE.search(result.stdout)
        ):
            self._caches_configuration = False
            return self.run(*tasks, seconds=seconds)
        if (
            result.exit_code == 1
            and not self._gives_manifest
            and WANTS_MANIFEST.search(result.stdout)
        ):
            self._gives_manifest = True
            return self.run(*tasks, seconds=seconds)
        if result.exit_code in (0, 1):
            return Run(result.stdout, not result.exit_code, "")
        self._stop()
        if result.ran_out_of:
            message = say(
                "sandbox-ran-out", "The sandbox ran out of {lack}.", lack=result.ran_out_of
            )
            return Run(result.stdout, False, message)
        if result.seconds >= seconds:
            message = say(
                "gradle-timed-out", "Gradle did not finish in {seconds} seconds.", seconds=seconds
            )
            return Run(result.stdout, False, message)
        message = say(
            "gradle-not-run", "Gradle could not run: {output}", output=result.stdout.strip()[-500:]
        )
        return Run(result.stdout, False, message)

    def _ask(self, *request: str, timeout: int) -> Result:
        return self._sandbox.run(["python3", "-IS", f"{GUEST}/ask.py", *request], timeout=timeout)

    def _start(self) -> None:
        if not self._is_running:
            self._sandbox.remove([GUEST])
            self._sandbox.put({**fetch_step.guest_files(), f"{GUEST}/resident.log": b""})
            command = (
                f"({shlex.join(RESIDENT)}; echo ended) >>{GUEST}/resident.log 2>&1 </dev/null &"
            )
            env = {"JAVA_TOOL_OPTIONS": HEAP_OPTION}
            self._sandbox.run(["sh", "-c", command], timeout=60, env=env, daemons=True)
            self._is_running = True

    def _stop(self) -> None:
        if self._is_running and self._sandbox.alive:
            self._ask("stop", timeout=30)
        self._is_running = False
