"""One small game for each engine: the starter with a ring, a walking hero and a theme."""

from dataclasses import dataclass

from tests.scripted_model import call, say

IDEA = "A walker collects gems under a magic ring."
BRIEF = """\
A walker collects gems.

1. Space starts the game.
2. The arrows move the walker.
3. A gem scores a point.
4. A drone ends the game, and Space restarts it.

Assets: ring (image)
"""
DESIGN = "# Ring Walk\n\nCollect the gems. The state is `title`, `playing`, `won` or `lost`."
FOLDER = "assets/generated"
RING, WALK, THEME = f"{FOLDER}/ring.png", f"{FOLDER}/walk.png", f"{FOLDER}/theme.mp3"
PALETTE = {"a": "#ffffff", "b": "#3050ff"}
STRIDES = ["..aa......aa....", ".bbbb....bbbb...", ".b..b.....bb....", "b....b....bb...."]
"""Two frames, each 8 across."""
SHIFTED = ["..aa.......aa...", ".bbbb.....bbbb..", ".b..b.....b..b..", "b....b...b....b."]
"""One figure twice, the second a pixel further on."""
MAKE_THEME = call("make_asset", make="music", name="theme", prompt="A calm tune")
MAKE_ASSETS = (
    call("make_asset", make="image", name="ring", prompt="A ring", width=64, height=64)
    + call("make_asset", make="pixels", name="walk", pixels=STRIDES, palette=PALETTE, scale=4)
    + MAKE_THEME
)
SHOWS = {
    **dict.fromkeys(["start", "controls", "score"], "playtests/walk.yaml"),
    **dict.fromkeys(["lose", "restart"], "playtests/lose.yaml"),
}


@dataclass(frozen=True)
class Game:
    engine: str
    playtests: dict[str, str]
    edits: list[tuple[str, str, str]]
    """A path, its old text and the new."""

    def plan(self, **changes):
        arguments = {
            "summary": "Turn the starter into Ring Walk.",
            "files": sorted({path for path, _, _ in self.edits}),
            "playtests": self.playtests,
            "shows": SHOWS,
            "animation": "generated",
            "design": DESIGN,
        }
        return call("propose_plan", **arguments | changes)

    @property
    def editing(self):
        calls = (call("edit", path=path, old=old, new=new) for path, old, new in self.edits)
        return sum(calls, say(""))


WEB = Game(
    "web",
    {
        "playtests/walk.yaml": """\
steps:
  - press: Space
  - remember: {x0: game.player.x}
  - hold: ArrowRight
    frames: 30
  - expect: 'game.player.x > x0 + 100 && text("#score") === "Rings: 1 / 5"'
""",
        "playtests/lose.yaml": """\
steps:
  - press: Space
  - hold: ArrowRight
    frames: 60
  - expect: 'game.state === "lost"'
    within: 120
  - press: Space
  - expect: 'game.state === "playing" && text("#score") === "Rings: 0 / 5"'
""",
    },
    [
        ("src/hud.js", "Gems: ", "Rings: "),
        (
            "src/main.js",
            "let lastTime;",
            f"""\
let lastTime;
const ring = Object.assign(new Image(), {{ src: "{RING}" }});
const walk = Object.assign(new Image(), {{ src: "{WALK}" }});
const theme = Object.assign(new Audio("{THEME}"), {{ loop: true }});
addEventListener("keydown", () => theme.play());""",
        ),
        (
            "src/main.js",
            '  polygon(game.player, RADIUS.player, 24, 0, "#5cd6c0");',
            """\
  const stride = Math.floor(game.time * 10) % 2;
  const { x, y } = game.player;
  context.drawImage(ring, 448, 40);
  context.drawImage(walk, stride * 32, 0, 32, 16, x - 32, y - 16, 64, 32);""",
        ),
    ],
)
GODOT = Game(
    "godot",
    {
        "playtests/walk.yaml": """\
steps:
  - press: start
  - remember: {x0: 'node("Player").position.x'}
  - hold: move_right
    frames: 30
  - expect: 'node("Player").position.x > x0 + 100 and shows("Rings: 1 / 5")'
""",
        "playtests/lose.yaml": """\
steps:
  - press: start
  - hold: move_right
    frames: 60
  - expect: 'shows("Game over")'
    within: 120
  - press: start
  - expect: 'shows("Rings: 0 / 5") and not shows("Game over")'
""",
    },
    [
        ("main.gd", '"Gems: ', '"Rings: '),
        (
            "main.gd",
            "func _ready() -> void:\n",
            f"""\
func _ready() -> void:
	var ring := Sprite2D.new()
	ring.texture = load("res://{RING}")
	ring.position = Vector2(480, 70)
	add_child(ring)
	var theme := AudioStreamPlayer.new()
	theme.stream = load("res://{THEME}")
	add_child(theme)
	theme.play()
""",
        ),
        (
            "player.gd",
            "\n\nfunc _physics_process",
            f"""
var _walk := Sprite2D.new()
var _time: float = 0.0


func _ready() -> void:
	_walk.texture = load("res://{WALK}")
	_walk.hframes = 2
	add_child(_walk)


func _process(delta: float) -> void:
	_time += delta
	_walk.frame = int(_time * 10) % 2


func _physics_process""",
        ),
    ],
)
