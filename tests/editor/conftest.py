import re
import shutil

import httpx
import pytest

from tests.browser import served_model  # noqa: F401
from tests.cast import GAME
from tests.editor.godot import Editor
from tests.server import Server

SECRET = "hunter2-do-not-send"
LUCK = """\
\tvar first := randi()
\trandomize()
\tluck = str([first, randi(), RandomNumberGenerator.new().randi(), Time.get_ticks_msec()])
"""


def pair(editor, server, project=""):
    """Through the portal's own forms."""
    editor.sees("On this computer")
    editor.call("fill", "The server's address", server.url.removeprefix("http://"))
    editor.press("Pair")
    editor.sees("Type this code at")
    editor.snap("pairing")
    code = re.search(r"[A-Z]{4}-[A-Z]{4}", editor.get("shown()"))[0]
    with httpx.Client(
        base_url=server.url, follow_redirects=True, trust_env=False, timeout=60
    ) as person:
        person.get(server.sign_in_link())
        person.get("/settings/editor/")
        form = {
            "code": code,
            "project": project,
            "csrfmiddlewaretoken": person.cookies["csrftoken"],
        }
        assert "Coin Dash" in person.post("/settings/editor/", data=form).text
        assert "is paired" in person.post("/settings/editor/confirm/", data=form).text
    editor.sees("New conversation")


@pytest.fixture(scope="module")
def portal_server(real_programs, tmp_path_factory, served_model):  # noqa: F811
    environment = served_model.environment | {"PLAYPROOF_PICTURES": "on"}
    with Server(tmp_path_factory.mktemp("portal"), environment) as server:
        yield server


@pytest.fixture(scope="module")
def paired_editor(tmp_path_factory, portal_server):
    """One editor serves a whole module, since it takes seconds to start."""
    folder = tmp_path_factory.mktemp("editor")
    game = shutil.copytree(GAME.resolve(), folder / "game")
    # The plugin and its probes have types of these names too.
    for name in ("Game", "Screen", "Ui"):
        (game / f"{name.lower()}.gd").write_text(f"class_name {name}\nextends Node\n")
    score = (
        (game / "score.gd").read_text().replace("var points", 'var luck: String = ""\nvar points')
    )
    (game / "score.gd").write_text(score + LUCK)
    (game / ".env").write_text(f"KEY={SECRET}\n")
    (game / "notes.txt").write_text(SECRET)
    (game / ".gitignore").write_text(".godot/\nnotes.txt\naddons/driver/\n")
    (game / "playproof.yaml").write_text("autoplay: {seconds: 5}\n")
    (game / "export_presets.cfg").write_text(
        '[preset.0]\nname="Linux"\nplatform="Linux"\nrunnable=true\nexport_filter="all_resources"\n'
        f'include_filter="*"\nexclude_filter=""\n[preset.0.options]\nkeystore/password="{SECRET}"\n'
    )
    done = portal_server.command("addon", game)
    assert done.returncode == 0, done.stderr
    with Editor(folder) as editor:
        pair(editor, portal_server)
        yield editor


@pytest.fixture
def editor(paired_editor):
    yield paired_editor
    assert not paired_editor.faults
