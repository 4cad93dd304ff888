"""A project that came from a folder, worked on from both ends."""

import base64

import pytest

from core.verdict import Check, Finding, Verdict
from services.jobs.models import Job
from services.projects.history import advance_head
from services.projects.models import Project, Role
from services.projects.verifications import store_verdict
from services.tasks import requests
from tests.api.support import answer, named, refusal, send_folder, zipped
from tests.media_providers import MediaProviders, figure, png
from tests.trees import contents

KEY, OTHER_KEY = "a" * 64, "b" * 64
LINES = b"one\n\n\n\ntwo\n"
FIRST = {"project.godot": b"config_version=5\n", "story.txt": LINES}


class Folder:
    def __init__(self, client):
        self.client, self.files = client, dict(FIRST)
        made = client.form("projects/", name="Game", archive=zipped(FIRST), folder=KEY)
        self.id = answer(made, 201)["id"]
        self.route = f"projects/{self.id}/folder/"

    @property
    def project(self):
        return Project.objects.get(id=self.id)

    @property
    def head(self):
        return contents(self.project.tree_at(self.project.head))

    def send(self, changes):
        self.files |= changes
        return send_folder(self.client, self.project, self.files, folder=KEY)

    def accept(self, title, changes):
        project = self.project
        tree = project.tree_at(project.head).with_files(changes)
        advance_head(project, tree, title, project.followed_folder.owner)

    def offer(self):
        return answer(self.client.read(self.route, folder=KEY))

    def collect(self, offer):
        self.files |= {one["path"]: base64.b64decode(one["content"]) for one in offer["files"]}
        body = {"folder": KEY, "revision": offer["revision"], "snapshot": offer["snapshot"]}
        assert self.client.send(f"{self.route}collected/", body).status_code == 204


@pytest.fixture
def folder(api, maintainer):
    return Folder(api(maintainer))


def titles(offer):
    return [change["title"] for change in offer["changes"]]


def test_the_studio_repaints_a_sprite_that_the_folder_added(folder, work, monkeypatch):
    order = {"make": "reskin", "name": "hero", "prompt": "Gold", "source": "art/new_hero.png"}
    jobs = f"projects/{folder.id}/asset-jobs/"
    Job.objects.all().delete()  # The first verdict, which needs an engine.
    with MediaProviders() as providers:
        for name, value in providers.environment(image="openai").items():
            monkeypatch.setenv(name, value)
        assert "no file art/new_hero.png" in refusal(folder.client.send(jobs, order), 400)
        folder.send({"art/new_hero.png": png(figure())})
        job = answer(folder.client.send(jobs, order), 201)
        work()
    assert answer(folder.client.read(f"asset-jobs/{job['id']}/"))["state"] == "done"
    assert folder.offer()["state"] == "nothing"
    history = answer(folder.client.read(f"projects/{folder.id}/history/"))["results"]
    assert history[0]["message"] == "From the folder: art/new_hero.png"


def test_the_studio_works_on_a_snapshot_of_a_team_project(api, developer, make_project):
    client, project = api(developer), make_project(FIRST)
    snapshot = send_folder(client, project, FIRST | {"hero.png": png(figure())}, folder=KEY)
    file = named("gold.png", png(figure(colour="gold")))
    [asset] = answer(client.form(f"projects/{project.id}/assets/", files=[file]), 201)["assets"]
    body = {"placements": [{"asset": asset["id"], "replaces": "hero.png"}]}
    place = f"projects/{project.id}/assets/place/"
    assert "no file hero.png" in refusal(client.send(place, body), 400)
    assert answer(client.send(place, body | {"snapshot": snapshot}), 201)["for_folder"]
    order = {"make": "shapes", "name": "box", "snapshot": "c" * 40}
    assert client.send(f"projects/{project.id}/asset-jobs/", order).status_code == 400


def test_accepted_changes_are_offered_once_and_outlive_later_snapshots(folder):
    folder.accept("Capitals", {"story.txt": LINES.replace(b"one", b"One")})
    assert (folder.offer()["state"], titles(folder.offer())) == ("ready", ["Capitals"])
    folder.send({"story.txt": LINES.replace(b"two", b"three")})
    folder.accept("Notes", {"notes.txt": b"Hello"})
    both = FIRST | {"story.txt": b"One\n\n\n\nthree\n", "notes.txt": b"Hello"}
    assert folder.head == both
    offer = folder.offer()
    assert titles(offer) == ["Capitals", "Notes"]

    folder.accept("Late", {"late.txt": b"After the offer"})
    folder.collect(offer)
    assert folder.files == both
    assert titles(folder.offer()) == ["Late"]
    folder.collect(folder.offer())
    folder.send({"story.txt": LINES})
    assert (folder.head, folder.offer()["changes"]) == (folder.files, [])


def test_a_client_that_died_before_confirming_is_not_offered_the_change_again(folder):
    for word in (b"One", b"ONE"):
        folder.accept("Capitals", changed := {"story.txt": LINES.replace(b"one", word)})
    late = folder.offer()
    folder.send(changed | {"mine.txt": b"Mine"})
    assert (folder.head, folder.offer()["changes"]) == (folder.files, [])
    folder.collect(late)
    assert not folder.offer()["changes"]
    assert not folder.project.tasks.exists()


def test_changes_that_break_the_folders_new_edits_say_so(folder):
    folder.accept("Notes", {"notes.txt": b"Hello"})
    alone = folder.send({"mine.txt": b"Mine"})
    assert folder.offer()["state"] == "checking"

    def judge(*, inherited):
        for one in folder.project.verifications.all():
            error = Finding(check="build", severity="error", message="No", file="mine.txt")
            found = [error] * (inherited or one.tree != alone)
            checks = [Check(name="build", status="failed" if found else "passed")]
            names = {"engine": "godot", "tree": one.tree, "verifier": "", "toolchain": ""}
            store_verdict(one, Verdict(**names, checks=checks, findings=found))
        return folder.offer()["state"]

    assert (judge(inherited=False), judge(inherited=True)) == ("breaks", "ready")


def test_a_change_that_conflicts_is_kept_whole_as_a_task_and_the_others_stay(folder, maintainer):
    folder.accept("Capitals", {"story.txt": LINES.replace(b"one", b"One"), "half.txt": b"Half"})
    folder.accept("Notes", {"notes.txt": b"Hello"})
    folder.send({"story.txt": LINES.replace(b"one", b"uno")})
    assert folder.head == folder.files | {"notes.txt": b"Hello"}
    assert titles(folder.offer()) == ["Notes"]
    task = folder.project.tasks.get()
    assert (task.state, task.title, task.conflicts) == ("blocked", "Capitals", ["story.txt"])

    task = requests.resume(maintainer, task.id)
    assert contents(task.working_tree) == folder.head | {"half.txt": b"Half"}
    assert "+One" in task.notes.get().text


def test_nobody_elses_snapshot_moves_a_project(folder, api, maintainer, developer, make_project):
    changed, project = FIRST | {"story.txt": b"Changed"}, folder.project
    project.memberships.create(user=developer, role=Role.MAINTAINER)
    send_folder(api(developer), project, changed, folder=KEY)
    assert not answer(api(developer).read(folder.route, folder=KEY))["follows"]
    send_folder(folder.client, project, changed, folder=OTHER_KEY)
    send_folder(folder.client, project, changed)
    assert folder.head == FIRST

    Project.objects.update(allow_self_approval=False)
    snapshot = folder.send(changed)
    body = {"folder": KEY, "snapshot": snapshot}
    assert "second person" in refusal(folder.client.send(folder.route, body, "PUT"), 400)
    Project.objects.update(allow_self_approval=True)
    project.memberships.filter(user=maintainer).update(role=Role.DEVELOPER)
    folder.send(changed)
    assert folder.head == FIRST

    ours = make_project(FIRST)
    send_folder(folder.client, ours, changed, folder=KEY)
    assert Project.objects.get(id=ours.id).head == ours.head


def test_an_older_project_starts_to_follow_without_losing_what_it_accepted(folder):
    folder.accept("Notes", {"notes.txt": b"Hello"})
    assert folder.client.send(folder.route, method="DELETE").status_code == 204
    body = {"folder": KEY, "snapshot": folder.send({"mine.txt": b"Mine"})}
    assert "mine.txt" not in folder.head
    assert not answer(folder.client.read("projects/", folder=KEY))["results"]

    assert folder.client.send(folder.route, body, "PUT").status_code == 204
    assert folder.head == folder.files | {"notes.txt": b"Hello"}
    assert titles(folder.offer()) == ["Notes"]
    [found] = answer(folder.client.read("projects/", folder=KEY))["results"]
    assert found["id"] == folder.id
