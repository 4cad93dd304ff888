"""`dismissed` in playproof.yaml, and the buttons that write it."""

import pytest

from core.config import ProjectConfig
from core.dismissals import Dismissal
from core.verdict import Finding
from services.audit.models import Entry
from services.bugs import triage
from services.bugs.records import record_findings
from services.remotes.models import Remote
from workspace.errors import BadInput
from workspace.messages import aside, say

BOUNDS = Finding(
    check="autoplay", severity="error", code="script", file="ui/bag.gd", message="Slot2: index 7."
)


@pytest.mark.parametrize(
    ("entry", "covers"),
    [
        ("'index 7'", True),
        ("{message: 'Slot2:   index -12.'}", True),
        ("{message: 'Slot3: index 7.'}", False),
        ("{file: 'res://ui/bag.gd'}", True),
        (r"{file: 'ui\bag.gd', code: script, reason: Known}", True),
        ("{file: ui/bag.gd, code: soft-lock}", False),
        ("{file: bag.gd, message: index}", False),
    ],
)
def test_an_entry_covers_what_agrees_with_all_that_it_gives(entry, covers):
    assert ProjectConfig.parse(f"dismissed:\n- {entry}".encode()).dismisses(BOUNDS) == covers


@pytest.mark.parametrize("entry", ["''", "{reason: Known}", "{mesage: index}"])
def test_an_entry_that_would_cover_everything_is_refused(entry):
    with pytest.raises(BadInput, match=r"dismissed\.0"):
        ProjectConfig.parse(f"dismissed:\n- {entry}".encode())


def test_code_that_does_not_build_cannot_be_dismissed():
    assert not Dismissal(file="ui/bag.gd").covers(BOUNDS.model_copy(update={"check": "build"}))


def test_a_dismissal_outlasts_the_hints_of_its_finding():
    fault = say("test-fault", "It fell.")
    hinted = BOUNDS.model_copy(update={"message": fault + aside("Try a floor.")})
    assert Dismissal.of(hinted, "").covers(BOUNDS.model_copy(update={"message": fault}))


@pytest.fixture
def bugs(make_project):
    project = make_project({"project.godot": b"", "playproof.yaml": b"# Ours.\r\nfps: 30\r\n"})
    findings = [BOUNDS, BOUNDS.model_copy(update={"message": 'It: "fell" # 掉了'})]
    record_findings(project, project.head, findings)
    return list(project.bugs.order_by("id"))


def test_dismissing_keeps_the_rest_of_the_settings_and_can_be_undone(bugs, maintainer):
    for bug in bugs:
        assert triage.dismiss(maintainer, bug.id, "By design.").status == "dismissed"
    project = triage.restore(maintainer, bugs[0].id).project
    assert [bug.status for bug in project.bugs.order_by("id")] == ["open", "dismissed"]
    written = project.tree_at(project.head).read("playproof.yaml")
    assert written.startswith(b"# Ours.\r\nfps: 30\r\ndismissed:\r\n")
    actions = Entry.objects.order_by("id").values_list("action", flat=True)
    assert list(actions) == ["bug.dismissed", "bug.dismissed", "bug.restored"]


def test_on_a_tracked_branch_it_is_dismissed_by_a_task(bugs, maintainer):
    project = bugs[0].project
    Remote.objects.create(project=project, url="https://example.com/game.git", delivery="push")
    bug = triage.dismiss(maintainer, bugs[0].id)
    assert (bug.status, bug.project.head, bug.task.state) == ("open", project.head, "verifying")
    assert ProjectConfig.of(bug.task.working_tree).dismisses(BOUNDS)
