"""What an engine provides. The Verifier owns order, timing and statuses; an engine only looks."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from core.engines.parts import Assets, Files, Guide, Reader, Starter, Target
from core.outcome import Outcome
from core.verdict import Case
from workspace.errors import BadInput
from workspace.git.tree import Tree
from workspace.project_file import Settings

if TYPE_CHECKING:
    from sandbox.isolation import Recipe, Sandbox

SITE_FILE = ".playproof-site.json"
"""In a bundle: the `base` path that the site is built for, and its first `page`."""


class Engine(ABC):
    """All that needs no sandbox. A package in `core/engines/` offers one as `ENGINE`."""

    name: str
    title: str
    marker: str
    """The file that such a project is known by, for messages."""
    settings: type[Settings] = Settings
    """Its own section of playproof.yaml."""
    last_resort = False
    """Its marks also turn up in other projects, so it is chosen only when no other engine is."""
    kind_names: Mapping[str, str] = {}
    """What kinds of task are called in such a project, where not by their usual names."""
    starters: Mapping[str, Starter] = {}
    """By name. The first is the default."""
    targets: Mapping[str, Target] = {}
    """The bundles that its sessions can make, by name, if they make more than one."""
    streams = False
    """People play its games as they run in a sandbox."""
    previewable = False
    """Its bundle is a site that a browser can play."""
    recorder = ""
    """JavaScript that runs first in a previewed page, and offers `__playproofRecorder.steps()`."""

    files = Files()
    reader = Reader()
    guide = Guide()
    assets = Assets()

    @property
    def playable(self) -> bool:
        """In the portal."""
        return self.previewable or self.streams

    @abstractmethod
    def roots(self, tree: Tree) -> list[str]:
        """The folders that hold a game; "" is the top."""

    def why_unsupported(self, tree: Tree) -> str:
        """For a tree with no game: what it is instead, if it could be taken for this engine's."""
        return ""

    @abstractmethod
    def recipe(self, tree: Tree) -> "Recipe":
        """What it takes to run this tree."""

    @abstractmethod
    def session(self, sandbox: "Sandbox", cache: Path | None) -> "Session": ...

    def window(self, tree: Tree) -> tuple[int, int]:
        """The size at which a page shows its site, which is the size that playtests use."""
        return 1280, 720

    def lint(self, tree: Tree) -> Outcome:
        return Outcome.skip()


class Session:
    """An engine's work in one sandbox, which it may keep warm from one tree to the next.

    `hold` comes before the checks of each tree. Any check may be asked for alone, and is still
    called when an earlier one found errors. An engine that can play its games extends
    `core.play.session.PlaySession` instead.
    """

    runs_at_once = 1
    """How many games may run side by side. Above one, the checks do too."""

    def __init__(self, sandbox: "Sandbox", cache: Path | None) -> None:
        self.sandbox = sandbox
        self.cache = cache
        """A folder on the host, for this project and toolchain. Only `fill_cache` writes there."""

    def hold(self, tree: Tree) -> None:
        self.sandbox.hold(tree)

    def prepare(self, tree: Tree) -> str:
        """Readies the tree to be run, imports and dependencies too. Returns why not, if so."""
        return ""

    def fill_cache(self, tree: Tree) -> None:
        """Called after the checks, and only if this sandbox has never held an untrusted tree."""

    def build(self, tree: Tree) -> Outcome:
        return Outcome.skip()

    def tests(self, tree: Tree) -> Outcome:
        return Outcome.skip()

    def playtests(self, tree: Tree) -> Outcome:
        return Outcome.skip()

    def autoplay(self, tree: Tree) -> Outcome:
        return Outcome.skip()

    def try_tests(self, tree: Tree, paths: list[str]) -> list[Case]:
        """Runs only these. Raises BadInput for one that is malformed or cannot be run at all."""
        return []

    def bundle(self, tree: Tree, target: str = "") -> dict[str, bytes]:
        """The built game. Raises BadInput when it does not build."""
        raise BadInput("This kind of project has no build to download.")

    def companions(self, tree: Tree, sources: list[str]) -> dict[str, bytes]:
        """The files that the engine makes for these sources of the held tree."""
        return {}

    def look_up(self, tree: Tree, query: str) -> str:
        """What the engine's API or the project's libraries say of a name, short, for a model."""
        return "There is no API reference for this kind of project."
