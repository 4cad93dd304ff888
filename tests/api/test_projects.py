import subprocess

import pytest

from services.projects.models import Project
from tests.api.support import answer, named, refusal, unzipped, zipped
from tests.cast import GAME, commit
from tests.trees import read_folder, write_folder

FILES = read_folder(GAME)


def test_a_zip_becomes_a_project_and_comes_back_the_same(api, outsider):
    client = api(outsider)
    project = answer(client.form("projects/", name="金币 / Dash", archive=zipped(FILES)), 201)
    assert (project["engine"], project["role"]) == ("godot", "maintainer")
    assert project["verification"]["status"] == "queued"

    path = f"/api/v1/projects/{project['id']}/archive/"
    download = client.get(path, headers={"Accept": "application/zip"})
    assert unzipped(download) == FILES
    assert download["Content-Disposition"].endswith(f"-dash-{project['head'][:8]}.zip")


def test_only_an_administrator_imports_a_repository_on_the_server(
    api, administrator, developer, tmp_path
):
    write_folder(tmp_path / "game", FILES)
    git = ["git", "-C", tmp_path, "-c", "user.name=developer", "-c", "user.email=d@example.invalid"]
    for command in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        subprocess.run([*git, *command], check=True, capture_output=True)
    body = {"name": "Coin Dash", "git_url": tmp_path.as_uri()}
    refusal(api(developer).send("projects/", body), 400)
    assert answer(api(administrator).send("projects/", body), 201)["root"] == "game"


def test_root_chooses_among_several_games(api, developer):
    games = {f"{root}/{path}": content for root in "ab" for path, content in FILES.items()}
    refusal(api(developer).form("projects/", name="Two", archive=zipped(games)), 400)
    created = api(developer).form("projects/", name="Two", archive=zipped(games), root="b")
    assert answer(created, 201)["root"] == "b"


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({}, "exactly one of"),
        ({"engine": "godot", "git_url": "x"}, "exactly one of"),
        ({"engine": "unity"}, "There is no engine"),
        ({"archive": "text"}, "not a file"),
        ({"archive": named("game.zip", b"not an archive")}, "zip"),
    ],
)
def test_a_refused_import_says_why_and_leaves_nothing(api, developer, fields, cause):
    assert cause in refusal(api(developer).form("projects/", name="Game", **fields), 400)
    assert not Project.objects.exists()


def test_history_is_paged_and_any_revision_can_be_had_or_undone(
    api, project, maintainer, developer
):
    first, client, base = project.head, api(maintainer), f"projects/{project.id}"
    commit(project, {"notes.txt": "One"})
    page = answer(client.read(f"{base}/history/", limit=1))
    rest = answer(client.get(page["next"]))
    assert [one["id"] for one in page["results"] + rest["results"]] == [project.head, first]
    assert rest["next"] is None
    assert unzipped(client.read(f"{base}/archive/", revision=first[:8])) == FILES
    assert "no revision" in refusal(client.read(f"{base}/archive/", revision="f" * 40), 400)

    refusal(api(developer).send(f"{base}/revert/", {"revision": project.head}), 403)
    assert "notes.txt" in unzipped(client.read(f"{base}/archive/"))
    answer(client.send(f"{base}/revert/", {"revision": project.head}))
    assert unzipped(client.read(f"{base}/archive/")) == FILES


def test_a_project_is_renamed_and_given_a_newer_zip(api, project, maintainer):
    client, base = api(maintainer), f"projects/{project.id}/"
    assert answer(client.send(base, {"name": "Coin Rush"}, method="PATCH"))["name"] == "Coin Rush"
    newer = FILES | {"notes.txt": b"Newer"}
    answer(client.form(f"{base}import/", archive=zipped(newer)))
    assert unzipped(client.read(f"{base}archive/")) == newer


def test_only_a_maintainer_deletes_a_project(api, project, make_project, maintainer, developer):
    doomed = make_project(FILES)
    refusal(api(developer).send(f"projects/{doomed.id}/", method="DELETE"), 403)
    assert api(maintainer).send(f"projects/{doomed.id}/", method="DELETE").status_code == 204
    assert not doomed.folder.exists()
    assert [one["id"] for one in answer(api(developer).read("projects/"))["results"]] == [
        project.id
    ]


def test_the_list_shows_only_your_projects_in_two_queries(
    api, make_project, viewer, outsider, django_assert_num_queries
):
    ids, client = [make_project(FILES).id for _ in range(3)], api(viewer)
    assert answer(client.read("projects/", name="Other"))["results"] == []
    with django_assert_num_queries(2):
        assert [one["id"] for one in answer(client.read("projects/"))["results"]] == ids[::-1]
    assert answer(api(outsider).read("projects/")) == {"results": [], "next": None}
