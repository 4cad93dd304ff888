"""The composer in a real browser."""

import re

from playwright.sync_api import expect

from tests.agent.support import encoded, picture, seen, words
from tests.browser import button, game_files, link, snap, upload
from tests.scripted_model import call, held, say
from tests.trees import zipped

PASTE = """(field, data) => {
  const clipboardData = new DataTransfer();
  const bytes = Uint8Array.from(atob(data), (character) => character.charCodeAt());
  clipboardData.items.add(new File([bytes], "image.png"));
  field.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
}"""


def draw(page, shape, start, end):
    page.get_by_label(shape).check()
    box = page.locator("#marker canvas").bounding_box()
    for (x, y), press in ((start, page.mouse.down), (end, page.mouse.up)):
        page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"])
        press()


def test_a_question_with_marked_images_is_steered_and_turned_into_a_fix(
    portal, portal_server, served_model
):
    archive = zipped(game_files() | {"art/hero.png": picture((16, 16), "gold")})
    files = {"archive": ("game.zip", archive)}
    created = portal_server.client.post("/api/v1/projects/", data={"name": "Dash"}, files=files)
    served_model.script(
        thinking := held(call("read", path="art/hero.png")),
        call("run", argv=["grep", "-rn", "JUMP_VELOCITY", "--include=*.gd", "."]),
        say("The hero is drawn behind the wall."),
        planning := held(say("Hm.")),
    )
    portal.goto(f"/projects/{created.json()['id']}/tasks/new/?kind=ask")
    portal.get_by_label("Request").fill("Why is the hero missing here?")
    chooser = portal.get_by_label("Image files")
    chooser.set_input_files(upload("notes.png", b"Not an image"))
    expect(portal.get_by_role("alert")).to_contain_text("notes.png")
    chooser.set_input_files(upload("shot.png", picture(colour="steelblue")))
    button(portal, "Mark this image").click()
    draw(portal, "Rectangle", (0.25, 0.25), (0.5, 0.5))
    draw(portal, "Circle", (0.1, 0.1), (0.2, 0.2))
    button(portal, "Undo").click()
    draw(portal, "Circle", (0.6, 0.6), (0.8, 0.9))
    draw(portal, "Arrow", (0.1, 0.9), (0.3, 0.6))
    snap(portal, "marking")
    button(portal, "Done").click()
    portal.get_by_text("Budget and effort").click()
    portal.get_by_label("Steps").fill("40")
    snap(portal, "new-task-with-image")
    button(portal, "Start task").click()
    thinking.wait_until_asked()
    assert seen(served_model)[0].getpixel((300, 299)) == (255, 45, 85)
    assert "mark 3 (red): arrow" in words(served_model)

    message = portal.get_by_label("Message")
    message.fill("It should look like this.")
    message.evaluate(PASTE, encoded(picture(colour="green")))
    button(portal, "From the game").click()
    expect(portal.locator("#picker [data-frames] img")).to_have_count(1)
    button(portal, "art/hero.png").wait_for()
    snap(portal, "picking")
    button(portal, "art/hero.png").click()
    expect(button(portal, "Remove this image")).to_have_count(2)
    snap(portal, "steering")
    message.press("Control+Enter")
    expect(portal.locator(".entry.message img")).to_have_count(2)
    expect(message).to_be_empty()
    message.fill("Put the hero in front.")
    thinking.release()

    expect(portal.locator("#decision")).to_contain_text("grep -rn JUMP_VELOCITY")
    expect(portal.locator(".entry.tool_result img")).to_be_visible()
    assert len(seen(served_model)) == 4
    assert "Image 2: art/hero.png, 16x16" in words(served_model)
    snap(portal, "command")
    button(portal, "Refuse").click()
    expect(portal.locator("#answer")).to_contain_text("behind the wall")
    expect(portal.locator("#usage")).to_contain_text("3 / 40")
    button(portal, "Rename").click()
    portal.get_by_label("Title").fill("The missing hero")
    snap(portal, "renaming")
    button(portal, "Save").click()
    expect(portal.locator("h1")).to_have_text("The missing hero")
    snap(portal, "answered")

    button(portal, "Turn into a fix").click()
    expect(portal.locator("h1")).to_have_text("Put the hero in front.")
    planning.wait_until_asked()
    assert len(seen(served_model)) == 3
    expect(link(portal, "Follows #1")).to_be_visible()
    button(portal, "Delete").click()
    portal.wait_for_url(re.compile(r"/projects/\d+/$"))
    assert planning.abandoned.wait(60)
