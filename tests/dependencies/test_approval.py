import pytest

from services.tasks import requests
from services.tasks.review import plans
from tests.scripted_model import call, say


@pytest.mark.parametrize(("files", "written"), [(["**"], False), (["package.json"], True)])
def test_an_agent_changes_dependencies_only_if_the_plan_names_the_file(
    make_project, developer, model, work, files, written
):
    project = make_project({"index.html": b"<p>Game"}, "web")
    model.script(
        call("propose_plan", summary="Add a package.", files=files, unproven="Only tooling."),
        call("write", path="package.json", content="{}"),
        *[say("I am stuck.")] * 3,
    )
    task = work(requests.create_task(developer, project.id, "fix", "Add a package."))
    plans.approve(developer, task.id, 1)
    task = work(task)
    assert ("package.json" in task.working_tree) == written
    assert ("Name package.json in amend_plan" in str(model.requests)) != written
