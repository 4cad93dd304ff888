"""The list of projects, and a project's overview, history, files and remote."""

import re

from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from core.verdict import Check, Finding
from services.projects.covers import store_cover
from services.projects.folders import link_folder
from services.projects.models import Role
from services.remotes.models import Remote
from tests.portal.site import FILES, MEND, change, png
from tests.trees import contents, zipped

CRASH = Finding(
    check="autoplay",
    severity="error",
    file="player.gd",
    line=2,
    message="Null instance.",
    replay="steps:\n- press: jump\n",
)


def case_first_run(site):
    site.get("/", "Welcome to Playproof", "Set a model")
    site.get("/", "Ask an administrator", user="viewer")
    site.set_model()
    site.get("/", "A model is set")


def case_importing(site):
    site.get("/projects/import/", "Zip file")
    files = {f"{game}/{path}": data for game in ("one", "two") for path, data in FILES.items()}
    archive = SimpleUploadedFile("games.zip", zipped(files))
    site.post("/projects/import/", {"archive": archive}, "Which game", status=400)


def case_tiles(site):
    site.make_project(name="Idle")
    site.task("editing"), site.task("blocked")
    site.get("/", "1 needs a person", "1 running", "Nothing is waiting")


def case_overview(site):
    site.project = site.make_project(root="game")
    site.get(site.url, "has not been verified", "No tasks yet", "game/")
    site.get(site.url, "Team", user="viewer")
    site.post(f"{site.url}verify/", {}, "is checking this revision")
    site.project.verifications.update(status="unverified", error="No sandbox.")
    for _ in range(31):
        site.task()
    site.get(site.url, "No sandbox.", "Older")
    site.get(f"{site.url}?page=2", "Newer")
    site.get(f"{site.url}settings/", "Delete this project")


def case_the_picture_of_the_game(site):
    site.set(PICTURES=True)
    for _ in range(2):
        site.get(site.url)
    assert site.project.jobs.get().name == "take_cover"
    store_cover(site.project, site.project.tree_at(site.project.head), b"A picture")
    store_cover(site.project, site.project.tree_at(site.commit(MEND)), None)
    for url in ("/", site.url):
        site.get(re.search(r'"([^"]*cover.webp[^"]*)"', site.get(url))[1], "A picture")


def case_searching_tasks(site):
    def found(query):
        return re.findall(r'href="/tasks/\d+/">([^<]+)', site.get(f"{site.url}?{query}"))

    site.task("blocked", title="Coins vanish", request="In the CAVE")
    jump = site.task("applied", title="Jump higher", kind="feature")
    assert found("words=cave+coins") == found("status=waiting") == ["Coins vanish"]
    assert found(f"words=%23{jump.id}") == found("kind=feature") == ["Jump higher"]
    site.get(f"{site.url}?words=cave&status=ended", "No task matches")


def case_a_new_name_and_a_newer_zip(site):
    def upload(files, *shown, **options):
        archive = SimpleUploadedFile("game.zip", zipped(files))
        site.post(f"{site.url}import/", {"archive": archive}, *shown, **options)

    site.post(f"{site.url}rename/", {"name": " Coin  Rush "}, "<h1>Coin Rush</h1>")
    site.project.refresh_from_db()
    site.commit({"playtests/run.yaml": b"steps: [wait: 1]", "old.gd": b""})
    upload({"index.html": b"<canvas></canvas>"}, "another engine", status=400)
    upload({f"Game 2/{path}": data for path, data in (FILES | MEND).items()}, "Import a newer zip")
    site.project.refresh_from_db()
    held = contents(site.project.tree_at(site.project.head))
    assert held == FILES | MEND | {"playtests/run.yaml": b"steps: [wait: 1]"}


def case_a_game_that_crashes(site):
    checks = [
        Check(name="lint", status="passed"),
        Check(name="build", status="unverified", note="It timed out."),
        Check(name="autoplay", status="failed"),
        *(Check(name=name, status="skipped") for name in ("tests", "playtests")),
    ]
    doubts = [Finding(check="lint", severity="warning", message="Unused.")] * 101
    site.verification(checks=checks, findings=[CRASH, *doubts])
    site.get(site.url, "player.gd:2", "A playtest that replays it", "And 2 more", "Ask for a fix")


def case_history(site):
    head = site.commit(MEND | {"hero.png": png()}, "Faster\n\nTwice as fast.")
    site.get(f"{site.url}history/", "Current", "Revert")
    site.get(f"{site.url}history/changes/?revision={head}", "Twice as fast.", "16 × 16")


def case_files(site):
    long = b"x\n" * 20_001
    files = {"art/hero.png": png(), "a.bin": b"\0", "long": long, "lib/.gitsubmodule": b"0\n"}
    site.commit(files)
    url = f"{site.url}files/"
    site.get(url, "Submodule", "art/")
    site.get(f"{url}?path=lib", "In a submodule")
    site.get(f"{url}?path=art/hero.png", "<figure>")
    site.get(f"{url}?path=a.bin", "not text")
    site.get(f"{url}?path=long", "The rest is too long")
    site.get(f"{site.url}history/changes/", "Show all of this file")
    site.get(f"{site.url}history/changes/?file=long", "Download the patch")


def case_remote(site):
    url = f"{site.url}settings/git/"
    site.get(url, "tracks no remote")
    remote = Remote.objects.create(
        project=site.project, url="https://example.com/game.git", delivery="push", problem="Gone."
    )
    site.get(url, "Not fetched yet", "Gone.")
    change(remote, branch="main", fetched_at=timezone.now(), encrypted_token="x")
    sent = {"author": site.developer, "title": "Faster"}
    site.project.outgoing_changes.create(
        **sent, status="arrived", commit="a" * 40, task=site.task()
    )
    site.project.outgoing_changes.create(
        **sent, status="open", number=7, url="https://example.com/7"
    )
    site.project.outgoing_changes.create(**sent, status="failed", problem="Refused.")
    site.get(url, "A token is stored", "Pull request #7", "Refused.")


def case_a_followed_folder(site):
    link_folder(site.project.memberships.get(role=Role.MAINTAINER).user, site.project, "a" * 64)
    site.get(site.url, "Follows the folder of maintainer", "what that folder last sent")
    site.commit(MEND)
    site.get(site.url, "These wait for the folder")
    site.post(f"{site.url}unfollow/", {}, "follows no folder now")
