"""What a developer does with a report: has it fixed, keeps it as a playtest, or discards it."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction
from django.utils.translation import gettext as _

from core.play.playtest import Playtest, folder_in, parse
from core.play.steps import Expect
from services.accounts.models import User
from services.audit import log as audit
from services.errors import OutOfDate
from services.jobs.queue import withdraw
from services.previews import reports
from services.previews.models import Report
from services.previews.recordings import WITHIN_FRAMES
from services.previews.reports import Replayed, Route
from services.projects.access import require_role
from services.projects.models import Role
from services.tasks.changes import propose_change
from services.tasks.chat import messages
from services.tasks.chat.pictures import Attached
from services.tasks.models import Kind, Task
from services.tasks.requests import attach, create_task, title_of
from services.tasks.states import ENDED
from workspace.errors import BadInput


def fix(user: User, report_id: int, expectation: str = "") -> Task:
    """A report on a candidate goes to that task, for as long as it is open."""
    with _handling(user, report_id) as report:
        files, shows_it = _files(report, expectation)
        lines, shown = [report.text], []
        if report.picture:
            content, marks = reports.picture_of(report), reports.marks_of(report)
            shown.append(Attached(reports.PICTURE, content, marks=marks))
        if report.replayed and (errors := Replayed.model_validate(report.replayed).errors):
            lines.append(_("Its replay raised: %s") % errors[0])
        if task := open_task_of(report):
            lines += [_("The player's inputs are in attachment:%s.") % name for name in files][:1]
            for name, content in files.items():
                attach(task, name, content)
            report.task = messages.send(user, task.id, "\n\n".join(lines), shown)
        else:
            lines += [_advice(next(iter(files)), shows_it)] if files else []
            request = "\n\n".join(lines)
            report.task = create_task(
                user, report.project_id, Kind.FIX, request, attachments=files, images=shown
            )
        return report.task


def keep(user: User, report_id: int, expectation: str = "") -> Task:
    """With no expectation, the playtest holds the game to playing those inputs without an error."""
    with _handling(user, report_id) as report:
        if not report.route:
            raise BadInput(_("This report has no replay."))
        playtest, saves = _playtest(report, expectation or "true")
        files = {f"{_folder(report)}report-{report.id}.yaml": playtest.as_yaml().encode(), **saves}
        title = _("Add the playtest “%s”") % playtest.name
        report.task = propose_change(user, report.project_id, title, files)
        return report.task


@transaction.atomic
def discard(user: User, report_id: int) -> Report:
    report = reports.report_for(user, report_id)
    require_role(user, report.project, Role.DEVELOPER)
    audit.record(user, "report.discarded", f"#{report.id} {title_of(report.text)}", report.project)
    withdraw(f"report:{report.id}")
    report.delete()
    reports.announce(report)
    return report


def open_task_of(report: Report) -> Task | None:
    return report.about if report.about and report.about.state not in ENDED else None


def _files(report: Report, expectation: str) -> tuple[dict[str, bytes], bool]:
    """The replay comes first. With them, whether it fails on the game as it is."""
    if not report.route:
        return {}, False
    raised = report.replayed and Replayed.model_validate(report.replayed).errors
    shows_it = bool(raised or expectation.strip())
    playtest, saves = _playtest(report, expectation or "true")
    if open_task_of(report):  # Its plan is settled, so nothing is added to that.
        return {f"report-{report.id}.yaml": playtest.as_yaml().encode()}, shows_it
    path = f"{_folder(report)}{'' if shows_it else 'parts/'}report-{report.id}.yaml"
    return {path: playtest.as_yaml().encode(), **saves}, shows_it


def _advice(path: str, shows_it: bool) -> str:
    if shows_it:
        return _("%s shows it, and is added to the plan as a playtest.") % path
    advice = _(
        "%s holds the player's inputs up to that moment, and is added to the plan. A playtest "
        "with the same start can `include` it, and then expect what should have happened."
    )
    return advice % path


def _playtest(report: Report, expectation: str) -> tuple[Playtest, dict[str, bytes]]:
    route = Route.model_validate(report.route)
    folder = f"{_folder(report)}saves/report-{report.id}-"
    places = {key: f"{folder}{number}.txt" for number, key in enumerate(route.saves, 1)}
    played = route.playtest(title_of(report.text)).model_copy(update={"files": places})
    end = Expect.model_construct(expect=expectation.strip() or "true", within=WITHIN_FRAMES)
    playtest = parse(played.with_steps([*played.steps, end]).as_yaml(), _("The recording"))
    return playtest, {places[key]: text.encode() for key, text in route.saves.items()}


def _folder(report: Report) -> str:
    return folder_in(report.project.tree_at(report.project.head))


@contextmanager
def _handling(user: User, report_id: int) -> Iterator[Report]:
    require_role(user, reports.report_for(user, report_id).project, Role.DEVELOPER)
    with transaction.atomic():
        report = Report.objects.select_for_update().get(id=report_id)
        if report.task_id:
            raise OutOfDate(_("Task #%d is already about this bug.") % report.task_id)
        yield report
        report.save(update_fields=["task"])
        reports.announce(report)
