"""Needs Caddy, Firefox, Chromium and npm: `pytest -m real_deployment`."""

import zipfile

import httpx
import pytest
from playwright.sync_api import expect

from tests.browser import SANDBOX_MILLISECONDS, button, link, upload
from tests.cast import APPROVE, FINISH
from tests.deployed.firefox import firefox
from tests.git_host import TOKEN
from tests.previews.test_in_a_browser import FILES, SCRIPT
from tests.scripted_model import call
from tests.server import wait_for
from tests.trees import zipped
from workspace.errors import PlayproofError
from workspace.git.access import Access

pytestmark = pytest.mark.real_deployment
PLAN = call("propose_plan", summary="Score more.", files=["js/game.js"], unproven="Taste.")
FIX = (PLAN, call("edit", path="js/game.js", old="+= 1", new="+= 5") + FINISH, APPROVE)


def post(team, route, **body):
    return team.server.client.post(f"/api/v1/{route}", json=body).raise_for_status().json()


def is_changed(download):
    with zipfile.ZipFile(download) as game:
        [script] = [name for name in game.namelist() if name.endswith("game.js")]
        return game.read(script).decode() == SCRIPT.replace("+= 1", "+= 5")


def test_a_game_is_imported_changed_played_and_shared(team, visitor, served_model):
    served_model.script(*FIX)
    page = visitor()
    page.goto(team.server.command("link").stdout.split()[-1])
    assert page.url == f"{team.portal}/"
    assert {cookie["secure"] for cookie in page.context.cookies()} == {True}
    page.goto("/projects/import/")
    page.get_by_label("Zip file").set_input_files(upload("Taps.zip", zipped(FILES)))
    button(page, "Import").click()
    # Only the WebSocket makes the page show it.
    expect(page.locator("#verdict .badge")).to_have_text("Passed", timeout=SANDBOX_MILLISECONDS)
    project = page.url

    page.goto(f"{project}tasks/new/?kind=fix")
    page.get_by_label("Request").fill("Score more")
    button(page, "Start task").click()
    button(page, "Approve plan").click(timeout=SANDBOX_MILLISECONDS)
    button(page, "Accept change").click(timeout=SANDBOX_MILLISECONDS)
    with page.expect_download() as download:
        link(page, "Download the game").click()
    assert is_changed(download.value.path())

    page.goto(f"{project}play/")
    visits = page.frame_locator(".pane iframe").locator("#visits")
    expect(visits).to_contain_text("Visit", timeout=SANDBOX_MILLISECONDS)
    button(page, "Create link").click()
    expect(page.locator("#share-link")).to_contain_text(team.portal)
    guest = visitor()
    guest.goto(page.locator("#share-link").inner_text())
    expect(guest.locator("#visits")).to_have_text("Visit 1")
    assert guest.url.startswith("https://") and ".games.localhost:" in guest.url


def test_the_same_in_firefox(team, served_model, tmp_path):
    served_model.script(*FIX)
    (archive := tmp_path / "upload.zip").write_bytes(zipped(FILES))
    (downloads := tmp_path / "downloads").mkdir()
    with firefox(downloads) as page:
        page.send("url", url=team.server.command("link").stdout.split()[-1])
        page.send("url", url=f"{team.portal}/projects/import/")
        page.type("//input[@name='archive']", str(archive))
        page.click("Import")
        page.find("//*[@id='verdict']//*[normalize-space()='Passed']")
        project = page.script("return location.href")
        page.send("url", url=f"{project}tasks/new/?kind=fix")
        page.type("//textarea[@name='request']", "Score more")
        for step in ("Start task", "Approve plan", "Accept change", "Download the game"):
            page.click(step)
        whole = lambda: [one for one in downloads.glob("*.zip") if zipfile.is_zipfile(one)]  # noqa: E731
        assert is_changed(*wait_for(whole, "the download"))

        page.send("url", url=f"{project}play/")
        page.send("frame", id=page.find("//iframe[@src]"))
        page.find("//*[@id='visits'][starts-with(., 'Visit')]")
        page.send("frame", id=None)
        page.click("Create link")
        page.find("//*[@id='share-link'][starts-with(., 'https:')]")
        shared = page.script("return document.getElementById('share-link').textContent")
        page.click("Sign out")
        page.find("//input[@name='password']")
        page.send("url", url=shared)
        page.find("//*[@id='visits'][starts-with(., 'Visit')]")


def test_a_change_is_pushed_over_tls(team, served_model):
    served_model.script(*FIX)
    address = team.host.create(FILES).replace(team.host.url, team.elsewhere)
    remote = {"git_url": address, "token": TOKEN, "delivery": "push"}
    project = post(team, "projects/", name="Tracked", **remote)["id"]
    task = post(team, "tasks/", project=project, kind="fix", request="Score more", approval="auto")
    team.server.task_in(task["id"], "awaiting_acceptance")
    post(team, f"tasks/{task['id']}/candidate/1/accept/")
    team.server.task_in(task["id"], "applied")
    assert team.host.subjects() == ["Score more", "Begin"]


def test_a_certificate_that_nobody_vouches_for_gets_no_token(team, monkeypatch):
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    access = Access.of(f"{team.elsewhere}/team/game.git", "", TOKEN, trusted=True)
    asked = len(team.host.seen)
    with (
        pytest.raises(PlayproofError, match="CERTIFICATE_VERIFY_FAILED"),
        access.request("GET", httpx.URL(access.url), {}),
    ):
        pass
    assert len(team.host.seen) == asked


def test_a_real_provider_signs_in_only_the_invited(team, visitor):
    def sign_on(name):
        page = visitor()
        page.goto("/settings/account/")
        button(page, "Continue with SSO").click()
        page.locator("[name=login]").fill(name)
        page.locator("[name=password]").fill("any")
        button(page, "Sign-in").click()
        button(page, "Continue").click()
        page.wait_for_url(f"{team.portal}/**")
        return page

    post(team, "invitations/", email="artist@example.com")
    expect(sign_on("stranger").get_by_text("You have no invitation")).to_be_visible()
    for _joining_then_returning in range(2):
        page = sign_on("artist")
        expect(page.get_by_text("Connected", exact=True)).to_be_visible()
        expect(page.locator(".topbar")).to_contain_text("artist")
