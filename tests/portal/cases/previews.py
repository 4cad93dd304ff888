"""Playing, sharing and recording."""

import json

from django.core.files.uploadedfile import SimpleUploadedFile

from services.previews import builds, reports, shares, streams
from services.previews.reports import Replayed
from tests.portal.site import MEND, change, png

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
    preview, page = site.project.previews.get(), {"user": None, "headers": {"Accept": "text/html"}}
    url = f"/play/{shares.create_share(site.admin, preview.id, 1)[1]}/"
    site.get(url, "is being built", user=None, headers={"X-Portal-Refresh": "1"})
    builds.store_failure(site.project.builds.get(), "secret.js is broken.")
    assert "secret.js" not in site.get(url, "There is no build", **page)
    site.get("/play/revoked/", "expired or was revoked", user=None, status=404)


def case_playing_a_task(site):
    browser_game(site)
    task = site.task(files={"index.html": b"<canvas>New</canvas>"})
    site.get(f"/tasks/{task.id}/play/", "as soon as there is one")
    site.candidate(task)
    site.page(task, ">Play<")
    site.get(f"/tasks/{task.id}/play/", "Latest candidate of task")
    site.get(f"/tasks/{task.id}/play/?candidate=1", "Candidate 1 of task", "Play both")
    site.get(f"/tasks/{task.id}/play/?in_step=1", "<canvas", "the same inputs")
    site.page(change(task, kind="create"), "The game so far")


def case_a_build_that_is_not_played(site):
    site.project = site.make_project("neoforge", {"build.gradle": b""})
    site.get(f"{site.url}play/")
    finish_builds(site, {"mod.jar": b"PK"})
    site.get(f"{site.url}play/", "ready to download")
    site.get(f"{site.url}history/", ">Build<")
    site.page(site.candidate(site.task()).task, ">Build<")


def case_a_streamed_game_and_its_builds(site):
    site.get(f"{site.url}play/", "<canvas", "with no sound", "Reopen with saves")
    streams.start(streams.new_line(), site.admin, [site.project.previews.get()])
    site.get("/queue/", "Live play")
    site.get(f"{site.url}play/?target=linux", "Current revision · Linux", "is being built")
    site.get(f"{site.url}record/", "Report a bug here", status=400)
    site.set(PUBLIC_URL="https://play.example.com")
    site.get(f"{site.url}play/", "none of its files")


def case_reports(site):
    task = site.candidate(site.task(files=MEND)).task
    site.get(f"/tasks/{task.id}/play/")
    preview = task.previews.get()
    form = {"receipt": reports.receipt_for(preview, task.tree), "text": "It floats."}
    secret = shares.create_share(site.admin, preview.id, 1, "Jam")[1]
    site.get(f"/play/{secret}/", "gone to the team", user=None)
    site.post(f"/play/{secret}/reports/", form, user=None)
    url = f"/reports/{site.project.reports.get().id}/"
    site.get(f"{site.url}bugs/", "It floats.", "A guest (Jam)")
    site.get("/queue/inbox/", "It floats.", "Coin Dash ·")
    site.get(url, "no replay", "Send it to that task")
    site.get(url, "waits for a developer", user="viewer")
    site.post(f"{url}steer/", {"action": "discard"})

    form |= {"route": json.dumps({"steps": [{"wait": 9}]})}
    site.post(
        f"/previews/{preview.id}/reports/", form | {"picture": SimpleUploadedFile("a", png())}
    )
    url = f"/reports/{(report := site.project.reports.get()).id}/"
    change(task, state="discarded")
    site.get(url, "Replaying the inputs", "wait: 9", "Fix this")
    reports.store_replay(report, Replayed(values={"score": 2.0}))
    site.get(url, "raised no error", "score")
    reports.store_replay(report, Replayed(problem="It quit.", errors=["coin.gd:3 Null"]))
    site.post(f"{url}steer/", {"action": "keep"})
    site.get(url, "It quit.", "coin.gd:3", "Add the playtest")
