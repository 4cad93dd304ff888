"""One small game, written for both engines. Right moves, A scores and saves, X raises, H hangs."""

from typing import NamedTuple

from tests.browser_games.support import page
from tests.cast import GAME
from tests.godot.stage import staged
from tests.trees import folder_tree

GDSCRIPT = """
var x := 0
var score := 0
var roll := 0
var felt := ""
var label := Label.new()
var hero := CharacterBody2D.new()

func _ready():
    hero.name = "Hero"
    add_child(hero)
    add_child(label)
    button("Bonus", 100, func(): add(10))
    if FileAccess.file_exists("user://score"):
        score = int(FileAccess.get_file_as_string("user://score"))
    label.text = "Score: %d" % score

func _process(_delta):
    roll = randi() % 1000
    if Input.is_key_pressed(KEY_RIGHT):
        x += 1
    hero.position.x = x

func add(points):
    score += points
    label.text = "Score: %d" % score
    print("scored")
    FileAccess.open("user://score", FileAccess.WRITE).store_string(str(score))

func _input(event):
    if event is InputEventKey and event.pressed:
        if event.keycode == KEY_A:
            add(1)
        if event.keycode == KEY_X:
            get_node_or_null("Nobody").explode()
        if event.keycode == KEY_H:
            while true: pass
    elif event is InputEventScreenTouch or event is InputEventScreenDrag:
        var how = "move" if event is InputEventScreenDrag else "down" if event.pressed else "up"
        felt += "%s %d, " % [how, event.index]
"""
JAVASCRIPT = """\
var x = 0, roll = 0, right = false;
var score = Number(localStorage.getItem("score"));
const label = document.querySelector("p");
label.textContent = `Score: ${score}`;
document.querySelector("button").onclick = () => add(10);
function frame() {
  roll = Math.floor(Math.random() * 1000);
  if (right) {
    x += 1;
  }
  requestAnimationFrame(frame);
}
frame();
function add(points) {
  score += points;
  label.textContent = `Score: ${score}`;
  console.log("scored");
  localStorage.setItem("score", score);
}
addEventListener("keyup", (event) => { if (event.code === "ArrowRight") right = false; });
addEventListener("keydown", (event) => {
  if (event.code === "ArrowRight") right = true;
  if (event.code === "KeyA") add(1);
  if (event.code === "KeyX") {
    document.querySelector("#nobody").explode();
  }
  if (event.code === "KeyH") while (true);
});
var felt = "";
for (const [type, how] of Object.entries({ touchstart: "down", touchmove: "move", touchend: "up" }))
  addEventListener(type, (event) => (felt += `${how} ${event.changedTouches[0].identifier}, `));
"""


class Counter(NamedTuple):
    tree: object
    script: str
    scope: str
    """What comes before a variable's name in an expression."""
    language: str
    """An expression for the player's language."""

    def line(self, text):
        lines = self.tree.text(self.script).splitlines()
        return self.script, next(number for number, line in enumerate(lines, 1) if text in line)


def counter(engine):
    if engine == "godot":
        tree = staged(folder_tree(GAME), GDSCRIPT)
        return Counter(tree, "stage.gd", 'node("Stage").', "TranslationServer.get_locale()")
    tree = page(JAVASCRIPT, "<p></p><button>Bonus</button>")
    return Counter(tree, "game.js", "", "navigator.language")
