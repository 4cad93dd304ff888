"""The optional parts of an Engine, one for each job. Each works as it is, until extended."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from core.index.outline import Outline
from core.verdict import Function
from workspace.git.tree import Tree

if TYPE_CHECKING:
    from core.engines.editors import Editor
    from core.knowledge import Record
    from core.media.orders import SpriteAction


class Files:
    """Which files the host's rules of scope and proof apply to."""

    def is_test(self, path: str) -> bool:
        return path.lower().startswith("playtests/")

    def is_dependency_file(self, path: str) -> bool:
        """Whether it steers the fetch step, so that a plan has to name that very file."""
        return False

    def runs_in_editor(self, before: Tree, after: Tree, path: str) -> bool:
        """Whether a change to it runs on a developer's machine once the project is opened."""
        return False

    def is_checked(self, tree: Tree, path: str) -> bool:
        """False for a file that is gone, holds nothing, or that the engine is told to pass over."""
        return path in tree and bool(tree.text(path).strip())

    def owner_of(self, path: str) -> str | None:
        """The source that a companion file belongs to."""
        return None

    def lacks_companion(self, tree: Tree, path: str) -> bool:
        """Whether `Session.companions` may have a file to add for this source."""
        return False


class Reader:
    """The structure of a project's files, for the index, a model and the diff."""

    suffixes: tuple[str, ...] = ()
    """How the names end of the files that `outline` reads."""

    def outline(self, path: str, content: bytes) -> Outline:
        """Makes what it can of a file that does not parse, and never raises."""
        return Outline()

    def functions(self, tree: Tree) -> list[Function]:
        """Those of the game's own code that a PlaySession would notice running."""
        return []

    def lines(self, tree: Tree) -> Mapping[str, Sequence[int]]:
        """The same for lines: by file, each on which a statement begins."""
        return {}

    def inputs(self, tree: Tree) -> Collection[str]:
        """The actions and keys that the game's code asks about, as `press` takes them."""
        return ()

    def describe(self, tree: Tree, path: str) -> str | None:
        """For a file whose text is hard to read. None for any other."""
        return None

    def describe_change(self, before: Tree, after: Tree, path: str) -> list[str]:
        """How such a file changed, a line for each difference."""
        return []

    def merge(self, path: str, base: str, ours: str, theirs: str) -> str | None:
        """Two edits of such a file, joined by its parts. None leaves it to a merge by lines."""
        return None


class Guide:
    """What helps a model to work on such a project."""

    project = ""
    """What it should know before it starts."""
    playtests = ""
    """How to write one: `core.play.guide.guide`, if the engine's session is a PlaySession."""

    tree_expression = ""
    """An expression that gives the running game's nodes or elements as indented text."""

    def editors(self) -> "list[type[Editor]]":
        return []

    def snippet_command(self, code: str) -> list[str]:
        """Runs a script in the engine's language, with the project loaded. Empty if none can."""
        return []

    def knowledge(self, tree: Tree) -> "Sequence[Record]":
        """Notes to show when an error or a log matches them."""
        return ()

    def explain_log(self, tree: Tree, text: str) -> str:
        """The causes and the project's own frames in a crash report or log. "" for other text."""
        return ""


class Assets:
    """How the studio's images, sounds and models get into a project."""

    formats: Mapping[str, tuple[str, ...]] = {
        "image": ("png", "jpg", "webp"),
        "sound": ("ogg", "wav", "mp3"),
        "model": ("glb",),
    }
    """What the engine loads. An asset in any other format is converted to the first."""
    ascii_names = False
    """Whether it loads only files whose names are ASCII."""

    def folder(self, tree: Tree, medium: str) -> str:
        return "assets/generated"

    def mentions(self, tree: Tree, path: str) -> list[str]:
        """What the text of another file holds when it uses this one."""
        return [path.rpartition("/")[2]]

    def animation_files(
        self, sheet: str, side: int, actions: Sequence["SpriteAction"]
    ) -> dict[str, bytes]:
        """What plays a sheet of square frames with a row for each action, by path."""
        return {}


class Target(NamedTuple):
    """A platform that a game is built for."""

    title: str
    is_site: bool = False


class Starter(NamedTuple):
    """A small game that a new project can begin as."""

    title: str
    files: Callable[[str], dict[str, bytes]]
    """Given the project's name."""
