"""Renders a candidate beside its base. It runs after the verdict, which never waits for it."""

from sandbox.errors import BadInput
from sandbox.git.tree import Tree
from sandbox.play.playtest import Playtest, is_playtest, parse, playtests_in
from sandbox.play.playtests import play, why
from sandbox.play.results import Played
from sandbox.play.session import PlaySession
from sandbox.play.steps import Screenshot
from sandbox.verifier import Verifier
from services.create.setup import is_played
from services.tasks.footage import Reel, Take, reels_of, store_footage
from services.tasks.models import Candidate

MOST_REELS = 2
FREE_PLAY_SECONDS = 4


def film(candidate: Candidate, verifier: Verifier) -> None:
    if reels_of(candidate) or not is_played(verifier.engine):
        return
    before, after = candidate.trees
    plan = candidate.task.approved_plan
    planned = list(plan.playtests) if plan else []
    scripts = verifier.play(after, lambda session, tree: _scripts(session, tree, planned))
    reels = [Reel(name=playtest.name, file=file, takes=[]) for file, playtest in scripts.items()]
    # A new playtest may need its save files on the old tree too.
    old = before.with_files({path: after.file(path) for path in planned})
    pictures: dict[str, bytes] = {}

    def kept(content: bytes, suffix: str) -> str:
        pictures[name := f"{len(pictures) + 1}.{suffix}"] = content
        return name

    def play_all(session: PlaySession, tree: Tree) -> list[Played]:
        return [play(session, tree, playtest, pictures=True) for playtest in scripts.values()]

    for side, tree in (("before", old), ("after", after)) if scripts else ():
        for reel, played in zip(reels, verifier.play(tree, play_all), strict=True):
            reel.takes.append(
                Take(
                    side=side,
                    message=why(scripts[reel.file], played),
                    screenshots={
                        name: kept(png, "png") for name, png in played.screenshots.items()
                    },
                    clip=kept(played.clip, "webp") if played.clip else None,
                )
            )
    if pictures:
        store_footage(candidate, reels, pictures)


def _scripts(session: PlaySession, tree: Tree, planned: list[str]) -> dict[str | None, Playtest]:
    """The plan's playtests, else one of the project's, else a few seconds of free play."""
    scripts: dict[str | None, Playtest] = {}
    for path in list(filter(is_playtest, planned))[:MOST_REELS] or playtests_in(tree)[:1]:
        try:
            scripts[path] = parse(tree.read(path), path)
        except BadInput:
            continue  # The verdict has already said why.
    if scripts:
        return scripts
    explored = session.explore(tree, start=None, seconds=FREE_PLAY_SECONDS, seed=1)
    if explored is None:
        return {}
    # By the end, play may have collected or destroyed the very thing that changed.
    steps, early = explored.inputs.steps, len(explored.inputs.steps) * 2 // 5
    shots = [*steps[:early], Screenshot(screenshot="early"), *steps[early:]]
    return {None: explored.inputs.with_steps([*shots, Screenshot(screenshot="end")])}
