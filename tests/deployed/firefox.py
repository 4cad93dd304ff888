"""The system's Firefox, through geckodriver. Playwright drives only a build of its own."""

import shutil
import subprocess
import sys
from contextlib import contextmanager

import httpx

from tests.conftest import free_port, running
from tests.server import PATIENCE_SECONDS, wait_for
from workspace.cache import cache_folder

GECKODRIVER = "0.37.1"
ELEMENT = "element-6066-11e4-a52e-4f735466cecf"
"""The key that the WebDriver standard gives to a reference to an element."""


def listens(port):
    return [
        sys.executable,
        "-Sc",
        f"import socket; socket.create_connection(('127.0.0.1', {port}))",
    ]


class Firefox:
    def __init__(self, client):
        self._client = client

    def send(self, command, **body):
        answer = self._client.post(command, json=body)
        assert answer.is_success, answer.text[:1000]
        return answer.json()["value"]

    def script(self, source):
        return self.send("execute/sync", script=source, args=[])

    def find(self, xpath):
        return self.send("element", using="xpath", value=xpath)

    def type(self, xpath, text):
        self.send(f"element/{self.find(xpath)[ELEMENT]}/value", text=text)

    def click(self, text):
        def clicked():
            # A live page may swap the element between finding it and the click.
            found = self.find(f"//*[self::button or self::a][normalize-space()='{text}']")
            return self._client.post(f"element/{found[ELEMENT]}/click", json={}).is_success

        wait_for(clicked, text, 60)


@contextmanager
def firefox(downloads):
    prefix, port = cache_folder("tests") / f"geckodriver-{GECKODRIVER}", free_port()
    if not (driver := prefix / "bin" / "geckodriver").exists():
        install = ["micromamba", "create", "-qy", "-c", "conda-forge", "-p", prefix]
        subprocess.run([*install, f"geckodriver={GECKODRIVER}"], check=True)
    options = {
        "binary": shutil.which("firefox-esr") or shutil.which("firefox"),
        "args": ["-headless", "--width=1360", "--height=900"],
        "prefs": {
            "browser.download.folderList": 2,
            "browser.download.dir": str(downloads),
            "network.proxy.type": 0,
        },
    }
    wanted = {
        "acceptInsecureCerts": True,
        "timeouts": {"implicit": PATIENCE_SECONDS * 1000},
        "moz:firefoxOptions": options,
    }
    with (
        running([driver, "--port", str(port), "--websocket-port", "0"], listens(port)),
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=None, trust_env=False) as client,
    ):
        session = Firefox(client).send("session", capabilities={"alwaysMatch": wanted})
        client.base_url = address = f"http://127.0.0.1:{port}/session/{session['sessionId']}"
        try:
            yield Firefox(client)
        finally:
            client.delete(address)
