"""What the project uses although the Godot that it is made for does not have it yet."""

import re
from collections.abc import Iterator

from core.engines.godot import project
from core.engines.godot.api import history
from core.engines.godot.text.tokens import blanked
from core.index.store import Index, View
from core.verdict import Finding


def check_newer_api(index: Index) -> Iterator[Finding]:
    version = project.version(index.tree)
    later = {name for name in history.SINCE if history.is_later(name, version)}
    if not later:
        return
    view = View(index)

    def uses(path: str) -> dict[str, int]:
        """By name, the first line."""
        # An addon supports several versions, and asks which it is on.
        is_own = project.is_scanned(view, path) and not path.startswith("addons/")
        if not (is_own and path.endswith((*project.SCRIPTS, *project.TEXT_RESOURCES))):
            return {}
        text = index.tree.text(path)
        if path.endswith(project.SCRIPTS):
            used = {} if "get_version_info" in text else history.used_in(blanked(text))
            used = {name: at for name, at in used.items() if f'"{name}")' not in text}
        else:
            used = {name: text.find(f' type="{name}"') for name in history.CLASSES}
        return {name: text.count("\n", 0, at) + 1 for name, at in used.items() if at >= 0}

    for path, used in index.derive(uses, view).items():
        for name in later.intersection(used):
            if path.endswith(project.TEXT_RESOURCES) or not is_declared(index, name):
                message = history.came_later(name, version)
                yield Finding(
                    check="lint", severity="error", file=path, line=used[name], message=message
                )


def is_declared(index: Index, name: str) -> bool:
    """Whether the project has something of its own by that name."""
    if not name.isidentifier():
        return False
    own = re.compile(rf"\b(func|var|const|class|class_name|enum)\s+{name}\b|[(,]\s*{name}\s*:")
    scripts = (path for path in index.outlines.mentioning(name) if path.endswith(project.SCRIPTS))
    is_autoload = bool(project.setting(index.tree, "autoload", name))
    return is_autoload or any(own.search(index.tree.text(path)) for path in scripts)
