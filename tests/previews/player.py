"""A streamed game's other end, with no browser."""

import json

from websockets.sync.client import connect

from tests.server import PATIENCE_SECONDS


def played_by_socket(client, preview):
    """Presses a key, and gives the last image by the time that the game has taken it."""
    url = f"{client.base_url}".replace("http", "ws", 1).rstrip("/") + f"/ws/previews/{preview}/"
    headers, image = {"Authorization": client.headers["Authorization"]}, b""
    with connect(url, additional_headers=headers, proxy=None, max_size=None) as socket:
        while True:
            if isinstance(message := socket.recv(PATIENCE_SECONDS), str):
                assert json.loads(message)["kind"] != "closed", message
                continue
            head, _, images = message.partition(b"\n")
            told, image = json.loads(head), images or image
            if {"hold": "KeyQ"} in told["games"][0]["steps"]:
                return image
            press = {"to": [preview], "events": [{"input": "KeyQ", "down": True}]}
            socket.send(json.dumps({"do": "inputs", **press}))
            socket.send(json.dumps({"do": "seen", "number": told["number"]}))
