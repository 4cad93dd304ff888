"""The test frameworks for Godot, and which of a project's scripts are their suites."""

import posixpath
from typing import NamedTuple

from pydantic import BaseModel, ValidationError

from core.engines.godot import project
from core.index.store import Index, View
from workspace.errors import BadInput
from workspace.git.tree import Tree
from workspace.messages import say

GUT_CONFIG = ".gutconfig.json"


class Framework(NamedTuple):
    title: str
    folder: str
    base_class: str
    base_file: str
    driver: str


GUT = Framework("GUT", "addons/gut/", "GutTest", "addons/gut/test.gd", "suites/gut.gd")
GDUNIT = Framework(
    "gdUnit4",
    "addons/gdUnit4/",
    "GdUnitTestSuite",
    "addons/gdUnit4/src/GdUnitTestSuite.gd",
    "suites/gdunit.gd",
)
FRAMEWORKS = (GUT, GDUNIT)
FOLDERS = tuple(framework.folder for framework in FRAMEWORKS)


class GutConfig(BaseModel):
    dirs: list[str] = []
    tests: list[str] = []
    include_subdirs: bool = False
    prefix: str = "test_"
    suffix: str = ".gd"

    def selects(self, path: str) -> bool:
        folder, name = posixpath.split(path)
        folders = [project.local(one).strip("/") for one in self.dirs]
        above = (posixpath.join(one, "") for one in folders if self.include_subdirs)
        inside = folder in folders or path.startswith(tuple(above))
        named = name.startswith(self.prefix) and name.endswith(self.suffix)
        return (inside and named) or path in map(project.local, self.tests)


def heirs(index: Index, framework: Framework) -> dict[str, bool]:
    """The project's scripts that extend the framework's class, each with whether it has heirs."""
    view, found = View(index), {}

    def extending(*names: str) -> list[str]:
        paths = (path for name in names for path in view.meanings(f"extends:{name}"))
        return [path for path in paths if path.endswith(project.SCRIPTS)]

    waiting = extending(framework.base_class, *view.names(framework.base_file))
    for path in waiting:
        if path not in found:
            waiting += (own := extending(*view.names(path)))
            found[path] = bool(own)
    return {
        path: found[path]
        for path in sorted(found)
        if not path.startswith("addons/") and project.is_scanned(index.files, path)
    }


def suites_of(index: Index, framework: Framework) -> list[str]:
    """Those that the framework would be given. A base for other suites is not one itself."""
    found = heirs(index, framework)
    config = _gut_config(index.tree) if found and framework is GUT else GutConfig()
    if config.dirs or config.tests:
        found = {path: is_base for path, is_base in found.items() if config.selects(path)}
    return [path for path, is_base in found.items() if not is_base or tests_in(index, path)]


def tests_in(index: Index, path: str) -> dict[str, int]:
    """Each with its line, by the name that a run gives it."""
    return {
        ".".join(filter(None, [symbol.parent, symbol.name])): symbol.line
        for symbol in index.outlines[path].symbols
        if symbol.kind == "func" and symbol.name.startswith("test_")
    }


def not_installed(framework: Framework) -> str:
    return say(
        "framework-missing",
        "The tests need {title}, and {folder} is not in the project. If .gitignore "
        "leaves it out, name it under `include` in playproof.yaml.",
        title=framework.title,
        folder=framework.folder,
    )


def _gut_config(tree: Tree) -> GutConfig:
    try:
        return GutConfig.model_validate_json(tree.text(GUT_CONFIG) if GUT_CONFIG in tree else "{}")
    except ValidationError as error:
        first = error.errors()[0]
        place = "".join(f", {part}" for part in first["loc"])
        raise BadInput(f"{GUT_CONFIG}{place}: {first['msg']}.") from error
