"""Replays what a person recorded, to try an expectation or to see what a report is about."""

import json

from core.play.game import CannotPlay, Options
from core.play.live import LiveGame
from core.play.observation import Observation
from core.play.playtest import parse
from core.play.runner import play_on
from core.play.session import PlaySession
from services.jobs.queue import Claim
from services.previews.models import Report
from services.previews.recordings import Trial, store_trial
from services.previews.reports import Replayed, Route, store_replay
from services.projects.models import Project
from workers.sandboxes import WarmSandboxes
from workers.stills import values_in
from workspace.git.tree import Tree

MAX_OFFERS = 12
LONGEST_OFFER = 100


def try_recording(claim: Claim, sandboxes: WarmSandboxes) -> None:
    arguments = claim.job.arguments
    project = Project.objects.get(id=arguments["project"])
    playtest = parse(arguments["playtest"], "The recording")

    def replay(session: PlaySession, tree: Tree) -> Trial:
        try:
            with LiveGame(session, tree, playtest) as live:
                at_first = _facts(live.observe())
                played = play_on(live, playtest.steps)
                at_last = [] if live.here.ended or played.unverified else _facts(live.observe())
        except CannotPlay as refusal:
            return Trial(problem=str(refusal))
        offers = [one for one in at_last if one not in at_first and len(one) <= LONGEST_OFFER]
        route = [step.model_dump(mode="json") for step in live.steps]
        return Trial(
            problem=played.message, offers=offers[:MAX_OFFERS], step=played.step, route=route
        )

    with sandboxes.single_use(claim, project) as verifier:
        trial = verifier.play(project.repository.tree(arguments["tree"]), replay)
    claim.check()
    store_trial(arguments, trial)


def give_up(claim: Claim, cause: str) -> None:
    claim.check()
    store_trial(claim.job.arguments, Trial(problem=cause))


def replay_report(claim: Claim, sandboxes: WarmSandboxes) -> None:
    report = claim.row_of(Report)
    route = Route.model_validate(report.route)
    playtest, options = route.playtest("Report"), Options(draws=not report.picture)
    saves = {key: text.encode() for key, text in route.saves.items()}

    def replay(session: PlaySession, tree: Tree) -> tuple[Replayed, bytes]:
        try:
            with LiveGame(session, tree, playtest, options, saves) as live:
                at_first = values_in(live.observe())
                played = play_on(live, playtest.steps)
                at_last = {} if live.here.ended else values_in(live.observe())
        except CannotPlay as refusal:
            return Replayed(problem=str(refusal)), b""
        errors = [one for one in played.findings if one.severity == "error"]
        changed = [(name, now) for name, now in at_last.items() if at_first.get(name) != now]
        return Replayed(
            problem=played.unverified or played.failure,
            errors=[f"{one.place} {one.message}".strip()[:1000] for one in errors[:MAX_OFFERS]],
            values=dict(changed[:MAX_OFFERS]),
        ), played.screenshots.get("end", b"")

    with sandboxes.single_use(claim, report.project) as verifier:
        found = verifier.play(report.project.repository.tree(report.tree), replay)
    claim.check()
    store_replay(report, *found)


def give_up_report(claim: Claim, cause: str) -> None:
    claim.check()
    store_replay(claim.row_of(Report), Replayed(problem=cause))


def _facts(seen: Observation) -> list[str]:
    """Counts and words come before measurements, which the next change is likely to move."""
    exact, measured = [], []
    for name, value in seen.values.items():
        if not isinstance(value, float):
            exact.append(f"{name} == {json.dumps(value, ensure_ascii=False)}")
        elif value.is_integer():
            exact.append(f"{name} == {value:.0f}")
        else:
            measured.append(f"{name} > {value // 1:.0f}")
    shown = [f"text().includes({json.dumps(one.text, ensure_ascii=False)})" for one in seen.texts]
    return exact + shown + measured
