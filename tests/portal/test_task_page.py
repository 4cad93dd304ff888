"""The task page's scripts and layout, in a browser, on prepared rows. No game is run."""

import re
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tests.browser import FITS, PHONE, button, link
from tests.scripted_model import held, say

LAPTOP = {"width": 1280, "height": 800}
PREPARE = """
import django
django.setup()
from services.accounts.models import User
from tests.portal.cases import tasks
from tests.portal.site import Site

User.objects.filter(username="admin").update(username="local")
site = Site(None)
for _ in range(3):
    task = tasks.offered(site, reason="It changes existing tests, so a person has to decide.")
    tasks.film(site.candidate(task, status="passed", proven=True, changed_tests=["player.gd"]))
site.task("awaiting_brief", kind="create", title="A runner").briefs.create(
    number=1, text="1. Run", requirements=["Run"]
)
"""


@pytest.fixture(scope="module", autouse=True)
def prepared(portal_server, signed_in, served_model):
    served_model.answer_with(lambda _request: held(say("Never said.")))
    environment = portal_server.environment | {"DJANGO_SETTINGS_MODULE": "playproof.settings"}
    assert portal_server.token  # Made while the local administrator still has its name.
    subprocess.run([sys.executable, "-c", PREPARE], env=environment, check=True)


def comment(page, row, text):
    link(page, "Changes 1").click()
    page.locator(f".diff .{row} button").click()
    page.keyboard.type(text)


def test_a_change_is_decided_on_one_screen_and_by_keys(portal):
    portal.set_viewport_size(LAPTOP)
    portal.goto("/tasks/1/")
    bar = portal.locator("#acceptance").bounding_box()
    assert bar["y"] + bar["height"] <= LAPTOP["height"] + 1
    for shown in (".claim", ".concerns", "#before-after .takes"):
        box = portal.locator(shown).bounding_box()
        assert box["y"] + box["height"] <= bar["y"], shown
    expect(portal.locator("#acceptance")).to_contain_text("1 file changed +1 −1")

    portal.keyboard.press("2")
    stop = portal.locator("[data-stop]:visible")
    expect(stop.locator(".differs")).to_have_text(re.compile(r"speed\s*406.67\s*800"))
    portal.keyboard.press("j")
    expect(stop).to_contain_text("It never got this far.")
    portal.get_by_role("slider").fill("1")
    expect(portal.locator(".steps [aria-current=step]")).to_have_text("The game starts")
    portal.keyboard.press("a")
    expect(button(portal, "Accept change")).to_be_focused()


def test_comments_go_along_with_a_message(portal):
    portal.goto("/tasks/2/")
    comment(portal, "removed", "Why one?")
    comment(portal, "added", "Why two?")
    expect(button(portal, "Accept change")).to_have_attribute(
        "data-confirm", re.compile("not been")
    )
    portal.get_by_label("Message").fill("See my comments.")
    button(portal, "Send").click()
    said = portal.locator(".said", has_text="See my comments.")
    expect(said).to_contain_text(re.compile(r"Why one\?.*Why two\?", re.DOTALL))
    expect(portal.locator("#acceptance")).to_be_hidden()
    expect(portal.get_by_label("Message")).to_have_value("")


def test_comments_outlive_the_change_that_they_were_on(portal, portal_server):
    portal.goto("/tasks/3/")
    comment(portal, "added", "Too fast.")
    portal_server.client.post("/api/v1/tasks/3/stop/").raise_for_status()
    expect(portal.get_by_label("Message")).to_have_value("player.gd:2: Too fast.")


def test_the_stages_fit_a_phone_in_any_font(portal):
    portal.set_viewport_size(PHONE)
    portal.goto("/tasks/4/")
    expect(portal.locator(".stages li")).to_have_count(8)
    portal.locator(".stages").evaluate("stages => (stages.style.letterSpacing = '1em')")
    assert portal.evaluate(FITS, PHONE["width"])


def test_tasks_are_searched_as_one_types(portal):
    portal.goto("/projects/1/")
    portal.get_by_label("Search").fill("runner")
    expect(portal.locator("#tasks .covering")).to_have_text(["A runner"])
