"""What the Godot editor runs by itself, on the machine of whoever opens the project."""

import posixpath
import re

from core.engines.godot import project
from workspace.git.tree import Tree

_TOOL = re.compile(r"(?m)^[^#\n]*@tool\b|^\s*\[(Godot\.)?Tool\b")
_PLUGINS = re.compile(r"(?ms)^\[editor_plugins\].*?(?=^\[|\Z)")


def runs_in_editor(before: Tree, after: Tree, path: str) -> bool:
    texts = (tree.text(path) if path in tree else "" for tree in (before, after))
    if path in (project.SETTINGS, project.OVERRIDES):
        old, new = ("".join(_PLUGINS.findall(text)).split() for text in texts)
        return old != new
    if posixpath.basename(path) == "plugin.cfg" or path.endswith(".gdextension"):
        return True
    if not path.endswith((".gd", ".cs", *project.TEXT_RESOURCES)):
        return False
    # A plugin's own script can call any other of its scripts.
    plugin = "/".join([*path.split("/")[:2], "plugin.cfg"])
    return (path.startswith("addons/") and plugin in after) or any(map(_TOOL.search, texts))
