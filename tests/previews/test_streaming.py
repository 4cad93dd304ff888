"""A real Godot game, played in Chromium on a server with one place. The tests go in this order."""

import pytest
from playwright.sync_api import expect

from tests.browser import button, link, snap
from tests.server import Server, wait_for
from tests.trees import zipped

SCRIPT = """extends ColorRect

var heard := ""
var luck := 0


func _process(_delta: float) -> void:
	luck = randi() % 1000


func _input(event: InputEvent) -> void:
	if event.device == InputEvent.DEVICE_ID_EMULATION:
		return
	if event is InputEventKey and event.pressed:
		_on_key(event.keycode)
	elif event is InputEventMouseButton and event.pressed:
		heard += "click %d, " % (event.position.x / 100)
	elif event is InputEventScreenTouch and event.pressed:
		heard += "finger %d, " % event.index
	elif event is InputEventJoypadButton and event.pressed:
		heard += "pad %d, " % event.button_index
	elif event is InputEventJoypadMotion and event.axis_value:
		heard += "axis %s, " % event.axis_value


func _on_key(key: Key) -> void:
	heard += OS.get_keycode_string(key) + ", "
	if key == KEY_F8:
		push_error("Heard %s with luck %d" % [heard, luck])
	elif key == KEY_F9:
		color = Color.RED
"""
FILES = {
    "project.godot": """config_version=5
[application]
run/main_scene="res://main.tscn"
[display]
window/size/viewport_width=400
window/size/viewport_height=240
""",
    "main.tscn": """[gd_scene format=3]
[ext_resource type="Script" path="res://main.gd" id="1"]
[node name="Main" type="ColorRect"]
offset_right = 400.0
offset_bottom = 240.0
color = Color(0, 0, 1, 1)
script = ExtResource("1")
""",
    "main.gd": SCRIPT,
    "playproof.yaml": "autoplay: {seconds: 1}",
}
IS_RED = """canvas => {
    const [red, , blue] = canvas.getContext("2d").getImageData(9, 9, 1, 1).data;
    return red > 200 && blue < 50;
}"""
GAMEPAD = """() => {
    const pad = { axes: [-0.5, 0, 0, 0], buttons: [{}, { pressed: true }] };
    navigator.getGamepads = () => [null, pad];
    return new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
}"""


@pytest.fixture(scope="module")
def portal_server(real_programs, tmp_path_factory):
    with Server(tmp_path_factory.mktemp("portal"), {"PLAYPROOF_STREAMS": "1"}) as server:
        files = {"archive": ("game.zip", zipped(FILES))}
        server.client.post("/api/v1/projects/", data={"name": "Colours"}, files=files)
        # Its import is then in the cache, for every stream.
        project = lambda: server.client.get("/api/v1/projects/1/").json()  # noqa: E731
        wait_for(lambda: project()["verification"]["status"] != "queued", "the verdict")
        yield server
        assert "Traceback" not in server.log


def playing(page, count=1):
    expect(page.locator("[data-state=playing]")).to_have_count(count, timeout=300_000)


def turns_red(canvas):
    wait_for(lambda: canvas.evaluate(IS_RED), "the game to turn red")


def report(page, text):
    button(page, "Report a bug here").click()
    page.get_by_label("What went wrong?").fill(text)
    sheet = page.locator(".sheet")
    sheet.drag_to(sheet, source_position={"x": 20, "y": 20}, target_position={"x": 90, "y": 90})
    button(page, "Send the report").click()


def test_every_device_reaches_the_game_and_the_report_replays_it(portal, portal_server):
    portal.set_viewport_size({"width": 1280, "height": 800})
    portal.goto("/projects/1/")
    link(portal, "Play").click()
    playing(portal)
    canvas = portal.locator("canvas")
    for part in (canvas, portal.get_by_text("with no sound")):
        expect(part).to_be_in_viewport(ratio=1)
    for key in ("Space", "ShiftRight", "Numpad3", "AudioVolumeUp"):
        portal.keyboard.press(key)
    assert portal.evaluate("scrollY") == 0
    box = canvas.bounding_box()
    canvas.click(position={"x": box["width"] * 0.6, "y": 50})
    fingers = [{"id": id, "x": box["x"] + 50 * id, "y": box["y"] + 50} for id in (1, 2)]
    touches = portal.context.new_cdp_session(portal)
    for kind, points in (("touchStart", fingers), ("touchEnd", [])):
        touches.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    portal.evaluate(GAMEPAD)
    portal.keyboard.press("F8")
    raised = portal.locator("[data-errors] li")
    heard = "Space, Shift, Kp 3, click 2, finger 0, finger 1, axis -0.5, pad 1, F8, "
    expect(raised).to_contain_text(heard)
    seen_in_play = raised.inner_text()

    report(portal, "It complains.")
    snap(portal, "stream")
    link(portal, "Open it").click()
    expect(portal.locator("#replay .notice")).to_have_text(seen_in_play, timeout=300_000)
    snap(portal, "report")
    [sent] = portal_server.client.get("/api/v1/projects/1/reports/").json()["results"]
    assert [mark[0] for mark in sent["marks"]] == ["rectangle"]
    assert portal.locator(".reported").evaluate("picture => picture.naturalWidth") >= 400


def test_a_guest_waits_for_a_place_and_plays_until_the_link_is_revoked(portal, chromium):
    portal.goto("/projects/1/play/")
    playing(portal)
    button(portal, "Create link").click()
    expect(button(portal, "Revoke")).to_be_visible()
    guest = chromium.new_page()
    guest.goto(portal.locator("#share-link").inner_text())
    expect(guest.get_by_text("Waiting for a free place")).to_be_visible()
    portal.goto("/queue/inbox/")

    playing(guest)
    for key in ("F8", "F9"):
        guest.keyboard.press(key)
    turns_red(guest.locator("canvas"))
    expect(guest.locator("[data-errors] li")).to_have_count(0)
    report(guest, "All is red.")
    expect(guest.get_by_text("Your report has gone to the team.")).to_be_visible()
    expect(link(portal, "All is red.")).to_be_visible()

    portal.context.request.post(
        "/shares/1/revoke/", form={"csrfmiddlewaretoken": csrf_token(portal)}
    )
    expect(guest.get_by_text("expired or was revoked")).to_be_visible()
    guest.close()


def csrf_token(page):
    return page.locator("[name=csrfmiddlewaretoken]").first.input_value()


def test_a_candidate_takes_the_same_inputs_as_its_base(portal, portal_server):
    kept = portal_server.client.post("/api/v1/reports/1/playtest/", json={}).json()["id"]
    portal_server.client.post(f"/api/v1/tasks/{kept}/stop/")  # Its verdict is of no interest.
    portal.goto(f"/tasks/{kept}/play/")
    playing(portal, 2)
    base, candidate = portal.locator("canvas").all()
    portal.keyboard.press("F8")
    raised = portal.locator("[data-errors] li")
    expect(raised).to_have_count(2)
    assert len(set(raised.all_inner_texts())) == 1  # The same seed, and the same frame.

    portal.get_by_label("Give both games the same inputs").uncheck()
    candidate.press("F9")
    turns_red(candidate)
    assert not base.evaluate(IS_RED)
    snap(portal, "streams-side-by-side")
    button(portal, "Restart").first.click()
    expect(raised).to_have_count(0)
    playing(portal, 2)
    assert not candidate.evaluate(IS_RED)
