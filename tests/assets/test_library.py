import io

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from PIL import Image

from core.engines.starters import starter_files
from core.media.facts import judge
from core.media.orders import Order
from services.assets import library
from services.assets.models import MediaChoice
from services.assets.records import recorded_in
from services.assets.routes import route_for, routes_set
from services.studio import jobs
from services.tasks.models import Task
from services.team.credentials import issue_token, local_administrator
from tests.cast import commit
from tests.media_providers import KEY, figure, glb, mp3, png

BLUE = png(figure(colour="blue", size=(128, 128)))


@pytest.fixture
def api(db):
    def send(user, method, path, body=None, **headers):
        client = Client(headers={"Authorization": f"Bearer {issue_token(user, 'Tests')}"} | headers)
        as_json = (
            {}
            if method == "get" or "files" in (body or {})
            else {"content_type": "application/json"}
        )
        return getattr(client, method)(f"/api/v1/{path}", body, **as_json)

    return send


@pytest.fixture
def imported(api, developer, game):
    def imported(files, project=game):
        uploads = [SimpleUploadedFile(name, content) for name, content in files.items()]
        return api(developer, "post", f"projects/{project.id}/assets/", {"files": uploads}).json()

    return imported


@pytest.fixture
def place(api, developer, game):
    def place(*pairs, **options):
        placements = [{"asset": asset["id"], "replaces": target} for asset, target in pairs]
        body = {"placements": placements, **options}
        return api(developer, "post", f"projects/{game.id}/assets/place/", body).json()

    return place


def test_files_are_imported_by_content_and_each_alone(imported):
    result = imported(
        {"My Hero.wav": BLUE, "勇者.glb": glb(), "aux.mp3": mp3(), "notes.png": b"Hi"}
    )
    assert [(one["path"], one["kind"], one["origin"]) for one in result["assets"]] == [
        ("assets/generated/my_hero.png", "image", "imported"),
        ("assets/generated/勇者.glb", "model", "imported"),
        ("assets/generated/aux_file.mp3", "sound", "imported"),
    ]
    assert result["refused"][0].startswith("notes.png: Its content is not")


@pytest.mark.parametrize(
    ("files", "path"),
    [
        ({"index.html": b""}, "assets/generated/a.png"),
        (
            {"index.html": b"", "package.json": b'{"dependencies": {"vite": "7"}}'},
            "public/assets/generated/a.png",
        ),
    ],
)
def test_a_browser_game_has_its_own_folder(imported, make_project, files, path):
    assert imported({"a.png": BLUE}, make_project(files, "web"))["assets"][0]["path"] == path


def test_a_mod_gets_what_minecraft_loads(imported, make_project, developer, work):
    mod = make_project(starter_files("neoforge", "Gems"), "neoforge")
    folder = "src/main/resources/assets/gems"
    [ruby] = imported({"Ruby.webp": png(figure(), "WEBP")}, mod)["assets"]
    assert ruby["path"] == f"{folder}/textures/item/generated/ruby.png"
    job = work(jobs.start(developer, mod.id, Order(make="synth", name="chime", preset="win")))
    chime = job.assets.get()
    assert (chime.path, chime.read()[:4]) == (f"{folder}/sounds/generated/chime.ogg", b"OggS")
    commit(mod, {chime.path: chime.read(), f"{folder}/sounds.json": '["gems:generated/chime"]'})
    uses = library.uses_of(library.asset_for(developer, chime.id))
    assert uses == [(chime.path, [f"{folder}/sounds.json:1"])]


def test_many_files_are_replaced_as_one_change(imported, place, game, api, viewer):
    old = {
        "art/ring.png.import": 'uid="uid://ring"\n',
        "art/small.webp": png(figure(size=(32, 32)), "WEBP"),
        "hit.ogg": b"old",
        "assets/generated/blue.png": png(figure()),
        "hud.gd": 'extends Node\nconst RING = preload("uid://ring")\n',
        "other.gd": 'const STRING = "string.png"\n',
    }
    commit(game, old)
    blue, hit = imported({"blue.png": BLUE, "hit.mp3": mp3()})["assets"]
    placed = place((blue, "art/ring.png"), (blue, "art/small.webp"), (hit, "hit.ogg"), (blue, ""))
    task = Task.objects.get(id=placed["id"])
    tree = task.working_tree
    changed = ["art/ring.png", "art/small.webp", "assets/generated/blue_2.png", "hit.ogg"]
    assert [change.path for change in tree.changes_from(task.base_tree)] == changed
    assert (task.kind, task.state, list(recorded_in(game, tree))) == (
        "change",
        "verifying",
        changed,
    )
    small = Image.open(io.BytesIO(tree.read("art/small.webp")))
    assert (small.format, small.size, tree.read("hit.ogg")[:4]) == ("WEBP", (32, 32), b"OggS")
    commit(game, {"art/ring.png": tree.read("art/ring.png")})
    uses = api(viewer, "get", f"assets/{blue['id']}/uses/").json()["uses"]
    assert uses == [{"path": "art/ring.png", "mentions": ["hud.gd:2"]}]


def test_an_svg_is_replaced_by_one_that_holds_the_image(imported, place, game):
    commit(game, {"coin.svg": '<?xml version="1.0"?>\n<svg stroke-width="3" viewBox="0 0 24 24"/>'})
    [blue] = imported({"blue.png": BLUE})["assets"]
    tree = Task.objects.get(id=place((blue, "coin.svg"))["id"]).working_tree
    assert 'width="24" height="24"' in tree.text("coin.svg")
    assert recorded_in(game, tree)["coin.svg"].copy_of_id == blue["id"]


def test_a_replacement_that_does_not_fit_changes_nothing(imported, place):
    wide, tune = imported({"wide.png": png(figure(size=(90, 30))), "tune.mp3": mp3()})["assets"]
    said = place((wide, "art/ring.png"), (tune, "project.godot"), (wide, "gone.png"))["detail"]
    assert all(part in said for part in ("90×30", "cannot become a .godot", "no file gone.png"))
    assert not Task.objects.exists()
    assert place((wide, "art/ring.png"), keep_size=False)["kind"] == "change"


def test_a_picture_of_another_shape_is_cropped_when_asked(api, imported, game, developer):
    [wide] = imported({"wide.png": png(figure(size=(90, 30)))})["assets"]
    body = {"placements": [{"asset": wide["id"], "replaces": "art/ring.png", "fit": "crop"}]}
    task = api(developer, "post", f"projects/{game.id}/assets/place/", body).json()
    task = Task.objects.get(id=task["id"])
    old, new = (judge(tree.read("art/ring.png")) for tree in (task.base_tree, task.working_tree))
    assert (new.width, new.height) == (old.width, old.height)


def test_roles_decide_who_may_look_and_who_may_make(api, imported, game, viewer, outsider):
    number = imported({"blue.png": BLUE})["assets"][0]["id"]
    order = {"make": "synth", "name": "blip", "preset": "jump"}
    assert api(viewer, "get", f"assets/{number}/file/").content == BLUE
    assert api(viewer, "get", f"assets/{number}/file/", Range="bytes=1-3").content == b"PNG"
    assert api(outsider, "get", f"assets/{number}/file/").status_code == 404
    assert api(viewer, "delete", f"assets/{number}/").status_code == 403
    assert api(viewer, "post", f"projects/{game.id}/asset-jobs/", order).status_code == 403
    assert api(viewer, "put", "media/image/", {"provider": "openai"}).status_code == 403


def test_an_order_through_the_api(api, developer, game, work):
    jobs = f"projects/{game.id}/asset-jobs/"
    order = {"make": "pixels", "name": "dot", "pixels": ["a.", ".a"], "scale": 2}
    assert "pixels needs palette" in api(developer, "post", jobs, order).json()["detail"]
    job = api(developer, "post", jobs, order | {"palette": {"a": "#ff0000"}}).json()
    work()
    job = api(developer, "get", f"asset-jobs/{job['id']}/").json()
    assert (float(job["cost"]), job["can_resume"]) == (0, False)
    [asset] = job["assets"]
    assert (asset["origin"], asset["facts"]["width"], asset["facts"]["transparent"]) == (
        "procedural",
        4,
        0.5,
    )
    assert api(developer, "post", f"asset-jobs/{job['id']}/cancel/").status_code == 409


def test_a_key_is_encrypted_and_stays_with_its_service(api, monkeypatch):
    def save(**body):
        return api(local_administrator(), "put", "media/image/", body)

    assert (
        KEY not in save(provider="openai", key=KEY).text + MediaChoice.objects.get().encrypted_key
    )
    save(provider="openai", model="other", price="0.04")
    assert (route_for("image").key, routes_set()) == (KEY, {"image": "openai:other"})
    save(provider="openai", url="https://images.example/v1")
    assert route_for("image").key == ""
    assert "Plain HTTP" in save(provider="openai", url="http://images.example/v1").text
    monkeypatch.setenv("PLAYPROOF_MEDIA_IMAGE", "gemini")
    assert "PLAYPROOF_MEDIA_IMAGE sets this route" in save(provider="openai").text
