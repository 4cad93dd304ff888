"""Playing, sharing and recording."""

from services.previews import builds
from tests.portal.site import change

SITE = {"index.html": b"<canvas></canvas>"}


def browser_game(site):
    site.project = site.make_project("web", SITE)


def finish_builds(site, files=SITE):
    for build in site.project.builds.all():
        builds.store_bundle(build, files)


def case_playing_a_revision(site):
    browser_game(site)
    url = f"{site.url}play/"
    site.get(url, "is being built")
    origin = {"Host": f"{site.project.previews.get().label}.localhost"}
    site.get("/", "Open this game from Playproof", user=None, status=403, headers=origin)
    builds.store_failure(site.project.builds.get(), "No entry point.")
    site.get(url, "No entry point.", "Build again")
    finish_builds(site)
    site.get(f"{url}?revision={site.project.head}", "<iframe", "Revision ")
    site.get(f"{site.url}history/", ">Play<")
    site.get(f"{site.url}record/", "Finish recording")
    site.post(f"{site.url}record/", {"action": "try", "steps": "- wait: 1"}, '"pending": true')
    site.set(ALLOWED_HOSTS=["elsewhere"])
    site.get(url, "PLAYPROOF_PREVIEW_DOMAIN", headers={"Host": "elsewhere"})


def case_sharing(site):
    browser_game(site)
    site.get(f"{site.url}play/")
    site.post("/shares/", {"preview": site.project.previews.get().id, "hours": 1, "name": "Jam"})
    site.get(f"{site.url}play/", "Jam · ", "only on this computer")
    site.set(PUBLIC_URL="https://play.example.com", PREVIEW_DOMAIN="games.example.com")
    site.get(f"{site.url}play/", "Anyone with a link")
    site.get("/play/revoked/", "expired or was revoked", user=None, status=404)


def case_playing_a_task(site):
    browser_game(site)
    task = site.task(files={"index.html": b"<canvas>New</canvas>"})
    site.get(f"/tasks/{task.id}/play/", "as soon as there is one")
    site.candidate(task)
    site.page(task, ">Play<")
    site.get(f"/tasks/{task.id}/play/", "Latest candidate of task")
    site.get(f"/tasks/{task.id}/play/?candidate=1", "Candidate 1 of task")
    site.page(change(task, kind="create"), "The game so far")


def case_a_build_that_is_not_played(site):
    site.project = site.make_project("neoforge", {"build.gradle": b""})
    site.get(f"{site.url}play/")
    finish_builds(site, {"mod.jar": b"PK"})
    site.get(f"{site.url}play/", "ready to download")
    site.get(f"{site.url}history/", ">Build<")
    site.page(site.candidate(site.task()).task, ">Build<")
