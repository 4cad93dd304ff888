"""Reads playproof.yaml, and its rules on paths. Each layer above reads its own part alike."""

import re
from collections.abc import Collection
from functools import lru_cache
from typing import Annotated, Any, ClassVar, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, ValidationError

from workspace.errors import BadInput
from workspace.git.tree import Tree
from workspace.messages import say
from workspace.patterns import Patterns
from workspace.yamlfile import load_yaml, reason_for

CONFIG_FILE = "playproof.yaml"
MISSPELT_CONFIG_FILES = ("playproof.yml", "Playproof.yaml", ".playproof.yaml", "playproof.yaml.txt")
# All of them are named here, so that a misspelt `hidden` is refused before any file is sent.
SETTING_NAMES = (
    *("include", "hidden", "protected"),
    *("fps", "always", "gate", "autoplay", "knowledge", "dismissed"),
    *("browser", "godot"),
)


def _as_list(value: object) -> object:
    if value is None:
        return []
    return value.splitlines() if isinstance(value, str) else value


ListOrLines = BeforeValidator(_as_list)


def _as_gitignore(pattern: str) -> str:
    """Paths are pasted from Godot and from Windows; read as they are, they would match nothing."""
    pattern = re.sub(r"\\(?![ #!\[\]])", "/", pattern.strip())
    return re.sub(
        r"^(!?)(res://|\./)$", r"\1/*", re.sub(r"^(!?)(res://|\./)(?=.)", r"\1/", pattern)
    )


PathPatterns = Annotated[tuple[Annotated[str, AfterValidator(_as_gitignore)], ...], ListOrLines]


class Settings(BaseModel):
    """Those under one heading of the file or, with no heading, some of those at its top."""

    model_config = ConfigDict(frozen=True, extra="forbid")
    heading: ClassVar[str] = ""

    @classmethod
    def of(cls, tree: Tree) -> Self:
        if CONFIG_FILE in tree:
            return cls.parse(tree.read(CONFIG_FILE))
        for name in MISSPELT_CONFIG_FILES:
            if name in tree:
                raise BadInput(
                    say(
                        "settings-misnamed",
                        "Rename {name} to {config_file}, or its settings cannot apply.",
                        name=name,
                        config_file=CONFIG_FILE,
                    )
                )
        return cls()

    @classmethod
    @lru_cache(maxsize=128)
    def parse(cls, content: bytes, what: str = CONFIG_FILE) -> Self:
        settings = _load(content, what)
        own = {name: settings[name] for name in settings if name in cls.model_fields}
        try:
            return cls.model_validate(settings.get(cls.heading, {}) if cls.heading else own)
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, (cls.heading, *first["loc"]))).removeprefix(".")
            raise BadInput(f"{what}, {place}: {reason_for(first)}.") from error


class PathRules(Settings):
    include: PathPatterns = ()
    """Taken from a folder or zip although .gitignore leaves them out."""
    hidden: PathPatterns = ()
    """Never shown to a model or a sandbox."""
    protected: PathPatterns = ()
    """May be read, but never written by an agent."""

    @property
    def hidden_patterns(self) -> Patterns:
        return _generous(self.hidden)

    @property
    def protected_patterns(self) -> Patterns:
        return _generous(self.protected)

    def hiding_none_of(self, paths: Collection[str]) -> list[str]:
        """Likely slips in `hidden`. A path that ends in a slash is a folder that was not read."""

        def hides(line: str) -> bool:
            patterns = _generous((line,))
            # A pattern with no folder in it could match in any, which says nothing.
            names_a_folder = "/" in line.strip("/")
            return any(
                patterns.covers(path)
                or (names_a_folder and path[-1] == "/" and patterns.may_match_inside(path[:-1]))
                for path in paths
            )

        return [line for line in self.hidden if line and line[0] not in "!#" and not hides(line)]


@lru_cache(maxsize=256)
def _generous(lines: tuple[str, ...]) -> Patterns:
    return Patterns((each for line in lines for each in _readings(line)), any_case=True)


def _readings(line: str) -> list[str]:
    """As .gitignore reads it, and as it may be meant: to hide too much does less harm."""
    if line.startswith("!"):
        return [line]
    choice = re.fullmatch(r"([^{}]*)\{([^{}]*)\}([^{}]*)", line)
    parts = (
        [choice[1] + each.strip() + choice[3] for each in choice[2].split(",")]
        if choice
        else re.split(r"[,;，；、]|(?<=/) ", line)
    )
    meant = [_as_gitignore(part.strip(" \"'“”‘’`")) for part in parts]
    meant = [part for part in [line, *meant] if not part.startswith("!")]
    return [*meant, *(re.sub(r"(?<!\\)(\[|^#)", r"\\\1", part) for part in meant)]


def _load(content: bytes, what: str) -> dict[str, Any]:
    # As a number, version 4.10 would be 4.1.
    content = re.sub(rb"(?m)^( +version: +)(\d\.\d0)(?!\S)", rb"\1'\2'", content)
    settings, known = load_yaml(content, what), ", ".join(SETTING_NAMES)
    if not isinstance(settings, dict | None):
        raise BadInput(
            say(
                "settings-no-mapping",
                "{what} must hold settings as `name: value`. The names are {known}.",
                what=what,
                known=known,
            )
        )
    for name, value in (settings or {}).items():
        if name not in SETTING_NAMES:
            raise BadInput(
                say(
                    "settings-unknown",
                    '{what} has no setting "{name}". It has {known}.',
                    what=what,
                    name=name,
                    known=known,
                )
            )
        for rule in PathRules.model_fields:
            if isinstance(value, dict) and rule in value:
                raise BadInput(
                    say(
                        "settings-indented",
                        '{what} has "{rule}" under "{name}". Remove the spaces before it.',
                        what=what,
                        rule=rule,
                        name=name,
                    )
                )
    # A section whose lines are all commented out has no value, and means its defaults.
    return {name: value for name, value in (settings or {}).items() if value is not None}
