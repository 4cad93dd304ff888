"""What the gate demands of one game. It is the `gate:` of playproof.yaml, which no agent writes."""

from typing import Literal, get_args

from pydantic import BaseModel, ConfigDict

Behaviour = Literal["start", "controls", "score", "lose", "restart"]
Art = Literal["generated", "imported", "code"]
Animation = Literal["generated", "reused", "none"]
AssetKind = Literal["image", "animation", "model", "music", "effect", "speech"]

BEHAVIOURS: dict[Behaviour, str] = {
    "start": "It starts",
    "controls": "It answers its controls",
    "score": "It can be won or scored in",
    "lose": "It can be lost",
    "restart": "It restarts",
}
ARTS: tuple[Art, ...] = get_args(Art)
ASSET_KINDS: tuple[AssetKind, ...] = get_args(AssetKind)


class Terms(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    shows: dict[Behaviour, str] = {}
    """The playtest that shows each."""
    art: Art = "code"
    """Unless it is `code`, at least one picture of this origin is drawn."""
    music: bool = False
    assets: dict[str, AssetKind] = {}
    """By the file's name without its ending. `hero` also stands for `hero_2` and `hero-walk`."""
    animation: Animation = "none"
