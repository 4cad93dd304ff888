"""Calls of methods that only Godot 3 had. Godot's parser lets them pass on most objects."""

import re
from collections.abc import Iterator

from core.engines.godot import project
from core.engines.godot.api.history import RENAMED
from core.engines.godot.lint.newer_api import is_declared
from core.engines.godot.text.tokens import blanked
from core.index.store import Index, View
from core.verdict import Finding
from workspace.messages import say

_CALL = re.compile(rf"\.({'|'.join(RENAMED)})\(")


def check_older_api(index: Index) -> Iterator[Finding]:
    """Only a warning, since a native extension or C# may have a method of that name."""
    view = View(index)

    def calls(path: str) -> dict[str, int]:
        """By name, the last line. Not where the script first asks if there is such a method."""
        is_own = project.is_scanned(view, path) and not path.startswith("addons/")
        text = index.tree.text(path) if is_own and path.endswith(project.SCRIPTS) else ""
        return {
            call[1]: text.count("\n", 0, call.start()) + 1
            for call in _CALL.finditer(blanked(text) if _CALL.search(text) else "")
            if f'"{call[1]}")' not in text
        }

    for path, called in index.derive(calls, view).items():
        for name, line in called.items():
            if not is_declared(index, name):
                message = say(
                    "older-api",
                    "{name}() is from Godot 3, and fails when it runs. Use {successor}.",
                    name=name,
                    successor=RENAMED[name],
                )
                yield Finding(
                    check="lint", severity="warning", file=path, line=line, message=message
                )
