"""Builds for players, from export templates."""

import json

import pytest

from core.engines.godot.binary import downloads
from tests.dependencies.servers import Host
from tests.godot.edits import written
from tests.godot.templates import debians_template, publish_templates
from workspace.errors import BadInput

TELL = 'print("Release: ", OS.has_feature("template_release"), ", demo: ", OS.has_feature("demo"))'
PRESET = """[preset.0]
name="For the jam"
platform="Windows Desktop"
custom_features="demo"
export_filter="all_resources"
include_filter=""
exclude_filter=""
[preset.0.options]
codesign/enable=true
"""


def test_a_game_is_exported_on_templates_that_are_fetched_once(
    verifier, game, monkeypatch, tmp_path
):
    def bundle(target):
        return verifier.use(tree, lambda session, shown: session.bundle(shown, target))

    def run(session, _tree):
        session.sandbox.put({f"/tmp/game/{name}": content for name, content in linux.items()})
        start = "chmod +x *.x86_64 && ./*.x86_64 --headless --quit-after 5; rm -r /tmp/game"
        return session.sandbox.run(["sh", "-c", start], cwd="/tmp/game", timeout=300)

    tree = written(game, {"menu.gd": ("start.grab_focus()", TELL), "export_presets.cfg": PRESET})
    monkeypatch.setattr(downloads, "cache_folder", lambda name: tmp_path)
    with Host() as mirror:
        monkeypatch.setenv("PLAYPROOF_GODOT_MIRROR", mirror.url)
        with pytest.raises(BadInput, match=r"export templates of Godot .* could not be had.* 404"):
            bundle("linux")
        publish_templates(mirror, debians_template())
        linux, web = bundle("linux"), bundle("web")
        assert len(mirror.seen) == 3

    assert sorted(linux) == ["coin-dash.pck", "coin-dash.x86_64"]
    ran = verifier.use(tree, run)
    assert "Release: true, demo: true" in ran.stdout and "SCRIPT ERROR" not in ran.stderr
    assert {"index.html", "index.js", "index.wasm", "index.pck"} <= web.keys()
    config = json.loads(web["index.html"].decode().split("config = ")[1].partition("</")[0])
    assert config["fileSizes"]["index.pck"] == len(web["index.pck"])
    assert not [path for path in tmp_path.iterdir() if "android" in path.name]
