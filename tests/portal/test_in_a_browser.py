"""The portal as a person uses it: real browser, server and sandbox, with a scripted model."""

import re
import threading
import zipfile

import pytest
from playwright.sync_api import expect

from tests.browser import SANDBOX_MILLISECONDS, button, game_files, link, snap, upload
from tests.cast import CRASHING_JUMP, JUMP, crashing_game
from tests.scripted_model import USAGE, call, held, say
from tests.trees import zipped
from workers.llm.replay import Response, stream


@pytest.fixture(scope="module")
def project(portal_server):
    files = {"archive": ("game.zip", zipped(game_files()))}
    created = portal_server.client.post("/api/v1/projects/", data={"name": "Shared"}, files=files)
    return created.raise_for_status().json()["id"]


def start_task(page, project, kind, request):
    page.goto(f"/projects/{project}/tasks/new/?kind={kind}")
    page.get_by_label("Request").fill(request)
    button(page, "Start task").click()
    page.wait_for_url(re.compile(r"/tasks/\d+/"))
    return page.url.split("/")[-2]


def numbers_shown(page):
    return page.locator(".entry").evaluate_all("all => all.map(one => +one.dataset.number)")


def test_a_crashing_game_is_imported_fixed_and_downloaded(portal, served_model, portal_server):
    good, broken = game_files(), crashing_game()
    served_model.script(
        say("The verdict points at `player.gd`, so I will start there.", reasoning="Line 12.")
        + call("read", path="player.gd"),
        call(
            "propose_plan",
            summary="Line 12 asks for a node `Body` that the player does not have, so a jump "
            "crashes. Set the player's own velocity.",
            files=["player.gd"],
        ),
        call("edit", path="player.gd", old=CRASHING_JUMP, new=JUMP) + call("verify"),
        call("finish", summary="A jump sets the player's own `velocity` again."),
        call("submit_review", approve=True, findings=[]),
    )
    portal.goto("/")
    snap(portal, "first-run")
    link(portal, "Import a game").click()
    archive = zipped({f"Coin Dash/{path}": content for path, content in broken.items()})
    portal.get_by_label("Zip file").set_input_files(upload("Coin Dash.zip", archive))
    snap(portal, "import")
    button(portal, "Import").click()
    expect(portal.locator("#verdict .badge")).to_have_text("Failed", timeout=SANDBOX_MILLISECONDS)
    expect(portal.locator("#verdict")).to_contain_text("player.gd:12")
    expect(portal.locator("#verdict")).to_contain_text("A playtest that replays it")
    snap(portal, "project-failed")

    link(portal, "Ask for a fix").click()
    portal.get_by_label("Request").fill("The game crashes when I jump")
    portal.get_by_label("Acceptance goals").fill("The player can jump")
    portal.get_by_label("Logs").set_input_files(upload("godot.log", b"SCRIPT ERROR: 4711"))
    snap(portal, "new-task")
    button(portal, "Start task").click()
    expect(portal.locator("#decision")).to_contain_text("the player's own velocity")
    assert "SCRIPT ERROR: 4711" in str(served_model.requests[-1])
    snap(portal, "task-plan")

    button(portal, "Approve plan").click()
    expect(button(portal, "Accept change")).to_be_visible(timeout=SANDBOX_MILLISECONDS)
    link(portal, "Changes 1").click()
    expect(portal.locator("#verdict-before .outcome")).to_have_text("Failed")
    expect(portal.locator("#verdict-after .outcome")).to_have_text("Passed")
    expect(portal.locator("#verdict .badge")).to_have_text("Proven")
    expect(portal.locator(".diff .removed")).to_contain_text(CRASHING_JUMP)
    expect(portal.locator(".diff .added")).to_contain_text(JUMP)
    assert "".join(portal.locator(".diff mark").all_inner_texts()) == "$Body."
    expect(portal.locator("[data-call]:has(.result)")).to_have_count(6)
    expect(portal.locator("#usage")).to_contain_text("500")
    snap(portal, "task-verdict")

    button(portal, "Accept change").click()
    with portal.expect_download() as download:
        link(portal, "Download the game").click()
    with zipfile.ZipFile(download.value.path()) as fixed:
        assert {path.split("/", 1)[-1]: fixed.read(path) for path in fixed.namelist()} == good
    snap(portal, "task-applied")

    link(portal, "Coin Dash").click()
    expect(portal.locator("#verdict .badge")).to_have_text("Passed")
    snap(portal, "project-passed")
    link(portal, "History").click()
    snap(portal, "history")
    button(portal, "Revert").click()
    expect(portal.locator(".rows li").first).to_contain_text('Revert "The game crashes')
    assert "Warning" not in portal_server.log


def test_the_folder_is_chosen_without_choosing_the_zip_again(portal):
    files = {
        f"{game}/{path}": data for game in ("one", "two") for path, data in game_files().items()
    }
    portal.goto("/projects/import/")
    portal.get_by_label("Zip file").set_input_files(upload("games.zip", zipped(files)))
    button(portal, "Import").click()
    portal.get_by_role("radio", name="two", exact=True).check()
    snap(portal, "import-several")
    button(portal, "Import").click()
    expect(portal.locator("#project-head")).to_contain_text("two/")
    link(portal.locator(".tabs"), "Settings").click()
    snap(portal, "project-settings")
    portal.get_by_label("to confirm").fill("two")
    button(portal, "Delete project").click()
    expect(portal.get_by_role("status")).to_have_text("two is deleted.")
    snap(portal, "projects")


def test_streamed_text_shows_as_text_and_survives_a_reload(portal, project, served_model):
    text = "Coins are counted by <img src=x onerror=alert(1)> the **score** autoload."
    go_on = threading.Event()

    def slowly():
        *pieces, ending = stream(say(text), usage=USAGE)
        yield from pieces
        go_on.wait(120)
        yield ending

    served_model.script(Response(slowly()))
    start_task(portal, project, "ask", "What counts the coins?")
    expect(portal.locator(".streaming")).to_have_text(text)
    portal.reload()
    expect(portal.locator(".streaming")).to_have_text(text)
    snap(portal, "task-streaming")
    go_on.set()
    expect(portal.locator("#answer strong")).to_have_text("score")
    expect(portal.locator(".streaming")).to_be_hidden()
    expect(portal.locator("main img")).to_have_count(0)


def test_typing_outlives_a_live_update(portal, project, served_model, portal_server):
    served_model.script(say("1. The player can dash."), say("1. The player can dash twice."))
    task = start_task(portal, project, "feature", "Add a dash")
    portal.get_by_text("Revise", exact=True).click()
    feedback = portal.get_by_label("What should be different?")
    feedback.fill("Half a thought")

    revise = f"/api/v1/tasks/{task}/brief/1/revise/"
    portal_server.client.post(revise, json={"feedback": "Twice."}).raise_for_status()
    expect(portal.locator("#timeline")).to_contain_text("Brief 2 was drafted")
    expect(portal.locator("#decision")).to_contain_text("This has changed")
    portal_server.task_in(task, "awaiting_brief")
    button(portal, "Confirm brief").click()
    expect(portal.get_by_role("alert")).to_contain_text("not the latest proposal")
    expect(feedback).to_have_value("Half a thought")
    snap(portal, "task-outdated")

    button(portal, "Show the latest").click()
    expect(portal.locator("#decision")).to_contain_text("dash twice")
    button(portal, "Discard").click()
    expect(portal.locator("#decision")).to_contain_text("Discarded")


def test_a_task_is_stopped_and_continued_with_a_note(portal, project, served_model):
    served_model.script(gate := held(say("Never said.")), say("In score.gd."))
    start_task(portal, project, "ask", "Where is the score?")
    gate.wait_until_asked()
    button(portal, "Stop").click()
    portal.get_by_label("A note for the agent").fill("Be brief.")
    snap(portal, "task-stopped")
    portal.get_by_label("A note for the agent").press("Control+Enter")
    expect(portal.locator("#answer")).to_contain_text("In score.gd.")
    assert "Be brief." in str(served_model.requests[-1])


def test_a_page_says_when_it_cannot_be_updated(portal, project, served_model):
    served_model.script(gate := held(say("In score.gd.")))
    task = start_task(portal, project, "ask", "Where is the score now?")
    gate.wait_until_asked()
    portal.route(f"**/tasks/{task}/", lambda route: route.fulfill(status=500))
    gate.release()
    expect(portal.get_by_text("This page could not be updated")).to_be_visible()
    portal.unroute(f"**/tasks/{task}/")
    expect(portal.locator("#answer")).to_contain_text("In score.gd.")
    expect(portal.get_by_text("This page could not be updated")).to_be_hidden()


def test_a_live_update_leaves_a_dialog_open(portal, project, served_model):
    served_model.script(gate := held(say("In score.gd.")))
    start_task(portal, project, "ask", "Where is the score kept?")
    gate.wait_until_asked()
    button(portal, "Rename").click()
    gate.release()
    expect(portal.locator("#answer")).to_contain_text("In score.gd.")
    portal.get_by_label("Title").fill("The score")
    button(portal, "Save").click()
    expect(portal.get_by_role("heading", level=1)).to_have_text("The score")


def test_a_form_that_leads_on_is_not_sent_twice(portal, project):
    sent = []

    def lead_on(route):
        sent.append(route.request.method)
        route.fulfill(status=204, headers={"Location": "/slow/"})

    portal.goto(f"/projects/{project}/tasks/new/")
    portal.route("**/tasks/new/", lead_on)
    # With no content the browser stays on this page, as it does while the next one loads.
    portal.route("**/slow/", lambda route: route.fulfill(status=204))
    portal.get_by_label("Request").fill("Once")
    with portal.expect_response("**/slow/"):
        button(portal, "Start task").click()
    button(portal, "Start task").click()
    portal.evaluate("() => fetch('/healthz').then(() => {})")
    assert sent == ["POST"]


def test_a_long_timeline_misses_nothing_and_follows_only_from_the_bottom(
    portal, project, served_model, portal_server
):
    def reads(count):
        return sum([call("read", path="score.gd")] * count, say("Reading."))

    sockets, cut_off = [], threading.Event()

    def relay(socket):
        if cut_off.is_set():
            socket.close()
        else:
            sockets.append((socket, socket.connect_to_server()))

    portal.route_web_socket(re.compile("/ws/tasks/"), relay)
    served_model.script(reads(30), second := held(reads(140)), third := held(say("Done.")))
    task = start_task(portal, project, "ask", "Read a lot")
    scroller = portal.locator(".scroller")
    expect(portal.get_by_text("Live", exact=True)).to_be_visible()
    expect(portal.locator("[data-call] .result")).to_have_count(30)
    expect(portal.locator("[data-call]").last).to_be_in_viewport()
    scroller.evaluate("scroller => scroller.scrollTo(0, 0)")
    expect(button(portal, "Jump to the latest")).to_be_visible()

    cut_off.set()
    for end in sockets[-1]:
        end.close()
    expect(portal.get_by_text("Reconnecting…")).to_be_visible()
    second.release()
    third.wait_until_asked()
    cut_off.clear()
    third.release()
    expect(portal.locator(".entry").last).to_contain_text("Answered")
    events = portal_server.client.get(f"/api/v1/tasks/{task}/events/").json()["results"]
    lasting = [event["number"] for event in events if event["kind"] != "delta"]
    assert numbers_shown(portal) == lasting
    assert scroller.evaluate("scroller => scroller.scrollTop") == 0

    portal.reload()
    assert len(numbers_shown(portal)) < len(lasting)
    button(portal, "Show earlier").click()
    expect(portal.locator("[data-call] .result")).to_have_count(170)
    assert numbers_shown(portal) == lasting


def test_a_wrong_password_is_refused(chromium, portal_server):
    page = chromium.new_page()
    page.goto(portal_server.url)
    expect(page.get_by_label("Username")).to_be_focused()
    page.keyboard.type("admin")
    page.keyboard.press("Tab")
    page.keyboard.type("wrong\n")
    expect(page.get_by_role("alert")).to_contain_text("correct username and password")
    snap(page, "sign-in")
    page.close()


def test_settings_work_in_place(portal, served_model):
    portal.goto("/settings/models/")
    default = portal.locator("#default")
    expect(default.get_by_label("Provider")).to_be_disabled()
    served_model.script(say("Hello."))
    button(default, "Test connection").click()
    expect(default.get_by_role("status")).to_contain_text("answered in")

    reviewer = portal.locator("details", has_text="Reviewer")
    reviewer.locator("summary").click()
    reviewer.get_by_label("Server address").fill(served_model.environment["PLAYPROOF_MODEL_URL"])
    button(reviewer, "List models").click()
    (chosen,) = reviewer.get_by_label("The server offers").select_option(index=0)
    expect(reviewer.get_by_label("Model", exact=True)).to_have_value(chosen)
    snap(portal, "models")
    button(reviewer, "Save").click()
    expect(reviewer.locator("summary")).to_contain_text(chosen)
    reviewer.locator("summary").click()
    button(reviewer, "Remove").click()
    expect(reviewer.locator("summary")).to_contain_text("Default model")

    link(portal, "API tokens").click()
    portal.get_by_label("Token name").fill("CI")
    button(portal, "Create token").click()
    expect(portal.locator("#secret")).to_contain_text("pp_")
    snap(portal, "tokens")
    link(portal, "Account").click()
    snap(portal, "account")
    portal.goto("/tasks/999/")
    snap(portal, "not-found")
