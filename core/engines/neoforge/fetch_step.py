"""Gradle itself and a mod's dependencies, through the fetch step."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from core.engines.neoforge.mod import MEMORY, WRAPPER, mod_of, read_properties, steers_gradle
from sandbox.dependencies import Fetcher, Network, provide
from sandbox.isolation import Result, Sandbox
from workspace.git.tree import File, Tree

GUEST = "/tmp/playproof"
INSTALLATION = "/work/gradle-installation"
HOME = "/work/gradle"
MODULES = f"{HOME}/caches/modules-2"
FACTS = f"{HOME}/fetched.json"
LAUNCHER_MANIFEST = f"{HOME}/caches/neoformruntime/artifacts/minecraft_launcher_manifest.json"
# Under bubblewrap, Java would size its heap by the host's memory.
HEAP_OPTION = f"-XX:MaxRAM={MEMORY}"
# ModDevGradle's and NeoGradle's. Gradle's own are made again: they do not survive a copy that
# leaves out empty folders.
TOOL_CACHES = ("neoformruntime", "minecraft", "ng_execute")
# The first fetch decompiles Minecraft and downloads its assets.
FETCH_SECONDS = 3600
OUTAGE = 75
MAKERS = ("*.gradle.org", "*.neoforged.net", "*.minecraft.net", "*.mojang.com")
MAVEN_DEFAULTS = (
    "import zipfile; jar = zipfile.ZipFile('/usr/share/java/maven3-model-builder.jar');"
    "print(jar.read('org/apache/maven/model/pom-4.0.0.xml').decode())"
)
# These change with every release of a mod, and no dependency follows from them.
DESCRIPTIVE = re.compile(r"(?m)^(mod_(?:version|name|license|authors|description))\s*=.*$")


@cache
def guest_files() -> dict[str, bytes]:
    files = (path for path in (Path(__file__).parent / "guest").iterdir() if path.is_file())
    return {f"{GUEST}/{path.name}": path.read_bytes() for path in files}


def build_folders(tree: Tree) -> tuple[str, ...]:
    return mod_of(tree).in_projects("build", ".gradle")


def common_arguments(mirror: str | None) -> list[str]:
    return [
        *("--init-script", f"{GUEST}/init.gradle"),
        # Gradle must see each file as it is now, and no task's output may come from elsewhere.
        *("--no-watch-fs", "--no-build-cache"),
        "-Porg.gradle.java.installations.auto-download=false",
        f"-PplayproofMirror={mirror or ''}",
    ]


class Distribution(Fetcher):
    """The Gradle that the wrapper names. No project code runs, so all projects can share it."""

    name = "Gradle wrapper"
    outputs = (INSTALLATION,)

    def inputs(self, tree: Tree) -> Tree:
        wrapper = read_properties(tree.text(WRAPPER))
        lines = [wrapper.get(key, "") for key in ("distributionUrl", "distributionSha256Sum")]
        return Tree.empty(tree.git).with_files({"wanted": "\n".join(lines).encode()})

    def hosts(self, sandbox: Sandbox) -> Sequence[str]:
        # Gradle's downloads are redirected to its releases on GitHub.
        return ("*.gradle.org", "github.com", "*.githubusercontent.com")

    def run(self, sandbox: Sandbox, network: Network) -> Result:
        url, _, checksum = sandbox.get(["wanted"])["wanted"].decode().partition("\n")
        if mirror := network.mirrors.get("gradle"):
            url = mirror + url.rpartition("/")[2]
        sandbox.put(guest_files())
        command = ["python3", f"{GUEST}/distribution.py", url, INSTALLATION, checksum]
        return sandbox.run(command, timeout=FETCH_SECONDS, env=network.env)

    def is_outage(self, result: Result) -> bool:
        return result.exit_code == OUTAGE


class Dependencies(Fetcher):
    """Runs the build scripts, without the mod's sources, and keeps what they download and make."""

    name = "Gradle"

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        made = (*(f"{HOME}/caches/{name}" for name in TOOL_CACHES), *build_folders(tree))
        indexes = ("metadata-*", "resources-*", "*.lock", "*.properties")
        self.outputs = (FACTS, MODULES, *made)
        self.scratch = (*(f"{MODULES}/{name}" for name in indexes), *made)

    def inputs(self, tree: Tree) -> Tree:
        named = set(
            re.findall(r"""['"](?:\./|\$\{?\w+\}?/)?([\w./-]+)['"]""", mod_of(tree).scripts)
        )
        # A script may open a changelog or the like. What it holds has no say in a fetch.
        files: dict[str, bytes | File] = dict.fromkeys(named.intersection(tree.files), b"")
        files |= {path: file for path, file in tree.files.items() if steers_gradle(path)}
        if "gradle.properties" in files:
            files["gradle.properties"] = DESCRIPTIVE.sub(
                r"\1=0", tree.text("gradle.properties")
            ).encode()
        files[".playproof-fetch"] = guest_files()[f"{GUEST}/init.gradle"]  # For the cache's key.
        return Tree.empty(tree.git).with_files(files)

    def hosts(self, sandbox: Sandbox) -> Sequence[str]:
        defaults = sandbox.run(["python3", "-c", MAVEN_DEFAULTS], timeout=60).stdout
        return (*MAKERS, *re.findall(r"<url>(https://[^<]+)</url>", defaults))

    def run(self, sandbox: Sandbox, network: Network) -> Result:
        provide(sandbox, DISTRIBUTION, self._tree)
        sandbox.put(guest_files())
        command = [
            *(f"{INSTALLATION}/bin/gradle", "--no-daemon", "--no-configuration-cache"),
            *common_arguments(network.mirrors.get("maven")),
            *(f"-PplayproofFacts={FACTS}", "playproofFetch"),
        ]
        # The tools that the plugins start download things too.
        options = " ".join([*network.java_options, HEAP_OPTION])
        env = {**network.env, "GRADLE_USER_HOME": HOME, "JAVA_TOOL_OPTIONS": options}
        return sandbox.run(command, timeout=FETCH_SECONDS, env=env)

    def is_outage(self, result: Result) -> bool:
        return bool(re.search(r"Could not (GET|HEAD) |Read timed out", result.stderr))


DISTRIBUTION = Distribution()
