import shlex
import sys

import pytest
from playwright.sync_api import expect

from tests.browser import button, game_files, link, snap, upload
from tests.extending import tracker
from tests.openai_service import CODE, EMAIL, OpenAIService
from tests.server import Server
from tests.trees import zipped

SKILL = "---\nname: enemy-ai\ndescription: Adding an <b>enemy</b>\n---\nEnemies patrol.\n"


@pytest.fixture(scope="module")
def openai(tmp_path_factory):
    with OpenAIService(tmp_path_factory.mktemp("openai")) as service:
        yield service


@pytest.fixture(scope="module")
def portal_server(tmp_path_factory, openai):
    with Server(tmp_path_factory.mktemp("portal"), openai.settings) as server:
        files = {"archive": ("game.zip", zipped(game_files()))}
        server.client.post("/api/v1/projects/", data={"name": "Coin Dash"}, files=files)
        yield server


def test_people_write_upload_and_switch_skills(portal):
    portal.goto("/projects/1/settings/skills/")
    button(portal, "Add skill").click()
    expect(portal.get_by_text("Write the skill's instructions")).to_be_visible()
    files = {"enemy-ai/SKILL.md": SKILL, "enemy-ai/references/states.md": "Idle."}
    portal.get_by_label("Or upload one").set_input_files(upload("enemy-ai.zip", zipped(files)))
    button(portal, "Add skill").click()
    expect(portal.get_by_text("Adding an <b>enemy</b>")).to_be_visible()
    portal.get_by_role("switch", name="game-feel").click()
    expect(portal.get_by_role("switch", name="game-feel")).not_to_be_checked()
    snap(portal, "skills")

    link(portal, "enemy-ai").click()
    expect(portal.get_by_text("references/states.md")).to_be_visible()
    snap(portal, "skill")
    portal.get_by_label("SKILL.md").fill(SKILL.replace("enemy-ai", "enemies"))
    button(portal, "Save skill").click()
    expect(link(portal, "enemies")).to_be_visible()

    portal.goto("/settings/instructions/")
    portal.get_by_label("Planner").fill("Plan small.")
    button(portal, "Save instructions").click()
    expect(portal.get_by_text("Your instructions are saved.")).to_be_visible()
    expect(portal.get_by_label("Planner")).to_have_value("Plan small.")
    link(portal, "Skills").click()
    expect(portal.get_by_text("no skills of your own")).to_be_visible()


def test_an_administrator_adds_a_server_and_switches_it_on(portal):
    portal.goto("/settings/mcp/")
    portal.get_by_label("Name", exact=True).fill("tracker")
    portal.get_by_label("Address or command").fill(shlex.join([sys.executable, tracker.__file__]))
    portal.get_by_label("Secrets").fill("KEY=never-shown-again")
    button(portal, "Connect and add").click()
    portal.get_by_text("3 tools").click()
    assert "never-shown-again" not in portal.content()
    snap(portal, "mcp")
    portal.goto("/projects/1/settings/mcp/")
    portal.get_by_role("switch", name="tracker").click()
    expect(portal.get_by_role("switch", name="tracker")).to_be_checked()


def test_an_administrator_signs_codex_in(portal, openai):
    portal.goto("/settings/codex/")
    button(portal, "Sign in with ChatGPT").click()
    expect(portal.get_by_text(CODE)).to_be_visible()
    openai.code_entered.set()
    expect(portal.get_by_text(EMAIL)).to_be_visible()
    snap(portal, "codex")
