"""Hunts and live games that go on beside the tasks, and what has to hold of them."""

import io
import re
import zipfile
from typing import Any

import httpx

from playproof.demo.sample import SAMPLES

HUNT_SECONDS = 90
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


def walked_once_each(events: list[Json]) -> bool:
    """Whether the live game's second call went on exactly where the first had ended."""
    results = (event["data"] for event in events if event["kind"] == "tool_result")
    said = "\n".join(result["text"] for result in results if result["name"] == "game")
    places = [float(x) for x in re.findall(r"position\.x = ([\d.]+)", said)]
    return len(places) == 2 and abs(places[1] - places[0] - STRIDE) < 0.1
