"""Real builds, played through the portal in Chromium."""

import re
import zipfile

import pytest
from playwright.sync_api import expect

from tests.browser import button, link, snap
from tests.scripted_model import call
from tests.server import wait_for
from tests.trees import zipped

PAGE = """<!doctype html>
<title>Taps</title>
<body style="background: #14213d; color: #fff; font: 64px sans-serif; text-align: center">
<h1>Taps</h1><p id="score">0</p><p id="visits"></p>
<script src="/js/game.js"></script>"""
SCRIPT = """let score = 0;
const LIBRARY = "https://cdn.example/library.js";
localStorage.visits = Number(localStorage.visits ?? 0) + 1;
document.getElementById("visits").textContent = `Visit ${localStorage.visits}`;
addEventListener("keydown", () => (document.getElementById("score").textContent = score += 1));
"""
FILES = {
    "index.html": PAGE,
    "js/game.js": SCRIPT,
    ".env": "KEY=secret",
    "notes.txt": "Hidden",
    "playproof.yaml": "hidden: [notes.txt]\nautoplay: {seconds: 1}",
}


@pytest.fixture(scope="module")
def project_id(portal_server):
    files = {"archive": ("taps.zip", zipped(FILES))}
    made = portal_server.client.post("/api/v1/projects/", data={"name": "Taps"}, files=files)
    return made.raise_for_status().json()["id"]


def game_in(page, pane=0):
    return page.locator(".pane").nth(pane).frame_locator("iframe")


def tap(game):
    expect(game.locator("#visits")).to_contain_text("Visit")

    def focused():
        # From outside, since Playwright misplaces clicks within a scaled frame.
        game.owner.click()
        return game.locator("body").evaluate("() => document.hasFocus()")

    # The frame has a process of its own, which a key can reach before the focus does.
    wait_for(focused, "the game to have the focus")
    game.owner.page.keyboard.press("x")


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_a_game_keeps_its_storage_and_cannot_use_the_viewers_sign_in(
    portal, portal_server, project_id, host
):
    home = f"http://{host}:{portal_server.port}"
    portal.goto(portal_server.sign_in_link().replace("127.0.0.1", host))
    portal.goto(f"{home}/projects/{project_id}/")
    link(portal, "Play").click()
    game = game_in(portal)
    expect(game.locator("#visits")).to_contain_text("Visit")
    visits = int(game.locator("#visits").inner_text().split()[1])
    button(portal, "Restart").click()
    expect(game.locator("#visits")).to_have_text(f"Visit {visits + 1}")

    # In a tab of its own, and with no policy to stop it first.
    context = portal.context.browser.new_context(
        bypass_csp=True, storage_state=portal.context.storage_state()
    )
    tab = context.new_page()
    tab.goto(home + link(portal, "Open in a tab").get_attribute("href"))
    reached = tab.evaluate(
        """async ([home, id]) => {
        document.cookie = "planted=1; domain=localhost";
        const credentials = "include", tried = (promise) => promise.then(() => true, () => false);
        const body = new URLSearchParams({ name: "Taps" });
        await fetch(`${home}/projects/${id}/delete/`, { method: "POST", mode: "no-cors", credentials, body });
        const socket = new WebSocket(`${home.replace("http", "ws")}/ws/projects/${id}/`);
        return [
            await tried(new Promise((open, fail) => Object.assign(socket, { onopen: open, onerror: fail }))),
            await tried(fetch(`${home}/api/v1/projects/`, { credentials })),
            await tried(navigator.serviceWorker.register("/js/game.js")),
            (await fetch("/.env")).ok, (await fetch("/notes.txt")).ok, document.cookie,
        ];}""",  # noqa: E501
        [home, project_id],
    )
    assert not any(reached), reached
    assert context.request.get(f"{home}/api/v1/projects/{project_id}/").ok
    context.close()


def test_a_game_loads_its_library_and_reaches_no_other_host(portal, project_id):
    page, asked = portal.context.new_page(), []

    def answer(route):
        asked.append(route.request.url)
        headers = {"Access-Control-Allow-Origin": "*", "Content-Type": "text/javascript"}
        route.fulfill(body="export const name = 'library';", headers=headers)

    page.route(re.compile(r"^https://"), answer)
    page.goto(f"/projects/{project_id}/play/")
    expect(game_in(page).locator("#visits")).to_contain_text("Visit")
    body = game_in(page).locator("body")
    assert body.evaluate("async () => (await import(LIBRARY)).name") == "library"
    body.evaluate("() => fetch('https://elsewhere.example/', {method: 'POST'}).catch(() => {})")
    expect(page.locator("[data-blocked]")).to_contain_text("reaching https://elsewhere.example.")
    snap(page, "play-blocked")
    with page.expect_console_message(lambda line: "frame-src" in line.text):
        body.evaluate("() => void setTimeout(() => (location = 'https://elsewhere.example/'))")
    assert asked == ["https://cdn.example/library.js"]
    page.close()


def test_the_build_is_downloaded_and_shared(portal, portal_server, chromium, project_id):
    portal.goto(f"/projects/{project_id}/play/")
    with portal.expect_download() as download:
        link(portal, "Download build").click()
    names = set(zipfile.ZipFile(download.value.path()).namelist())
    assert names & {*FILES} - {"playproof.yaml"} == {"index.html", "js/game.js"}

    button(portal, "Create link").click()
    expect(button(portal, "Revoke")).to_be_visible()
    guest = chromium.new_context().new_page()
    guest.goto(portal.locator("#share-link").inner_text())
    expect(game_in(guest).locator("#visits")).to_have_text("Visit 1")
    tab = guest.context.new_page()
    tab.goto(portal_server.url + link(guest, "Open in a tab").get_attribute("href"))
    expect(tab.locator("#visits")).to_contain_text("Visit")
    snap(portal, "play")
    button(portal, "Revoke").click()
    expect(button(portal, "Revoke")).to_be_hidden()
    assert (guest.reload().status, tab.reload().status) == (404, 403)
    guest.context.close()


def test_a_candidate_plays_beside_the_revision_and_reloads_as_it_changes(
    portal, portal_server, served_model, project_id
):
    def scoring(old, new):
        edit = call("edit", path="js/game.js", old=f"+= {old}", new=f"+= {new}")
        review = call("submit_review", approve=True, findings=[])
        return edit + call("finish", summary="Scores more."), review

    plan = call("propose_plan", summary="Score more.", files=["js/game.js"], unproven="Taste.")
    served_model.script(plan, *scoring(1, 5), *scoring(5, 10))
    client = portal_server.client
    body = {"project": project_id, "kind": "fix", "request": "Score more", "approval": "auto"}
    task = client.post("/api/v1/tasks/", json=body).json()["id"]
    portal_server.task_in(task, "awaiting_acceptance")
    portal.goto(f"/tasks/{task}/")
    link(portal, "Play").click()
    current, candidate = game_in(portal), game_in(portal, 1)
    for game, score in ((current, "1"), (candidate, "5")):
        tap(game)
        expect(game.locator("#score")).to_have_text(score)
    snap(portal, "side-by-side")

    changes = f"/api/v1/tasks/{task}/candidate/1/request-changes/"
    client.post(changes, json={"feedback": "Ten."}).raise_for_status()
    expect(candidate.locator("#visits")).to_have_text("Visit 2")
    tap(candidate)
    expect(candidate.locator("#score")).to_have_text("10")
    expect(current.locator("#score")).to_have_text("1")


def test_a_guest_reports_a_bug_and_its_replay_has_their_saves(portal_server, chromium, project_id):
    client = portal_server.client
    preview = client.post(f"/api/v1/projects/{project_id}/preview/").json()["id"]
    guest = chromium.new_page()
    guest.goto(client.post(f"/api/v1/previews/{preview}/shares/").json()["url"])
    expect(game_in(guest).locator("#visits")).to_have_text("Visit 1")
    button(guest, "Restart").click()
    expect(game_in(guest).locator("#visits")).to_have_text("Visit 2")
    for score in "12":
        tap(game_in(guest))
        expect(game_in(guest).locator("#score")).to_have_text(score)
    button(guest, "Report a bug here").click()
    guest.get_by_label("What went wrong?").fill("Two is too few.")
    snap(guest, "guest-report")
    button(guest, "Send the report").click()
    expect(guest.get_by_text("Your report has gone to the team.")).to_be_visible()
    guest.close()
    replayed = wait_for(lambda: client.get("/api/v1/reports/1/").json()["replayed"], "the replay")
    assert (replayed["problem"], replayed["values"]["score"]) == ("", 2)
    assert client.get("/api/v1/reports/1/").json()["route"]["saves"] == {"visits": "1"}
    assert client.get("/api/v1/reports/1/picture/").headers["Content-Type"].startswith("image/")


def test_recorded_play_becomes_a_verified_playtest(portal, portal_server, project_id):
    portal.set_viewport_size({"width": 1280, "height": 800})
    portal.goto(f"/projects/{project_id}/play/")
    expect(portal.locator(".pane.playing")).to_be_visible()
    expect(portal.locator(".screen")).to_be_in_viewport(ratio=1)
    link(portal, "Record a playtest").click()
    assert "revision=" in portal.url
    game = game_in(portal)
    for _ in range(3):
        tap(game)
    # A change that lands meanwhile must not restart the game.
    newer = {"archive": ("taps.zip", zipped(FILES | {"README.md": "Newer"}))}
    head = portal_server.client.post(f"/api/v1/projects/{project_id}/import/", files=newer)
    assert head.json()["head"] not in portal.url
    portal.evaluate("import('/static/portal/regions.js').then(({ refresh }) => refresh())")
    assert game.locator("body").evaluate("document.compatMode") == "CSS1Compat"
    button(portal, "Finish recording").click()
    expect(portal.get_by_label("Steps")).not_to_have_value("")
    portal.get_by_label("What must be true then").fill("score > 5")
    portal.get_by_label("Name").fill("Three taps score three")
    button(portal, "Save as a playtest").click()
    expect(portal.locator("[data-fails]")).to_contain_text("score is 3")
    button(portal, "score == 3").click()
    expect(portal.get_by_text("That is true after your steps.")).to_be_visible()
    snap(portal, "record")
    button(portal, "Save as a playtest").click()
    portal.wait_for_url("**/tasks/*/")
    task = portal_server.task_in(int(portal.url.split("/")[-2]), "awaiting_acceptance")
    [case] = task["candidate"]["verdict"]["cases"]
    assert (case["file"], case["passed"]) == ("playtests/three-taps-score-three.yaml", True)


def test_a_full_recording_stops_the_game_and_keeps_every_step(portal, project_id):
    portal.goto(f"/projects/{project_id}/record/")
    game = game_in(portal)
    expect(game.locator("#visits")).to_contain_text("Visit")
    # Not sooner: the page asks that address too, while the game is being built.
    portal.route("**/record/*", lambda route: route.fulfill(json={"problem": "", "offers": []}))
    # Only a gamepad can be moved by a script so that the recorder believes it.
    game.locator("body").evaluate("""() => {
        let now = 0;
        const button = () => ({ pressed: Boolean(now), value: now });
        navigator.getGamepads = () => {
            now = 1 - now;
            return [{ axes: Array(4).fill(now), buttons: Array.from({ length: 17 }, button) }];
        };
    }""")
    expect(portal.get_by_text("The recording is full")).to_be_visible(timeout=300_000)
    assert portal.get_by_label("Steps").input_value().count("- ") >= 9000
