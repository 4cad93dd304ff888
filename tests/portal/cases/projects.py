"""The list of projects, and a project's overview, history, files and remote."""

from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from core.verdict import Check, Finding
from services.remotes.models import Remote
from tests.portal.site import FILES, MEND, change, png
from tests.trees import zipped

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
