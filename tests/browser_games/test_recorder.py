import yaml
from playwright.sync_api import expect

from core.engines import ENGINES
from core.play.playtest import parse
from tests.browser import chromium  # noqa: F401
from tests.browser_games.support import page

SCRIPT = """const log = [];
let frames = 0;
(function frame() { requestAnimationFrame(() => { frames++; frame(); }); })();
const note = (what) => { log.push([what, frames, Math.random()]); count.textContent = log.length; };
onkeydown = onkeyup = (event) => note(event.type + event.key);
document.querySelector("canvas").onmousedown = (event) => note(Math.round(event.offsetX / 10));
"""
BODY = '<center><canvas width="300" height="200"></canvas><p id="count"></p></center>'


def test_a_recording_replays_frame_for_frame_in_a_window_of_another_size(verifier, chromium):  # noqa: F811
    tree = page(SCRIPT, BODY)
    with chromium.new_context(viewport={"width": 500, "height": 400}) as context:
        tab = context.new_page()
        tab.add_init_script(ENGINES["web"].recorder)

        def serve(route):
            path = route.request.url.rpartition("/")[2]
            kind = "text/html" if path.endswith("html") else "text/javascript"
            route.fulfill(body=tree.read(path) if path in tree else b"", content_type=kind)

        tab.route("**/*", serve)
        tab.goto("http://game.invalid/index.html")
        tab.keyboard.press("ArrowLeft", delay=150)
        tab.click("canvas", position={"x": 70, "y": 30}, delay=80)
        tab.keyboard.press("a", delay=150)
        expect(tab.locator("#count")).to_have_text("5")
        steps, log = tab.evaluate("[__playproofRecorder.steps(), log]")

    assert any(step.get("move", "").startswith("canvas@") for step in steps)
    steps += [{"remember": {"replayed": "log"}}, {"expect": "true"}]
    playtest = parse(yaml.safe_dump({"steps": steps}), "recording.yaml")
    # An element that a later change adds must not take the canvas's place.
    later = page(SCRIPT, BODY.replace("<canvas", "<span></span><canvas"))
    played = verifier.use(later, lambda session, shown: session.play(shown, playtest))
    assert played.values["replayed"] == log
    assert log[-1][1] > 0
