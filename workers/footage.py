"""Renders a candidate beside its base, and a project's cover. No verdict waits for either."""

from functools import partial
from itertools import zip_longest
from typing import Literal

from core.judge.verifier import Verifier
from core.play.autoplay import free_play
from core.play.playtest import Playtest, is_playtest, load, parse, playtests_in
from core.play.playtests import why
from core.play.session import PlaySession
from core.play.steps import Screenshot, Wait
from core.verdict import Finding
from services.jobs.queue import Claim
from services.projects.covers import store_cover
from services.projects.models import Project
from services.tasks.models import Candidate, Kind
from services.tasks.review.footage import Footage, Still, Take, footage_of, store_footage
from services.tasks.setup import is_played
from workers.sandboxes import WarmSandboxes
from workers.stills import Filmed, play_and_shoot, telling_values
from workspace.errors import BadInput
from workspace.git.tree import Tree

COMPARED = 2
"""How many playtests are rendered on the base too."""
MAX_FILMED = 6
SIDES: tuple[Literal["before", "after"], ...] = ("before", "after")
FREE_PLAY_SECONDS = 4
LONGEST_REPLAY, AFTERMATH, SETTLING = 30 * 60, 60, 10
"""In frames."""


def film(candidate: Candidate, verifier: Verifier) -> None:
    if footage_of(candidate) or not is_played(verifier.engine):
        return
    before, after = candidate.trees
    plan = candidate.task.approved_plan
    planned = list(plan.playtests) if plan else []
    mended = candidate.comparison.mended if candidate.comparison else []
    scripts: dict[str | None, Playtest] = {}
    if candidate.task.kind == Kind.EDIT and candidate.comparison:
        # A person is waiting, and the judge's own pictures show enough.
        if seen := next((one for one in candidate.comparison.differences if one.pictures), None):
            takes = [
                Take(side=side, message="", screenshots={"end": shot}, clip=shot)
                for side in SIDES
                for shot in [seen.pictures[side]]
            ]
            store_footage(candidate, [Footage(name=seen.text, file=None, takes=takes)], {})
            return
        scripts = _changed_scene(verifier, before, after)
    scripts = scripts or verifier.play(after, partial(_scripts, planned=planned, mended=mended))
    footage = [
        Footage(name=playtest.name, file=file, takes=[]) for file, playtest in scripts.items()
    ]
    # A new playtest may need its save files on the old tree too.
    old = before.with_files({path: after.file(path) for path in planned})
    pictures: dict[str, bytes] = {}

    def play_all(wanted: list[Footage], session: PlaySession, tree: Tree) -> list[Filmed]:
        return [play_and_shoot(session, tree, scripts[filmed.file]) for filmed in wanted]

    # Before a new game there is only its starter.
    compared = [] if candidate.task.kind == Kind.CREATE else footage[:COMPARED]
    befores = verifier.play(old, partial(play_all, compared)) if compared else []
    afters = verifier.play(after, partial(play_all, footage)) if footage else []
    for filmed, *runs in zip_longest(footage, befores, afters):
        script = scripts[filmed.file]
        sides = {side: run for side, run in zip(SIDES, runs, strict=True) if run}
        names = telling_values(script, list(sides.values()))
        filmed.takes = [_take(side, script, run, names, pictures) for side, run in sides.items()]
    if pictures:
        store_footage(candidate, footage, pictures)


def take_cover(claim: Claim, sandboxes: WarmSandboxes) -> None:
    """Of a few seconds' play, the frame with the most in it, which is the one that packs worst."""
    project = Project.objects.get(id=claim.job.arguments["project"])
    head = project.tree_at(project.head)

    def shoot(session: PlaySession, tree: Tree) -> list[bytes]:
        scripts = _scripts(session, tree, [], []).values()
        runs = [play_and_shoot(session, tree, script) for script in scripts]
        return [shot.picture for run in runs for shot in run.shots]

    with sandboxes.single_use(claim, project) as verifier:
        # The shaders that this compiles are kept for every later picture.
        pictures = verifier.play(head, shoot, trusted=True)
    claim.check()
    store_cover(project, head, max(pictures, key=len, default=None))


def give_up_cover(claim: Claim, _cause: str) -> None:
    claim.check()
    project = Project.objects.get(id=claim.job.arguments["project"])
    store_cover(project, project.tree_at(project.head), None)


def _take(
    side: str, script: Playtest, run: Filmed, names: list[str], pictures: dict[str, bytes]
) -> Take:
    """Adds its files to `pictures`."""

    def kept(content: bytes, suffix: str) -> str:
        pictures[name := f"{len(pictures) + 1}.{suffix}"] = content
        return name

    played = run.played
    return Take(
        side=side,
        message=why(script, played),
        screenshots={name: kept(png, "png") for name, png in played.screenshots.items()},
        clip=kept(played.clip, "webp") if played.clip else None,
        stills=[
            Still(
                number=shot.number,
                step=script.steps[shot.number - 1].plain() if shot.number else {},
                picture=kept(shot.picture, "webp"),
                values={name: shot.values.get(name) for name in names},
                problem=shot.problem,
            )
            for shot in run.shots
        ],
    )


def _scripts(
    session: PlaySession, tree: Tree, planned: list[str], mended: list[Finding]
) -> dict[str | None, Playtest]:
    """The plan's playtests, else the way to a mended error, one of the project's, or free play."""
    replays = (parse(one.replay, "The replay") for one in mended if one.replay and not planned)
    if replay := next((one for one in replays if one.longest <= LONGEST_REPLAY), None):
        return {None: replay.with_steps([*replay.steps, Wait(wait=AFTERMATH)])}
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


def _changed_scene(verifier: Verifier, before: Tree, after: Tree) -> dict[str | None, Playtest]:
    """By itself, since play did not get to what changed in it."""
    for path, old, new in after.changes_from(before):
        if old and new and verifier.engine.reader.describe(after, path):
            return {None: Playtest(name=path[-200:], scene=path, steps=(Wait(wait=SETTLING),))}
    return {}


def _worth_seeing(scripts: dict[str | None, Playtest]) -> dict[str | None, Playtest]:
    """Those that ask for screenshots, made up with others if they are too few to compare."""
    asking = [
        path
        for path, playtest in scripts.items()
        if any(isinstance(step, Screenshot) for step in playtest.steps)
    ]
    ranked = list(dict.fromkeys([*asking, *scripts]))
    return {path: scripts[path] for path in ranked[: max(COMPARED, len(asking))][:MAX_FILMED]}
