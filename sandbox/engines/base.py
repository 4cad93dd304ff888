"""What an engine provides. The Verifier owns order, timing and statuses; an engine only looks."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from sandbox.git.tree import Tree
from sandbox.index.outline import Outline
from sandbox.verdict import Case, Check, Finding, Function

if TYPE_CHECKING:
    from sandbox.engines.editors import Editor
    from sandbox.isolation import Sandbox
    from sandbox.isolation.toolchain import Recipe
    from sandbox.knowledge import Record
    from sandbox.play.playtest import Playtest
    from sandbox.play.results import Explored, Played
    from sandbox.play.shrinking import Steps

SITE_FILE = ".playproof-site.json"
"""In a bundle: the `base` path that the site is built for, and its first `page`."""


@dataclass
class Outcome:
    """What one check saw. An error or a red case fails it; `unverified` keeps it from passing."""

    findings: list[Finding] = field(default_factory=list)
    cases: list[Case] = field(default_factory=list)
    note: str = ""
    """How much was covered, or why there was nothing to run."""
    unverified: str = ""
    """Why something that should have been checked could not be."""
    steps: list[str] = field(default_factory=list)
    """Each `Finding.step` that ran to its end."""
    masked: list[str] = field(default_factory=list)
    """Files that could not be checked in full, because of an error in another."""
    reached: set[tuple[str, str]] = field(default_factory=set)
    """The functions that ran, as (file, name)."""
    skipped: bool = False
    runtime: str = ""
    """The engine and version that ran it, such as "Godot 4.6"."""

    @classmethod
    def skip(cls, note: str = "Nothing to run.") -> "Outcome":
        return cls(note=note, skipped=True)


class Session:
    """An engine's work in one sandbox, which it may keep warm from one tree to the next.

    `hold` comes before the checks of each tree. Any check may be asked for alone, and is still
    called when an earlier one found errors.
    """

    plays = False
    """Whether it has `play` and `explore`, on which the playtests and autoplay checks are built."""
    runs_at_once = 1
    """How many threads may be in `play` and `explore`."""
    in_background: tuple[str, ...] = ()
    """Checks that may run beside the others."""

    def __init__(self, sandbox: "Sandbox", cache: Path | None) -> None:
        self.sandbox = sandbox
        self.cache = cache
        """A folder on the host, for this project and toolchain. Only `fill_cache` writes there."""
        self.steady: dict[str, bool] = {}
        """Playtests that gave one result twice running, with that result."""
        self.replays: dict[str, Steps] = {}
        """The shrunk steps for each error that autoplay has met, to be tried first next time."""

    def hold(self, tree: Tree) -> None:
        self.sandbox.hold(tree)

    def prepare(self, tree: Tree) -> str:
        """Readies the tree to be run, imports and dependencies too. Returns why not, if so."""
        return ""

    def build(self, tree: Tree) -> Outcome:
        return Outcome.skip()

    def tests(self, tree: Tree) -> Outcome:
        return Outcome.skip()

    def playtests(self, tree: Tree) -> Outcome:
        from sandbox.play import playtests

        return playtests.check(self, tree) if self.plays else Outcome.skip()

    def autoplay(self, tree: Tree) -> Outcome:
        from sandbox.play import autoplay

        return autoplay.check(self, tree) if self.plays else Outcome.skip()

    def try_tests(self, tree: Tree, paths: list[str]) -> list[Case]:
        """Runs only these. Raises BadInput for one that is malformed or cannot be run at all."""
        from sandbox.play.playtest import is_playtest
        from sandbox.play.playtests import try_playtests

        return try_playtests(self, tree, filter(is_playtest, paths)) if self.plays else []

    def play(
        self,
        tree: Tree,
        playtest: "Playtest",
        *,
        fps: int | None = None,
        pictures: bool = False,
        watch: bool = False,
        impatient: bool = False,
    ) -> "Played":
        """One run from a clean start, at the project's frame rate unless `fps` is given.

        `pictures` and `watch` fill the fields of Played that name them. `impatient`: a hang is
        expected, so a second or two is long enough to wait for a frame.
        """
        raise NotImplementedError

    def explore(
        self, tree: Tree, *, start: "Playtest | None", seconds: int, seed: int
    ) -> "Explored | None":
        """Plays by itself, after the steps of `start`. None if there is no game to start."""
        raise NotImplementedError

    def functions(self, tree: Tree) -> list[Function]:
        """Those of the game's own code that `play` would notice running."""
        return []

    def fill_cache(self, tree: Tree) -> None:
        """Called after the checks, and only if this sandbox has never held an untrusted tree."""

    def bundle(self, tree: Tree) -> dict[str, bytes] | None:
        """The built game, if this engine makes one. Raises BadInput when it does not build."""
        return None

    def companions(self, tree: Tree, sources: list[str]) -> dict[str, bytes]:
        """The files that the engine makes for these sources of the held tree."""
        return {}

    def look_up(self, tree: Tree, query: str) -> str:
        """What the engine's API or the project's libraries say of a name, short, for a model."""
        return "There is no API reference for this kind of project."


class Engine(ABC):
    """All that needs no sandbox. A package in `sandbox/engines/` offers one as `ENGINE`."""

    name: str
    title: str
    marker: str
    """The file that such a project is known by, for messages."""
    guide: str
    """What a model should know before it works on such a project."""
    playtest_guide = ""
    """How to write a playtest, for a model: `sandbox.play.guide.guide` with this engine's part."""
    last_resort = False
    """Its marks also turn up in other projects, so it is chosen only when no other engine is."""
    bundles = False
    """Its sessions make a bundle, which people can download."""
    previewable = False
    """Its bundle is a site that a browser can play."""
    recorder = ""
    """JavaScript that runs first in a previewed page, and offers `__playproofRecorder.steps()`."""
    kind_names: Mapping[str, str] = {}
    """What kinds of task are called in such a project, where not by their usual names."""
    starters: Mapping[str, str] = {}
    """The title of each, by its name. The first is the default."""
    memory: int | None = None
    """Bytes that its sandbox needs, where the usual limit is too low."""
    outlined: tuple[str, ...] = ()
    """How the names end of the files that `outline` reads."""
    asset_formats: dict[str, tuple[str, ...]] = {
        "image": ("png", "jpg", "webp"),
        "sound": ("ogg", "wav", "mp3"),
        "model": ("glb",),
    }
    """What it loads. An asset in any other format is converted to the first."""

    @abstractmethod
    def roots(self, tree: Tree) -> list[str]:
        """The folders that hold a game; "" is the top."""

    @abstractmethod
    def recipe(self, tree: Tree) -> "Recipe": ...

    def beyond_recipe(self, tree: Tree) -> str:
        """What tells apart the programs that run this tree and are not in the recipe, if any."""
        return ""

    @abstractmethod
    def session(self, sandbox: "Sandbox", cache: Path | None) -> Session: ...

    def lint(self, tree: Tree) -> Outcome:
        return Outcome.skip()

    def outline(self, path: str, content: bytes) -> Outline:
        """Makes what it can of a file that does not parse, and never raises."""
        return Outline()

    def describe(self, tree: Tree, path: str) -> str | None:
        """A file's structure, for one whose text is hard to read. None for any other."""
        return None

    def describe_change(self, before: Tree, after: Tree, path: str) -> list[str]:
        """How that structure changed, a line for each difference."""
        return []

    def editors(self) -> "list[type[Editor]]":
        return []

    def asset_folder(self, tree: Tree, medium: str) -> str:
        """Where the studio puts an image, a sound or a model."""
        return "assets/generated"

    def asset_mentions(self, tree: Tree, path: str) -> list[str]:
        """What the text of another file holds when it uses this one."""
        return [path.rpartition("/")[2]]

    def knowledge(self, tree: Tree) -> "Sequence[Record]":
        """Notes to show when an error or a log matches them."""
        return ()

    def explain_log(self, tree: Tree, text: str) -> str:
        """The causes and the project's own frames in a crash report or log. "" for other text."""
        return ""

    def extent(self, checks: Sequence[Check]) -> str:
        """One word for how far these checks got, if the engine has such stages."""
        return ""

    def starter(self, name: str, which: str = "") -> dict[str, bytes]:
        """The files of a new project with this name, from one of `starters`."""
        raise NotImplementedError

    def is_test(self, path: str) -> bool:
        return path.startswith("playtests/")

    def is_dependency_file(self, path: str) -> bool:
        """Whether it steers the fetch step, so that a plan has to name that very file."""
        return False

    def owner_of(self, path: str) -> str | None:
        """The source that a companion file belongs to."""
        return None

    def lacks_companion(self, tree: Tree, path: str) -> bool:
        """Whether the engine may have a file to add for this source."""
        return False

    def is_checked(self, tree: Tree, path: str) -> bool:
        """False for a file that is gone, holds nothing, or that the engine is told to pass over."""
        return path in tree and bool(tree.text(path).strip())
