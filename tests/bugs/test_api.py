from services.bugs.records import record_findings
from tests.api.conftest import api, bearer  # noqa: F401
from tests.bugs.test_dismissals import BOUNDS


def test_a_script_hunts_lists_and_dismisses(api, project, maintainer):  # noqa: F811
    client, url = api(maintainer), f"projects/{project.id}/"
    hunt = client.send(f"{url}hunts/", {"seconds": 60}).json()
    assert (hunt["status"], hunt["seconds"], hunt["played"]) == ("active", 60, 0)
    assert client.send(f"{url}hunts/").status_code == 409
    assert client.send(f"hunts/{hunt['id']}/stop/").json()["status"] == "stopped"
    for hour in (0, None):
        client.send(f"{url}nightly-hunt/", {"hour": hour}, "PUT")
        assert client.read(f"{url}nightly-hunt/").json() == {"hour": hour, "seconds": 1800}

    record_findings(project, project.head, [BOUNDS])
    [bug] = client.read(f"{url}bugs/").json()["results"]
    assert (bug["finding"]["message"], bug["has_picture"]) == (BOUNDS.message, False)
    assert client.read(f"bugs/{bug['id']}/picture/").status_code == 404
    assert client.send(f"bugs/{bug['id']}/trace/").status_code == 400
    assert client.send(f"bugs/{bug['id']}/dismiss/").json()["status"] == "dismissed"
    assert client.send(f"bugs/{bug['id']}/fix/").status_code == 409
    assert not client.read(f"{url}bugs/").json()["results"]
    assert client.read(f"{url}bugs/", status="dismissed").json()["results"][0]["id"] == bug["id"]
