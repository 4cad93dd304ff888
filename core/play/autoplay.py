"""The `autoplay` check: play with no playtest, and give each fault a playtest that replays it."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import takewhile
from pathlib import PurePosixPath
from typing import NamedTuple

from core.config import ProjectConfig
from core.outcome import Outcome
from core.play.explore.confirmation import confirmed
from core.play.explore.corpus import Corpus
from core.play.explore.explorer import Exploration, Plan, Status, explore
from core.play.explore.lane import Guide, Run, Sighting
from core.play.explore.staging import statements
from core.play.explore.trail import Tracker, Trail
from core.play.game import CannotPlay, Line
from core.play.live import Diverged, LiveGame
from core.play.playtest import Playtest, load, parse, playtests_in
from core.play.playtests import play, side_by_side, why
from core.play.session import PlaySession
from core.play.shrinker import frames_of, tidied
from core.play.steps import RuleCode, RuleOut, Screenshot, Step
from core.play.watcher import Watcher
from core.verdict import Finding, Function
from workspace.errors import BadInput
from workspace.git.tree import Tree
from workspace.messages import aside, joined, say
from workspace.paths import clean_path

START = Playtest(name="Autoplay", steps=())
SLOW_SECONDS = 15.0
"""Of processor time for each game-minute. After that, only a game that keeps its PACE goes on."""
PACE = 1.0
"""Processor seconds for each game-second: real time."""
HUNT_THOROUGHNESS = 4
SEEKING_THOROUGHNESS = 3
MAX_MENU_TEXTS = 30
"""A menu has a few screens. A game that is played with buttons keeps saying something new."""
MAX_NAMED = 3
RULES_WHEN_STAGED: tuple[RuleCode, ...] = ("soft-lock", "dead-control")
"""The others could be set off by the very number that was set, as a label that it overflows is."""
STAGED = say("autoplay-staged", "It was met after the hunt had taken a shortcut, with `do`.")


class Hunt(NamedTuple):
    """Follows the whole corpus and every playtest, and then explores for so many game-seconds."""

    seconds: int = 1800
    progress: Callable[[Status], None] = lambda status: None
    number: int = 0
    """Hunts with different numbers try different things from the same corpus."""
    trail: Trail | None = None
    """Is filled with where the player stood."""


class Search(NamedTuple):
    """What to play, where it is not just the project's minute from the start."""

    corpus: Corpus = Corpus()
    aim: Collection[Line] = ()
    hunt: Hunt | None = None


def check(
    session: PlaySession, tree: Tree, functions: Sequence[Function], search: Search
) -> Outcome:
    after = ProjectConfig.of(tree).autoplay.after
    try:
        start = _start(session, tree, after)
        guide, plan = _planned(session, tree, start, functions, search)
        play_it = partial(_played, session, guide, plan, search)
        if search.hunt:
            return play_it()
        routes = [route.as_yaml() for route in (start, *plan.routes)]
        return session.unless_played(tree, repr((routes, sorted(guide.aimed_files))), play_it)
    except (BadInput, CannotPlay, Diverged) as error:
        if isinstance(error, BadInput) and not after:
            return Outcome.skip(say("autoplay-no-game", "There is no game to start."))
        refusal = say("autoplay-cannot-start", "Autoplay could not start. {why}", why=error)
        return Outcome(unverified=refusal)


def _played(session: PlaySession, guide: Guide, plan: Plan, search: Search) -> Outcome:
    tree, functions = guide.tree, guide.functions
    after = ProjectConfig.of(tree).autoplay.after
    trusted = {one.start for one in (plan.start, *plan.routes)}
    watcher, staged_watcher = Watcher(), Watcher(RULES_WHEN_STAGED)
    thoroughness = HUNT_THOROUGHNESS if search.hunt else 1
    ruled: list[Finding] = []
    ruled_when_staged: list[Finding] = []

    def is_staged(steps: Iterable[Step]) -> bool:
        """By the hunt. What the playtest that it follows has staged is the project's own word."""
        return not statements(steps) <= statements(plan.start.steps)

    def watch(run: Run) -> None:
        if run.route.start in trusted:
            moments = () if is_staged(run.route.steps) else run.moments
            honest = list(takewhile(lambda moment: not is_staged(moment.steps), moments))
            watcher.see(run.route, honest)
            if len(honest) < len(run.moments):
                staged_watcher.see(*run)

    def experiment(found: Exploration, live: LiveGame) -> None:
        # One experiment may take minutes of a game that is too slow to get a verdict anyway.
        if not (found.unverified or found.hung or (found.too_slow and not search.hunt)):
            ruled.extend(watcher.findings(live, thoroughness))
            ruled_when_staged.extend(staged_watcher.findings(live))

    found = explore(session, guide, replace(plan, watch=watch, afterwards=experiment))
    staged = [one for one in found.sightings.values() if is_staged(one.route.steps)]
    sightings = [one for one in found.sightings.values() if one not in staged]
    findings = _findings(session, tree, sightings, trusted, thoroughness, slow=found.too_slow)
    staged = [one for one in map(_allowing_for_refusals, staged) if one.route.start in trusted]
    errors = [one for one in staged if one.finding.severity == "error"]
    further = confirmed(session, tree, errors, thoroughness, slow=found.too_slow)
    has_errors = any(finding.severity == "error" for finding in findings)
    findings += ruled
    known = {(one.place, one.message) for one in findings}
    findings += [
        _doubted(one, STAGED) if is_staged(parse(one.replay, START.name).steps) else one
        for one in (*further, *ruled_when_staged)
        if one.replay and (one.place, one.message) not in known
    ]
    in_menus = _is_all_menus(found, functions)
    if in_menus and not (has_errors or found.unverified):
        findings.append(Finding(check="autoplay", severity="warning", message=_stuck()))
    worth = {
        entry: worth
        for entry, worth in found.archive.worth.items()
        if entry.start.start in trusted and not is_staged(entry.mark.steps)
    }
    corpus = Corpus.of(worth, tree, functions)
    if search.hunt and (found.unverified or len(found.functions) < search.corpus.functions / 2):
        corpus = search.corpus  # A version that is broken for the day must not cost the routes.
    return Outcome(
        [finding.model_copy(update={"check": "autoplay"}) for finding in findings],
        note=_note(found, plan, functions, after, in_menus=in_menus),
        unverified=found.unverified or ("" if search.hunt else _why_cut_short(found)),
        reached=found.functions,
        lines=found.lines,
        corpus=corpus.to_bytes().decode(),
    )


def free_play(session: PlaySession, tree: Tree, seconds: int) -> Playtest | None:
    """One unbroken route of up to that length. None if the game cannot be played."""
    plan = Plan(start=START, seconds=seconds, max_processor_seconds=SLOW_SECONDS)
    with suppress(BadInput, CannotPlay):
        entries = explore(session, Guide(tree=tree), plan).entries
        alive = [entry.mark for entry in entries if not entry.mark.ended]
        if longest := max(alive, key=lambda mark: mark.frames, default=None):
            return START.with_steps(map(tidied, longest.steps))
    return None


def sought(
    session: PlaySession, tree: Tree, routes: Sequence[Playtest], aim: frozenset[Line]
) -> set[Line]:
    """The lines that play reaches when it goes on from these routes, and makes for those."""
    settings = ProjectConfig.of(tree).autoplay
    seconds = SEEKING_THOROUGHNESS * settings.seconds
    guide = Guide(tree=tree, aimed_files=frozenset(file for file, _ in aim))
    with suppress(BadInput, CannotPlay, Diverged):
        plan = Plan(
            start=_start(session, tree, settings.after),
            seconds=seconds,
            max_processor_seconds=_processor_budget(seconds),
            routes=routes,
            until=aim,
            one_game=session.runs_alone,
            number=1,
        )
        return explore(session, guide, plan).lines
    return set()


def _processor_budget(seconds: float) -> float:
    return SLOW_SECONDS * max(1, seconds / 60)


def _start(session: PlaySession, tree: Tree, path: str | None) -> Playtest:
    if not path:
        return START
    if (path := clean_path(path)) not in tree:
        raise BadInput(
            say(
                "autoplay-no-after", "playproof.yaml names {path}, which does not exist.", path=path
            )
        )
    played = play(session, tree, playtest := load(tree, path))
    if played.failure or not played.route:
        reason = why(playtest, played)
        red = say("autoplay-after-red", "The playtest that it follows is red. {why}", why=reason)
        raise BadInput(played.unverified or red)
    return _inputs_of(played.route)


def _inputs_of(route: Playtest) -> Playtest:
    """What a playtest asserts of its own steps need not hold of those that follow."""
    steps = (step for step in route.steps if not isinstance(step, RuleOut | Screenshot))
    return route.with_steps(steps).model_copy(update={"name": START.name, "always": ()})


def _planned(
    session: PlaySession,
    tree: Tree,
    start: Playtest,
    functions: Sequence[Function],
    search: Search,
) -> tuple[Guide, Plan]:
    changed = search.corpus.changed(tree, functions, search.aim)
    files = {part.partition(":")[0] for part in changed} | {file for file, _ in search.aim}
    guide = Guide(tree=tree, functions=functions, aimed_files=frozenset(files))
    seconds = search.hunt.seconds if search.hunt else ProjectConfig.of(tree).autoplay.seconds
    plan = Plan(
        start=start,
        seconds=seconds,
        max_processor_seconds=_processor_budget(seconds),
        pace=PACE,
        one_game=session.runs_alone,
    )
    if not search.hunt:
        routes = search.corpus.reaching(changed, 3 * 60 * seconds)
        followed = sum(frames_of(route.steps) for route in routes) / 60
        return guide, replace(plan, routes=routes, seconds=max(seconds - followed, seconds / 2))
    if search.hunt.trail is not None:
        guide = Tracker(**vars(guide), trail=search.hunt.trail)
    other_seed = start.model_copy(update={"seed": start.seed ^ 2})
    return replace(guide, replay_share=1, restarts=True, stages=True), replace(
        plan,
        routes=[*search.corpus.playtests, *_playtest_routes(session, tree)],
        progress=search.hunt.progress,
        number=search.hunt.number,
        other_starts=[other_seed, *session.other_starts(tree)],
        max_processor_seconds=plan.max_processor_seconds * HUNT_THOROUGHNESS,
    )


def _playtest_routes(session: PlaySession, tree: Tree) -> list[Playtest]:
    """Not those that stage the game: no player could get there, so its errors would be in doubt."""

    def route(path: str) -> Playtest | None:
        with suppress(BadInput):
            played = play(session, tree, load(tree, path))
            if played.route and not played.staged:
                return _inputs_of(played.route)
        return None

    return list(filter(None, side_by_side(session, route, playtests_in(tree))))


def _findings(
    session: PlaySession,
    tree: Tree,
    sightings: Sequence[Sighting],
    trusted: Collection[str | None],
    thoroughness: int,
    *,
    slow: bool,
) -> list[Finding]:
    sightings = [_allowing_for_refusals(one) for one in sightings]
    certain = [one for one in sightings if one.route.start in trusted]
    # A scene that is opened by itself may lack what the game would have set up for it.
    errors = [one for one in sightings if one.finding.severity == "error" and one not in certain]
    unprepared = {one.route.start for one in errors if frames_of(one.route.steps) < 120}
    doubtful = [one for one in errors if one.route.start not in unprepared]
    doubt = say("autoplay-opened-directly", "It was met in a scene opened by itself.")
    return confirmed(session, tree, certain, thoroughness, slow=slow) + [
        _doubted(finding, doubt) for finding in confirmed(session, tree, doubtful, 1, slow=slow)
    ]


def _doubted(finding: Finding, reason: str) -> Finding:
    message = finding.message + aside(reason)
    return finding.model_copy(update={"severity": "warning", "message": message})


def _allowing_for_refusals(sighting: Sighting) -> Sighting:
    """A game that calls push_error may only be refusing something that no player would do."""
    if sighting.finding.code != "push-error":
        return sighting
    return sighting._replace(finding=sighting.finding.model_copy(update={"severity": "warning"}))


def _is_all_menus(found: Exploration, functions: Sequence[Function]) -> bool:
    """Some games always have buttons on the screen. Then it goes by how much has happened."""
    archive = found.archive
    if found.hung:
        return False
    lively = archive.has("place") or archive.has("text") + archive.has("value") > MAX_MENU_TEXTS
    return not (found.saw_no_menu or lively or 2 * len(found.functions) >= len(functions))


def _stuck() -> str:
    return say(
        "autoplay-stuck",
        "Autoplay never got past a menu. Write a playtest that does, and name it in "
        "playproof.yaml as `autoplay: {{after: playtests/NAME.yaml}}`.",
    )


def _why_cut_short(found: Exploration) -> str:
    """How far it got depends on the machine, so that is no pass. A hunt gives no verdict."""
    if not found.too_slow:
        return ""
    return say(
        "autoplay-too-slow",
        "The game runs slower than real time here, so autoplay was cut short. To ask for less, "
        "set `autoplay: {{seconds: {seconds}}}` in playproof.yaml.",
        seconds=max(1, int(found.explored / 120)),
    )


def _note(
    found: Exploration,
    plan: Plan,
    functions: Sequence[Function],
    after: str | None,
    *,
    in_menus: bool,
) -> str:
    seconds = round(min(found.explored / 60, plan.seconds))
    lines = f"{len(found.lines):,}"
    parts: list[str] = [
        say(
            "autoplay-played",
            "Played {seconds} game-seconds, and {lines} lines ran.",
            seconds=seconds,
            lines=lines,
        )
    ]
    if after:
        parts.append(say("autoplay-after", "It began after {path}.", path=after))
    if plan.routes:
        count = len(plan.routes)
        parts.append(say("autoplay-followed", "Routes followed first: {count}.", count=count))
    if found.too_slow:
        parts.append(say("autoplay-slow", "The game is too slow for more."))
    if in_menus:
        parts.append(say("autoplay-in-menus", "It was all in menus."))
    if unentered := never_entered(functions, found.functions)[:MAX_NAMED]:
        names = ", ".join(unentered)
        parts.append(say("autoplay-never-entered", "Never entered: {parts}.", parts=names))
    return joined(parts)


def never_entered(functions: Sequence[Function], reached: Collection[tuple[str, str]]) -> list[str]:
    """The folders and files in which no function ran, the largest first."""
    entered = {place for file, _ in reached for place in _places(file)}
    sizes: Counter[str] = Counter()
    for function in functions:
        if place := next((one for one in _places(function.file) if one not in entered), None):
            sizes[place] += function.last_line - function.line + 1
    return [place for place, _ in sizes.most_common()]


def _places(file: str) -> list[str]:
    """From its outermost folder to the file itself."""
    return [*(f"{folder}/" for folder in reversed(PurePosixPath(file).parents[:-1])), file]
