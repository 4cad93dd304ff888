"""Renders a candidate beside its base. It runs after the verdict, which never waits for it."""

from functools import partial

from core.judge.verifier import Verifier
from core.play.autoplay import free_play
from core.play.playtest import Playtest, is_playtest, load, playtests_in
from core.play.playtests import play, why
from core.play.results import Played
from core.play.session import PlaySession
from core.play.steps import Screenshot
from services.tasks.models import Candidate, Kind
from services.tasks.review.footage import Footage, Take, footage_of, store_footage
from services.tasks.setup import is_played
from workspace.errors import BadInput
from workspace.git.tree import Tree

COMPARED = 2
"""How many playtests are rendered on the base too."""
MAX_FILMED = 6
FREE_PLAY_SECONDS = 4


def film(candidate: Candidate, verifier: Verifier) -> None:
    if footage_of(candidate) or not is_played(verifier.engine):
        return
    before, after = candidate.trees
    plan = candidate.task.approved_plan
    planned = list(plan.playtests) if plan else []
    scripts = verifier.play(after, lambda session, tree: _scripts(session, tree, planned))
    footage = [
        Footage(name=playtest.name, file=file, takes=[]) for file, playtest in scripts.items()
    ]
    # A new playtest may need its save files on the old tree too.
    old = before.with_files({path: after.file(path) for path in planned})
    pictures: dict[str, bytes] = {}

    def kept(content: bytes, suffix: str) -> str:
        pictures[name := f"{len(pictures) + 1}.{suffix}"] = content
        return name

    def play_all(wanted: list[Footage], session: PlaySession, tree: Tree) -> list[Played]:
        return [play(session, tree, scripts[filmed.file], pictures=True) for filmed in wanted]

    # Before a new game there is only its starter.
    compared = [] if candidate.task.kind == Kind.CREATE else footage[:COMPARED]
    for side, tree, wanted in (("before", old, compared), ("after", after, footage)):
        runs = verifier.play(tree, partial(play_all, wanted)) if wanted else []
        for filmed, played in zip(wanted, runs, strict=True):
            filmed.takes.append(
                Take(
                    side=side,
                    message=why(scripts[filmed.file], played),
                    screenshots={
                        name: kept(png, "png") for name, png in played.screenshots.items()
                    },
                    clip=kept(played.clip, "webp") if played.clip else None,
                )
            )
    if pictures:
        store_footage(candidate, footage, pictures)


def _scripts(session: PlaySession, tree: Tree, planned: list[str]) -> dict[str | None, Playtest]:
    """The plan's playtests, else one of the project's, else a few seconds of free play."""
    scripts: dict[str | None, Playtest] = {}
    for path in list(filter(is_playtest, planned)) or playtests_in(tree)[:1]:
        try:
            scripts[path] = load(tree, path)
        except BadInput:
            continue  # The verdict has already said why.
    if scripts:
        return _worth_seeing(scripts)
    if not (route := free_play(session, tree, FREE_PLAY_SECONDS)):
        return {}
    # By the end, play may have collected or destroyed the very thing that changed.
    steps, early = route.steps, len(route.steps) * 2 // 5
    shots = [*steps[:early], Screenshot(screenshot="early"), *steps[early:]]
    return {None: route.with_steps([*shots, Screenshot(screenshot="end")])}


def _worth_seeing(scripts: dict[str | None, Playtest]) -> dict[str | None, Playtest]:
    """Those that ask for screenshots, made up with others if they are too few to compare."""
    asking = [
        path
        for path, playtest in scripts.items()
        if any(isinstance(step, Screenshot) for step in playtest.steps)
    ]
    ranked = list(dict.fromkeys([*asking, *scripts]))
    return {path: scripts[path] for path in ranked[: max(COMPARED, len(asking))][:MAX_FILMED]}
