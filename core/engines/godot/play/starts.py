"""Other ways into a game than its main scene in the default language."""

import re

from core.engines.godot import ENGINE, project
from core.engines.godot.text.document import strings
from core.index.store import index_of
from core.play.playtest import Playtest
from workspace.git.tree import Tree

MAX_STARTS = 20
"""Of each kind."""

_SCENE = re.compile(r'"(res://[^"\n]+\.tscn|uid://\w+)"')
_CHANGES_SCENE = re.compile(r"change_scene_to_\w+\(\s*(?P<argument>[^\n]*)")


def other_starts(tree: Tree) -> list[Playtest]:
    locales = _locales(tree)[:MAX_STARTS] if project.main_scene(tree) else []
    return [
        *(Playtest(name=f"In {locale}", locale=locale, steps=()) for locale in locales),
        *(Playtest(name=scene[-200:], scene=scene, steps=()) for scene in _scenes(tree)),
    ]


def scenes_opened(tree: Tree) -> list[str]:
    return list(filter(None, [project.main_scene(tree), *_scenes(tree)]))


def _locales(tree: Tree) -> list[str]:
    found = []
    for resource in strings(project.setting(tree, "internationalization", "locale/translations")):
        path = project.local(resource)
        text = tree.text(path) if path.endswith(".po") and path in tree else ""
        # The import names each column of a table `table.LOCALE.translation`.
        found += re.findall(r"\.([a-z]{2,3}(?:_\w+)?)\.translation$", path)
        found += re.findall(r'"Language: *([a-z]{2,3}(?:_\w+)?)\\n', text)
    return sorted(set(found))


def _scenes(tree: Tree) -> list[str]:
    """Those that a script changes to, by their path or by a constant that holds it."""
    index = index_of(ENGINE, tree)
    callers = ("change_scene_to_file", "change_scene_to_packed")
    paths = {path for name in callers for path in index.outlines.mentioning(name)}
    named = set()
    for path in paths:
        if path.startswith("addons/") or ENGINE.files.is_test(path):
            continue
        text = tree.text(path)
        for call in _CHANGES_SCENE.finditer(text):
            name = re.match(r"\w*", call["argument"])
            holder = name and re.search(rf"\b(?:const|var)\s+{name[0]}\b.*", text)
            named |= set(_SCENE.findall(call["argument"] + (holder[0] if holder else "")))
    scenes = {path for one in named for path in _files(tree, one)}
    scenes -= set(_files(tree, project.main_scene(tree)))
    return [project.resource(path) for path in sorted(scenes)[:MAX_STARTS]]


def _files(tree: Tree, name: str) -> list[str]:
    if not name.startswith("uid://"):
        return [path] if (path := project.local(name)) in tree else []
    scenes = (path for path in tree.files if path.endswith(".tscn"))
    return [path for path in scenes if f'"{name}"' in project.header(tree, path)]
