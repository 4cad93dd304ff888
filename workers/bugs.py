"""A project's one job for idle workers: it replays its bugs, films them, and hunts for more.

Each piece of work is stored as it ends, and the next is read from the rows. So the job can be
interrupted or killed anywhere, at the cost of that one piece.
"""

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial

from django.conf import settings
from django.db import connection
from django.db.models import Q

from core.judge.bisect import shows, when_it_began
from core.judge.recurrence import filmed, met_again, replayed, would_have_shown
from core.judge.verifier import Verifier
from core.play import autoplay
from core.play.explore.corpus import Corpus
from core.play.explore.explorer import Status
from core.play.explore.trail import Trail
from core.play.results import Played
from services import live
from services.bugs import hunts, records
from services.bugs.coverage import Coverage
from services.bugs.models import Bug, Hunt, Routes, note_data
from services.jobs.queue import Claim, NotYet, withdraw
from services.projects.models import Project
from workers.sandboxes import WarmSandboxes
from workspace import paths
from workspace.errors import BadInput
from workspace.messages import say

SLICE_SECONDS = 600
SHORTEST_SLICE_SECONDS = 5
ADVICE = "autoplay-stuck"
"""A finding about the hunt, and not about the game."""


def work(claim: Claim, sandboxes: WarmSandboxes) -> None:
    with sandboxes.single_use(claim, claim.row_of(Project)) as verifier:
        while True:
            with _saving(claim) as project:
                if not (subject := _next_in(project)):
                    withdraw(hunts.subject_of(project))
                    return
            if isinstance(subject, Hunt):
                _hunt_a_slice(claim, verifier, project, subject)
                # Other projects get their turn.
                raise NotYet(0)
            if subject.checked_commit != project.head and not subject.closed_at:
                _look_again(claim, verifier, project, subject)
            elif subject.wants_origin:
                _trace(claim, verifier, project, subject)
            else:
                _film(claim, verifier, project, subject)


def give_up(claim: Claim, cause: str) -> None:
    with _saving(claim) as project:
        if hunt := hunts.active_hunt(project):
            hunts.end(hunt, Hunt.Status.FAILED, cause)
        bugs = project.bugs
        bugs.filter(wants_origin=True).update(wants_origin=False, origin_note_data=note_data(cause))
        bugs.filter(closed_at=None).update(checked_commit=project.head, wants_footage=False)


def _next_in(project: Project) -> Bug | Hunt | None:
    unchecked = hunts.unchecked_bugs().filter(project=project)
    wanting = project.bugs.filter(Q(wants_origin=True) | Q(wants_footage=True))
    bug = unchecked.first() or wanting.order_by("-wants_origin", "severity", "id").first()
    return bug or hunts.active_hunt(project)


@contextmanager
def _saving(claim: Claim) -> Iterator[Project]:
    with hunts.changing(claim.row_of(Project).id) as project:
        claim.check()
        yield project


def _hunt_a_slice(claim: Claim, verifier: Verifier, project: Project, hunt: Hunt) -> None:
    def report(status: Status) -> None:
        played = hunt.kept + min(round(status.seconds), seconds)
        with closing(connection):  # This is one of the verifier's own threads.
            project.hunts.filter(id=hunt.id, status=Hunt.Status.ACTIVE).update(played=played)
            live.announce(hunts.group_of(project.id))

    commit, tree = project.head, project.tree_at(project.head)
    # A worker that keeps dying may still live through a shorter slice.
    longest = max(SLICE_SECONDS // 5**claim.job.failures, SHORTEST_SLICE_SECONDS)
    seconds = min(longest, hunt.seconds - hunt.kept)
    routes = Routes.objects.filter(project=project).first() or Routes(project=project)
    trail: Trail = {}
    verdict = verifier.verify(
        tree,
        only=["autoplay"],
        trusted=True,
        corpus=Corpus.from_bytes(routes.corpus),
        hunt=autoplay.Hunt(seconds, report, routes.slices, trail),
    )
    check = verdict.check("autoplay")
    functions = verifier.engine.reader.functions(paths.runnable(tree))
    coverage = Coverage.model_validate(hunt.coverage).extended(functions, verdict.reached, trail)
    with _saving(claim) as project:
        found = [finding for finding in verdict.findings if finding.code != ADVICE]
        records.record_findings(project, commit, found)
        if not check.complete or check.status == "skipped":
            hunts.end(hunt, Hunt.Status.FAILED, check.note)
            return
        routes.corpus, routes.slices = verdict.corpus, routes.slices + 1
        routes.save()
        project.hunts.update(coverage={})
        hunt.kept = hunt.played = hunt.kept + seconds
        hunt.coverage = coverage.model_dump(mode="json")
        advice = next((one.message for one in verdict.findings if one.code == ADVICE), "")
        hunt.note_data = note_data(advice)
        hunt.save()
        if hunt.kept >= hunt.seconds:
            hunts.end(hunt, Hunt.Status.DONE)
            records.close_unseen(project, hunt, commit)
        claim.note_progress()


def _look_again(claim: Claim, verifier: Verifier, project: Project, bug: Bug) -> None:
    commit, finding, played = project.head, bug.finding, None
    if finding.replay and bug.status == Bug.Status.OPEN:
        played = verifier.play(project.tree_at(commit), partial(replayed, finding=finding))
    with _saving(claim):
        bug.refresh_from_db()
        if played and (again := met_again(finding, played.findings, played.fault)):
            records.see(bug, commit, again)
        elif played and would_have_shown(played, finding):
            records.close(bug, commit)
        else:
            bug.checked_commit = commit
            bug.save()


def _film(claim: Claim, verifier: Verifier, project: Project, bug: Bug) -> None:
    played = Played()
    if settings.PICTURES:
        tree = project.tree_at(bug.last_commit)
        played = verifier.play(tree, partial(filmed, finding=bug.finding))
    shots = played.screenshots.get("end"), played.clip
    bug.picture, bug.clip = (project.store(shot) if shot else "" for shot in shots)
    bug.wants_footage = False
    with _saving(claim):
        bug.save(update_fields=["picture", "clip", "wants_footage", "updated_at"])


def _trace(claim: Claim, verifier: Verifier, project: Project, bug: Bug) -> None:
    def is_bad(commit: str) -> bool | None:
        with suppress(BadInput):
            return shows(verifier, project.tree_at(commit), bug.finding)
        return None

    culprit = when_it_began(project.repository.git, bug.last_commit, is_bad)
    doubt = say(
        "bug-origin-in-doubt",
        "It may have begun earlier. Revisions that could not be played: {count}.",
        count=len(culprit.untold),
    )
    bug.wants_origin, bug.origin_commit = False, culprit.commit
    bug.origin_note_data = note_data(doubt if culprit.untold else "")
    with _saving(claim):
        bug.save(update_fields=["wants_origin", "origin_commit", "origin_note_data", "updated_at"])
