"""Vite, TypeScript and Phaser, installed by the real fetch step."""

import json

import pytest

from tests.browser_games.support import GAMES, errors, page, play
from tests.godot.edits import written
from tests.trees import folder_tree, make_tree


@pytest.fixture(scope="module")
def project():
    return folder_tree(GAMES / "lantern_run")


def test_a_vite_and_phaser_project_builds_plays_and_bundles(verifier, project):
    verdict = verifier.verify(project)
    assert (verdict.status, verdict.findings) == ("passed", [])
    assert [case.check for case in verdict.cases if case.passed] == ["tests", "playtests"]
    assert set().union(*verdict.reached.values()) >= {"Street.light", "reaches"}

    site = verifier.use(project, lambda session, shown: session.bundle(shown))
    assert {"index.html", "assets/lantern.svg"} <= site.keys()
    assert not any(b"__playproof" in content for content in site.values())


def test_the_types_of_its_packages_are_looked_up(verifier, project):
    def look_up(query):
        return verifier.use(project, lambda session, shown: session.look_up(shown, query))

    inherited = look_up("Arcade.Sprite.playReverse(key)")
    assert inherited.startswith("Phaser.GameObjects.Sprite: playReverse(key: string")
    assert "Start playing" in inherited
    assert 'Did you mean "setVelocityX"?' in look_up("Arcade.Sprite.setVelocitiX")
    assert "  delay?: number" in look_up("TimerEventConfig")
    assert "No .d.ts file of" in look_up("Nowhere")


def test_errors_are_placed_in_the_sources(verifier, project):
    mistyped = written(project, {"src/main.ts": ("lit += 1", "lit = 'one'")})
    [(place, message)] = errors(verifier.verify(mistyped, only=["build"]))
    assert (place, message[:6]) == ("src/main.ts:35", "TS2322")

    throwing = written(project, {"src/main.ts": ("lit += 1", "(null as any).x()")})
    played = play(verifier, throwing, ["click: Start", "hold: right, frames: 40", "expect: true"])
    assert [error.place for error in played.errors] == ["src/main.ts:35"]


def test_the_bundlers_own_errors_have_their_place(verifier, project):
    tree = written(
        project, {"src/rules.js": ("export const", '\nimport "./gone.js"; export const')}
    )
    verdict = verifier.verify(tree, only=["build"])
    assert [place for place, _ in errors(verdict)] == ["src/rules.js:2"]


INTEGRITY = "sha512-Wu1VHeILBK8KAWJUAiSZQX94GmOE45Rg6/538fKw"
INTEGRITY += "iloUu21KncEkYGPqob2oSZ5mUT73vLGrHQjKw3KMPwfDzg=="
PNPM_LOCK = f"""\
lockfileVersion: '9.0'
importers:
  .:
    dependencies:
      is-number: {{specifier: '>=6', version: 6.0.0}}
packages:
  is-number@6.0.0:
    resolution: {{integrity: {INTEGRITY}}}
snapshots:
  is-number@6.0.0: {{}}
"""
YARN_1_LOCK = f"""\
# yarn lockfile v1

is-number@>=6:
  version "6.0.0"
  resolved "https://registry.example/is-number/-/is-number-6.0.0.tgz"
  integrity {INTEGRITY}
"""
YARN_LOCK = """\
__metadata:
  version: 8

"is-number@npm:>=6":
  version: 6.0.0
  resolution: "is-number@npm:6.0.0"
  languageName: node
  linkType: hard
"""


@pytest.mark.parametrize(
    ("tool", "lock"),
    [
        ("pnpm@9.1.0", {"pnpm-lock.yaml": PNPM_LOCK}),
        ("yarn@1.22.0", {"yarn.lock": YARN_1_LOCK}),
        ("yarn@4.1.0", {"yarn.lock": YARN_LOCK}),
    ],
)
def test_another_tools_lock_file_is_followed_and_its_scripts_run(verifier, tool, lock):
    write = "node -p \"'var got = ' + parseInt(require('is-number/package').version)\" > game.js"
    scripts = {
        "build": f"{tool.partition('@')[0]} run write",
        "write": write,
        "postinstall": "exit 1",
    }
    package = {"packageManager": tool, "scripts": scripts, "dependencies": {"is-number": ">=6"}}
    tree = page(**{"package.json": json.dumps(package)}, **lock)
    assert play(verifier, tree, ["expect: got === 6"]).message == ""


WEBPACK = {
    "webpack": "5.90.3",
    "webpack-cli": "5.1.4",
    "ts-loader": "9.5.1",
    "typescript": "5.4.2",
}
WEBPACK_CONFIG = """module.exports = {
  context: __dirname + "/src",
  entry: "./game.ts",
  module: { rules: [{ test: /\\.ts$/, loader: "ts-loader", options: { transpileOnly: true } }] },
};"""
CRASH = "window.coins = 0;\n\nonkeydown = () => window.purse.add(1);"


def crash_places(verifier, package, files):
    html = '<h1>A game</h1><script src="main.js"></script>'
    tree = make_tree({"package.json": json.dumps(package), "index.html": html, **files})
    return [
        error.place for error in play(verifier, tree, ["press: A", "expect: coins == 0"]).errors
    ]


def test_webpack_is_run_by_a_script_of_another_name_and_gives_typescripts_lines(verifier):
    scripts = {
        "build:dev": "webpack --watch",
        "build:prod": "webpack --mode production && cp index.html dist",
    }
    files = {
        "webpack.config.js": WEBPACK_CONFIG,
        "tsconfig.json": '{"compilerOptions": {"target": "ES6"}}',
        "src/game.ts": f"interface Purse {{}}\n{CRASH}",
    }
    package = {"scripts": scripts, "devDependencies": WEBPACK}
    assert crash_places(verifier, package, files) == ["src/game.ts:4"]


@pytest.mark.parametrize(
    "build", ["rollup src/game.js -o main.js", "esbuild src/game.js --minify --outfile=main.js"]
)
def test_other_bundlers_give_source_lines(verifier, build):
    package = {
        "scripts": {"build": "sh build.sh"},
        "devDependencies": {"rollup": "4.40.0", "esbuild": "0.25.0"},
    }
    files = {"build.sh": build, "src/game.js": f"// The shop.\n\n\n{CRASH}"}
    assert crash_places(verifier, package, files) == ["src/game.js:6"]
