"""Pairing, the choice of files and the plugin's packing, with no editor."""

import io
import re
import zipfile
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from core.engines.godot.runs import PROBES
from services.editor.addon import addon_files
from services.editor.models import Pairing
from services.projects.models import Project
from tests.cast import GAME, commit
from tests.server import Install
from tests.trees import read_folder, write_folder
from workspace import paths


def post(route, body, token=None):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    return Client().post(f"/api/v1/{route}", body, "application/json", headers=headers)


def confirm(user, code, project=""):
    portal = Client()
    portal.force_login(user)
    return portal.post("/settings/editor/confirm/", {"code": code, "project": project})


@pytest.fixture
def begun(db):
    return post("pairings/", {"name": "My <game>"}).json()


@pytest.fixture
def token(begun, developer, project):
    confirm(developer, begun["code"], project.id)
    return post("pairings/token/", begun).json()["token"]


def test_a_confirmed_code_gives_one_token_for_one_project(begun, developer, project):
    assert post("pairings/token/", begun).json() == {"token": None, "project": None}
    assert confirm(developer, f" {begun['code'].lower()} ", project.id).status_code == 302
    assert confirm(developer, begun["code"], project.id).status_code == 400
    assert post("pairings/token/", {"secret": begun["code"]}).status_code == 404
    assert post("pairings/token/", begun).json()["project"] == project.id
    assert post("pairings/token/", begun).status_code == 404
    assert [(one.scope, one.project) for one in developer.tokens.all()] == [("write", project)]


def test_a_code_gives_nothing_to_a_viewer_or_an_outsider_or_late(begun, viewer, outsider, project):
    assert confirm(viewer, begun["code"], project.id).status_code == 403
    assert confirm(outsider, begun["code"], project.id).status_code == 404
    assert post("pairings/token/", begun).json()["token"] is None
    Pairing.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert confirm(outsider, begun["code"]).status_code == 400
    assert post("pairings/token/", begun).status_code == 404
    assert Project.objects.count() == 1


def test_one_address_cannot_pile_up_codes(db):
    statuses = [post("pairings/", {"name": "Game"}).status_code for _ in range(31)]
    assert statuses == [201] * 30 + [429]


def test_a_snapshot_never_replaces_a_projects_game(token, project):
    files = {"project.godot": project.tree_at(project.head).file("project.godot")._asdict()}
    taken = post(f"projects/{project.id}/snapshots/", {"files": files}, token).json()
    assert post(f"projects/{project.id}/first-revision/", taken, token).status_code == 409


def test_the_server_chooses_files_by_the_checkouts_rules(token, project):
    sent = ["a.gd", "keep.log", "art/b.png", "build/needed.txt", "export_presets.cfg"]
    left = ["x.log", ".env", "art/b.psd", "build/out.pck", "private/c.gd", "d/.ssh/id", "key.pem"]
    rules = {
        ".gitignore": "*.log\r\n",
        "game/.gitignore": "!keep.log\nbuild/\n",
        "game/art/.gitignore": "*.psd",
        "game/playproof.yaml": "hidden: [private/]\ninclude: [build/needed.txt]",
    }
    body = {"paths": sent + left, "rules": rules, "root": "game"}
    chosen = post(f"projects/{project.id}/selection/", body, token).json()
    assert (chosen["paths"], list(chosen["passwords"])) == (sent, ["export_presets.cfg"])


def test_a_committed_plugin_is_no_part_of_the_game(project):
    before = project.tree_at(project.head)
    commit(project, addon_files())
    after = project.tree_at(project.head)
    assert paths.visible(after).id == paths.visible(before).id != after.id
    assert paths.is_protected(after, "addons/playproof/plugin.gd")


def test_the_portals_zip_has_the_sandboxs_own_runner(client, viewer):
    client.force_login(viewer)
    response = client.get("/settings/editor/playproof-godot.zip")
    archive = zipfile.ZipFile(io.BytesIO(b"".join(response.streaming_content)))
    assert {"addons/playproof/plugin.cfg", "addons/playproof/.gdignore"} < set(archive.namelist())
    runner = archive.read("addons/playproof/game/playtest/runner.gd")
    own = (PROBES / "playtest/runner.gd").read_bytes()
    assert runner != own == runner.replace(b"Playproof", b"")


def test_every_text_has_its_chinese():
    files = {path: content.decode() for path, content in addon_files().items()}
    used = re.findall(r"""Words\s*\.\s*t\(\s*(["'])(.*?)\1""", "".join(files.values()))
    catalogue = files["addons/playproof/locale/zh_CN.po"].replace('\\"', '"')
    translated = dict(re.findall(r'msgid "(.+)"\nmsgstr "(.+)"', catalogue))
    assert {text for _, text in used} == translated.keys()
    for english, chinese in translated.items():
        assert re.findall("%.", english) == re.findall("%.", chinese)


@pytest.mark.usefixtures("real_programs")
def test_the_command_enables_it_beside_other_plugins_and_can_be_repeated(tmp_path):
    files = read_folder(GAME)
    other = b'\n[editor_plugins]\n\nenabled=PackedStringArray("res://addons/other/plugin.cfg")\n'
    settings = b"\xef\xbb\xbf" + (files["project.godot"] + other).replace(b"\n", b"\r\n")
    game = tmp_path / "我的 game"
    write_folder(game, files | {"project.godot": settings, "addons/playproof/outdated.gd": b""})
    for _ in range(2):
        done = Install(tmp_path / "install").command("addon", game)
        assert done.returncode == 0, done.stderr
    both = b'("res://addons/playproof/plugin.cfg", "res://addons/other'
    enabled = {"project.godot": settings.replace(b'("res://addons/other', both)}
    assert read_folder(game) == files | addon_files() | enabled
