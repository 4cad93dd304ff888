"""Previews over HTTP. Builds are stored by hand here; test_in_a_browser.py makes real ones."""

import io
import json
import zipfile
from datetime import timedelta
from urllib.parse import urlsplit

import pytest
from django.test import Client
from django.utils import timezone

from core.engines import ENGINES
from core.engines.base import SITE_FILE
from core.engines.browser.settings import BrowserSettings
from services.jobs.models import Job
from services.previews import builds, previews
from services.previews.models import Build, Share
from services.projects import history
from services.tasks.changes import propose_change
from services.tasks.models import Task
from services.team.credentials import issue_token
from tests.cast import commit
from tests.trees import contents
from web.previews import passes
from workspace.errors import BadInput

PAGE = b"<!-- one -->\n<!DOCTYPE html><p>Game"
SITE = {"index.html": PAGE, "js/game.mjs": b"0123456789", "levels/index.html": b"Levels"}
AS_PAGE = {"Accept": "text/html"}


class Visitor:
    """A browser, with one jar of cookies for the portal and another for the game."""

    def __init__(self, user=None):
        self.portal, self.game = Client(HTTP_HOST="localhost:7529"), None
        if user:
            self.portal.force_login(user)

    def enter(self, url):
        self.entrance = urlsplit(self.portal.get(url)["Location"])
        self.game = Client(HTTP_HOST=self.entrance.netloc)
        self.game.get(f"{self.entrance.path}?{self.entrance.query}")
        return self

    def get(self, path="/", **headers):
        return self.game.get(path, headers=headers)


def api(user, method, path, **body):
    headers = {"Authorization": f"Bearer {issue_token(user, 'Tests')}"}
    client = Client(HTTP_HOST="localhost:7529", headers=headers)
    return client.generic(method, f"/api/v1/{path}", json.dumps(body), "application/json")


def finish_build(files):
    builds.store_bundle(Build.objects.get(status="building"), files)


@pytest.fixture
def game(make_project):
    return make_project({"index.html": PAGE}, "web")


@pytest.fixture
def preview(game, viewer):
    asked = api(viewer, "POST", f"projects/{game.id}/preview/").json()
    finish_build(SITE)
    return asked


@pytest.fixture
def member(preview, viewer):
    return Visitor(viewer).enter(preview["url"])


@pytest.fixture
def share(preview, developer):
    return api(developer, "POST", f"previews/{preview['id']}/shares/", hours=1).json()


def test_a_build_is_served_as_a_static_host_would(member):
    assert member.get().content == PAGE
    script = member.get("/js/game.mjs")
    assert script["Content-Type"] == "text/javascript; charset=utf-8"
    assert member.get("/js/game.mjs", If_None_Match=script["ETag"]).status_code == 304
    assert member.get("/levels")["Location"] == "/levels/"
    assert member.get("/levels/").content == b"Levels"
    for path in ("/missing", "/js/", "/js/../index.html", "/%00", "/%ff"):
        assert member.get(path).status_code == 404, path
    assert member.game.post("/").status_code == 405
    assert member.get("/js/game.mjs", Service_Worker="script").status_code == 403


@pytest.mark.parametrize(
    ("asked", "status", "content"),
    [
        ("bytes=0-0", 206, b"0"),
        ("bytes=7-", 206, b"789"),
        ("bytes=-2", 206, b"89"),
        ("bytes=8-99", 206, b"89"),
        ("bytes=10-", 416, b""),
        ("lines=1", 200, b"0123456789"),
    ],
)
def test_sound_can_be_sought(member, asked, status, content):
    response = member.get("/js/game.mjs", Range=asked)
    assert (response.status_code, response.content) == (status, content)


def test_a_page_of_many_comments_and_no_doctype_is_served(game, viewer):
    preview = api(viewer, "POST", f"projects/{game.id}/preview/").json()
    finish_build({"index.html": (page := b"<!-- a --> " * 10_000)})
    assert Visitor(viewer).enter(preview["url"]).get(**AS_PAGE).content.endswith(page)


def test_nothing_of_the_portal_answers_at_a_games_origin(member, viewer):
    member.game.force_login(viewer)
    for path in ("/api/v1/projects/", "/sign-in/", "/static/portal/portal.js", "/healthz"):
        assert member.get(path).status_code == 404


def test_a_game_reaches_only_the_hosts_that_accepted_files_name(game, developer):
    commit(
        game,
        {
            "index.html": '<script src="https://cdn.example/a.js"></script><img src=//art.example>',
            "js/game.js": 'new WebSocket("wss://rooms.example:8443"); // https://comment.example',
            "js/engine.min.js": '"https://maker.example"',
            "private.js": '"https://hidden.example"',
            "playproof.yaml": "hidden: private.js\nbrowser:\n"
            "  hosts: ['*.listed.example', 'HTTPS://Pasted.example/x']\n"
            "  copies: {'https://copied.example/': js/}",
        },
    )
    task = propose_change(developer, game.id, "Change", {"new.js": b'"https://added.example"'})
    preview = api(developer, "POST", f"tasks/{task.id}/preview/").json()
    finish_build({"index.html": b'<script src="https://added.example/a.js"></script>'})
    policy = Visitor(developer).enter(preview["url"]).get()["Content-Security-Policy"]
    sources = policy.partition(";")[0].split()
    hosts = ["*.listed", "pasted", "copied", "cdn", "art"]
    assert [one for one in sources if one.startswith("https")] == [
        *(f"https://{host}.example" for host in hosts),
        "https://rooms.example:8443",
    ]
    assert "wss://rooms.example:8443" in sources and "wss:" not in sources


@pytest.mark.parametrize("host", ["*", "*.com", "https:", "a.example; script-src *", "http://a.io"])
def test_a_host_that_would_widen_the_policy_is_refused(host):
    with pytest.raises(BadInput, match="give a host such as"):
        BrowserSettings.parse(json.dumps({"browser": {"hosts": [host]}}).encode())


def test_knowing_the_address_is_not_enough(member, preview, outsider):
    assert Client(HTTP_HOST=member.entrance.netloc).get("/").status_code == 403
    assert Visitor(outsider).portal.get(preview["url"]).status_code == 404
    assert "/sign-in/" in Visitor().portal.get(preview["url"])["Location"]
    for path in ("", "download/"):
        assert api(outsider, "GET", f"previews/{preview['id']}/{path}").status_code == 404


def test_a_ticket_is_short_lived_and_no_cookie(preview, viewer, member, monkeypatch):
    member.game.cookies["playproof-pass"] = member.entrance.query.removeprefix("ticket=")
    assert member.get().status_code == 403
    monkeypatch.setitem(passes.SECONDS, "ticket", -1)
    assert Visitor(viewer).enter(preview["url"]).get().status_code == 403


@pytest.mark.parametrize("ending", ["sign out", "leave", "new password"])
def test_play_ends_with_the_members_access(member, viewer, ending):
    if ending == "sign out":
        member.portal.logout()
    elif ending == "leave":
        viewer.memberships.all().delete()
    else:
        viewer.set_password("another one")
        viewer.save()
    assert member.get("/js/game.mjs").status_code == 403


@pytest.mark.parametrize("ending", ["revoke", "expire", "demote"])
def test_a_share_link_needs_no_account_until_it_ends(share, developer, maintainer, ending):
    guest = Visitor().enter(share["url"])
    assert guest.get().content == PAGE
    if ending == "revoke":
        assert api(maintainer, "DELETE", f"shares/{share['id']}/").status_code == 204
    elif ending == "expire":
        Share.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    else:
        developer.memberships.update(role=1)
    assert guest.get().status_code == 403
    assert guest.portal.get(share["url"]).status_code == 404


def test_a_share_link_opens_one_preview_only(share, game, viewer):
    pinned = api(viewer, "POST", f"projects/{game.id}/preview/", revision=game.head).json()
    other, guest = Visitor(viewer).enter(pinned["url"]), Visitor().enter(share["url"])
    other.game.cookies = guest.game.cookies
    assert other.get().status_code == 403


def test_only_developers_share(share, preview, game, viewer, developer):
    assert api(viewer, "POST", f"previews/{preview['id']}/shares/").status_code == 403
    assert api(viewer, "DELETE", f"shares/{share['id']}/").status_code == 403
    assert api(developer, "POST", f"previews/{preview['id']}/shares/", hours=721).status_code == 400
    [listed] = api(developer, "GET", f"projects/{game.id}/shares/").json()["results"]
    assert listed | {"url": share["url"]} == share != listed


def test_a_game_in_play_keeps_its_build_until_the_page_loads_again(member, game):
    member.get(**AS_PAGE)
    commit(game, {"index.html": "Two"})
    script = b'<script src="/.playproof/first.js"></script>'
    assert member.get(**AS_PAGE).content == PAGE.replace(b"<p>", script + b"<p>")
    finish_build({"index.html": b"Two"})
    assert member.get("/js/game.mjs").status_code == 200
    assert member.get(**AS_PAGE).content == script + b"Two"


def test_a_build_waits_behind_verdicts_and_can_be_tried_again(game, developer):
    task = propose_change(developer, game.id, "Change", {"index.html": b"Two"})
    preview = api(developer, "POST", f"tasks/{task.id}/preview/", candidate=1).json()
    assert (preview["build"], preview["tree"]) == ("building", task.candidate.tree)
    assert Job.objects.order_by("-priority").last().name == "build_game"
    assert Visitor(developer).enter(preview["url"]).get().status_code == 503
    builds.store_failure(Build.objects.get(), "No registry.")
    refusal = api(developer, "GET", f"previews/{preview['id']}/download/")
    assert (refusal.status_code, refusal.json()["detail"]) == (409, "No registry.")
    again = api(developer, "POST", f"previews/{preview['id']}/rebuild/").json()
    assert (again["build"], again["error"]) == ("building", "")
    assert api(developer, "POST", f"tasks/{task.id}/preview/", candidate=2).status_code == 404


def test_a_site_keeps_its_base_path_and_its_zip_holds_only_safe_names(game, viewer):
    preview = api(viewer, "POST", f"projects/{game.id}/preview/").json()
    unfit = dict.fromkeys(["..\\up.js", ".env", ".git/config"], b"x")
    finish_build({"go.html": PAGE, SITE_FILE: b'{"base": "/app/", "page": "go.html"}', **unfit})
    member = Visitor(viewer).enter(preview["url"])
    assert member.get()["Location"] == "/app/go.html"
    assert (member.get("/app/go.html").content, member.get("/go.html").status_code) == (PAGE, 404)
    archive = api(viewer, "GET", f"previews/{preview['id']}/download/").getvalue()
    assert zipfile.ZipFile(io.BytesIO(archive)).namelist() == ["go.html"]


def test_a_build_that_is_no_site_is_just_a_download(game, developer, monkeypatch):
    monkeypatch.setattr(ENGINES["web"], "previewable", False)
    preview = api(developer, "POST", f"projects/{game.id}/preview/").json()
    finish_build({"libs/mod-1.0.jar": b"jar"})
    response = api(developer, "GET", f"previews/{preview['id']}/download/")
    assert (response.getvalue(), preview["url"]) == (b"jar", None)
    assert 'filename="mod-1.0.jar"' in response["Content-Disposition"]
    assert api(developer, "POST", f"previews/{preview['id']}/shares/").status_code == 400
    page = Visitor(developer).portal.get(f"/projects/{game.id}/play/").text
    assert "Download build" in page and "<iframe" not in page


def test_a_godot_game_is_built_only_for_a_target_that_is_asked_for(project, developer):
    def preview(**chosen):
        return api(developer, "POST", f"projects/{project.id}/preview/", **chosen).json()

    streamed = preview()
    assert (streamed["build"], Job.objects.exists()) == (None, False)
    assert Visitor(developer).portal.get(streamed["url"]).url == f"/projects/{project.id}/play/"
    refusal = api(developer, "GET", f"previews/{streamed['id']}/download/").json()
    assert "web, windows, macos, linux" in refusal["detail"]
    assert "no such kind" in preview(target="toaster")["detail"]

    linux = preview(target="linux")
    finish_build({"game.x86_64": b"\x7fELF", "game.pck": b"GDPC"})
    archive = api(developer, "GET", f"previews/{linux['id']}/download/").getvalue()
    entries = zipfile.ZipFile(io.BytesIO(archive)).infolist()
    assert [one.external_attr >> 16 & 0o777 for one in entries] == [0o644, 0o755]
    web = preview(target="web")
    finish_build(SITE)
    assert (linux["url"], Visitor(developer).enter(web["url"]).get().content) == (None, PAGE)


def test_a_team_is_told_to_set_a_domain(preview, game, viewer, settings):
    settings.PUBLIC_URL, settings.ALLOWED_HOSTS = "https://team.test", ["team.test"]
    portal = Client(HTTP_HOST="team.test")
    portal.force_login(viewer)
    assert "PLAYPROOF_PREVIEW_DOMAIN" in portal.get(f"/projects/{game.id}/play/").text
    settings.PREVIEW_DOMAIN = "games.test"
    entrance = urlsplit(portal.get(f"/previews/{preview['id']}/")["Location"])
    assert (entrance.scheme, entrance.netloc[32:]) == ("https", ".games.test")
    entered = Client(HTTP_HOST=entrance.netloc).get(f"{entrance.path}?{entrance.query}")
    assert entered["Set-Cookie"].startswith("__Host-") and not entered.cookies
    assert entered["Content-Security-Policy"].endswith("frame-ancestors 'self' https://team.test")


@pytest.mark.parametrize(
    ("steps", "expectation", "message"),
    [
        ("", "true", "Nothing is recorded"),
        ("- wait: 1", " ", "no `expect` step"),
        ("- jump: 1", "true", "step 1"),
        ("- [", "true", "The recording"),
    ],
)
def test_a_bad_recording_is_refused_with_the_reason(game, developer, steps, expectation, message):
    fields = {"name": "Jump", "steps": steps, "expectation": expectation}
    response = Visitor(developer).portal.post(f"/projects/{game.id}/record/", fields)
    assert response.status_code == 400 and message in response.text


def test_a_recording_never_replaces_a_playtest(game, developer):
    commit(game, {"playtests/Jump-跳.yaml": "old"})
    fields = {"name": "Jump: 跳", "steps": "- hold: 'Space'\r\n", "expectation": "y < 0 && a['b']"}
    assert api(developer, "POST", f"projects/{game.id}/recordings/", **fields).status_code == 201
    assert contents(Task.objects.get().working_tree)["playtests/jump-跳-2.yaml"].decode() == (
        "name: 'Jump: 跳'\nsteps:\n  - hold: Space\n  - expect: y < 0 && a['b']\n    within: 60\n"
    )


def test_an_old_revisions_preview_loses_what_is_hidden_later(game, developer, viewer):
    commit(game, {"contract.txt": "Terms"})
    preview = previews.revision_preview(viewer, game.id, game.head)
    builds.store_bundle(previews.follow(preview), {"contract.txt": b"Terms"})
    assert previews.follow(preview).status == "ready" and preview.files

    hiding = game.tree_at(game.head).with_files({"playproof.yaml": b"hidden: [contract.txt]"})
    history.advance_head(game, hiding, "Hide", developer)
    preview = previews.preview_for(viewer, preview.id)
    built_from = game.repository.tree(previews.follow(preview).tree)
    assert not preview.files and "contract.txt" not in built_from and "index.html" in built_from
