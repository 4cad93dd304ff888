"""What to make. The portal, the API and the agent's tool all ask in this one form."""

import hashlib
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, Field, StringConstraints, ValidationError, model_validator

from workspace.errors import BadInput

Make = Literal[
    "image", "ui_kit", "reskin", "atlas", "animation", "pixels",
    "music", "speech", "effect", "synth",
    "model", "shapes",
]  # fmt: skip
Preset = Literal["pickup", "confirm", "jump", "shoot", "hit", "explosion", "lose", "win", "ambient"]
Role = Literal["panel", "button", "icon", "decoration"]
Name = Annotated[str, StringConstraints(pattern=r"^[a-z0-9][a-z0-9_-]{0,59}$")]
Colour = Annotated[str, StringConstraints(pattern=r"^#[0-9a-fA-F]{6}$")]
Number = Annotated[float, Field(ge=-1e6, le=1e6)]
Vector = Annotated[list[Number], Field(min_length=3, max_length=3)]

KINDS: dict[str, str] = {
    **dict.fromkeys(["image", "ui_kit", "reskin", "atlas", "animation", "pixels"], "image"),
    **dict.fromkeys(["effect", "synth"], "effect"),
    **dict.fromkeys(["model", "shapes"], "model"),
    "music": "music",
    "speech": "speech",
}
"""The kind of asset that each order gives, which is also the route that it takes."""
MEDIA = {
    "image": "image",
    "model": "model",
    **dict.fromkeys(["music", "speech", "effect"], "sound"),
}
IN_CODE = ("pixels", "synth", "shapes")
"""These need no route, and cost nothing."""
NEEDS = {
    "reskin": ("prompt", "source"),
    "atlas": ("prompt", "source", "columns", "rows"),
    "animation": ("source", "actions"),
    "pixels": ("pixels", "palette"),
    "synth": ("preset",),
    "shapes": ("parts",),
}
MAX_CELLS = 256


class Strict(BaseModel, extra="forbid", use_attribute_docstrings=True):
    pass


class Piece(Strict):
    name: Name
    role: Role
    prompt: str = Field("", max_length=1000)


class SpriteAction(Strict):
    name: Name
    prompt: str = Field("", max_length=1000)
    """What the figure does, if the name does not say it."""
    frames: int = Field(4, ge=2, le=8)
    fps: int = Field(8, ge=1, le=30)
    loop: bool = True


class Part(Strict):
    name: Name
    shape: Literal["box", "sphere", "cylinder", "cone", "torus"]
    size: Vector = [1, 1, 1]
    at: Vector = [0, 0, 0]
    """Its pivot, in metres from its parent's. Y is up; the front is +Z."""
    offset: Vector = [0, 0, 0]
    """The shape's centre, from the pivot."""
    turn: Vector = [0, 0, 0]
    """Degrees."""
    colour: Colour = "#cccccc"
    parent: Name | None = None
    """An earlier part."""


class Track(Strict):
    clip: Name
    part: Name
    change: Literal["at", "turn", "scale"]
    keys: list[Vector] = Field(min_length=2, max_length=200)
    """Evenly spaced in time."""
    seconds: float = Field(1, gt=0, le=600)


class Order(Strict):
    make: Make
    name: Name
    """Of the file, without a suffix."""
    prompt: str = Field("", max_length=4000)
    """What to draw or compose; for speech, the words."""
    source: str = Field("", max_length=1024)
    """A project file: the image for reskin, atlas, animation or model; the scene for ui_kit."""
    width: int | None = Field(None, ge=8, le=4096)
    """With `height`: of the image, or of a kit's panel. A repaint keeps its source's by default."""
    height: int | None = Field(None, ge=8, le=4096)
    transparent: bool = True
    """False for a backdrop or a tile."""
    pixel_art: bool = False
    review: bool = False
    """Have a vision model judge the images."""
    columns: int | None = Field(None, ge=1)
    rows: int | None = Field(None, ge=1)
    pieces: list[Piece] = Field([], max_length=8)
    actions: list[SpriteAction] = Field([], max_length=8)
    pixels: list[Annotated[str, StringConstraints(max_length=512)]] = Field([], max_length=512)
    """Rows of palette letters; a dot is transparent."""
    palette: dict[str, Colour] = Field({}, max_length=256)
    scale: int = Field(1, ge=1, le=8)
    seconds: float | None = Field(None, ge=0.05, le=30)
    loop: bool = False
    lyrics: str = Field("", max_length=3500)
    voice: str = Field("", max_length=200)
    preset: Preset | None = None
    seed: int = Field(0, ge=0, lt=2**32)
    triangles: int | None = Field(None, ge=100, le=300_000)
    """A model's budget."""
    clips: list[Name] = Field([], max_length=5)
    """Rigs a humanoid model and gives it these, such as idle, from the provider's library."""
    parts: list[Part] = Field([], max_length=200)
    tracks: list[Track] = Field([], max_length=200)

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        from_picture = self.make == "model" and self.source
        needs = () if from_picture else NEEDS.get(self.make, ("prompt",))
        if missing := [name for name in needs if not getattr(self, name)]:
            raise ValueError(f"{self.make} needs {' and '.join(missing)}")
        if (self.columns or 1) * (self.rows or 1) > MAX_CELLS:
            raise ValueError(f"an atlas has at most {MAX_CELLS} cells")
        if len({piece.name for piece in self.pieces}) < len(self.pieces):
            raise ValueError("two pieces have one name")
        if len({action.name for action in self.actions}) < len(self.actions):
            raise ValueError("two actions have one name")
        if self.clips and (self.make != "model" or len(set(self.clips)) < len(self.clips)):
            raise ValueError("only a model takes clips, and each once")
        return self

    def size_like(self, width: int, height: int) -> tuple[int, int]:
        """The size that was ordered. A side that is left out keeps these proportions."""
        scale = self.width / width if self.width else (self.height or height) / height
        return self.width or max(round(width * scale), 1), self.height or max(
            round(height * scale), 1
        )

    @property
    def kind(self) -> str:
        return KINDS[self.make]

    @property
    def medium(self) -> str:
        return MEDIA[self.kind]

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()

    @classmethod
    def of(cls, fields: Any, labels: Mapping[str, str] | None = None) -> "Order":
        """`labels` are what a form calls the fields, for the error."""
        try:
            return cls.model_validate(fields)
        except ValidationError as error:
            problems = (
                f"{(labels or {}).get(place, place) or 'order'}: "
                + one["msg"].removeprefix("Value error, ")
                for one in error.errors()[:10]
                for place in [".".join(map(str, one["loc"]))]
            )
            raise BadInput("; ".join(problems)) from None
