"""The playtest format: reading it, writing it, and finding a project's playtests."""

from collections.abc import Iterable
from difflib import get_close_matches
from itertools import islice
from typing import Annotated, Any

import yaml
from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model

from core.play.repeat_step import Place, Repeat, unrolled
from core.play.steps import MAX_FRAMES, VERBS, AnyStep, Expect, Step, Text, verbs_of
from workspace.errors import BadInput
from workspace.git.tree import Tree
from workspace.paths import clean_path
from workspace.yamlfile import load_yaml, reason_for

FOLDER = "playtests/"
MAX_STEPS = 10_000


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
        """For a probe: JSON with every default filled in, and the verb under `do`."""
        return [{"do": step.verb, **step.model_dump(mode="json")} for step in self.steps]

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
            first, *rest = (_line(*item) for item in _brief(step).items())
            lines += [f"  - {first}", *(f"    {line}" for line in rest)]
        return "\n".join(lines) + "\n"


def parse(text: str | bytes, path: str) -> Playtest:
    """Raises BadInput, naming the file and the step."""
    data = load_yaml(text, path)
    if not isinstance(data, dict) or not isinstance(data.get("steps"), list):
        raise BadInput(f"{path} needs `steps:`, followed by a list of them.")
    written = list(islice(unrolled(data["steps"], path), MAX_STEPS + 1))
    if len(written) > MAX_STEPS:
        raise BadInput(f"{path} has more than {MAX_STEPS:,} steps, repeats included. Split it.")
    for place, step in written:
        if problem := _verb_problem(step):
            raise BadInput(f"{path}, step {place.number}: {problem}")
    places, data["steps"] = [place for place, _ in written], [step for _, step in written]
    try:
        playtest = Playtest.model_validate({"name": path.rpartition("/")[2].split(".")[0]} | data)
    except ValidationError as error:
        raise BadInput(_explained(error, path, places)) from error
    playtest._places = {at: one for at, one in enumerate(places) if one != playtest.place_of(at)}
    if not any(isinstance(step, Expect) for step in playtest.steps):
        raise BadInput(f"{path} has no `expect` step, so it could show nothing.")
    if playtest.scene and playtest.page:
        raise BadInput(f"{path} gives both a scene and a page. Keep one.")
    if playtest.longest > MAX_FRAMES:
        raise BadInput(f"{path} is longer than {MAX_FRAMES:,} frames. Split it.")
    return playtest


def is_playtest(path: str) -> bool:
    """Other files in the folder, such as saves, only support the playtests."""
    in_folder = path.startswith(FOLDER) and not path.startswith(f"{FOLDER}saves/")
    return in_folder and path.lower().endswith((".yaml", ".yml"))


def playtests_in(tree: Tree) -> list[str]:
    paths = (FOLDER + path for path in tree.subtree(FOLDER.rstrip("/")).files)
    return sorted(filter(is_playtest, paths))


def described(step: Step) -> str:
    """On one line, for messages."""
    return ", ".join(_line(*item) for item in _brief(step).items())


def json_schema() -> dict[str, Any]:
    steps = Annotated[list[AnyStep | Repeat], Field(max_length=MAX_STEPS)]
    written = create_model("Playtest", __base__=Playtest, __doc__=Playtest.__doc__, steps=steps)
    schema = written.model_json_schema()
    schema["required"].remove("name")
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}


def _brief(step: Step) -> dict[str, Any]:
    fields = step.model_dump(mode="json", exclude_defaults=True)
    if isinstance(value := fields[step.verb], list) and len(value) == 1:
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


def _verb_problem(step: object) -> str:
    verbs = verbs_of(step)
    if len(verbs) > 1:
        return f"it has both {verbs[0]} and {verbs[1]}. Start each with a dash of its own."
    if verbs:
        return ""
    given = next(iter(step), "") if isinstance(step, dict) else step
    known = [*VERBS, "repeat"]
    advice = f"Write `- VERB: value`, with one of: {', '.join(known)}."
    return f'"{given!s:.60}" is no step.{_nearest(given, known)} {advice}'


def _explained(error: ValidationError, path: str, places: list[Place]) -> str:
    first = error.errors()[0]
    place, known = list(first["loc"]), Playtest.model_fields
    if place[0] == "steps" and place[2:]:
        path = f"{path}, step {places[int(place[1])].number}"
        known = VERBS[str(place[2])].model_fields
        place = place[3:] or place[2:]
    name, reason = place[0], reason_for(first)
    if first["type"] == "extra_forbidden":
        return f'{path} has no "{name}".{_nearest(name, known)} It takes: {", ".join(known)}.'
    if first["type"] != "value_error" and name in ("click", "tap", "move", "drag"):
        target = "a name, visible text or [x, y]"
        reason = f"give [from, to], each {target}" if name == "drag" else f"give {target}"
    return f"{path}, {name}: {reason}."


def _nearest(name: object, known: Iterable[str]) -> str:
    close = get_close_matches(str(name), list(known), n=1)
    return f" Did you mean {close[0]}?" if close else ""
