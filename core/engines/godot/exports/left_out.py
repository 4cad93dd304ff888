"""Follows what the game names from its start, to the files that a pack leaves out."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from core.engines.godot import project
from core.engines.godot.exports.presets import Preset
from core.engines.godot.lint.game import MAY_BE_TESTED, Game
from core.engines.godot.text.facts import Link, Resource, Script
from core.index.store import Index, View
from core.verdict import Finding
from workspace.messages import doubt_aside, say

SCENES = (".tscn", ".scn")
_ASKS_FIRST = re.compile(r"\b(has_feature|is_debug_build|is_editor_hint|exists|file_exists)\(")
_READS = re.compile(r"FileAccess\.(get_file_as_|open\((?!.*WRITE))")
_PLACEHOLDER = re.compile(r"[%{].*")
_MAY_BE_UNUSED = say("maybe-unread", "The game may never read it.")


class Need(NamedTuple):
    files: list[str]
    """Several if the name is computed. The game then needs at least one of them."""
    line: int
    doubt: str


def needed_but_left_out(index: Index, preset: Preset, lacking: Collection[str]) -> list[Finding]:
    """One finding for each such file, at the first place that needs it."""
    needs = _Needs(index, preset)
    found: dict[str, Finding] = {}
    doubts = {project.SETTINGS: ""}
    waiting = [project.SETTINGS]
    for path in waiting:
        for files, line, own_doubt in needs.of(path):
            doubt = own_doubt or doubts[path]
            packed = [file for file in files if file not in lacking]
            for file in packed:
                if file not in doubts or (doubts[file] and not doubt):
                    doubts[file] = doubt
                    waiting.append(file)
            known = found.get(files[0])
            if not packed and (not known or (known.severity == "warning" and not doubt)):
                message = say(
                    "export-leaves-out",
                    'The export preset "{preset}" leaves out {name}, which this needs.',
                    preset=preset.name,
                    name=project.resource(files[0]),
                )
                found[files[0]] = Finding(
                    check="build",
                    severity="warning" if doubt else "error",
                    file=path,
                    line=line or None,
                    message=message + doubt_aside(doubt) if doubt else message,
                )
    # An addon's own editor pages name many files that no export holds.
    unheeded = {"warning": ("addons/",), "error": project.skipped(index.tree)}
    return [one for one in found.values() if not str(one.file).startswith(unheeded[one.severity])]


class _Needs:
    def __init__(self, index: Index, preset: Preset) -> None:
        self._index, self._preset, self._game = index, preset, Game(View(index))

    def of(self, path: str) -> Iterator[Need]:
        facts = self._game.view.outline(path).facts
        linked: set[str] = set()
        for link in facts.links if isinstance(facts, Resource | Script) else ():
            if files := self._files(link):
                linked.update(files)
                yield Need(files, link.line, self._doubt(path, link, files))
        for file, line in self._index.dependencies(path).items():
            if file not in linked and file.endswith(project.SCRIPTS):  # By its class name.
                yield Need([file], line, "")

    def _files(self, link: Link) -> list[str]:
        if file := self._game.resolve(link):
            return [file]
        start = _PLACEHOLDER.sub("", link.path)
        if link.need != "mention" or start in ("", "."):
            return []
        files = (file for file in self._index.files if file.startswith(start))
        return sorted(file for file in files if file.endswith(SCENES))

    def _doubt(self, path: str, link: Link, files: list[str]) -> str:
        if link.need == "load":
            return ""
        text = self._index.tree.text(path)
        if self._preset.has_features or _ASKS_FIRST.search(text):
            return MAY_BE_TESTED
        line = "".join(text.split("\n")[link.line - 1 : link.line])
        is_scene = len(files) == 1 and files[0].endswith(SCENES)
        is_read = link.need == "call" or is_scene or _READS.search(line) or "load(" in line
        return "" if is_read or "change_scene_to_file(" in line else _MAY_BE_UNUSED
