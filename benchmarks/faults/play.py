"""Hunts, streams and live games that go on beside the tasks, and what has to hold of them."""

import io
import json
import re
import time
import zipfile
from contextlib import suppress
from typing import Any

import httpx
from websockets.exceptions import WebSocketException
from websockets.sync.client import ClientConnection, connect

from playproof.demo.sample import SAMPLES

HUNT_SECONDS = 90
SILENT_SECONDS = 120
STRIDE = 200 * 20 / 60
"""How far the sample's player walks in each of the two calls of `game`."""
Json = dict[str, Any]


class Hunting:
    """One hunt after another, on a game with one crash."""

    def __init__(self, client: httpx.Client) -> None:
        self._client, self._project = client, 0
        self.hunts: list[Json] = []

    @property
    def is_busy(self) -> bool:
        return any(hunt["status"] == "active" for hunt in self.hunts)

    def keep_up(self, *, adding: bool) -> bool:
        """Whether any hunt has moved on."""
        self._project = self._project or self._imported()
        before, self.hunts = self.hunts, self._listed("hunts")
        if adding and not self.is_busy:
            begun = self._client.post(self._route("hunts"), json={"seconds": HUNT_SECONDS})
            self.hunts.insert(0, begun.raise_for_status().json())
        return self.hunts != before

    def problems(self) -> list[str]:
        found = [
            f"Hunt {hunt['id']} is {hunt['status']} after {hunt['played']} s. {hunt['note']}"
            for hunt in self._listed("hunts")
            if (hunt["status"], hunt["played"]) != ("done", HUNT_SECONDS)
        ]
        findings = [bug["finding"] for bug in self._listed("bugs")]
        if [one["file"] for one in findings if one["severity"] == "error"] != ["player.gd"]:
            found.append(f"The hunts did not keep exactly the one crash: {findings}")
        return found

    def _imported(self) -> int:
        files, archive = SAMPLES["godot"].sound_files(), io.BytesIO()
        files["player.gd"] = files["player.gd"].replace(b"velocity.y = ", b"$Body.velocity.y = ")
        with zipfile.ZipFile(archive, "w") as zipped:
            for path, content in files.items():
                zipped.writestr(path, content)
        upload = {"archive": ("game.zip", archive.getvalue())}
        made = self._client.post("/api/v1/projects/", data={"name": "Hunted"}, files=upload)
        return made.raise_for_status().json()["id"]

    def _listed(self, things: str) -> list[Json]:
        listed = self._client.get(self._route(things), params={"limit": 200})
        return listed.raise_for_status().json()["results"]

    def _route(self, things: str) -> str:
        return f"/api/v1/projects/{self._project}/{things}/"


class Streaming:
    """A person who plays in the portal, and opens the game again whenever it is closed."""

    def __init__(self, client: httpx.Client, project: int) -> None:
        made = client.post(f"/api/v1/projects/{project}/preview/").raise_for_status().json()
        self._url = str(client.base_url.copy_with(scheme="ws", path=f"/ws/previews/{made['id']}/"))
        self._token = {"Authorization": client.headers["Authorization"]}
        self._socket: ClientConnection | None = None
        self._heard = time.monotonic()
        self.opened = self.pictures = 0
        self.longest_silence = 0.0

    def keep_up(self) -> None:
        """Takes one picture, so that the game is slow and leaves the machine to the tasks."""
        try:
            if not self._socket:
                self._socket = connect(self._url, additional_headers=self._token, proxy=None)
                self.opened, self._heard = self.opened + 1, time.monotonic()
            self.longest_silence = max(self.longest_silence, time.monotonic() - self._heard)
            with suppress(TimeoutError):
                if isinstance(said := self._socket.recv(timeout=0), bytes):
                    number = json.loads(said.partition(b"\n")[0])["number"]
                    self._socket.send(json.dumps({"do": "seen", "number": number}))
                    self.pictures, self._heard = self.pictures + 1, time.monotonic()
        except (OSError, WebSocketException):
            self.close()

    def problems(self) -> list[str]:
        """Once the faults are over, the game has to come up again."""
        before, deadline = self.pictures, time.monotonic() + SILENT_SECONDS
        while self.pictures < before + 20 and time.monotonic() < deadline:
            self.keep_up()
            time.sleep(0.05)
        self.close()
        silence = f"A stream stayed open for {self.longest_silence:.0f} s with no picture."
        return [silence] * (self.longest_silence > SILENT_SECONDS or self.pictures < before + 20)

    def close(self) -> None:
        if self._socket:
            self._socket.close()
        self._socket = None


def walked_once_each(events: list[Json]) -> bool:
    """Whether the live game's second call went on exactly where the first had ended."""
    results = (event["data"] for event in events if event["kind"] == "tool_result")
    said = "\n".join(result["text"] for result in results if result["name"] == "game")
    places = [float(x) for x in re.findall(r"position\.x = ([\d.]+)", said)]
    return len(places) == 2 and abs(places[1] - places[0] - STRIDE) < 0.1
