"""Briefs, plans, and who may decide on them."""

import pytest

from services.errors import Forbidden, NotFound, OutOfDate
from services.projects.models import Project, Role
from services.tasks import requests
from services.tasks.chat import messages
from services.tasks.review import briefs, plans
from tests.cast import PLAN
from tests.scripted_model import call, say
from workspace.errors import BadInput


def test_a_brief_is_revised_confirmed_by_a_person_and_copied(project, developer, model, work):
    model.script(say("Let me think."), say("A dash.\n\n1. Shift dashes.\n2) It lasts 0.2 s."))
    task = work(requests.create_task(developer, project.id, "feature", "Add a dash.", "auto"))
    assert task.state == "awaiting_brief"
    assert task.brief.requirements == ["Shift dashes.", "It lasts 0.2 s."]
    with pytest.raises(BadInput, match="no confirmed brief"):
        requests.copy_brief(developer, task.id)

    model.script(say("1. Q dashes."))
    work(briefs.revise(developer, task.id, 1, "Use Q."))
    assert "Use Q." in model.requests[-1]["messages"][-1]["content"]
    with pytest.raises(OutOfDate):
        briefs.confirm(developer, task.id, 1)
    briefs.confirm(developer, task.id, 2)
    requests.discard(developer, task.id)

    model.script(PLAN)
    copy = work(requests.copy_brief(developer, task.id))
    assert (copy.state, copy.brief.requirements) == ("awaiting_plan", ["Q dashes."])
    assert "1. Q dashes." in model.requests[-1]["messages"][1]["content"]


def test_a_copied_brief_is_revised_and_keeps_its_folder(
    project, developer, maintainer, model, work
):
    folder = project.tree_at(project.head).with_files({"mine.txt": b"Mine"})
    model.script(say("1. Shift dashes."), say("1. Q dashes."))
    task = work(requests.create_task(developer, project.id, "feature", "Dash.", snapshot=folder))
    briefs.confirm(developer, task.id, 1)
    requests.discard(developer, task.id)

    copy = requests.copy_brief(developer, task.id, confirmed=False)
    assert (copy.state, copy.base_tree.id) == ("awaiting_brief", folder.id)
    assert copy.folder_commit
    copy = work(briefs.revise(developer, copy.id, 1, "Use Q."))
    assert all(text in str(model.requests[-1]) for text in ("1. Shift dashes.", "Use Q."))
    assert (copy.state, copy.brief.requirements) == ("awaiting_brief", ["Q dashes."])
    assert not requests.copy_brief(maintainer, task.id, confirmed=False).folder_commit


def test_three_refused_plans_end_planning(project, developer, model, work):
    model.script(PLAN, PLAN, PLAN)
    task = work(requests.create_task(developer, project.id, "fix", "Mend it.", goals=["It jumps."]))
    for number in (1, 2, 3):
        task = work(plans.refuse(developer, task.id, number, f"No, {number}."))
    assert task.state == "blocked"
    assert "1. It jumps." in model.requests[0]["messages"][1]["content"]

    model.script(PLAN)
    assert work(requests.resume(developer, task.id)).state == "awaiting_plan"
    assert "No, 3." in model.requests[-1]["messages"][-1]["content"]


def test_roles_and_policy_say_who_approves(
    project, maintainer, developer, viewer, outsider, model, work
):
    model.script(PLAN)
    task = work(requests.create_task(developer, project.id, "fix", "Mend it."))
    for refused, error in [(outsider, NotFound), (viewer, Forbidden)]:
        with pytest.raises(error):
            plans.approve(refused, task.id, 1)
        with pytest.raises(error):
            requests.stop(refused, task.id)
        with pytest.raises(error):
            requests.create_task(refused, project.id, "ask", "Hello?")
    for policy in [
        {"allow_self_approval": False, "approver_role": Role.DEVELOPER},
        {"allow_self_approval": True, "approver_role": Role.MAINTAINER},
    ]:
        Project.objects.update(**policy)
        with pytest.raises(Forbidden):
            plans.approve(developer, task.id, 1)
    assert plans.approve(maintainer, task.id, 1).state == "editing"
    with pytest.raises(OutOfDate):
        plans.approve(maintainer, task.id, 1)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"request": " \n"}, "cannot be empty"),
        ({"request": "x" * 50_001}, "at most 50000"),
        ({"kind": "wish"}, "kind is one of"),
        ({"attachments": {"bug.MP4": b"\0"}}, "bug.MP4 is a video"),
    ],
)
def test_a_bad_request_is_refused_with_its_cause(project, developer, options, cause):
    with pytest.raises(BadInput, match=cause):
        requests.create_task(developer, project.id, **{"kind": "fix", "request": "Hi", **options})


def test_a_planner_that_finds_nothing_to_change_says_so(project, developer, model, work):
    model.script(call("change_nothing", answer="The player already jumps."), PLAN)
    task = work(requests.create_task(developer, project.id, "fix", "No jump."))
    assert (task.state, task.answer, task.plan) == ("answered", "The player already jumps.", None)
    task = work(messages.send(developer, task.id, "Not from a slope."))
    assert (task.state, task.answer) == ("awaiting_plan", "")
