"""What the gate demands of one game. It is the `gate:` of playproof.yaml, which no agent writes."""

from typing import Literal, get_args

from pydantic import BaseModel, ConfigDict

from workspace.messages import say, term

Behaviour = Literal["start", "controls", "score", "lose", "restart"]
Art = Literal["generated", "imported", "code"]
Animation = Literal["generated", "reused", "none"]
AssetKind = Literal["image", "animation", "model", "music", "effect", "speech"]

BEHAVIOURS: dict[Behaviour, str] = {
    "start": say("gate-starts", "It starts"),
    "controls": say("gate-controls", "It answers its controls"),
    "score": say("gate-score", "It can be won or scored in"),
    "lose": say("gate-lose", "It can be lost"),
    "restart": say("gate-restarts", "It restarts"),
}
WORDS: dict[str, str] = {
    word: word
    for word in (
        *(term("generated"), term("imported"), term("reused"), term("image"), term("animation")),
        *(term("model"), term("music"), term("effect"), term("speech"), term("sound")),
    )
}
"""Origins and kinds of assets, as they are translated within a sentence."""
SPEED = say("gate-speed", "It keeps its speed at 30, 60 and 120 FPS")
ARTS: tuple[Art, ...] = get_args(Art)
ASSET_KINDS: tuple[AssetKind, ...] = get_args(AssetKind)


class Terms(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    shows: dict[Behaviour, str] = {}
    """The playtest that shows each."""
    art: Art = "code"
    """Unless it is `code`, at least one picture of this origin is drawn."""
    music: bool = False
    """Whether music has to be heard."""
    assets: dict[str, AssetKind] = {}
    """By the file's name without its ending. `hero` also stands for `hero_2` and `hero-walk`."""
    animation: Animation = "none"
    """Unless it is `none`, an animation of this origin has to advance."""


def animation_demand(source: Animation) -> str:
    return say("gate-animation", "Its {source} animation advances", source=WORDS[source])
