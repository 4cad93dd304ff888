"""Turns a tree into a site: its dependencies, then its own build script."""

import json
import posixpath
import re
from dataclasses import dataclass, field
from typing import Literal

from core.config import CONFIG_FILE
from core.engines.base import SITE_FILE
from core.engines.browser import diagnostics, project
from core.engines.browser.settings import BrowserSettings
from core.verdict import Finding
from sandbox.dependencies import FetchFailed, NotFetched, provide
from sandbox.dependencies.npm import NPM, TOOL_SETTINGS, TOOLS_PATH, tools_run_by
from sandbox.isolation import Result, Sandbox
from sandbox.isolation.guest.wire import PROJECT
from sandbox.isolation.toolchain import PATH
from workspace.errors import BadInput
from workspace.git.tree import Tree
from workspace.messages import say, term
from workspace.paths import clean_path

TOOLS = "/tmp/playproof-web"
OUTPUT_NOTE = f"{TOOLS}/output.json"
HOOKS = {"play": ("vite.mjs", "source_maps.mjs"), "release": ("vite.mjs",)}
OUTPUTS = ("dist", "build", "out", "www", "public", "docs")
SECONDS = 600
UNPUBLISHED = re.compile(
    rf"^(?i:playtests)/|^(playproof\.yaml|GDD\.md|AGENTS\.md)$|(^|/)\.|{project.TEST.pattern}"
)
PACKAGE_PATH = re.compile(rb"node_modules/(?:@[\w.-]+/)?\w[\w.-]*")
SCRIPT_ENVIRONMENT = {
    **{"CI": "1", "NO_COLOR": "1", "npm_config_update_notifier": "false"},
    **{"PATH": f"{PATH}:{TOOLS_PATH}", **TOOL_SETTINGS},
}


@dataclass
class Built:
    folder: str = ""
    page: str = ""
    base: str = "/"
    """The path that the site expects to be served under."""
    by_vite: bool = False
    made: list[str] = field(default_factory=list)
    replaced: dict[str, bytes] = field(default_factory=dict)
    """Made files of which the tree has an older copy, such as a committed bundle."""
    errors: list[Finding] = field(default_factory=list)
    unverified: str = ""

    @property
    def problem(self) -> str:
        causes = [f"{error.place}: {error.message}".removeprefix(": ") for error in self.errors[:3]]
        return self.unverified or (f"The game does not build. {' '.join(causes)}" if causes else "")


def install(sandbox: Sandbox, tree: Tree, kept: Built, *, tools: bool = False) -> Built | None:
    """Holds the tree, its packages and what `kept` made. Returns something only if that failed.

    `tools`: the packages are wanted even if the game needs none of them to be played.
    """
    try:
        package = project.Package.of(tree)
    except BadInput as error:
        return _failed(str(error), project.PACKAGE)
    has_packages = package.dependencies or tools_run_by(package.scripts.values())
    sandbox.hold(tree, spare=[*NPM.outputs, *kept.made] if has_packages else kept.made)
    sandbox.put(kept.replaced)
    try:
        if has_packages and (tools or plays_with_packages(tree)):
            provide(sandbox, NPM, tree)
    except FetchFailed as error:
        said = [line for line in str(error).splitlines() if "/work/npm-cache" not in line]
        reason = " ".join(said).replace("npm error ", "")[:600]
        message = say(
            "uninstallable-packages", "The packages cannot be installed: {reason}", reason=reason
        )
        return _failed(message, project.PACKAGE)
    except NotFetched as error:
        return Built(unverified=str(error))
    return None


def build(sandbox: Sandbox, tree: Tree, purpose: Literal["play", "release"]) -> Built:
    """After `install`. For play, bundlers write source maps, and Vite leaves the code readable."""
    settings, built = BrowserSettings.of(tree), Built()
    folders = []
    if command := project.Package.of(tree).build_command:
        sandbox.put({OUTPUT_NOTE: b"{}"})
        imports = " ".join(f"--import={TOOLS}/{name}" for name in HOOKS[purpose])
        hook = {"NODE_OPTIONS": imports, "PLAYPROOF_BUILD": purpose}
        result = sandbox.run(command, timeout=SECONDS, env=SCRIPT_ENVIRONMENT | hook)
        if cause := ran_out(result, term("The build")):
            return Built(unverified=cause)
        if result.exit_code:
            output = f"{result.stdout}\n{result.stderr}"
            errors = diagnostics.errors_in(output, tree)
            return (
                Built(errors=errors)
                if errors
                else _failed(
                    say(
                        "build-failed",
                        "The build failed: {output}",
                        output=diagnostics.ending(output),
                    )
                )
            )
        built.made, folders = sandbox.changed(), [*OUTPUTS]
        built.replaced = sandbox.get([path for path in built.made if path in tree])
        if note := _vite_note(sandbox):
            folders.insert(0, posixpath.relpath(note["folder"], PROJECT))
            built.by_vite = True
            built.base = note["base"] if note["base"].startswith("/") else "/"
    if settings.output:
        folders = [clean_path(settings.output)]
    page = (settings.page or project.INDEX).partition("?")[0].removeprefix("./").lstrip("/")
    for folder in folders:
        path = posixpath.join(folder, page)
        if path in built.made or (path in tree and (settings.output or built.by_vite)):
            built.folder, built.page = folder, settings.page or page
            return built
    if start := None if settings.output else project.source_page(tree, settings.page):
        built.folder, built.page = start[0], settings.page or start[1]
        return built
    if not command:
        return _failed(project.no_page(settings.page))
    reason = say(
        "no-built-page",
        "No {page} was found after the build. Name its folder in playproof.yaml: "
        "`browser: {{output: FOLDER}}`.",
        page=page,
    )
    return Built(unverified=reason)


def site_files(sandbox: Sandbox, tree: Tree, built: Built) -> dict[str, bytes]:
    """What a web server would need, and where the game starts in it."""
    prefix = posixpath.join(built.folder, "")
    was_made = prefix + built.page in built.made
    sources = [] if was_made else [path for path in tree.files if not UNPUBLISHED.search(path)]
    files = {path: tree.read(path) for path in sources if path.startswith(prefix)}
    files |= sandbox.get([built.folder] if was_made and built.folder else built.made)
    # A page with no build may load a package straight from node_modules.
    pages = b"".join(content for path, content in files.items() if path.endswith(project.PAGES))
    files |= sandbox.get({name.decode() for name in PACKAGE_PATH.findall(pages)})
    site = {
        path.removeprefix(prefix): data for path, data in files.items() if path.startswith(prefix)
    }
    return site | {SITE_FILE: json.dumps({"base": built.base, "page": built.page}).encode()}


def ran_out(result: Result, what: str) -> str:
    if result.ran_out_of:
        return say("ran-out", "{what} ran out of {lack}.", what=what, lack=result.ran_out_of)
    return (
        say(
            "timed-out",
            "{what} did not end in {seconds:.0f} seconds.",
            what=what,
            seconds=result.seconds,
        )
        if result.timed_out
        else ""
    )


def plays_with_packages(tree: Tree) -> bool:
    """False for a plain page whose packages are only a linter, a minifier or a local server."""
    others = (path for path in tree.files if path.endswith((".css", CONFIG_FILE)))
    return bool(project.Package.of(tree).build_command) or any(
        b"node_modules" in tree.read(path) for path in (*project.own_sources(tree), *others)
    )


def _vite_note(sandbox: Sandbox) -> dict[str, str] | None:
    try:
        note = json.loads(sandbox.get([OUTPUT_NOTE])[OUTPUT_NOTE])
        return {name: str(note[name]) for name in ("folder", "base")}
    except (ValueError, LookupError, TypeError):
        return None


def _failed(message: str, file: str | None = None) -> Built:
    return Built(errors=[Finding(check="build", severity="error", file=file, message=message)])
