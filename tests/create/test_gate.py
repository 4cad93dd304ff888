"""The gate on running games, in each engine and library."""

import pytest

from core.engines import ENGINES
from core.engines.starters import starter_files
from core.judge.verifier import Verifier
from tests.create.gallery import refused, through_gate
from tests.trees import make_tree

pytestmark = pytest.mark.usefixtures("real_programs")

USED = {"plain": "image", "walk": "animation", "ticked": "animation", "loud": "effect"}
UNUSED = {
    **dict.fromkeys(["named", "loaded", "offscreen", "faded", "hidden"], "image"),
    **dict.fromkeys(["muted", "silent"], "effect"),
}
STILLS = dict.fromkeys(["sliding", "shifted", "mirrored", "scrolled"], "animation")
ASSETS = USED | UNUSED | STILLS | {"swapped": "image", "custom": "animation"}
MODELS = {
    "waver": "animation",
    "glider": "animation",
    "frozen_one": "animation",
    "behind_camera": "model",
}
IN_A_TREE = {"blended": "animation", "unentered": "animation"}
SHOWS = {"controls": "playtests/idle.yaml"}

CANVAS = """
const picture = (name) => Object.assign(new Image(), { src: `assets/generated/${name}.png` });
const art = Object.fromEntries("plain walk ticked loaded offscreen faded sliding shifted mirrored \
scrolled swapped custom hidden".split(" ").map((name) => [name, picture(name)]));
export const unused = "assets/generated/named.png";
document.body.append(Object.assign(art.hidden, { hidden: true }));
const buffer = Object.assign(document.createElement("canvas"), { width: 32, height: 16 });
const audio = new AudioContext();
for (const [name, level] of [["loud", 1], ["muted", 0], ["silent"]]) {
  const bytes = await (await fetch(`assets/generated/${name}.wav`)).arrayBuffer();
  const source = new AudioBufferSourceNode(audio, { buffer: await audio.decodeAudioData(bytes) });
  const gain = audio.createGain();
  gain.gain.setValueAtTime(level ?? 1, 0);
  source.connect(gain).connect(audio.destination);
  if (level !== undefined) source.start();
}
let ticks = 0;
export const runner = { x: 0, y: 0 };
requestAnimationFrame(function gallery(time) {
  const stride = Math.floor(time / 100) % 2;
  const cell = (name, left, x) => context.drawImage(art[name], left, 0, 32, 16, x, 20, 32, 16);
  runner.x += 2;
  cell("plain", 0, 0);
  cell("swapped", 0, 50);
  cell("offscreen", 0, -500);
  cell("walk", stride * 32, 100);
  cell("ticked", (Math.floor(++ticks / 4) % 2) * 32, 150);
  cell("shifted", stride * 32, 200);
  cell("mirrored", stride * 32, 250);
  cell("scrolled", stride * 8, 300);
  cell("sliding", 0, 400 + time / 10);
  buffer.getContext("2d").clearRect(0, 0, 32, 16);
  buffer.getContext("2d").drawImage(art.custom, stride * 32, 0, 32, 16, 0, 0, 32, 16);
  context.drawImage(buffer, 10, 100);
  context.globalAlpha = 0;
  cell("faded", 0, 350);
  context.globalAlpha = 1;
  requestAnimationFrame(gallery);
});
"""
GALLERY = """\
extends Node2D

const UNUSED := "res://assets/generated/named.png"

var kept: Texture2D = load("res://assets/generated/loaded.png")
var custom: Texture2D = load("res://assets/generated/custom.png")
var sprites := {}
var time: float = 0.0
var ticks: int = 0


func _ready() -> void:
	var names := "plain walk ticked offscreen faded hidden sliding shifted mirrored scrolled"
	names += " swapped"
	for each: String in names.split(" "):
		var sprite := Sprite2D.new()
		sprite.name = each
		sprite.texture = load("res://assets/generated/%s.png" % each)
		sprite.hframes = 2
		sprite.position = Vector2(50 + 50 * sprites.size(), 30)
		add_child(sprite)
		sprites[each] = sprite
	sprites.offscreen.position.x = -500
	sprites.faded.modulate.a = 0.0
	sprites.hidden.hide()
	sprites.scrolled.region_enabled = true
	for each: String in ["loud", "muted", "silent"]:
		var player := AudioStreamPlayer.new()
		player.stream = load("res://assets/generated/%s.wav" % each)
		player.volume_db = -80.0 if each == "muted" else 0.0
		player.autoplay = each != "silent"
		add_child(player)
	var camera := Camera3D.new()
	camera.position.z = 8
	add_child(camera)
	for each: String in ["waver", "glider", "frozen_one", "behind_camera"]:
		var figure: Node3D = load("res://assets/generated/%s.glb" % each).instantiate()
		figure.position.z = 30 if each == "behind_camera" else 0
		add_child(figure)
		var player: AnimationPlayer = figure.get_node("AnimationPlayer")
		player.play(player.get_animation_list()[0], -1, 0.0 if each == "frozen_one" else 1.0)
	for each: String in ["blended", "unentered"]:
		var figure: Node3D = load("res://assets/generated/%s.glb" % each).instantiate()
		var clip := AnimationNodeAnimation.new()
		clip.animation = "wave"
		var space := AnimationNodeBlendSpace1D.new()
		space.add_blend_point(clip, 0.0)
		var blend := AnimationNodeBlendTree.new()
		blend.add_node("speed", space)
		blend.connect_node("output", 0, "speed")
		var tree := AnimationTree.new()
		tree.tree_root = AnimationNodeStateMachine.new()
		tree.tree_root.add_node("moving", blend)
		tree.anim_player = "../AnimationPlayer"
		figure.add_child(tree)
		add_child(figure)
		if each == "blended":
			tree["parameters/playback"].start("moving")


func _process(delta: float) -> void:
	time += delta
	ticks += 1
	for each: String in ["walk", "shifted", "mirrored"]:
		sprites[each].frame = int(time * 10) % 2
	sprites.ticked.frame = int(ticks / 4.0) % 2
	sprites.scrolled.region_rect = Rect2(int(time * 10) % 2 * 8, 0, 64, 16)
	sprites.sliding.position.x += 2
	queue_redraw()


func _draw() -> void:
	var cell := Rect2(int(time * 10) % 2 * 32, 0, 32, 16)
	draw_texture_rect_region(custom, Rect2(10, 100, 32, 16), cell)
"""
PHASER = """
class Gallery extends Phaser.Scene {
  preload() {
    const cell = { frameWidth: 32, frameHeight: 16 };
    for (const name of "plain walk loaded offscreen faded hidden sliding shifted".split(" ")) {
      this.load.spritesheet(name, `assets/generated/${name}.png`, cell);
    }
    for (const name of ["loud", "muted", "silent"]) {
      this.load.audio(name, `assets/generated/${name}.wav`);
    }
  }

  create() {
    this.add.image(50, 30, "plain");
    this.add.image(-500, 30, "offscreen");
    this.add.image(100, 30, "faded").setAlpha(0);
    this.add.container(150, 30, [this.add.image(0, 0, "hidden")]).setVisible(false);
    this.tweens.add({ targets: this.add.image(200, 30, "sliding"), x: 400 });
    ["walk", "shifted"].forEach((key, at) => {
      this.anims.create({ key, frames: key, frameRate: 10, repeat: -1 });
      this.add.sprite(100 + at * 100, 100, key).play(key);
    });
    this.sound.play("loud");
    this.sound.play("muted", { volume: 0 });
  }
}
const create = Level.prototype.create;
Level.prototype.create = function () {
  create.call(this);
  this.scene.add("gallery", Gallery, true);
};
"""
THREE = """
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

const mixers = [];
for (const name of ["waver", "glider", "frozen_one", "behind_camera"]) {
  new GLTFLoader().load(`assets/generated/${name}.glb`, ({ scene, animations }) => {
    scene.scale.setScalar(30);
    scene.position.set(WIDTH / 2, name === "behind_camera" ? 5000 : 0, HEIGHT / 2);
    world.add(scene);
    const mixer = new THREE.AnimationMixer(scene);
    mixer.clipAction(animations[0]).play();
    if (name !== "frozen_one") mixers.push(mixer);
  });
}
setInterval(() => mixers.forEach((mixer) => mixer.update(0.05)), 50);
for (const name of ["plain", "hidden"]) {
  const map = new THREE.TextureLoader().load(`assets/generated/${name}.png`);
  const sprite = new THREE.Sprite(new THREE.SpriteMaterial({ map }));
  sprite.position.set(WIDTH / 2, 50, HEIGHT / 2);
  sprite.visible = name === "plain";
  world.add(sprite);
}
"""


@pytest.fixture(scope="module")
def browser():
    with Verifier(ENGINES["web"], owner="tests", cache=None) as verifier:
        yield verifier


@pytest.fixture(scope="module", params=["web", "godot"])
def items(request, browser):
    """Its controls playtest presses a key, but expects what is true anyway."""
    if request.param == "web":
        idle = (
            "steps: [{press: Space}, {remember: {x: '1'}}, {press: A}, {expect: 'game.time > 0'}]"
        )
        code = {"src/main.js": CANVAS, "playtests/idle.yaml": idle}
        return through_gate(browser, "canvas", code, ASSETS, shows=SHOWS)
    playing = """{expect: 'node("Main").state == "playing"'}"""
    code = {
        "gallery.gd": GALLERY,
        "project.godot": '\n[autoload]\n\nGallery="*res://gallery.gd"\n',
        "playtests/idle.yaml": f"steps: [{{press: start}}, {playing}, {{press: A}}, {playing}]",
    }
    with Verifier(ENGINES["godot"], owner="tests", cache=None) as verifier:
        models = MODELS | IN_A_TREE
        return through_gate(verifier, "", code, ASSETS | models, models=models, shows=SHOWS)


def test_what_is_drawn_played_or_animated_passes(items):
    assert not refused(items) & {*USED, "custom", "waver", "blended"}, items


def test_an_unused_asset_is_refused(items):
    assert refused(items) >= UNUSED.keys()
    assert "named.png was not drawn" in items["named"].detail
    assert "muted.wav was not played aloud" in items["muted"].detail


def test_a_swapped_file_is_refused_though_it_is_drawn(items):
    assert "swapped" in refused(items)
    assert "SHA-256 that is not in the host's record" in items["swapped"].detail


def test_a_sliding_still_is_no_animation(items):
    assert refused(items) >= items.keys() & {*STILLS, *MODELS, "unentered"} - {"waver"}
    assert "A still that is moved" in items["sliding"].detail


def test_a_controls_playtest_that_needs_no_input_is_refused(items):
    assert "still passes with its last input taken out" in items["controls"].detail


def test_speeds_and_frames_that_go_by_the_frame_rate_are_refused(items):
    assert {"speed", "durations"} <= refused(items)
    assert "60, 120 and 240" in items["speed"].detail
    assert "ticked.png lasts 133, 67 and 33 ms" in items["durations"].detail
    assert "walk.png" not in items["durations"].detail


def assert_flawless(verifier, starter):
    verdict = verifier.verify(make_tree(starter_files("web", "Game", starter)))
    assert (verdict.status, verdict.findings, len(verdict.cases)) == ("passed", [], 2), verdict


def test_a_starters_build_runs_from_a_subfolder(browser):
    tree = make_tree(starter_files("web", "Game", "phaser"))
    site = browser.use(tree, lambda session, shown: session.bundle(shown))
    hosted = {f"html/7/{path}": content for path, content in site.items()}
    hosted["playproof.yaml"] = "browser: {page: html/7/index.html}"
    verdict = browser.verify(make_tree(hosted), only=["build"])
    assert (verdict.status, verdict.errors) == ("passed", [])


@pytest.mark.slow
def test_phaser_is_judged_by_what_its_cameras_see(browser):
    assert_flawless(browser, "phaser")
    names = [
        "plain",
        "walk",
        "loaded",
        "offscreen",
        "faded",
        "hidden",
        "sliding",
        "shifted",
        "loud",
        "muted",
        "silent",
    ]
    assets = {name: ASSETS[name] for name in names}
    found = through_gate(
        browser, "phaser", {"src/main.js": PHASER}, assets, folder="public/assets/generated"
    )
    assert refused(found) == assets.keys() - USED.keys(), found


@pytest.mark.slow
def test_three_js_is_judged_by_what_it_renders(browser):
    assert_flawless(browser, "three")
    assets = MODELS | {"plain": "image", "hidden": "image"}
    code, folder = {"src/main.js": THREE}, "public/assets/generated"
    found = through_gate(browser, "three", code, assets, models=MODELS, folder=folder)
    assert refused(found) == assets.keys() - {"waver", "plain"}, found
