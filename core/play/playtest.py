"""The playtest format: reading it, writing it, and finding a project's playtests."""

from collections.abc import Iterable
from typing import Annotated, Any

import yaml
from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model

from core.play.steps import (
    HOST_STEPS,
    MAX_FRAMES,
    VERBS,
    AnyStep,
    Expect,
    Invariants,
    RepeatUntil,
    RuleOut,
    Step,
    Text,
)
from core.play.unroller import MAX_STEPS, Include, Place, Repeat, Unroller, nearest
from workspace.errors import BadInput
from workspace.git.tree import Tree
from workspace.paths import case_clash, clean_path
from workspace.yamlfile import load_yaml, reason_for

FOLDER = "playtests/"
PARTS = f"{FOLDER}parts/"


class Playtest(BaseModel):
    """Inputs and expectations, replayed frame by frame."""

    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)

    name: Annotated[Text, Field(max_length=200)]
    scene: str | None = None
    """The scene to start in. The default is where the game starts."""
    page: str | None = None
    """The page to start on. The default is where the game starts."""
    seed: Annotated[int, Field(ge=0, lt=2**31)] = 1
    """For all of the game's random numbers."""
    locale: Annotated[str, Field(pattern=r"^[A-Za-z]{2,3}([-_][A-Za-z0-9]{2,8}){0,2}$")] | None = (
        None
    )
    """The player's language, such as de or pt_BR."""
    always: Invariants = ()
    """Expressions that have to hold on every frame."""
    files: dict[str, str] = {}
    """Storage starts clean but for these: each place in it, and the project's file to put there."""
    steps: Annotated[tuple[AnyStep, ...], Field(max_length=MAX_STEPS)]
    _places: dict[int, Place] = {}
    """By index, for the steps that a repeat has shifted."""

    @property
    def start(self) -> str | None:
        return self.scene or self.page

    @property
    def longest(self) -> int:
        """The most frames that its steps ask for."""
        return sum(step.longest for step in self.steps)

    def place_of(self, index: int) -> Place:
        return self._places.get(index) or Place(str(index + 1))

    def with_steps(self, steps: Iterable[Step]) -> "Playtest":
        other = self.model_copy(update={"steps": tuple(steps)})
        other._places = {}
        return other

    def plain_steps(self) -> list[dict[str, Any]]:
        return [step.plain() for step in self.steps]

    def stored_files(self, tree: Tree) -> dict[str, bytes]:
        """The contents of `files`, by their places in storage."""
        sources = {place: clean_path(source) for place, source in self.files.items()}
        if lacking := [source for source in sources.values() if source not in tree]:
            raise BadInput(f"files: {lacking[0]} is not in the project.")
        return {place: tree.read(source) for place, source in sources.items()}

    def as_yaml(self) -> str:
        head = self.model_dump(mode="json", exclude_defaults=True, exclude={"steps"})
        lines = [_line(key, value) for key, value in head.items()] + ["steps:"]
        for step in self.steps:
            first, *rest = (_line(*item) for item in brief(step).items())
            lines += [f"  - {first}", *(f"    {line}" for line in rest)]
        return "\n".join(lines) + "\n"


def load(tree: Tree, path: str) -> Playtest:
    return parse(tree.read(path), path, tree)


def parse(text: str | bytes, path: str, tree: Tree | None = None) -> Playtest:
    """Raises BadInput, naming the file and the step. `tree` holds what it includes."""
    data = load_yaml(text, path)
    if not isinstance(data, dict) or not isinstance(data.get("steps"), list):
        raise BadInput(f"{path} needs `steps:`, followed by a list of them.")
    written = Unroller(path, tree).unroll(data["steps"])
    places, data["steps"] = [place for place, _ in written], [step for _, step in written]
    try:
        playtest = Playtest.model_validate({"name": path.rpartition("/")[2].split(".")[0]} | data)
    except ValidationError as error:
        raise BadInput(_explained(error, path, places)) from error
    playtest._places = {at: one for at, one in enumerate(places) if one != playtest.place_of(at)}
    expects = (isinstance(step, Expect | HOST_STEPS) for step in playtest.steps)
    if not (playtest.always or any(expects)):
        raise BadInput(f"{path} has no `expect` step, so it could show nothing.")
    if playtest.scene and playtest.page:
        raise BadInput(f"{path} gives both a scene and a page. Keep one.")
    if playtest.longest > MAX_FRAMES:
        raise BadInput(f"{path} is longer than {MAX_FRAMES:,} frames. Split it.")
    return playtest


def is_playtest(path: str) -> bool:
    """Other files in the folder, such as saves and parts, only support the playtests."""
    path = path.lower()
    in_folder = path.startswith(FOLDER) and not path.startswith((f"{FOLDER}saves/", PARTS))
    return in_folder and path.endswith((".yaml", ".yml"))


def folder_in(tree: Tree) -> str:
    """As the project spells it: on Windows and macOS, Playtests/ is the same folder."""
    return f"{case_clash(tree, FOLDER.rstrip('/')) or FOLDER.rstrip('/')}/"


def playtests_in(tree: Tree) -> list[str]:
    folder = folder_in(tree)
    paths = (folder + path for path in tree.subtree(folder.rstrip("/")).files)
    return sorted(filter(is_playtest, paths))


def described(step: Step) -> str:
    """On one line, for messages."""
    return ", ".join(_line(*item) for item in brief(step).items() if item[0] != "steps")


def json_schema() -> dict[str, Any]:
    steps = Annotated[list[AnyStep | Repeat | Include], Field(max_length=MAX_STEPS)]
    written = create_model("Playtest", __base__=Playtest, __doc__=Playtest.__doc__, steps=steps)
    schema = written.model_json_schema()
    schema["required"].remove("name")
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}


def brief(step: Step) -> dict[str, Any]:
    fields = step.model_dump(mode="json", exclude_defaults=True)
    if isinstance(step, RepeatUntil | RuleOut) and step.steps:
        fields["steps"] = [brief(inner) for inner in step.steps]
    value = fields[step.verb]
    if isinstance(value, list) and len(value) == 1 and isinstance(value[0], str):
        fields[step.verb] = value[0]
    return fields


def _line(key: str, value: object) -> str:
    style = '"' if isinstance(value, str) and not value.isprintable() else None
    flow = isinstance(value, list | dict)
    text = yaml.safe_dump(
        value if flow else [value],
        default_flow_style=flow,
        default_style=style,
        allow_unicode=True,
        sort_keys=False,
        width=10**6,
    )
    return f"{key}: {text.strip().removeprefix('- ')}"


def _explained(error: ValidationError, path: str, places: list[Place]) -> str:
    first = error.errors()[0]
    place, known = list(first["loc"]), Playtest.model_fields
    number = ""
    while place[0] == "steps" and place[2:]:
        index = int(place[1])
        number = f"{number}.{index + 1}" if number else places[index].number
        known = VERBS[str(place[2])].model_fields
        place = place[3:] or place[2:]
    path += f", step {number}" * bool(number)
    name, reason = place[0], reason_for(first)
    if first["type"] == "extra_forbidden":
        return f'{path} has no "{name}".{nearest(name, known)} It takes: {", ".join(known)}.'
    if first["type"] != "value_error" and name in ("click", "tap", "move", "drag"):
        target = "a name, visible text or [x, y]"
        reason = f"give [from, to], each {target}" if name == "drag" else f"give {target}"
    return f"{path}, {name}: {reason}."
