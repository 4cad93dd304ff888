import json
import re

import pytest

from tests.browser_games.support import errors, page, play, silence
from tests.dependencies.servers import Host
from tests.godot.edits import written
from tests.trees import make_tree

CANVAS = '<h1>Title</h1><canvas width="300" height="200"></canvas>'
WEBGL = """const gl = document.querySelector("canvas").getContext("webgl");
function paint() {
  gl.enable(gl.SCISSOR_TEST); gl.scissor(0, 0, 50, 50);
  gl.clearColor(1, 0, 0, 1); gl.clear(gl.COLOR_BUFFER_BIT);
}
"""
LIBRARY = "https://cdn.example/engine@1/engine.js"


@pytest.fixture
def host():
    with Host() as server:
        yield server


def build(verifier, tree):
    return verifier.verify(tree, only=["build"])


def test_a_healthy_game_passes_every_check_and_play_reaches_its_functions(verifier, game):
    verdict = verifier.verify(game)
    assert (verdict.status, verdict.findings) == ("passed", [])
    assert [case.passed for case in verdict.cases] == [True]
    assert set().union(*verdict.reached.values()) >= {"steer", "land", "start"}


@pytest.mark.parametrize(
    ("script", "place", "words"),
    [
        ("\nnull.x;", "game.js:2", "TypeError: Cannot read properties of null"),
        ("let a;\nlet a;", "game.js:2", "SyntaxError: Identifier 'a'"),
        ("setTimeout(async () => {\n throw Error('late') }, 99)", "game.js:2", "rejection"),
        ("onerror = () => true;\nthrow Error('hidden')", "game.js:2", "hidden"),
        ("\n\nfetch('level' + '1.json')", "", "level1.json does not exist"),
        ("function never(list) {\n list.forEech(f => f) }", "game.js:2", "forEach?"),
        ("new Image().src = 'game.js'", "game.js:1", "not a picture"),
        ("let score;\nfunction never() { return scoer }", "game.js:2", "Did you mean score?"),
        (
            "function spin() {\n for (;;) Math.abs(1);\n}\nsetTimeout(spin, 50)",
            "game.js:2",
            "hung",
        ),
    ],
)
def test_a_fault_is_reported_with_its_place(verifier, script, place, words):
    [(found_at, message)] = errors(build(verifier, page(script)))
    assert found_at == place
    assert words in message


def test_what_a_minified_library_or_another_browser_offers_is_not_questioned(verifier):
    library = ("function a(b){b._pause()};" * 19 + "\n") * 20
    body = '<h1>Hi</h1><script src="player-jsmin.js"></script>'
    tree = page("new (AudioContext || webkitAudioContext)", body, **{"player-jsmin.js": library})
    assert build(verifier, tree).findings == []


def test_analytics_and_a_local_server_excuse_no_slip_but_in_code_that_may_use_them(verifier):
    body = '<h1>Hi</h1><script src="https://analytics.example/a.js"></script>'
    body += '<script src="stats.js"></script>'
    files = {
        "package.json": json.dumps({"dependencies": {"serve": "1"}}),
        "stats.js": "let gap;\nfunction send() { ga('send') }",
    }
    tree = page("function never(list) {\n list.forEech(f => f) }", body, **files)
    assert [place for place, _ in errors(build(verifier, tree))] == ["game.js:2"]


def test_a_missing_script_is_reported_once(verifier):
    verdict = verifier.verify(make_tree({"game.js": None}, page()), only=["lint", "build"])
    assert errors(verdict) == [("index.html:3", "game.js does not exist.")]


def test_an_error_in_a_page_with_crlf_has_the_line_of_the_page(verifier):
    html = "<h1>é😀</h1>\r\n<script>\r\nfunction go() {\r\n  null.x;\r\n}\r\ngo();</script>"
    verdict = verifier.verify(make_tree({"index.html": html}), only=["build"])
    assert [place for place, _ in errors(verdict)] == ["index.html:4"]


@pytest.mark.parametrize(
    ("script", "body", "words"),
    [
        ("", "", "page stays blank"),
        (WEBGL, CANVAS, "Nothing is ever drawn"),
        (WEBGL + "paint(); gl.getExtension('WEBGL_lose_context').loseContext()", CANVAS, "lost"),
    ],
)
def test_a_page_that_shows_nothing_fails(verifier, script, body, words):
    [(_, message)] = errors(build(verifier, page(script, body)))
    assert words in message


@pytest.mark.parametrize("start", ["paint()", "onkeydown = paint", "setTimeout(paint, 2000)"])
def test_a_picture_that_is_drawn_once_or_late_is_not_blank(verifier, start):
    assert build(verifier, page(WEBGL + start, CANVAS)).findings == []


def test_a_picture_that_is_blitted_to_the_canvas_is_not_blank(verifier):
    script = """const [target, store] = [gl.createFramebuffer(), gl.createRenderbuffer()];
    gl.bindRenderbuffer(gl.RENDERBUFFER, store);
    gl.renderbufferStorage(gl.RENDERBUFFER, gl.RGBA8, 300, 200);
    gl.bindFramebuffer(gl.FRAMEBUFFER, target);
    gl.framebufferRenderbuffer(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.RENDERBUFFER, store);
    paint();
    gl.bindFramebuffer(gl.DRAW_FRAMEBUFFER, null);
    gl.blitFramebuffer(0, 0, 300, 200, 0, 0, 300, 200, gl.COLOR_BUFFER_BIT, gl.NEAREST);"""
    second = WEBGL.replace('"webgl"', '"webgl2", { antialias: false }')
    assert build(verifier, page(second + script, CANVAS)).findings == []


def test_what_a_page_goes_on_without_only_warns(verifier):
    tree = page(
        "fetch(navigator.language + '.json')", '<h1>Hi</h1><script src="cordova.js"></script>'
    )
    verdict = verifier.verify(tree, only=["lint", "build"])
    assert (verdict.status, len(verdict.findings)) == ("passed", 2)


def test_an_import_from_a_folder_that_is_gone_names_the_file(verifier):
    html = '<h1>Hi</h1><script type="module" src="game.js"></script>'
    tree = make_tree({"index.html": html, "game.js": '\nimport "./levels/one.js";'})
    verdict = verifier.verify(tree, only=["lint", "build"])
    assert errors(verdict) == [("game.js:2", "levels/one.js does not exist.")]


def test_a_library_from_a_cdn_is_unverified_until_the_advice_is_followed(verifier):
    tree = page("Engine.start()", f'<h1>Hi</h1><script src="{LIBRARY}"></script>')
    verdict = build(verifier, tree)
    assert (verdict.status, verdict.errors) == ("unverified", [])

    setting = re.search("`(browser: .*)`", verdict.checks[1].note)[1]
    empty = build(verifier, make_tree({"playproof.yaml": setting, "vendor/engine.js": ""}, tree))
    assert (empty.status, empty.errors) == ("unverified", [])
    assert "vendor/engine.js is empty" in empty.checks[1].note
    copy = {"playproof.yaml": setting, "vendor/engine.js": "var Engine = {start() {}}"}
    assert build(verifier, make_tree(copy, tree)).status == "passed"


def test_one_piece_of_advice_covers_every_script_that_the_game_can_do_without(verifier):
    tags = (f'<script src="https://site.example/{name}.js"></script>' for name in ("menu", "ad"))
    tree = page("", "<h1>Hi</h1>" + "".join(tags))
    setting = re.search("`(browser: .*)`", build(verifier, tree).checks[1].note)[1]
    empty = {"playproof.yaml": setting, "vendor/menu.js": "", "vendor/ad.js": ""}
    assert build(verifier, make_tree(empty, tree)).status == "passed"
    assert build(verifier, make_tree(empty | {"game.js": "null.x"}, tree)).status == "failed"


def test_a_page_that_falls_back_on_its_own_copy_of_a_library_is_checked(verifier):
    body = f"""<h1>Hi</h1><script src="{LIBRARY}"></script><script>
    window.Engine || document.write('<script src="engine-1.2.min.js"><\\/script>')</script>"""
    copy = {"engine-1.2.min.js": "var Engine = {}"}
    assert build(verifier, page("Engine.size", body, **copy)).status == "passed"
    assert build(verifier, page("Engine.size.x", body, **copy)).status == "failed"


def test_a_page_that_waits_for_another_hosts_picture_is_unverified_and_not_blank(verifier):
    tree = page("new Image().src = 'https://cdn.example/hero.png'", CANVAS)
    verdict = build(verifier, tree)
    assert (verdict.status, verdict.errors) == ("unverified", [])
    setting = re.search("`(browser: .*)`", verdict.checks[1].note)[1]
    empty = make_tree({"playproof.yaml": setting, "vendor/hero.png": ""}, tree)
    assert build(verifier, empty).status == "unverified"


def test_one_format_of_a_sound_is_enough(verifier):
    body = '<h1>Hi</h1><audio preload="auto"><source src="a.ogg"><source src="a.wav"></audio>'
    assert build(verifier, page("", body, **{"a.wav": silence()})).status == "passed"
    assert build(verifier, page("new Audio('a.ogg')")).status == "failed"


def test_a_committed_bundle_never_takes_the_place_of_the_built_one(verifier):
    scripts = {"build": "cp source.js game.js", "test": "grep -q new game.js"}
    files = {
        "package.json": json.dumps({"scripts": scripts}),
        "source.js": "var age = 'new'",
        "playtests/age.yaml": "steps: [{expect: age === 'new'}]",
    }
    verdict = verifier.verify(page("var age = 'old'", **files), only=["tests", "playtests"])
    assert [case.passed for case in verdict.cases] == [True, True]


def test_a_source_map_may_count_its_paths_from_the_project(verifier):
    source_map = {"version": 3, "sources": ["src/main.js"], "mappings": "AAEA"}
    files = {
        "dist/index.html": '<script src="a.js"></script>',
        "dist/a.js": "null.x\n//# sourceMappingURL=a.js.map",
        "dist/a.js.map": json.dumps(source_map),
        "src/main.js": "\n\nnull.x",
    }
    assert [place for place, _ in errors(build(verifier, make_tree(files)))] == ["src/main.js:3"]


def test_a_script_that_a_build_put_into_the_page_keeps_its_source_map(verifier):
    source_map = {"version": 3, "sources": ["../src/main.js"], "mappings": "AAEA;AACA"}
    script = "function go() {\nnull.x } go()\n//# sourceMappingURL=a.js.map"
    files = {
        "dist/index.html": f"<h1>Hi</h1>\n<script>{script}</script>",
        "dist/a.js.map": json.dumps(source_map),
        "src/main.js": "\n\nfunction go() {\nnull.x } go()",
    }
    tree = make_tree(files)
    played = play(verifier, tree, ["expect: true"])
    assert [error.place for error in played.errors] == ["src/main.js:4"]
    assert ("src/main.js", 4) in played.lines


def test_packages_that_a_plain_page_does_not_load_are_not_fetched(verifier, host, monkeypatch):
    monkeypatch.setenv("PLAYPROOF_MIRROR_NPM", host.url)
    package = {"package.json": json.dumps({"devDependencies": {"gone-minifier": "1"}})}
    assert (build(verifier, page(**package)).status, host.seen) == ("passed", [])
    loading = page("import('./node_modules/gone-minifier/index.js')", **package)
    assert "gone-minifier" in build(verifier, loading).errors[0].message
    assert host.seen


def test_blocked_analytics_and_fonts_only_warn(verifier):
    body = """<h1>Hi</h1><script async src="https://analytics.example/count.js"></script>
    <link rel="stylesheet" href="https://fonts.example/js?family=Pixel">"""
    verdict = build(verifier, page("", body))
    assert verdict.status == "passed"
    assert sorted(found.place for found in verdict.findings) == ["index.html:2", "index.html:3"]
    assert build(verifier, page("null.x", body)).status == "failed"


@pytest.mark.parametrize(
    ("script", "test", "status"),
    [
        ('echo "Error: no test specified" && exit 1', "", "skipped"),
        ("node --test", None, "failed"),
        ("node --test", "require('node:test')('adds', () => {})", "passed"),
        ("node --test", "require('node:test')('adds', () => { throw Error('no') })", "failed"),
        ("node a.test.js", "process.exit(3)", "failed"),
        ("npm run unit", "require('node:test')('adds', () => {})", "passed"),
        ("npm run gone", "", "failed"),
    ],
)
def test_npm_test_passes_only_if_tests_ran_and_passed(verifier, game, script, test, status):
    package = json.dumps({"scripts": {"test": script, "unit": "node --test"}})
    tree = written(game, {"package.json": package, "a.test.js": test})
    assert verifier.verify(tree, only=["tests"]).checks[2].status == status


def test_a_bundle_leaves_out_playtests_and_tests(verifier, game):
    tree = make_tree({"tests/a.js": "", "GDD.md": "The plan."}, game)
    site = verifier.use(tree, lambda session, shown: session.bundle(shown))
    assert site["src/main.js"] == game.read("src/main.js")
    assert not [path for path in site if "tests/" in path or path == "GDD.md"]


def test_a_shader_that_does_not_compile_is_an_error(verifier):
    script = """const program = gl.createProgram(), shader = gl.createShader(gl.VERTEX_SHADER);
    gl.shaderSource(shader, "void main() { gl_Position = nowhere; }"); gl.compileShader(shader);
    gl.attachShader(program, shader); gl.linkProgram(program); gl.useProgram(program); paint();"""
    [(place, message)] = errors(build(verifier, page(WEBGL + script, CANVAS)))
    assert place == "game.js:8"
    assert "'nowhere' : undeclared identifier" in message
