"""Reading case files, and making the trees that they describe."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, Field, ValidationError, model_validator

from core.engines import ENGINES, Engine, detect
from core.engines.starters import starter_files
from core.verdict import CheckName
from workspace.errors import BadInput
from workspace.git.folder import private_snapshot
from workspace.git.repository import Repository
from workspace.git.text_edits import replace_text
from workspace.git.tree import Tree
from workspace.paths import clean_path
from workspace.yamlfile import load_yaml

BUILT_IN = Path(__file__).parent / "cases"
STARTER_NAME = "Gems"


class Edit(BaseModel, extra="forbid"):
    path: str
    old: str | None = None
    """Without it, `new` is the whole file."""
    new: str = ""
    delete: bool = False


class FileCheck(BaseModel, extra="forbid"):
    path: str
    has: list[re.Pattern[str]] = []
    lacks: list[re.Pattern[str]] = []


class Checks(BaseModel, extra="forbid"):
    run: list[CheckName] = Field(["lint", "build"], min_length=1)
    playtests: dict[str, dict[str, Any]] = {}
    support: dict[str, str] = {}
    files: list[FileCheck] = []
    unchanged: bool = False


class CaseFile(BaseModel, extra="forbid"):
    project: str = ""
    starter: str = ""
    kind: Literal["fix", "feature"] = "fix"
    request: str = Field(min_length=1)
    setup: list[Edit] = []
    checks: Checks
    solution: list[Edit] = []

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if bool(self.project) == bool(self.starter):
            raise ValueError("give either a project or a starter")
        if self.starter and self.starter not in ENGINES:
            raise ValueError(f"a starter is one of {', '.join(ENGINES)}")
        if bool(self.solution) == self.checks.unchanged:
            raise ValueError("give either a solution or `unchanged: true`")
        return self


@dataclass(frozen=True)
class Case:
    name: str
    kind: str
    request: str
    checks: Checks
    engine: Engine
    before: Tree
    """All that the model gets, beside the request."""
    solved: Tree


def load_cases(folder: Path, names: Sequence[str], scratch: Repository) -> list[Case]:
    files = {path.stem: path for path in sorted(folder.glob("*.y*ml"))}
    if not files:
        raise BadInput(f"{folder} holds no case. A case is a .yaml file.")
    if unknown := [name for name in names if name not in files]:
        raise BadInput(f"There is no case {unknown[0]}. The cases: {', '.join(files)}.")
    cases = []
    for name in dict.fromkeys(names or files):
        try:
            cases.append(_load(files[name], scratch))
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"])) or "the case"
            raise BadInput(f"{files[name]}: {place}: {first['msg']}.") from None
        except (BadInput, OSError) as error:
            raise BadInput(f"{files[name]}: {error}") from error
    return cases


def _load(path: Path, scratch: Repository) -> Case:
    case = CaseFile.model_validate(load_yaml(path.read_bytes(), "The case"))
    if case.starter:
        whole = Tree.empty(scratch.git).with_files(starter_files(case.starter, STARTER_NAME))
    else:
        folder = (path.parent / case.project).resolve()
        if not folder.is_dir():
            raise BadInput(f"Its project, {folder}, is not a folder.")
        if path.resolve().is_relative_to(folder):
            raise BadInput("It lies inside its project, where the model would read its checks.")
        whole = private_snapshot(folder)
    engine, root = detect(whole)
    game = whole.subtree(root)
    copy = Tree.empty(scratch.git).with_files({name: game.read(name) for name in game.files})
    before = _edited(copy, case.setup)
    solved = _edited(before, case.solution)
    return Case(path.stem, case.kind, case.request, case.checks, engine, before, solved)


def _edited(tree: Tree, edits: list[Edit]) -> Tree:
    for edit in edits:
        path = clean_path(edit.path)
        content = None if edit.delete else edit.new.encode()
        if edit.old is not None:
            content = replace_text(tree.read(path), edit.old, edit.new)
        tree = tree.with_files({path: content})
    return tree
