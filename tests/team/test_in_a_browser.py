"""Single sign-on and the team's pages, in Chromium on a real server."""
# ruff: noqa: F811

import pytest
from playwright.sync_api import expect

from tests.browser import (  # noqa: F401
    DESKTOP,
    button,
    chromium,
    link,
    portal,
    served_model,
    signed_in,
    snap,
)
from tests.scripted_model import held, say
from tests.server import Server
from tests.team.identity_provider import CLIENT, IdentityProvider
from tests.team.support import PASSWORD
from tests.trees import zipped


@pytest.fixture(scope="module")
def provider():
    with IdentityProvider() as provider:
        yield provider


@pytest.fixture(scope="module")
def portal_server(tmp_path_factory, served_model, provider):
    environment = served_model.environment | provider.environment
    with Server(tmp_path_factory.mktemp("team"), environment) as server:
        yield server


@pytest.fixture(scope="module")
def api(portal_server):
    def send(route, body=None, method="POST", **more):
        reply = portal_server.client.request(method, f"/api/v1/{route}", json=body, **more)
        return reply.raise_for_status().json()

    return send


@pytest.fixture
def stranger(chromium, portal_server):
    context = chromium.new_context(base_url=portal_server.url, viewport=DESKTOP)
    yield context.new_page()
    context.close()


@pytest.fixture
def sign_on(stranger, provider):
    def sign_on(start="/settings/account/", **claims):
        provider.claims = claims
        stranger.context.clear_cookies()
        stranger.goto(start)
        button(stranger, "Continue with Studio ID").click()
        stranger.locator(".notice.bad, .topbar nav").first.wait_for()
        return stranger.locator("body").inner_text()

    return sign_on


def test_single_sign_on_admits_only_invitees(api, sign_on, stranger, provider):
    person = {"sub": "1", "email": "Artist@example.com", "preferred_username": "admin"}
    assert "no invitation" in sign_on(**person, email_verified=True)
    api("invitations/", {"email": "artist@example.com"})
    assert "no invitation" in sign_on(**person, email_verified=False)
    assert "failed" in sign_on()
    provider.down = True
    assert "failed" in sign_on(**person, email_verified=True)
    provider.down, provider.audience = False, "another-client"
    assert "failed" in sign_on(**person, email_verified=True)
    snap(stranger, "sign-in")
    provider.audience = CLIENT

    assert "admin2" in sign_on(**person, email_verified=True)
    assert stranger.url.endswith("/settings/account/")
    assert "admin2" in sign_on(sub="1")
    assert "no invitation" in sign_on(**person | {"sub": "2"}, email_verified=True)
    provider.issuer = f"{provider.url}/another"
    assert "no invitation" in sign_on(sub="1")
    provider.issuer = provider.url
    me = stranger.request.get("/api/v1/me/")
    assert me.status == 401
    [joined] = [one for one in api("people/", method="GET")["results"] if not one["administrator"]]
    api(f"people/{joined['id']}/", {"active": False}, "PATCH")
    assert "deactivated" in sign_on(sub="1")


def test_an_invitations_link_admits_any_identity(portal, sign_on, stranger):
    portal.goto("/settings/people/")
    portal.get_by_label("Email address").fill("tester@example.com")
    button(portal, "Create invitation").click()
    invitation = portal.locator("#secret").inner_text()
    snap(portal, "people")
    portal.reload()
    expect(portal.locator("#secret")).to_have_text(invitation)
    stranger.goto(invitation)
    snap(stranger, "join")
    assert "tester" in sign_on(invitation, sub="3")


def test_an_account_is_connected_by_its_owner(portal, provider, sign_on):
    provider.claims = {"sub": "4"}
    portal.goto("/settings/account/")
    button(portal, "Connect").click()
    expect(portal.get_by_text("Connected", exact=True)).to_be_visible()
    assert "Audit log" in sign_on(sub="4")


def test_the_board_follows_the_queue_and_reorders_it(api, portal, served_model):
    archive = {"archive": zipped({"project.godot": "config_version=5"})}
    project = api("projects/", data={"name": "Coin Dash"}, files=archive)["id"]
    price = {"provider": "openai-compatible", "model": "recorded", "input": 3000, "output": 9000}
    api("prices/", price, "PUT")
    portal.goto(f"/projects/{project}/settings/")
    portal.get_by_label("Jobs at once").fill("1")
    button(portal, "Save policy").click()
    expect(portal.get_by_text("The policy is saved.")).to_be_visible()
    snap(portal, "policy")
    api(f"projects/{project}/usage/limit/", {"dollars": "0.50"}, "PUT")

    portal.goto("/queue/")
    served_model.script(first := held(say("In score.gd.")), second := held(say("In coin.gd.")))
    questions = ["Where is the score kept?", "How high is a jump?", "Where do coins spin?"]
    for question in questions:
        api("tasks/", {"project": project, "kind": "ask", "request": question})
    first.wait_until_asked()
    expect(portal.locator("#waiting li > a")).to_have_text(questions[1:])
    button(portal, "Move up").click()
    expect(portal.locator("#waiting li > a")).to_have_text(questions[:0:-1])
    snap(portal, "board")
    link(portal, questions[1]).click()
    button(portal, "Low").click()
    expect(button(portal, "Low")).to_have_attribute("aria-pressed", "true")
    snap(portal, "task-priority")
    portal.goto("/queue/")
    first.release()
    expect(portal.locator("#running li > a")).to_have_text(questions[2:])
    second.release()
    expect(portal.locator("#needs-person li > a")).to_have_text(questions[1:2])
    link(portal, "Queue 1").click()
    link(portal, "Waiting for me").click()
    expect(portal.locator("#inbox")).to_contain_text("spending limit of $0.50")
    snap(portal, "inbox")

    for page in ("members", "usage", "audit", "webhooks"):
        portal.goto(f"/projects/{project}/settings/{page}/")
        snap(portal, page)
    for page in ("tokens", "usage"):
        portal.goto(f"/settings/{page}/")
        snap(portal, f"settings-{page}")


def test_someone_who_is_removed_while_typing_is_told(api, stranger, portal_server, served_model):
    archive = {"archive": zipped({"project.godot": "config_version=5"})}
    project = api("projects/", data={"name": "Scratch"}, files=archive)["id"]
    api(
        "prices/",
        {"provider": "openai-compatible", "model": "recorded", "input": 0, "output": 0},
        "PUT",
    )
    invitation = {"email": "leaver@example.com", "project": project, "role": "maintainer"}
    stranger.goto(api("invitations/", invitation)["url"])
    for field in stranger.locator("[type=password]").all():
        field.fill(PASSWORD)
    button(stranger, "Create account").click()

    questions = []
    stranger.on("dialog", lambda dialog: (questions.append(dialog.message), dialog.dismiss()))
    served_model.script(answering := held(say("In score.gd.")))
    task = api("tasks/", {"project": project, "kind": "ask", "request": "Where is the score?"})
    answering.wait_until_asked()
    stranger.goto(f"/projects/{project}/settings/members/")
    stranger.get_by_role("group", name="Role of leaver").get_by_text("Viewer").click()
    stranger.goto("/queue/")
    stranger.locator("#running").get_by_role("button", name="Stop").click()
    assert ["lose these rights" in questions[0], "Where is the score?" in questions[1]] == [
        True
    ] * 2
    answering.release()
    portal_server.task_in(task["id"], "answered")

    stranger.goto(f"/tasks/{task['id']}/")
    stranger.locator("#composer textarea").fill("And the lives?")
    portal_server.client.delete(f"/api/v1/projects/{project}/members/leaver/").raise_for_status()
    expect(stranger.get_by_text("Your access to this page has ended")).to_be_visible()
    expect(stranger.get_by_text("Reconnecting…")).to_be_hidden()
    expect(stranger.locator("#composer textarea")).to_have_value("And the lives?")
    snap(stranger, "access-ended")
