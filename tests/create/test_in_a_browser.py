from playwright.sync_api import expect

from tests.browser import SANDBOX_MILLISECONDS, button, link, snap
from tests.cast import APPROVE, FINISH
from tests.create.games import BRIEF, IDEA, PALETTE, STRIDES, WEB, Game
from tests.scripted_model import call, say

DRAWN_IN_CODE = Game("web", WEB.playtests, WEB.edits[:1])
RING = call("make_asset", make="pixels", name="ring", pixels=STRIDES, palette=PALETTE, scale=4)
PICTURE = '<img src="assets/generated/ring.png" style="position: absolute; right: 0">'
SHOW_RING = call("edit", path="index.html", old='<p id="score">', new=f'{PICTURE}<p id="score">')


def done(portal):
    return portal.locator(".stages .done")


def test_an_idea_becomes_a_game_that_is_played_on_its_page(portal, served_model):
    served_model.script(
        say(BRIEF),
        DRAWN_IN_CODE.plan(animation="none", files=["src/**", "index.html"]),
        RING + DRAWN_IN_CODE.editing,
        FINISH,
        SHOW_RING + FINISH,
        APPROVE,
    )
    portal.goto("/")
    link(portal, "Create a game").click()
    expect(portal.get_by_role("radio", name="Generated")).to_be_disabled()
    portal.get_by_label("Your idea").fill(IDEA)
    portal.get_by_label("Name", exact=True).fill("Ring <b>Walk</b>")
    portal.get_by_role("radio", name="Plain canvas").check()
    snap(portal, "create-new")
    button(portal, "Create").click()

    decision = portal.locator("#decision")
    expect(decision).to_contain_text("No image route is set", timeout=SANDBOX_MILLISECONDS)
    assert not served_model.requests
    snap(portal, "create-preflight")
    portal.get_by_role("radio", name="Drawn in code").check()
    button(portal, "Continue").click()
    expect(decision).to_contain_text("It uses ring (image)", timeout=SANDBOX_MILLISECONDS)
    expect(done(portal)).to_have_text(["Scaffold"])
    game = portal.frame_locator(".screen iframe")
    expect(game.locator("#heading")).to_have_text("Ring <b>Walk</b>")
    snap(portal, "create-brief")

    button(portal, "Confirm brief").click()
    expect(decision).to_contain_text("No animation is needed", timeout=SANDBOX_MILLISECONDS)
    snap(portal, "create-plan")
    button(portal, "Approve plan").click()
    expect(button(portal, "Accept change")).to_be_visible(timeout=SANDBOX_MILLISECONDS)
    expect(portal.get_by_text("ring.png was not drawn").first).to_be_visible()
    expect(portal.locator("#gate")).to_contain_text("was on the screen")
    expect(done(portal)).to_have_text(
        ["Brief", "Scaffold", "GDD", "Assets", "World", "Code", "Verify"]
    )
    expect(portal.locator("#game-files")).to_contain_text("GDD.md")
    expect(portal.locator("#game-assets")).to_contain_text("Made in code")
    expect(game.locator("#score")).to_have_text("Rings: 0 / 5")
    portal.locator(".screen").scroll_into_view_if_needed()
    snap(portal, "create-gate")
    button(portal, "Accept change").click()
    expect(done(portal)).to_have_count(8)

    portal.locator(".crumbs a").last.click()
    expect(button(portal, "60 FPS")).to_be_disabled()
    snap(portal, "create-project")
