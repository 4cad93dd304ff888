"""What a browser game's files say of it: where it starts, and whether it is built."""

import json
import posixpath
import re
from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from core.engines.browser.driver.site import LIBRARY
from workspace.errors import BadInput
from workspace.git.tree import Tree
from workspace.messages import say

INDEX = "index.html"
PACKAGE = "package.json"
BUILD_NAME = re.compile(r"(build[-:_]?)?(prod(uction)?|release|web|dist)|build[-:_]?dev\w*|bundle")
BUNDLER = re.compile(r"(^|[\s&;])(webpack|rollup|esbuild|parcel build|vite build)(\s|$)")
ENDLESS = re.compile(r"watch|serve|\s-c?w\b")
PAGES = (".html", ".htm")
JAVASCRIPT = (".js", ".mjs", ".cjs", ".jsx")
TYPESCRIPT = (".ts", ".mts", ".cts", ".tsx")
SCRIPTS = JAVASCRIPT + TYPESCRIPT
# Where a project with a package.json keeps its page, in the order of likelihood.
PAGE_FOLDERS = ("", "src", "public", "www", "app", "client", "web", "static", "dist", "docs")
TEST = re.compile(r"(^|/)(tests?|__tests__|spec)/|[.-](test|spec)\.[cm]?[jt]sx?$|^test\.[cm]?js$")
NOT_THE_GAME = re.compile(r"^(dist|build|out|vite)/|(^|/)[^/]*\.config\.[^/]*$|\.d\.ts$")
# These hold a project's tools, unless a page loads something from them.
TOOL_FOLDERS = ("scripts/", "tools/")


def roots(tree: Tree) -> list[str]:
    pages = defaultdict(list)
    for path in tree.files:
        if path.lower().endswith(PAGES) and "node_modules/" not in path:
            folder, name = posixpath.split(path)
            pages[folder].append(name)
    found = [folder for folder, names in pages.items() if INDEX in names]
    packages = [
        folder
        for folder, name in map(posixpath.split, tree.files)
        if name == PACKAGE
        and any(posixpath.join(folder, inner).strip("/") in found for inner in PAGE_FOLDERS)
    ]
    # A game in one file often has a name of its own.
    return sorted({*found, *packages}) or sorted(pages)


@dataclass(frozen=True)
class Package:
    scripts: dict[str, str]
    dependencies: frozenset[str]

    @classmethod
    def of(cls, tree: Tree) -> "Package":
        try:
            data = json.loads(tree.text(PACKAGE)) if PACKAGE in tree else {}
        except (ValueError, RecursionError) as error:
            message = say(
                "invalid-package",
                "{name} is not valid JSON: {reason}.",
                name=PACKAGE,
                reason=getattr(error, "msg", error),
            )
            raise BadInput(message) from error
        groups = ("dependencies", "devDependencies", "optionalDependencies")
        return cls(
            scripts={name: str(line) for name, line in _table(data, "scripts").items()},
            dependencies=frozenset(name for group in groups for name in _table(data, group)),
        )

    @property
    def build_script(self) -> str | None:
        """`build`, or else one like `build:prod` that runs a bundler once."""
        bundling = (
            name
            for name, line in self.scripts.items()
            if BUILD_NAME.fullmatch(name) and BUNDLER.search(line) and not ENDLESS.search(line)
        )
        best = min(bundling, key=lambda name: "dev" in name, default=None)
        return "build" if "build" in self.scripts else best

    @property
    def build_command(self) -> list[str]:
        if self.build_script:
            return ["npm", "run", self.build_script]
        return ["node_modules/.bin/vite", "build"] if "vite" in self.dependencies else []


def _table(data: object, name: str) -> dict[str, Any]:
    table = data.get(name) if isinstance(data, dict) else None
    return table if isinstance(table, dict) else {}


def source_page(tree: Tree, named: str | None) -> tuple[str, str] | None:
    """The folder that is the site's root before any build, and the first page in it."""
    wanted = re.split("[?#]", named or INDEX)[0].removeprefix("./").lstrip("/")
    for folder in PAGE_FOLDERS:
        if posixpath.join(folder, wanted) in tree:
            return folder, wanted
    others = [path for path in tree.files if "/" not in path and path.lower().endswith(PAGES)]
    return ("", others[0]) if len(others) == 1 and not named else None


def no_page(named: str | None) -> str:
    if named:
        return say(
            "missing-named-page",
            "playproof.yaml names the page {name}, which does not exist.",
            name=named,
        )
    return say(
        "no-first-page",
        "There is no {name}. Name the first page in playproof.yaml: `browser: {{page: NAME}}`.",
        name=INDEX,
    )


@lru_cache(maxsize=4)
def may_be_own(path: str) -> bool:
    others = (LIBRARY, TEST, NOT_THE_GAME)
    return path.endswith(SCRIPTS + PAGES) and not any(kind.search(path) for kind in others)


def own_sources(tree: Tree) -> tuple[str, ...]:
    """The game's own pages and scripts: no library, test, tool or built file."""
    paths = list(filter(may_be_own, tree.files))
    pages = "".join(tree.text(path) for path in paths if path.endswith(PAGES))
    tools = tuple(folder for folder in TOOL_FOLDERS if folder not in pages)
    return tuple(path for path in paths if not path.startswith(tools))
