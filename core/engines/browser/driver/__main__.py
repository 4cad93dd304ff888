"""Plays one game after another in one Chromium. It reads calls and writes answers, a line each."""

import json
import sys

from .devtools import BrowserFailed, DevTools, Message
from .page import Page, ReadsPicture, Stopped
from .player import Player
from .site import Site


class Driver:
    def __init__(self) -> None:
        self._browser = DevTools()
        self._player: Player | None = None

    def answer(self, call: str, **arguments: object) -> Message:
        owner = self if call in ("serve", "open", "close") else self._player
        try:
            return {"result": getattr(owner, call)(**arguments)}
        except ReadsPicture:
            return {"reads_picture": True}
        except Stopped:
            return {"stopped": True}

    def serve(self, **site: object) -> str:
        self._site = Site(**site)  # type: ignore[arg-type]
        return self._browser.version["product"].rpartition("/")[2]

    def open(self, settings: Message) -> None:
        self._player = Player(Page(self._browser, self._site, settings), settings)

    def close(self) -> None:
        if self._player:
            self._player.page.close()
        self._player = None


def main() -> None:
    try:
        driver = Driver()
        for line in sys.stdin:
            print(json.dumps(driver.answer(**json.loads(line))), flush=True)
    except BrowserFailed as failure:
        sys.exit(str(failure))


if __name__ == "__main__":
    main()
