"""A project's own settings, from the playproof.yaml beside its game."""

import re
from contextlib import suppress
from functools import lru_cache
from pathlib import PurePosixPath
from typing import Annotated, Literal

import yaml
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from core.gate_terms import Terms
from core.knowledge import Record
from workspace.errors import BadInput
from workspace.git.tree import Tree
from workspace.yamlfile import load_yaml, reason_for

CONFIG_FILE = "playproof.yaml"
MISSPELT_CONFIG_FILES = ("playproof.yml", "Playproof.yaml", ".playproof.yaml", "playproof.yaml.txt")
MAX_HOSTS = 40
HOST = r"(?:[a-z0-9-]{1,63}\.){1,6}[a-z][a-z0-9-]{1,62}(?::[0-9]{1,5})?"


def _as_list(value: object) -> object:
    if value is None:
        return []
    return value.splitlines() if isinstance(value, str) else value


def _as_gitignore(pattern: str) -> str:
    """Paths are pasted from Godot and from Windows; read as they are, they would match nothing."""
    pattern = re.sub(r"\\(?![ #!\[\]])", "/", pattern.strip())
    return re.sub(
        r"^(!?)(res://|\./)$", r"\1/*", re.sub(r"^(!?)(res://|\./)(?=.)", r"\1/", pattern)
    )


PathPatterns = Annotated[
    tuple[Annotated[str, AfterValidator(_as_gitignore)], ...], BeforeValidator(_as_list)
]
Pixels = Annotated[int, Field(ge=200, le=3840)]


class Settings(BaseModel):
    # A misspelt `hidden` must not pass for an empty one.
    model_config = ConfigDict(frozen=True, extra="forbid")


class AutoplayConfig(Settings):
    after: str | None = None
    """A playtest. Autoplay starts where it ends."""
    seconds: Annotated[int, Field(ge=1, le=540)] = 60


def _as_host(address: str) -> str:
    found = re.fullmatch(rf"(?:https://|wss://)?((?:\*\.)?{HOST})(?:/.*)?", address.strip().lower())
    if not found:
        raise ValueError("give a host such as cdn.example.com or *.example.com, reached by HTTPS")
    return found[1]


class BrowserConfig(Settings):
    page: str | None = None
    """Where the game starts, if not index.html."""
    output: str | None = None
    """The folder that the build script writes, if it cannot be told."""
    window: tuple[Pixels, Pixels] = (1280, 720)
    copies: dict[str, str] = {}
    """For addresses on other hosts, the project's own file or folder that stands in."""
    hosts: Annotated[
        tuple[Annotated[str, AfterValidator(_as_host)], ...],
        BeforeValidator(_as_list),
        Field(max_length=MAX_HOSTS),
    ] = ()
    """Those that a preview may reach, beside the ones that the game's files name."""


def _as_addon(name: str) -> str:
    return re.sub(r"^(res://|\./)?addons/", "", name.strip().replace("\\", "/")).strip("/")


class GodotConfig(Settings):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    version: Annotated[str, Field(pattern=r"^\d\.\d{1,2}(\.\d{1,2})?$")] | None = None
    """Where the one in project.godot is not exact enough."""
    skip_addons: Annotated[
        tuple[Annotated[str, AfterValidator(_as_addon)], ...], BeforeValidator(_as_list)
    ] = ()
    """Folders of addons/ whose own faults are not reported."""


class ProjectConfig(Settings):
    include: PathPatterns = ()
    """Taken from a folder or zip although .gitignore leaves them out."""
    hidden: PathPatterns = ()
    """Never shown to a model or a sandbox."""
    protected: PathPatterns = ()
    """May be read, but never written by an agent."""
    fps: Literal[30, 60, 120] = 60
    """The frame rate that the game is made for, and played at."""
    always: Annotated[tuple[str, ...], BeforeValidator(_as_list), Field(max_length=20)] = ()
    """Expressions that have to hold on every frame of all play."""
    gate: Terms | None = None
    """What every change to a created game has to show."""
    autoplay: AutoplayConfig = AutoplayConfig()
    browser: BrowserConfig = BrowserConfig()
    godot: GodotConfig = GodotConfig()
    knowledge: tuple[Record, ...] = ()
    """The team's own notes, shown when an error or a log matches them."""

    @classmethod
    def of(cls, tree: Tree) -> "ProjectConfig":
        if CONFIG_FILE in tree:
            return cls.parse(tree.read(CONFIG_FILE))
        for name in MISSPELT_CONFIG_FILES:
            if name in tree:
                raise BadInput(f"Rename {name} to {CONFIG_FILE}, or its settings cannot apply.")
        return cls()

    @staticmethod
    @lru_cache(maxsize=32)
    def parse(content: bytes, what: str = CONFIG_FILE) -> "ProjectConfig":
        # As a number, version 4.10 would be 4.1.
        content = re.sub(rb"(?m)^( +version: +)(\d\.\d0)(?!\S)", rb"\1'\2'", content)
        settings = load_yaml(content, what)
        known = ", ".join(ProjectConfig.model_fields)
        if not isinstance(settings, dict | None):
            raise BadInput(f"{what} must hold settings as `name: value`. The names are {known}.")
        # A section whose lines are all commented out has no value, and means its defaults.
        given = {
            name: value
            for name, value in (settings or {}).items()
            if value is not None or name not in ProjectConfig.model_fields
        }
        try:
            return ProjectConfig.model_validate(given)
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"]))
            if first["type"] == "extra_forbidden" and len(first["loc"]) == 1:
                raise BadInput(f'{what} has no setting "{place}". It has {known}.') from error
            raise BadInput(f"{what}, {place}: {reason_for(first)}.") from error


def check_config(whole: Tree, root: str) -> None:
    """For an import. Only the game's own file is read later, so one above it would hide nothing."""
    ProjectConfig.of(whole.subtree(root))
    for parent in PurePosixPath(root).parents:
        if (stray := str(parent / CONFIG_FILE)) in whole:
            raise BadInput(f"Move {stray} into {root}, beside the game, or it cannot apply.")


def with_settings(content: bytes | None, settings: dict[str, object]) -> bytes:
    """The text of playproof.yaml with these top-level settings, and all else as it was written."""
    from workspace.git.text_edits import rewrite

    text = (content or b"").decode("utf-8-sig", "replace").replace("\r\n", "\n")
    old = load_yaml(text, CONFIG_FILE) or {}
    for name, value in settings.items():
        block = yaml.safe_dump({name: value}, sort_keys=False, allow_unicode=True)
        if found := re.search(rf"(?m)^{name}[ \t]*:.*(\n+[ \t].*)*\n?", text):
            text = text[: found.start()] + block + text[found.end() :]
        else:
            text = f"{text.rstrip()}\n{block}".lstrip("\n")
    with suppress(BadInput):
        if load_yaml(text, CONFIG_FILE) == old | settings:
            return rewrite(content, text)
    # It is not laid out as one setting after another, so its layout cannot be kept.
    return yaml.safe_dump(old | settings, sort_keys=False, allow_unicode=True).encode()
