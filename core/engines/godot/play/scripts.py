"""What play has to know of a game's scripts. The index keeps it, so an edit reads only its own."""

import re
from functools import cached_property, lru_cache
from typing import NamedTuple

from core.engines.godot import ENGINE, project
from core.engines.godot.play.instrument import METHODS, Span, rewritten, with_embedded
from core.engines.godot.warm.stages import Overlay
from core.index.store import View, index_of
from core.verdict import Function
from workspace.git.tree import Tree

_ABOUT_INPUT = re.compile(
    r"Input|input|KEY_|BUTTON_|ui_|mouse_|relative|_get_drag|joy_axis|anything_"
)
# The build check reports warnings. Work on other threads would end on a different frame each time.
_OVERRIDES = b"""
[debug]
gdscript/warnings/enable=false
[navigation]
world/map_use_async_iterations=false
world/region_use_async_iterations=false
"""


class Script(NamedTuple):
    """A script, or a scene with scripts built in. Of a test or an addon, only the first two."""

    version: str
    """Empty if it runs as it is."""
    methods: tuple[str, ...]
    """Those of METHODS that it has one of its own for."""
    functions: tuple[Span, ...] = ()
    input_lines: str = ""
    seeds: bool = False
    writes: bool = False
    named_files: tuple[str, ...] = ()


class Scripts:
    def __init__(self, tree: Tree) -> None:
        self._tree, self._index = tree, index_of(ENGINE, tree)
        self._view = View(self._index)
        found = self._index.derive(self._read, self._view)
        self.by_path = {path: script for path in sorted(found) if (script := found[path])}
        self._methods = tuple(sorted({m for one in self.by_path.values() for m in one.methods}))

    @cached_property
    def functions(self) -> list[Function]:
        """A function's number is its place here."""
        scripts = self.by_path.items()
        return [one for path, script in scripts for one in _functions(path, script.functions)]

    @cached_property
    def names(self) -> dict[str, str]:
        """The same for the probe: each script's, with spaces between."""
        return {
            project.resource(path): " ".join(span.name for span in script.functions)
            for path, script in self.by_path.items()
            if script.functions
        }

    @cached_property
    def overlay(self) -> Overlay:
        scripts, methods = self.by_path.items(), "".join(self._methods)
        versions = {path: script.version + methods for path, script in scripts if script.version}
        for path in (project.OVERRIDES, *self._written_files()):
            versions[path] = str(self._tree.file(path))
        return Overlay("play", versions, self._content)

    def _written_files(self) -> list[str]:
        """Some games save into res://. Through a link, that would reach the other runs."""
        if not any(script.writes for script in self.by_path.values()):
            return []
        files = self._index.files
        return [
            path
            for path in {path for script in self.by_path.values() for path in script.named_files}
            if path in files and f"{path}.import" not in files
        ]

    def _content(self, path: str) -> bytes:
        if path == project.OVERRIDES:
            return (self._tree.read(path) if path in self._tree else b"") + _OVERRIDES
        if path not in self.by_path:
            return self._tree.read(path)
        if path.endswith(project.SCRIPTS):
            return rewritten(self._tree.text(path), _own(path), self._methods).text.encode()
        return with_embedded(self._tree.text(path), self._methods).encode()

    def _read(self, path: str) -> Script | None:
        is_script = path.endswith(project.SCRIPTS)
        if not (is_script or path.endswith(".tscn")) or not project.is_scanned(self._view, path):
            return None
        text, file = self._tree.text(path), self._tree.file(path)
        # Godot should refuse a script that is not text, as it is.
        if not file or (
            "\0" in text or "\ufffd" in text if is_script else "script/source" not in text
        ):
            return None
        methods = tuple(name for name in METHODS if f"func {name}(" in text)
        changed, functions = rewritten(text, _own(path), ()) if is_script else ("", ())
        version = file.blob * (changed != text)
        if is_script and not _own(path):
            return Script(version, methods)
        named = re.findall(r'"res://([^"\n]+)"', text)
        return Script(
            version,
            methods,
            functions,
            input_lines="\n".join(filter(_ABOUT_INPUT.search, text.split("\n"))),
            seeds=bool(re.search(r"\sseed\(", text)),
            writes=bool(re.search(r"WRITE|\.save\w*\(", text)),
            named_files=tuple(one for one in named if not one.endswith((".gd", ".tscn", ".scn"))),
        )


def _own(path: str) -> str:
    """The path, if the script is the game's own code."""
    return "" if ENGINE.files.is_test(path) or path.startswith("addons/") else path


@lru_cache(maxsize=16384)
def _functions(path: str, spans: tuple[Span, ...]) -> list[Function]:
    return [Function(file=path, name=name, line=a, last_line=z) for name, a, z, _ in spans]
