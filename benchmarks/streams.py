"""How smoothly a Godot game plays in the portal: `python -m benchmarks.streams FOLDER...`.

A real server and a real Chromium, over loopback. A key's time runs from its event in the page
until the page has drawn the first picture that the game made with that key down.
"""

import os
import random
import shutil
import sys
import tempfile
from pathlib import Path
from statistics import median, quantiles

from playwright.sync_api import Page, sync_playwright

from benchmarks.measuring import processor_seconds
from tests.server import Server, wait_for
from tests.trees import read_folder, zipped

SETTLING_SECONDS = 8
PRESSES = 40
KEY = "ArrowRight"
WATCH = """key => {
    const seen = (window.seen = { pictures: [], delays: [], bytes: 0 });
    const pressed = [];
    addEventListener("keydown", (event) => pressed.push(event.timeStamp), true);
    addEventListener("picture", ({ detail: { steps, length } }) => {
        seen.pictures.push(performance.now());
        seen.bytes += length;
        if (steps.some((step) => step.hold === key)) {
            seen.delays.push(performance.now() - pressed.shift());
        }
    });
}"""


def measure(server: Server, page: Page, folder: Path) -> str:
    archive = {"archive": ("game.zip", zipped(read_folder(folder)))}
    made = server.client.post("/api/v1/projects/", data={"name": folder.name}, files=archive)
    project = made.raise_for_status().json()["id"]
    idle = 'playproof_jobs_running{queue="verify"} 0', 'playproof_jobs_waiting{queue="verify"} 0'
    wait_for(lambda: all(one in server.client.get("/metrics").text for one in idle), "quiet", 900)
    page.goto(f"/projects/{project}/play/")
    page.locator("[data-state=playing]").wait_for()
    opened = page.evaluate("performance.now()") / 1000
    page.wait_for_timeout(SETTLING_SECONDS * 1000)
    page.evaluate(WATCH, KEY)
    pauses, pid = random.Random(1), server.process.popen.pid
    used = processor_seconds(pid)
    for _ in range(PRESSES):
        page.keyboard.press(KEY, delay=pauses.uniform(150, 250))
        page.wait_for_timeout(pauses.uniform(150, 250))
    page.wait_for_function("count => seen.delays.length === count", arg=PRESSES)
    used = processor_seconds(pid) - used
    seen, size = page.evaluate("seen"), page.eval_on_selector("canvas", "c => [c.width, c.height]")
    page.goto("about:blank")
    seconds, delays = (seen["pictures"][-1] - seen["pictures"][0]) / 1000, seen["delays"]
    return (
        f"| {folder.parent.name}/{folder.name} | {size[0]} x {size[1]} "
        f"| {(len(seen['pictures']) - 1) / seconds:.1f} | {median(delays):.0f} ms "
        f"| {quantiles(delays, n=20)[-1]:.0f} ms | {seen['bytes'] * 8 / seconds / 1e6:.1f} Mbit/s "
        f"| {used / len(seen['pictures']) * 1000:.0f} ms | {opened:.1f} s "
        f"| {os.getloadavg()[0]:.1f} |"
    )


def main(folders: list[Path]) -> None:
    print(
        "| Game | Size | Frames a second | Key to picture | 95th | Rate "
        "| Processor time a picture | To start | Load |"
    )
    with (
        tempfile.TemporaryDirectory() as home,
        Server(home, {"PLAYPROOF_PICTURES": "off"}) as server,
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(base_url=server.url, viewport={"width": 1280, "height": 800})
        page.set_default_timeout(600_000)
        page.goto(server.sign_in_link())
        for folder in folders:
            print(measure(server, page, folder), flush=True)


if __name__ == "__main__":
    main([Path(name).resolve() for name in sys.argv[1:]])
