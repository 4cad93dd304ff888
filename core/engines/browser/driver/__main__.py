"""Reads one request as JSON, plays it, and writes what happened as JSON."""

import json
import sys
from contextlib import closing, suppress
from pathlib import Path

from .devices import Failed
from .devtools import BrowserFailed, DevTools, Message
from .explorer import Explorer
from .page import Page, ReadsPicture, Stopped
from .player import Player


def play(browser: DevTools, request: Message) -> Message:
    page = Page(browser, request)
    player = Player(page, request)
    explorer = Explorer(player, request) if request["explore"] else None
    result: Message = {}
    with closing(page), suppress(Stopped):
        page.open(request["page"])
        try:
            for step in request["steps"]:
                player.do(step)
            if explorer:
                explorer.run(request["explore"]["frames"], request["explore"]["seconds"])
        except Failed as failure:
            result["failure"] = str(failure)
        # Whatever the last input set off still has to be heard of.
        page.advance(0)
        if page.command("lostContext"):
            page.faults.add("error", "The WebGL context was lost, and not restored.")
        page.take_coverage()
        if request["look"]:
            result["look"] = page.command("look", request["names"])
        if request["look"] or request["clip_interval"]:
            result["end"] = page.screenshot()
    if explorer:
        result |= {
            "inputs": explorer.steps,
            "menu": explorer.always_menu,
            "slow": explorer.too_slow,
        }
    return result | {
        "faults": page.faults.all,
        "steps": page.faults.steps_begun,
        "frames": round(player.time),
        "reached": sorted(page.reached),
        "loaded": sorted(page.loaded),
        "values": page.remembered,
        "screenshots": player.screenshots,
        "clip": player.clip,
        "motion": player.motion,
        "shown": player.shown,
    }


def main() -> None:
    request = json.load(sys.stdin)
    try:
        browser = DevTools()
        try:
            result = play(browser, request)
        except ReadsPicture:
            result = play(browser, request | {"drawing": "all"})
        result["version"] = browser.call("Browser.getVersion")["product"].rpartition("/")[2]
        browser.release()
    except BrowserFailed as failure:
        sys.exit(str(failure))
    # A file, because pictures are larger than what the sandbox keeps of a command's output.
    Path(request["result"]).write_text(json.dumps(result))


if __name__ == "__main__":
    main()
