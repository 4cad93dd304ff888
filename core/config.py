"""A project's own settings, from the playproof.yaml beside its game."""

import re
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Annotated, Literal

import yaml
from pydantic import Field

from core.dismissals import MAX_DISMISSALS, Dismissal
from core.gate_terms import Terms
from core.knowledge import Record
from core.verdict import Finding
from workspace.errors import BadInput
from workspace.git.tree import Tree
from workspace.messages import say
from workspace.project_file import CONFIG_FILE, ListOrLines, PathRules, Settings
from workspace.yamlfile import load_yaml


class AutoplayConfig(Settings):
    after: str | None = None
    """A playtest. Autoplay starts where it ends."""
    seconds: Annotated[int, Field(ge=1, le=540)] = 60
    """How long it plays, in the game's own time."""


class ProjectConfig(PathRules):
    """A new name at the top of the file also goes into `SETTING_NAMES`."""

    fps: Literal[30, 60, 120] = 60
    """The frame rate that the game is made for, and played at."""
    always: Annotated[tuple[str, ...], ListOrLines, Field(max_length=20)] = ()
    """Expressions that have to hold on every frame of all play."""
    gate: Terms | None = None
    """What every change to a created game has to show."""
    autoplay: AutoplayConfig = AutoplayConfig()
    """How a verdict explores the game."""
    knowledge: tuple[Record, ...] = ()
    """The team's own notes, shown when an error or a log matches them."""
    dismissed: Annotated[tuple[Dismissal, ...], Field(max_length=MAX_DISMISSALS)] = ()
    """Findings that no verdict reports."""

    def dismisses(self, finding: Finding) -> bool:
        return any(dismissal.covers(finding) for dismissal in self.dismissed)


def check_config(whole: Tree, root: str) -> None:
    """For an import. Only the game's own file is read later, so one above it would hide nothing."""
    ProjectConfig.of(whole.subtree(root))
    for parent in PurePosixPath(root).parents:
        if (stray := str(parent / CONFIG_FILE)) in whole:
            raise BadInput(
                say(
                    "settings-misplaced",
                    "Move {stray} into {root}, beside the game, or it cannot apply.",
                    stray=stray,
                    root=root,
                )
            )


def with_settings(content: bytes | None, settings: dict[str, object]) -> bytes:
    """The text of playproof.yaml with these top-level settings, and all else as it was written."""
    from workspace.git.text_edits import rewrite

    text = (content or b"").decode("utf-8-sig", "replace").replace("\r\n", "\n")
    old = load_yaml(text, CONFIG_FILE) or {}
    for name, value in settings.items():
        block = yaml.safe_dump({name: value}, sort_keys=False, allow_unicode=True)
        if found := re.search(rf"(?m)^{name}[ \t]*:.*(\n+([ \t]|- ).*)*\n?", text):
            text = text[: found.start()] + block + text[found.end() :]
        else:
            text = f"{text.rstrip()}\n{block}".lstrip("\n")
    with suppress(BadInput):
        if load_yaml(text, CONFIG_FILE) == old | settings:
            return rewrite(content, text)
    # It is not laid out as one setting after another, so its layout cannot be kept.
    return yaml.safe_dump(old | settings, sort_keys=False, allow_unicode=True).encode()
