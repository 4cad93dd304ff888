"""The steps of a playtest. Frames are sixtieths of a second, at any frame rate."""

from collections.abc import Iterable, Iterator
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    FiniteFloat,
    Tag,
    model_validator,
)

MAX_FRAMES = 60 * 60 * 60
AXES = ("left_x", "left_y", "right_x", "right_y", "left_trigger", "right_trigger")
PAD_BUTTONS = (
    *("a", "b", "x", "y", "back", "guide", "start", "left_stick", "right_stick"),
    *("left_shoulder", "right_shoulder", "up", "down", "left", "right"),
)
MOUSE_BUTTONS = ("left", "right", "middle", "wheel_up", "wheel_down")


def _as_text(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("YAML reads yes, no, on and off as true or false. Put the text in quotes")
    return str(value) if isinstance(value, int) else value


def _as_expression(value: object) -> object:
    if isinstance(value, dict):
        raise ValueError("put the whole expression in single quotes")
    return str(value).lower() if isinstance(value, int | float) else value


def _as_inputs(value: object) -> object:
    names = value if isinstance(value, list | tuple) else [value]
    for name in names:
        device, _, button = str(name).partition(":")
        known = {"pad": PAD_BUTTONS, "mouse": MOUSE_BUTTONS}.get(device)
        if known and button and button not in known:
            raise ValueError(f"there is no {name}. After {device}: comes {', '.join(known)}")
    return names


Text = Annotated[str, Field(min_length=1), BeforeValidator(_as_text, str | int)]
Expression = Annotated[
    str, Field(min_length=1, max_length=2000), BeforeValidator(_as_expression, str | bool)
]
Inputs = Annotated[
    tuple[Text, ...], Field(min_length=1), BeforeValidator(_as_inputs, Text | list[Text])
]
Invariants = Annotated[
    tuple[Expression, ...],
    Field(max_length=20),
    BeforeValidator(lambda one: [one] if isinstance(one, str) else one, str | list[Expression]),
]
Point = tuple[int | FiniteFloat, int | FiniteFloat]
Target = Text | Point
Frames = Annotated[int, Field(ge=0, le=MAX_FRAMES, strict=True)]
Duration = Annotated[Frames, Field(ge=1)]
Name = Annotated[str, Field(pattern=r"^[^\W\d]\w*$")]


class Step(BaseModel):
    """Its first field is its verb."""

    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)

    @property
    def verb(self) -> str:
        return next(iter(type(self).model_fields))

    @property
    def longest(self) -> int:
        """The most frames that it asks for."""
        lengths = ("frames", "within", "during", "wait")
        return sum(getattr(self, name, None) or 0 for name in lengths)

    def plain(self) -> dict[str, Any]:
        """For a probe: JSON with every default filled in, and the verb under `verb`."""
        return {"verb": self.verb, **self.model_dump(mode="json")}


class Click(Step):
    click: Target
    """A node name, a CSS selector, visible text or [x, y]."""
    button: Literal["left", "right", "middle"] = "left"
    within: Frames = 60
    """How long to wait for it to be there, uncovered and enabled."""


class Tap(Step):
    tap: Target
    """Touches it with a finger."""
    within: Frames = 60


class Move(Step):
    move: Target
    """Moves the mouse there."""
    within: Frames = 60


class Look(Step):
    look: Point
    """Moves the mouse by [x, y], as for a camera."""
    frames: Duration = 1


class Drag(Step):
    drag: Annotated[
        tuple[Target, Target],
        BeforeValidator(
            lambda value: value, tuple[Target, Target] | dict[Literal["from", "to"], Target]
        ),
    ]
    """[from, to], each a target as for click."""
    frames: Duration = 10
    touch: bool = False
    """With a finger: a swipe."""
    within: Frames = 60

    @model_validator(mode="before")
    @classmethod
    def _from_and_to(cls, data: Any) -> Any:
        match data:
            case {"drag": start, "to": end, **rest} | {"drag": {"from": start, "to": end}, **rest}:
                return {"drag": [start, end], **rest}
        return data


class Press(Step):
    press: Inputs
    """Input actions, keys, pad:BUTTON or mouse:BUTTON: down for two frames, then up for two."""


class Hold(Step):
    hold: Inputs
    """Input actions, keys, pad:BUTTON or mouse:BUTTON."""
    frames: Duration | None = None
    """Without it, they stay down during the next steps, until `release`."""


class Release(Step):
    release: Inputs


class Axis(Step):
    axis: Annotated[
        dict[Literal[AXES], Annotated[float, Field(ge=-1, le=1)]],  # type: ignore[valid-type]
        Field(min_length=1),
    ]
    """Gamepad sticks and triggers."""
    frames: Duration | None = None
    """Without it, they stay there until they are set again."""


class Fingers(Step):
    fingers: Annotated[tuple[Point | None, ...], Field(max_length=10)]
    """Where each finger is from now on: [x, y], or null while it is lifted. [] lifts them all."""


class Type(Step):
    type: Annotated[str, Field(min_length=1, max_length=1000)]
    """Text, key by key, into whatever has the focus."""


class Wait(Step):
    wait: Frames


class Remember(Step):
    remember: Annotated[dict[Name, Expression], Field(min_length=1)]
    """Values for later expressions, by name."""


class Expect(Step):
    expect: Expression
    within: Frames = 0
    """It must come true in this many frames."""
    during: Frames = 0
    """It must hold on every one of this many frames (after it came true, with `within`)."""


class Do(Step):
    do: Expression
    """A statement that stages the game, such as `Inventory.gold = 500`."""


class Restart(Step):
    restart: Literal[True]
    """Closes the game, and starts it again with what it has saved."""


class Reach(Step):
    reach: Expression
    """A condition to make true, or a node to get to. The explorer finds the inputs."""


class RepeatUntil(Step):
    repeat: Annotated[int, Field(ge=1, strict=True)]
    """The most rounds to play."""
    until: Expression
    """It is checked before each round, and has to come true."""
    steps: "Annotated[tuple[AnyStep, ...], Field(min_length=1)]"

    @property
    def longest(self) -> int:
        return self.repeat * sum(step.longest for step in self.steps)


RuleCode = Literal[
    "soft-lock",
    "dead-control",
    "out-of-world",
    "stuck-input",
    "stuck-player",
    "leak",
    "not-a-number",
    "off-screen",
    "clipped-text",
    "below-zero",
    "early-clock",
    "stale-menu",
]


class RuleOut(Step):
    rule_out: RuleCode
    """Runs this rule's experiment here, and fails if it finds the fault."""
    about: Annotated[str, Field(max_length=500)] = ""
    """The node, control, text or count that it is about."""
    steps: "Annotated[tuple[AnyStep, ...], Field(max_length=200)]" = ()
    """The inputs that the experiment tries."""

    @model_validator(mode="after")
    def _only_inputs(self) -> Self:
        if any(isinstance(step, HOST_STEPS) for step in self.steps):
            raise ValueError("its steps cannot hold repeat, reach or rule_out")
        return self


class Screenshot(Step):
    screenshot: Annotated[Text, Field(max_length=80)]


HOST_STEPS = RepeatUntil | Reach | RuleOut
"""They choose other steps, so no engine meets them."""
VERBS: dict[str, type[Step]] = {
    next(iter(kind.model_fields)): kind for kind in Step.__subclasses__()
}


def is_input(step: Step) -> bool:
    """Whether it begins something that a player does."""
    return isinstance(step, Click | Tap | Move | Look | Drag | Press | Hold | Axis | Fingers | Type)


def verbs_of(step: object) -> list[str]:
    if isinstance(step, Step):
        return [step.verb]
    return [key for key in step if key in VERBS] if isinstance(step, dict) else []


AnyStep = Annotated[
    Annotated[Click, Tag("click")]
    | Annotated[Tap, Tag("tap")]
    | Annotated[Move, Tag("move")]
    | Annotated[Look, Tag("look")]
    | Annotated[Drag, Tag("drag")]
    | Annotated[Press, Tag("press")]
    | Annotated[Hold, Tag("hold")]
    | Annotated[Release, Tag("release")]
    | Annotated[Axis, Tag("axis")]
    | Annotated[Fingers, Tag("fingers")]
    | Annotated[Type, Tag("type")]
    | Annotated[Wait, Tag("wait")]
    | Annotated[Remember, Tag("remember")]
    | Annotated[Expect, Tag("expect")]
    | Annotated[Do, Tag("do")]
    | Annotated[Restart, Tag("restart")]
    | Annotated[RuleOut, Tag("rule_out")]
    | Annotated[Reach, Tag("reach")]
    | Annotated[RepeatUntil, Tag("repeat")]
    | Annotated[Screenshot, Tag("screenshot")],
    Discriminator(lambda step: next(iter(verbs_of(step)), None)),
]
RepeatUntil.model_rebuild()
RuleOut.model_rebuild()


def written_out(steps: Iterable[Step]) -> Iterator[Step]:
    """Each step, and those inside it."""
    for step in steps:
        yield step
        if isinstance(step, RepeatUntil):
            yield from written_out(step.steps)
