import pytest

from services.accounts import credentials
from services.tasks import requests
from services.tasks.lifecycle import locked


@pytest.mark.django_db
def test_a_changed_scene_is_told_by_its_nodes(client, project):
    client.force_login(administrator := credentials.local_administrator())
    with locked(requests.create_task(administrator, project.id, "fix", "Rename it").id) as task:
        scene = task.working_tree.read("menu.tscn").replace(b'name="Start"', b'name="<b>Go"')
        scene = scene.replace(b'from="Start"', b'from="<b>Go"')
        task.tree = task.working_tree.with_files({"menu.tscn": scene}).id
    page = client.get(f"/tasks/{task.id}/diff/").text
    assert "Renamed Start to &lt;b&gt;Go" in page and "Disconnected" not in page
