"""Gradle and a Maven repository on loopback. `python -m tests.neoforge.repository` gets Gradle."""

import os
import re
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

from filelock import FileLock

from core.engines import ENGINES
from core.engines.neoforge.fetch_step import DISTRIBUTION, INSTALLATION, Dependencies, Distribution
from core.engines.starters import starter_files
from sandbox.dependencies import installs, provide
from sandbox.isolation import open_sandbox
from tests.dependencies.servers import Host
from tests.trees import make_tree, read_folder, zipped
from workspace.cache import cache_folder

ENGINE = ENGINES["neoforge"]
GRADLE = "9.3.1"
JUNIT = "\ndependencies { testImplementation 'junit:junit:4.13.2' }\n"
TRANSFORMERS = "neoForge.accessTransformers.from fileTree('src/main') { include '**/*.at' }\n"
LAUNCHER_MANIFEST = "/version_manifest_v2.json"
# From Debian's junit4.
JUNIT_JAR, HAMCREST_JAR = Path("/usr/share/java/junit4.jar"), Path("/usr/share/java/hamcrest.jar")


def ruby_works(unit_tests=False):
    files = starter_files("neoforge", "Ruby Works") | read_folder(
        Path(__file__).parents[1] / "games/ruby_works"
    )
    files["build.gradle"] += (JUNIT + TRANSFORMERS).encode()
    return {path: data for path, data in files.items() if unit_tests or "src/test/" not in path}


def gradle_folder():
    prefix = cache_folder("tests") / f"gradle-{GRADLE}"
    folder = prefix / "share" / f"gradle-{GRADLE}"
    with FileLock(f"{prefix}.lock"):
        if not folder.exists():
            if not shutil.which("micromamba"):
                raise RuntimeError(
                    "The NeoForge tests get Gradle from conda-forge. Install micromamba."
                )
            command = [
                "micromamba",
                "create",
                "-qy",
                "--no-deps",
                "-c",
                "conda-forge",
                "-p",
                prefix,
            ]
            subprocess.run([*command, f"gradle={GRADLE}"], check=True)
    return folder


def published(coordinates, jars, needs=None):
    def tags(named):
        group, name, version = named.split(":")
        return (
            f"<groupId>{group}</groupId><artifactId>{name}</artifactId><version>{version}</version>"
        )

    group, name, version = coordinates.split(":")
    start = f"/{group.replace('.', '/')}/{name}/{version}/{name}-{version}"
    pom = tags(coordinates)
    pom += f"<dependencies><dependency>{tags(needs)}</dependency></dependencies>" if needs else ""
    pom = f"<project><modelVersion>4.0.0</modelVersion>{pom}</project>"
    return {f"{start}.pom": pom.encode()} | {f"{start}{end}.jar": jar for end, jar in jars.items()}


def stand_in():
    """Compiled in the sandbox, so that the tests need no JDK of their own."""
    sources = {}
    text = Path(__file__).with_name("stand_in.txt").read_text()
    for source in re.split(r"(?m)^(?=package )", text)[1:]:
        package, name = re.search(
            r"(?ms)package (.+?);.*?^public (?:abstract )?\S+ (\w+)", source
        ).groups()
        sources[f"{package.replace('.', '/')}/{name}.java"] = source
    tree = make_tree(ruby_works())
    with open_sandbox(ENGINE.recipe(tree), owner="tests") as sandbox:
        provide(sandbox, DISTRIBUTION, tree)
        sandbox.hold(make_tree(sources))
        libraries = f"{INSTALLATION}/lib/*:{INSTALLATION}/lib/plugins/*"
        command = ["javac", "-proc:none", "-cp", libraries, "-d", ".", *sources]
        result = sandbox.run(command, timeout=300)
        assert result.exit_code == 0, result.stderr
        classes = sandbox.get(["**/*.class"])
    plugin = {name: classes.pop(name) for name in list(classes) if "/plugin/" in name}
    marker = "META-INF/gradle-plugins/net.neoforged.moddev.properties"
    plugin[marker] = "implementation-class=standin.plugin.ModDev"
    return {
        **published(
            "net.neoforged:neoforge:26.1.2.84", {"": zipped(classes), "-sources": zipped(sources)}
        ),
        **published(
            "net.neoforged.moddev:net.neoforged.moddev.gradle.plugin:2.0.141", {"": zipped(plugin)}
        ),
    }


@contextmanager
def loopback_mirrors():
    """Every fetch goes to the host that this yields, and into a cache of its own."""
    gradle = {f"gradle/{name}": data for name, data in read_folder(gradle_folder()).items()}
    with Host() as host, tempfile.TemporaryDirectory() as cache:
        mirrors = {"PLAYPROOF_MIRROR_GRADLE": host.url, "PLAYPROOF_MIRROR_MAVEN": host.url}
        with (
            mock.patch.dict(os.environ, mirrors),
            mock.patch.object(installs, "cache_folder", lambda name: Path(cache)),
            # The real hosts are not allowed, so a request that missed the mirror is refused.
            mock.patch.object(Distribution, "hosts", lambda *_: ()),
            mock.patch.object(Dependencies, "hosts", lambda *_: ()),
        ):
            hamcrest = "org.hamcrest:hamcrest:2.2"
            host.files[f"/gradle-{GRADLE}-bin.zip"] = zipped(gradle)
            host.files |= published("junit:junit:4.13.2", {"": JUNIT_JAR.read_bytes()}, hamcrest)
            host.files |= published(hamcrest, {"": HAMCREST_JAR.read_bytes()})
            host.files |= stand_in() | {LAUNCHER_MANIFEST: b"{}"}
            yield host


if __name__ == "__main__":
    print(gradle_folder())
