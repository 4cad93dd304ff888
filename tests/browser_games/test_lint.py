import pytest

from core.engines import ENGINES, detect
from tests.godot.edits import written
from tests.trees import make_tree

WEB = ENGINES["web"]


def findings(tree):
    assert all(found.code for found in WEB.lint(tree).findings)
    return [(found.severity, found.place, found.message) for found in WEB.lint(tree).findings]


def test_a_healthy_game_has_no_findings_however_it_was_saved(game):
    saved_on_windows = {
        path: "\ufeff" + game.text(path).replace("\n", "\r\n") for path in game.files
    }
    assert findings(game) == findings(make_tree(saved_on_windows)) == []


@pytest.mark.parametrize(
    ("path", "edit", "place", "words"),
    [
        ("index.html", ("src/main.js", "src/mian.js"), "index.html:12", "mean src/main.js?"),
        ("index.html", ("/style.css", "/Style.css"), "index.html:6", "letter case"),
        ("index.html", ("src/main.js", "../lib.js"), "index.html:12", "out of the game's folder"),
        ("src/main.js", ("./basket.js", "./basket"), "src/main.js:1", "mean src/basket.js?"),
        ("src/main.js", ("assets/star", "assets/Star"), "src/main.js:6", "is assets/star.svg"),
        ("src/basket.js", ("(direction,", "(direction,,"), "src/basket.js:5", "Syntax error"),
    ],
)
def test_a_broken_reference_or_script_is_an_error(game, path, edit, place, words):
    [(severity, found_at, message)] = findings(written(game, {path: edit}))
    assert (severity, found_at) == ("error", place)
    assert words in message


def test_addresses_that_are_not_plain_paths_are_understood():
    html = """<script src="my%20game.js?v=2"></script><img src="data:,x"><img src="{{ icon }}">
    <script type="x-shader">void main() {}</script><!-- <script src="old.js"></script> -->
    <script src="//cdn.example/a.js"></script><img src="图/星.png">"""
    assert findings(make_tree({"index.html": html, "my game.js": "", "图/星.png": ""})) == []


def test_what_a_browser_may_never_ask_for_only_warns(game):
    tree = written(game, {"style.css": ".unused { background: url(gone.png) }"})
    assert findings(tree) == [("warning", "style.css:1", "gone.png does not exist.")]


@pytest.mark.parametrize(
    ("paths", "root"),
    [
        (["my game/index.html", "my game/help/index.html"], "my game"),
        (["package.json", "public/index.html"], ""),
        (["tetris.html"], ""),
    ],
)
def test_the_game_is_found(paths, root):
    assert detect(make_tree(dict.fromkeys(paths, "{}"))) == (WEB, root)


def test_an_outline_has_the_declarations_and_imports():
    source = b"""import { Ship } from "./ship";
export class Fleet {
  add(ship: Ship): void {}
  sink = () => {};
}
Fleet.prototype.count = function () {};
"""
    outline = WEB.reader.outline("src/fleet.ts", source)
    assert [(one.parent, one.name, one.line) for one in outline.symbols] == [
        ("", "Fleet", 2),
        ("Fleet", "add", 3),
        ("Fleet", "sink", 4),
        ("Fleet", "count", 6),
    ]
    assert "src/ship.ts" in outline.dependencies[0].targets
    assert outline.references["Ship"] == [1, 3]


def test_a_syntax_error_in_a_script_that_no_page_names_is_a_warning(game):
    tree = make_tree({"levels/two.js": "\nlet = = 2"}, game)
    assert findings(tree) == [("warning", "levels/two.js:2", "Syntax error.")]
