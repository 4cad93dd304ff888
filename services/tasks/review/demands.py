"""What the gate demands of a task: the project's terms, as changed by a brief and a plan.

Only a brief, which a person always confirms, can take a demand away.
"""

import re
from dataclasses import dataclass

from core.config import CONFIG_FILE, ProjectConfig, with_settings
from core.gate_terms import ASSET_KINDS, BEHAVIOURS, Animation, Behaviour, Terms
from core.judge.gate.assets import Recorded
from core.judge.gate.evidence import shows_a_control
from core.play.playtest import is_playtest, parse
from services.assets.models import Asset, Origin
from services.assets.records import free_path, recorded_in
from services.tasks.models import Kind, Plan, Task
from services.tasks.setup import Setup, is_played
from workspace.errors import BadInput
from workspace.git.tree import File, Tree

DESIGN_FILE = "GDD.md"
ALWAYS: tuple[Behaviour, ...] = ("start", "controls")
ASSETS, LEFT_OUT = "Assets", "Not in this game"
_ASSET = re.compile(r"`?([A-Za-z0-9][\w-]*)`?\s*[(（]\s*(\w+)[^)）]*[)）]", re.ASCII)


@dataclass(frozen=True)
class Demands:
    behaviours: list[Behaviour]
    terms: Terms
    """With the playtests and animation that the project had before, if any."""


def is_gated(task: Task) -> bool:
    if task.kind == Kind.ASK or not is_played(task.project.game_engine):
        return False
    return task.kind == Kind.CREATE or ProjectConfig.of(task.base_tree).gate is not None


def demands_of(task: Task) -> Demands:
    brief = task.brief
    text = brief.text if brief else ""
    left_out = set(re.findall(r"[\w-]+", _line(text, LEFT_OUT).lower())) - set(ALWAYS)
    if task.kind == Kind.CREATE:
        setup = Setup.of(task)
        old, behaviours = Terms(art=setup.art or "code", music=setup.music), list(BEHAVIOURS)
    else:
        old = ProjectConfig.of(task.base_tree).gate or Terms()
        behaviours = list(old.shows)
    assets = old.assets | assets_named_in(text)
    terms = old.model_copy(
        update={
            "shows": {name: path for name, path in old.shows.items() if name not in left_out},
            "music": old.music and "music" not in left_out,
            "assets": {name: kind for name, kind in assets.items() if name not in left_out},
            "animation": "none" if "animation" in left_out else old.animation,
        }
    )
    return Demands([name for name in behaviours if name not in left_out], terms)


def assets_named_in(brief: str) -> dict[str, str]:
    named = {name.lower(): kind.lower() for name, kind in _ASSET.findall(_line(brief, ASSETS))}
    # A kind that the model made up must not make the demand vanish.
    sounds = {"sound": "effect", "sfx": "effect", "audio": "effect", "voice": "speech"}
    return {
        name: kind if kind in ASSET_KINDS else sounds.get(kind, "image")
        for name, kind in named.items()
    }


def _line(brief: str, label: str) -> str:
    return " ".join(re.findall(rf"(?im)^[-* ]*{label}\**[:：](.*)$", brief))


def planned_terms(
    task: Task, plan: Plan, shows: dict[Behaviour, str], animation: Animation | None
) -> Terms:
    """Raises BadInput, for the planner, if the plan could not meet what is demanded."""
    demands = demands_of(task)
    shows = demands.terms.shows | shows
    if lacking := [name for name in demands.behaviours if name not in shows]:
        raise BadInput(f"`shows` has to name a playtest for: {', '.join(lacking)}.")
    kept = task.base_tree.with_files(dict.fromkeys(retired_playtests(task)))
    for path in shows.values():
        if not is_playtest(path) or not (path in plan.playtests or path in kept):
            raise BadInput(f"`shows` names {path}, which is none of this plan's playtests.")
    path = shows.get("controls", "")
    if path in plan.playtests and not shows_a_control(parse(plan.playtests[path], path)):
        raise BadInput(
            f"{path} has to start the game, and then use a control and expect its effect."
        )
    animation = animation or demands.terms.animation
    if animation == "none" and "animation" in demands.terms.assets.values():
        raise BadInput("The brief asks for animation, so `animation` is generated or reused.")
    return demands.terms.model_copy(update={"shows": shows, "animation": animation})


def loosens(task: Task, plan: Plan) -> bool:
    """Whether the plan may ask less than was agreed, so that only a person can approve it."""
    if not plan.gate:
        return False
    new, agreed = Terms.model_validate(plan.gate), demands_of(task).terms
    same_animation = agreed.animation in ("none", new.animation)
    return not (same_animation and agreed.shows.items() <= new.shows.items())


def retired_playtests(task: Task) -> list[str]:
    """The starter's own, if nobody has touched them. They describe a game that is to be gone."""
    if task.kind != Kind.CREATE:
        return []
    engine, base = task.project.game_engine, task.base_tree
    return sorted(
        {
            path
            for starter in engine.starters.values()
            for path, content in starter.files("").items()
            if is_playtest(path)
            and path in base
            and base.text(path).split() == content.decode().split()
        }
    )


def host_files(task: Task, plan: Plan) -> dict[str, bytes | File | None]:
    """What the host itself writes once a plan is approved."""
    base, settings = task.base_tree, dict[str, object]()
    files: dict[str, bytes | File | None] = dict.fromkeys(retired_playtests(task))
    if plan.design:
        files[DESIGN_FILE] = f"{plan.design.strip()}\n".encode()
    if fps := Setup.of(task).fps:
        settings["fps"] = fps
    if plan.gate and (terms := Terms.model_validate(plan.gate)) != ProjectConfig.of(base).gate:
        settings["gate"] = terms.model_dump(mode="json")
    if settings:
        own = base.read(CONFIG_FILE) if CONFIG_FILE in base else None
        files[CONFIG_FILE] = with_settings(own, settings)
    return files | {path: File(asset.blob) for path, asset in imported_art(task).items()}


def imported_art(task: Task) -> dict[str, Asset]:
    """The library's imports by their place in the game, if it is to be made from them."""
    placed: dict[str, Asset] = {}
    if Setup.of(task).art == "imported":
        imports = task.project.assets.filter(origin=Origin.IMPORTED, listed=True, copy_of=None)
        for asset in imports.order_by("id"):
            placed[free_path(task.base_tree, asset.path, asset.blob, placed)] = asset
    return placed


def records_in(task: Task, tree: Tree) -> dict[str, Recorded]:
    """What the host knows of where each asset in the tree came from."""
    base = task.base_tree
    return {
        path: Recorded(
            asset.sha256,
            asset.kind,
            asset.origin,
            settled=task.by_hand
            or (task.kind != Kind.CREATE and base.file(path) == tree.file(path)),
        )
        for path, asset in recorded_in(task.project, tree).items()
    }
