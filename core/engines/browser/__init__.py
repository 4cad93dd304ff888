"""Browser games: plain pages, and npm projects that build into one."""

import html
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from core.engines.base import Engine, Session
from core.engines.browser import probes, project
from core.engines.browser.settings import BrowserSettings
from core.engines.parts import Assets, Files, Guide, Reader, Starter
from core.index.outline import Outline
from core.outcome import Outcome
from core.play.guide import guide as playtest_guide
from core.verdict import Function
from workspace.errors import BadInput
from workspace.git.tree import Tree
from workspace.messages import term

if TYPE_CHECKING:
    from sandbox.isolation import Sandbox
    from sandbox.isolation.toolchain import Recipe

GUIDE = """\
This is a browser game. It is checked in Chromium, with no network.
- With a `build` script in package.json, that script runs and its output is played. Otherwise the \
files are served as they are: imports then need a relative path with its file ending.
- Load nothing from a CDN. Add a library to package.json, which the plan must name, or as a file.
- Paths are case-sensitive. In a Vite project, files in public/ are served from the root.
- Move things by elapsed time, not by a fixed amount in each frame.
- Keep the game's state in top-level variables, of a module or a script: playtests can read those, \
but nothing inside a closure.
"""
EXAMPLE = """\
name: The player jumps
page: index.html   # optional; so is files: {localStorage key: playtests/saves/FILE}
steps:
  - click: Start
  - remember: {y0: 'player.y'}
  - hold: Space
    frames: 10
  - expect: 'player.y < y0'
    within: 30
"""
EXPRESSIONS = """\
A TARGET is visible text (on a canvas too), a CSS selector, the name of a library's object, \
"canvas@25%,50%" (a point in an element) or [x, y] in a 1280 x 720 window.
Expressions are JavaScript. They see globals and the top-level names of every script and module; \
module("src/a.js").name picks one of several. Also: $(selector), $$(selector), text(selector), \
text() for all visible text, shows(words), visible(selector), scene() for Phaser and Excalibur, \
and for Phaser scene(key) and phaser().
"""
STARTERS = {"canvas": term("Plain canvas"), "phaser": "Phaser", "three": "three.js"}
PACKAGES = ("chromium-headless-shell", "nodejs", "npm", "ca-certificates")


def _starter(folder: str, name: str) -> dict[str, bytes]:
    from core.engines.starters import copied

    starters = Path(__file__).with_name("starters")
    return copied(starters / "common", starters / folder, name=html.escape(name))


class WebFiles(Files):
    def is_test(self, path: str) -> bool:
        return super().is_test(path) or bool(project.TEST.search(path))

    def is_dependency_file(self, path: str) -> bool:
        from sandbox.dependencies.npm import is_npm_file

        return is_npm_file(path)


class WebReader(Reader):
    suffixes = project.SCRIPTS + project.PAGES

    def outline(self, path: str, content: bytes) -> Outline:
        from core.engines.browser.outline import outline

        return outline(path, content)

    def functions(self, tree: Tree) -> list[Function]:
        from core.engines.browser.outline import outlines_of, qualified

        return [
            Function(path, qualified(symbol), symbol.line, symbol.end)
            for path, outline in outlines_of(tree, project.own_sources(tree)).items()
            for symbol in outline.symbols
            if symbol.kind in ("function", "method")
        ]

    def lines(self, tree: Tree) -> dict[str, list[int]]:
        from core.engines.browser.outline import facts_of, outlines_of

        return {
            path: lines
            for path, outline in outlines_of(tree, project.own_sources(tree)).items()
            if (lines := sorted({line for line, _ in facts_of(outline).statements}))
        }

    def inputs(self, tree: Tree) -> list[str]:
        from core.engines.browser.inputs import keys_named

        return keys_named(tree)


class WebGuide(Guide):
    project = GUIDE
    playtests = playtest_guide(
        example=EXAMPLE, inputs="a key (ArrowLeft, Space, Enter, A)", expressions=EXPRESSIONS
    )
    tree_expression = "document.body.outerHTML.replace(/<(script|style).*?<.\\1>/gs, '')"


class WebAssets(Assets):
    def folder(self, tree: Tree, medium: str) -> str:
        """A build copies public/ to the site's root. Any other site is served as it lies."""
        top, _page = project.source_page(tree, None) or ("", "")
        with suppress(BadInput):
            top = "public" if project.Package.of(tree).build_command else top
        return f"{top}/assets/generated".lstrip("/")


class Web(Engine):
    name = "web"
    title = term("Browser")
    marker = project.INDEX
    settings = BrowserSettings
    last_resort = True
    starters = {name: Starter(title, partial(_starter, name)) for name, title in STARTERS.items()}
    previewable = True
    recorder = probes.recorder()
    files = WebFiles()
    reader = WebReader()
    guide = WebGuide()
    assets = WebAssets()

    def roots(self, tree: Tree) -> list[str]:
        return project.roots(tree)

    def recipe(self, tree: Tree) -> "Recipe":
        from sandbox.isolation.toolchain import FONTS, Recipe

        return Recipe(name="web", packages=(*PACKAGES, *FONTS))

    def session(self, sandbox: "Sandbox", cache: Path | None) -> Session:
        from core.engines.browser.session import BrowserSession

        return BrowserSession(sandbox, cache)

    def window(self, tree: Tree) -> tuple[int, int]:
        return BrowserSettings.of(tree).window

    def lint(self, tree: Tree) -> Outcome:
        from core.engines.browser.lint import lint

        return lint(tree)


ENGINE = Web()
