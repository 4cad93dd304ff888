"""A project's own settings, from the playproof.yaml beside its game."""

import re
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import PurePosixPath
from typing import Annotated, Any, Literal

import yaml
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from sandbox.errors import BadInput
from sandbox.gate.terms import Terms
from sandbox.git.tree import Tree
from sandbox.knowledge import Record

CONFIG_FILE = "playproof.yaml"
MISSPELT_CONFIG_FILES = ("playproof.yml", "Playproof.yaml", ".playproof.yaml", "playproof.yaml.txt")
MAX_YAML_BYTES = 1 << 20
MAX_YAML_DEPTH = 50
MAX_YAML_VALUES = 200_000
MAX_HOSTS = 40
HOST = r"(?:[a-z0-9-]{1,63}\.){1,6}[a-z][a-z0-9-]{1,62}(?::[0-9]{1,5})?"

_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def load_yaml(text: str | bytes, what: str) -> Any:
    """`what` names the file in messages."""
    if len(text) > MAX_YAML_BYTES:
        raise BadInput(f"{what} is larger than {MAX_YAML_BYTES >> 20} MiB.")
    try:
        _check_shape(text, what)
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        where = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise BadInput(f"{what}{where}: {error.problem}.{_hint(error, text)}") from error
    except yaml.YAMLError as error:
        raise BadInput(f"{what} is not plain text. Save it as UTF-8.") from error
    except (ValueError, KeyError, AttributeError) as error:
        raise BadInput(f"{what} holds a value that cannot be read: {error}.") from error


def reason_for(error: Mapping[str, Any]) -> str:
    """One of pydantic's errors, in the terms of somebody who is writing YAML."""
    kind, value = error["type"], error["input"]
    if value is None:
        return "it has no value"
    if kind == "string_type" and isinstance(value, int | float):
        return "put the text in quotes"
    if kind in ("int_type", "literal_error") and isinstance(value, str) and value.isdecimal():
        return "write the number without quotes"
    if kind in ("model_type", "dict_type"):
        return "give `name: value` lines, indented below it"
    return error["msg"].removeprefix("Value error, ")


def _hint(error: yaml.MarkedYAMLError, text: str | bytes) -> str:
    if re.search(
        r"(?m)(^ *-?|:)\xa0", text if isinstance(text, str) else text.decode(errors="ignore")
    ):
        return " It has no-break spaces, as text from a web page does. Type plain ones."
    if re.search("alias|tag", str(error)):
        return " Put text that starts with * or ! in quotes."
    if "start any token" in str(error):
        return " Indent with spaces, not tabs, and leave out any ``` lines."
    return ""


def _check_shape(text: str | bytes, what: str) -> None:
    """Reads the flat events first: nesting and aliases do their harm only once values are built."""
    values = 0
    sizes: dict[str | None, int] = {}
    opened: list[tuple[yaml.CollectionStartEvent, int, list[str | None]]] = []
    for event in yaml.parse(text, _Loader):
        if isinstance(event, yaml.CollectionEndEvent):
            start, values_before, children = opened.pop()
            sizes[start.anchor] = values - values_before + 1
            if isinstance(start, yaml.MappingStartEvent):
                _refuse_repeats(children[::2], what)
        elif isinstance(event, yaml.NodeEvent):
            if opened:
                opened[-1][2].append(getattr(event, "value", None))
            if not isinstance(event, yaml.AliasEvent):
                values += 1
            elif any(start.anchor == event.anchor for start, _, _ in opened):
                raise BadInput(f"{what}: the alias *{event.anchor} contains itself.")
            else:
                values += sizes.get(event.anchor, 1)
            if isinstance(event, yaml.CollectionStartEvent):
                opened.append((event, values, []))
        if len(opened) > MAX_YAML_DEPTH:
            raise BadInput(f"{what} is nested more than {MAX_YAML_DEPTH} levels deep.")
        if values > MAX_YAML_VALUES:
            raise BadInput(f"{what} holds more than {MAX_YAML_VALUES:,} values.")


def _refuse_repeats(keys: list[str | None], what: str) -> None:
    seen = set()
    for key in filter(None, keys):
        if key in seen:
            raise BadInput(f'{what} gives "{key}" twice in one place. Keep one, or join them.')
        seen.add(key)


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


class AutoplayConfig(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    after: str | None = None
    """A playtest. Autoplay starts where it ends."""
    seconds: Annotated[int, Field(ge=1, le=540)] = 60


def _as_host(address: str) -> str:
    found = re.fullmatch(rf"(?:https://|wss://)?((?:\*\.)?{HOST})(?:/.*)?", address.strip().lower())
    if not found:
        raise ValueError("give a host such as cdn.example.com or *.example.com, reached by HTTPS")
    return found[1]


class BrowserConfig(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    page: str | None = None
    """Where the game starts, if not index.html."""
    output: str | None = None
    """The folder that the build script writes, if it cannot be told."""
    window: tuple[
        Annotated[int, Field(ge=200, le=3840)], Annotated[int, Field(ge=200, le=3840)]
    ] = (
        1280,
        720,
    )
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


class GodotConfig(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    version: Annotated[str, Field(pattern=r"^\d\.\d{1,2}(\.\d{1,2})?$")] | None = None
    """Where the one in project.godot is not exact enough."""
    skip_addons: Annotated[
        tuple[Annotated[str, AfterValidator(_as_addon)], ...], BeforeValidator(_as_list)
    ] = ()
    """Folders of addons/ whose own faults are not reported."""


class ProjectConfig(BaseModel):
    # A misspelt `hidden` must not pass for an empty one.
    model_config = ConfigDict(frozen=True, extra="forbid")

    include: PathPatterns = ()
    """Taken from a folder or zip although .gitignore leaves them out."""
    hidden: PathPatterns = ()
    """Never shown to a model or a sandbox."""
    protected: PathPatterns = ()
    """May be read, but never written by an agent."""
    fps: Literal[30, 60, 120] = 60
    """The frame rate that the game is made for, and played at."""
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
    from sandbox.git.editing import rewrite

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
