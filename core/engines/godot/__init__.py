"""Godot 4."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from core.engines.base import Engine, Session
from core.engines.godot import editor_code, project
from core.engines.godot.settings import GodotSettings
from core.engines.parts import Assets, Files, Guide, Reader, Starter, Target
from core.index.outline import Outline
from core.outcome import Outcome
from core.play.guide import guide
from core.verdict import Function
from workspace.git.tree import Tree

if TYPE_CHECKING:
    from core.engines.editors import Editor
    from core.media.orders import SpriteAction
    from sandbox.isolation import Sandbox
    from sandbox.isolation.toolchain import Recipe

GUIDE = """\
This is a Godot 4 project. Paths are relative to the folder of project.godot, which is res://.
- Write GDScript 2 (await, @onready, @export, signal.connect(callable)), typed, and indented \
like the file you are in.
- Change scenes and .tres files with edit_scene.
- Never invent a uid://, and never write .uid or .import files: the engine makes them for new files.
- Tests are GUT or gdUnit4 suites, if the project has one of them in addons/.
- Autoloads and input actions are declared in project.godot.
"""
PLAYTEST_GUIDE = guide(
    example="""\
name: The player jumps
scene: res://level.tscn  # optional; the default is the main scene
files: {"user://save.cfg": playtests/saves/level3.cfg}  # optional
steps:
  - wait: 10
  - remember: {y0: 'node("Player").position.y'}
  - hold: jump
    frames: 10
  - expect: 'node("Player").position.y < y0'
    within: 30
""",
    inputs="an input action, a key (Space, Left, A, Ctrl+S)",
    expressions="""\
A TARGET is a node's name or path, a button's text, or [x, y] in the viewport.
An EXPRESSION is GDScript, with autoloads and class names in scope, and:
- node("Name or Path/From/Scene"): an error if there is none, or several.
- exists("Name"), for what comes or goes; group("enemies").size(); get_tree().paused
- shows("Score: 1"): a visible label or button has this text. scene() == "res://level.tscn"
""",
)
TEST = re.compile(r"(^|/)(tests?/|test_[^/]*\.gd$)|(_test|Test)\.(gd|cs)$|^\.gutconfig\.json$")


def _starter(name: str) -> dict[str, bytes]:
    from core.engines.starters import copied

    return copied(Path(__file__).with_name("starter"), name=re.sub(r'([\\"])', r"\\\1", name))


class GodotFiles(Files):
    def is_test(self, path: str) -> bool:
        # Whoever can rewrite the framework can turn any test green.
        if path.startswith(("addons/gut/", "addons/gdUnit4/")):
            return not self.owner_of(path)
        own = not path.startswith("addons/") and not self.owner_of(path)
        return super().is_test(path) or (own and bool(TEST.search(path)))

    def runs_in_editor(self, before: Tree, after: Tree, path: str) -> bool:
        return editor_code.runs_in_editor(before, after, path)

    def is_checked(self, tree: Tree, path: str) -> bool:
        looked_at = project.is_scanned(tree, path) and not path.startswith(project.skipped(tree))
        return path in tree and looked_at and project.has_content(tree, path)

    def owner_of(self, path: str) -> str | None:
        source, suffix = posixpath.splitext(path)
        return source if suffix in project.COMPANIONS else None

    def lacks_companion(self, tree: Tree, path: str) -> bool:
        has_none = (*project.TEXT_RESOURCES, *project.NEVER_IMPORTED, *project.COMPANIONS)
        has_one = any(path + suffix in tree for suffix in project.COMPANIONS)
        return not (has_one or path.endswith(has_none)) and project.is_scanned(tree, path)


class GodotReader(Reader):
    suffixes = (
        *project.TEXTS,
        *project.COMPANIONS,
        project.SETTINGS,
        project.OVERRIDES,
        ".cs",
        ".gdextension",
    )

    def outline(self, path: str, content: bytes) -> Outline:
        from core.engines.godot.text.outlines import outline

        return outline(path, content)

    def functions(self, tree: Tree) -> list[Function]:
        from core.engines.godot.play.scripts import Scripts

        return Scripts(tree).functions

    def lines(self, tree: Tree) -> Mapping[str, Sequence[int]]:
        from core.engines.godot.play.scripts import Scripts

        return Scripts(tree).lines

    def inputs(self, tree: Tree) -> set[str]:
        from core.engines.godot.play.controls import asked_about
        from core.engines.godot.play.scripts import Scripts

        return asked_about(Scripts(tree))

    def describe(self, tree: Tree, path: str) -> str | None:
        from core.engines.godot.scenes.node_tree import describe

        return describe(tree.text(path)) if path.endswith(".tscn") else None

    def describe_change(self, before: Tree, after: Tree, path: str) -> list[str]:
        from core.engines.godot.scenes.node_tree import describe_change

        if not path.endswith(".tscn"):
            return []
        old, new = (one.text(path) if path in one else "" for one in (before, after))
        return describe_change(old, new)

    def merge(self, path: str, base: str, ours: str, theirs: str) -> str | None:
        from core.engines.godot.scenes.merge import merged

        return merged(base, ours, theirs) if path.endswith((".tscn", ".tres")) else None


class GodotGuide(Guide):
    project = GUIDE
    playtests = PLAYTEST_GUIDE
    tree_expression = "get_tree().root.get_tree_string_pretty()"

    def editors(self) -> "list[type[Editor]]":
        from core.engines.godot.scenes.tool import EditScene

        return [EditScene]

    def snippet_command(self, code: str) -> list[str]:
        from core.engines.godot.runs import snippet_command

        return snippet_command(code)


class GodotAssets(Assets):
    def mentions(self, tree: Tree, path: str) -> list[str]:
        settings = tree.text(f"{path}.import") if f"{path}.import" in tree else ""
        return [*super().mentions(tree, path), *re.findall(r"uid://\w+", settings)[:1]]

    def animation_files(
        self, sheet: str, side: int, actions: Sequence["SpriteAction"]
    ) -> dict[str, bytes]:
        from core.engines.godot.sprite_frames import resource

        return {f"{sheet.rpartition('.')[0]}.tres": resource(sheet, side, actions).encode()}


class Godot(Engine):
    name = "godot"
    title = "Godot"
    marker = project.SETTINGS
    settings = GodotSettings
    starters = {"2d": Starter("Godot", _starter)}
    streams = True
    targets = {
        "web": Target("Web", is_site=True),
        "windows": Target("Windows"),
        "macos": Target("macOS"),
        "linux": Target("Linux"),
    }
    files = GodotFiles()
    reader = GodotReader()
    guide = GodotGuide()
    assets = GodotAssets()

    def roots(self, tree: Tree) -> list[str]:
        places = map(posixpath.split, tree.files)
        return [folder for folder, name in places if name == self.marker]

    def recipe(self, tree: Tree) -> "Recipe":
        from core.engines.godot.binary import downloads, toolchain

        # An official build goes by the tree. An administrator's may be replaced at any time.
        binary = downloads.named_by_administrator(project.version(tree))
        brought = f"+{downloads.identity(binary)}" if binary and binary.is_file() else ""
        return toolchain.recipe(brought)

    def session(self, sandbox: "Sandbox", cache: Path | None) -> Session:
        from core.engines.godot.session import GodotSession

        return GodotSession(sandbox, cache)

    def lint(self, tree: Tree) -> Outcome:
        from core.engines.godot.lint import lint
        from core.index.store import index_of

        return lint(index_of(self, tree))


ENGINE = Godot()
