"""Reads a repository's own `.gitmodules`, `.lfsconfig` and `.gitattributes`.

libgit2's readers would follow `[include]` to the server's files, and heed its global attributes.
"""

import re
from collections import defaultdict

from workspace.git.tree import Tree
from workspace.patterns import Patterns

MAX_BYTES = 1 << 20
_SECTION = re.compile(r'\s*\[\s*([\w.-]+)\s*(?:"((?:[^"\\]|\\.)*)")?\s*\]')
_SETTING = re.compile(r'\s*([\w-]+)\s*=\s*((?:"(?:[^"\\]|\\.)*"|\\.|[^"\\#;])*)')
_RULE = re.compile(r'\s*(?:"((?:[^"\\]|\\.)*)"|([^\s#!]\S*))\s+(.*)')


def sections(tree: Tree, path: str) -> dict[tuple[str, str], dict[str, str]]:
    """The settings under each `[kind "name"]`."""
    found: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    section = ("", "")
    for line in _lines(tree, path):
        if heading := _SECTION.match(line):
            section, line = (heading[1].lower(), heading[2] or ""), line[heading.end() :]
        if setting := _SETTING.match(line):
            found[section][setting[1].lower()] = re.sub(r'\\(.)|"', r"\1", setting[2].strip())
    return found


class LfsRules:
    """Which paths have the attribute `filter=lfs`."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._macros: dict[str, bool | None] = {}
        self._by_folder: dict[str, Patterns] = {}
        self._in("")  # Only the top file defines macros.

    def cover(self, path: str) -> bool:
        names = path.split("/")
        for depth in reversed(range(len(names))):
            rules = self._in("".join(f"{name}/" for name in names[:depth]))
            if (decision := rules.decide("/".join(names[depth:]), False)) is not None:
                return decision
        return False

    def _in(self, prefix: str) -> Patterns:
        if prefix not in self._by_folder:
            patterns = []
            lines = _lines(self._tree, f"{prefix}.gitattributes")
            for rule in filter(None, map(_RULE.match, lines)):
                pattern, is_lfs = rule[1] or rule[2] or "", self._says(rule[3].split())
                if pattern.startswith("[attr]"):
                    self._macros |= {} if prefix else {pattern.removeprefix("[attr]"): is_lfs}
                elif is_lfs is not None:
                    # `git lfs track` writes a space this way.
                    patterns.append(("" if is_lfs else "!") + pattern.replace("[[:space:]]", " "))
            self._by_folder[prefix] = Patterns(patterns)
        return self._by_folder[prefix]

    def _says(self, attributes: list[str]) -> bool | None:
        for attribute in reversed(attributes):
            if attribute.lstrip("-!").partition("=")[0] == "filter":
                return attribute == "filter=lfs"
            if self._macros.get(attribute) is not None:
                return self._macros[attribute]
        return None


def _lines(tree: Tree, path: str) -> list[str]:
    return tree.text(path)[:MAX_BYTES].splitlines() if path in tree else []
