"""What play has to know of a game's scripts. The index keeps it, so an edit reads only its own."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import NamedTuple

from core.engines.godot import ENGINE, project
from core.engines.godot.play import instrument
from core.engines.godot.play.effects import Effects, calls_in, changing_call
from core.engines.godot.play.instrument import LINES_FILE, METHODS, Span
from core.engines.godot.play.process import STORAGE
from core.engines.godot.text.tokens import blanked
from core.engines.godot.warm.stages import Overlay
from core.index.store import View, index_of
from core.play.game import Line
from core.verdict import Function
from workspace.git.tree import Tree

SCOPE = frozenset(("node", "exists", "group", "shows", "scene", "get_tree"))
"""What probes/playtest/scope.gd offers. These only read."""
BITS_PER_BLOCK = 256
"""Scripts get whole blocks of the bitmap, so that an edit seldom moves the bits of the others."""

_BEYOND_A_FORK = re.compile(r"WorkerThreadPool|OS\.(create_process|create_instance)")
_ABOUT_INPUT = re.compile(
    r"Input|input|KEY_|BUTTON_|ui_|mouse_|relative|_get_drag|joy_axis|anything_"
)
# The build check reports warnings. Work on other threads would end on a different frame each time.
_OVERRIDES = """
[application]
run/disable_stdout=false
config/use_custom_user_dir=true
config/custom_user_dir_name="{storage}"
[debug]
gdscript/warnings/enable=false
file_logging/enable_file_logging=false
file_logging/enable_file_logging.pc=false
[threading]
worker_pool/max_threads={workers}
[navigation]
world/map_use_async_iterations=false
world/region_use_async_iterations=false
"""


class Script(NamedTuple):
    """A script, or a scene with scripts built in. Of a test or an addon, only the first three."""

    version: str
    """Empty if it runs as it is."""
    methods: tuple[str, ...]
    """Those of METHODS that it has one of its own for."""
    forks: bool
    """False if it may start work that a snapshot would leave behind."""
    functions: tuple[Span, ...] = ()
    lines: tuple[int, ...] = ()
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
        self.forks = all(script.forks for script in self.by_path.values())
        self.seeds_itself = any(script.seeds for script in self.by_path.values())
        self.lines = {path: script.lines for path, script in self.by_path.items() if script.lines}
        sizes = ((lines[-1] // BITS_PER_BLOCK + 1) for lines in self.lines.values())
        self._starts = [blocks * BITS_PER_BLOCK for blocks in accumulate(sizes, initial=1)]
        self._first_bits = dict(zip(self.lines, self._starts, strict=False))
        self.ever_run: set[Line] = set()
        """By any of the games that were started with these."""

    @cached_property
    def functions(self) -> list[Function]:
        scripts = self.by_path.items()
        return [one for path, script in scripts for one in _functions(path, script.functions)]

    @cached_property
    def overlay(self) -> Overlay:
        scripts, methods = self.by_path.items(), "".join(self._methods)
        versions = {
            path: f"{script.version} {methods} {self._first_bits.get(path)}"
            for path, script in scripts
            if script.version
        }
        versions |= {path: str(self._tree.file(path)) for path in self._written_files()}
        versions[project.OVERRIDES] = f"{self._tree.file(project.OVERRIDES)} {self.forks}"
        versions[LINES_FILE] = str(self._starts[-1])
        return Overlay("play", versions, self._content)

    def steadied(self) -> dict[str, str]:
        """Those that a fixed clock and seeds change, without the notes of which lines run."""
        paths = (path for path, script in self.by_path.items() if script.version)
        texts = {path: self._rewritten(path, None) for path in paths}
        return {path: text for path, text in texts.items() if text != self._tree.text(path)}

    @property
    def traits(self) -> object:
        """What their text decides about how a game is run, even where that text never runs."""
        return self.forks, self._methods, sorted(self._written_files())

    def lines_of(self, bits: Iterable[int]) -> set[Line]:
        paths = list(self.lines)
        places = ((bisect_right(self._starts, bit, hi=len(paths)) - 1, bit) for bit in bits)
        lines = {(paths[index], bit - self._starts[index]) for index, bit in places if index >= 0}
        self.ever_run |= lines
        return lines

    def functions_begun(self, lines: Iterable[Line]) -> set[tuple[str, str]]:
        return {(line[0], name) for line in lines if (name := self._first_lines.get(line))}

    def changing_call(self, expression: str) -> str:
        """The name of something that it calls and that may change the game, if there is any."""
        calls = calls_in(blanked(expression)) - SCOPE
        return changing_call(calls, self._effects) if calls else ""

    @cached_property
    def _first_lines(self) -> dict[Line, str]:
        return {
            (path, script.lines[index]): span.name
            for path, script in self.by_path.items()
            for span in script.functions
            if (index := bisect_right(script.lines, span.line - 1)) < len(script.lines)
        }

    @cached_property
    def _effects(self) -> dict[str, list[Effects]]:
        found: dict[str, list[Effects]] = {}
        for functions in self._index.derive(self._read_effects, self._view).values():
            for name, effects in functions:
                found.setdefault(name, []).append(effects)
        return found

    def _read_effects(self, path: str) -> list[tuple[str, Effects]]:
        is_run = path.endswith(project.SCRIPTS) and not ENGINE.files.is_test(path)
        return list(instrument.effects(self._tree.text(path))) if is_run else []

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
            # As many on every machine. A snapshot has to start each of them again.
            ours = _OVERRIDES.format(storage=STORAGE, workers=1 if self.forks else 4).encode()
            return (self._tree.read(path) if path in self._tree else b"") + ours
        if path == LINES_FILE:
            return instrument.bitmap(self._starts[-1]).encode()
        if path not in self.by_path:
            return self._tree.read(path)
        return self._rewritten(path, self._first_bits.get(path)).encode()

    def _rewritten(self, path: str, first_bit: int | None) -> str:
        text = self._tree.text(path)
        if path.endswith(project.SCRIPTS):
            return instrument.rewritten(text, self._methods, first_bit)
        return instrument.with_embedded(text, self._methods)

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
        forks = not _BEYOND_A_FORK.search(text) or ENGINE.files.is_test(path)
        if is_script and not _is_own(path):
            return Script(file.blob * bool(instrument.read(text, ()).edits), methods, forks)
        reading = instrument.read(text if is_script else "", ())
        named = re.findall(r'"res://([^"\n]+)"', text)
        return Script(
            file.blob,
            methods,
            forks,
            reading.functions,
            tuple(reading.lines),
            input_lines="\n".join(filter(_ABOUT_INPUT.search, text.split("\n"))),
            seeds=bool(re.search(r"\sseed\(", text)),
            writes=bool(re.search(r"WRITE|\.save\w*\(", text)),
            named_files=tuple(one for one in named if not one.endswith((".gd", ".tscn", ".scn"))),
        )


def _is_own(path: str) -> bool:
    return not (ENGINE.files.is_test(path) or path.startswith(("addons/", "script_templates/")))


@lru_cache(maxsize=16384)
def _functions(path: str, spans: tuple[Span, ...]) -> list[Function]:
    return [Function(file=path, name=name, line=a, last_line=z) for name, a, z, _ in spans]
