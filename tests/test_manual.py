"""The manual's links lead somewhere, and its examples are ones that the product takes."""

import re
import sys
from functools import cache
from pathlib import Path

import pytest
import typer
from markdown_it import MarkdownIt

from core.config import ProjectConfig
from core.engines.browser.settings import BrowserSettings
from core.engines.godot.settings import GodotSettings
from core.play import playtest
from playproof import cli
from tests import reference
from tests.trees import make_tree
from workspace.project_file import CONFIG_FILE, SETTING_NAMES

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
PAGES = [
    *(ROOT / name for name in ("README.md", "CHANGELOG.md", "SECURITY.md")),
    *sorted(DOCS.rglob("*.md")),
]


@cache
def tokens(page):
    blocks = MarkdownIt("commonmark").enable("table").parse(page.read_text(encoding="utf-8"))
    return [token for block in blocks for token in (block, *(block.children or ()))]


def anchors(page):
    """As GitHub makes them from headings."""
    found = tokens(page)
    titles = [found[at + 1].content for at, one in enumerate(found) if one.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def links(page):
    """Each as the file that it leads to, and the anchor there."""
    for token in tokens(page):
        address = token.attrGet("href") or token.attrGet("src")
        if address and "://" not in address:
            path, _, anchor = address.partition("#")
            yield (page.parent / path).resolve() if path else page, anchor


def yaml_examples(*first_level_keys):
    key = re.compile(rf"(?m)^({'|'.join(first_level_keys)}):")
    return [
        pytest.param(token.content, id=f"{page.relative_to(ROOT)}:{token.map[0] + 1}")
        for page in PAGES
        for token in tokens(page)
        if token.type == "fence" and token.info == "yaml" and key.search(token.content)
    ]


def test_every_link_leads_to_a_file_and_a_heading():
    broken = [
        f"{page.relative_to(ROOT)} -> {target.name}#{anchor}"
        for page in PAGES
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert not broken


def test_every_page_is_in_the_contents_and_every_picture_on_a_page():
    listed = {target for contents in DOCS.rglob("README.md") for target, _ in links(contents)}
    assert set(DOCS.rglob("*.md")) - listed <= {DOCS / "README.md"}
    shown = {target for page in PAGES for target, _ in links(page)}
    assert not set((DOCS / "images").iterdir()) - shown


@pytest.mark.parametrize("text", yaml_examples("steps"))
def test_a_playtest_parses(text):
    assert playtest.parse(text, "playtests/example.yaml").steps


@pytest.mark.parametrize("text", yaml_examples(*SETTING_NAMES))
def test_a_project_file_is_read(text):
    tree = make_tree({CONFIG_FILE: text})
    kinds = (ProjectConfig, GodotSettings, BrowserSettings)
    assert any(kind.of(tree) != kind() for kind in kinds)


def test_every_setting_of_the_project_file_is_described():
    page = (DOCS / "reference" / "project-file.md").read_text(encoding="utf-8")
    assert set(re.findall(r"(?m)^\| `(\w+)", page)) == set(SETTING_NAMES)


@pytest.mark.parametrize("name", reference.PAGES)
def test_a_page_that_is_made_from_the_code_is_current(name):
    written = (reference.REFERENCE / name).read_text(encoding="utf-8")
    assert written == reference.current(name), "Run: python -m tests.reference"


def test_the_commands_shown_are_those_that_exist_and_take_those_options(monkeypatch):
    monkeypatch.setattr(sys, "argv", ["playproof"])
    options = {
        name: {"--help", *(option for param in command.params for option in param.opts)}
        for name, command in typer.main.get_command(cli._app()).commands.items()
    }
    shown = [
        (page, command, re.findall(r"--[a-z-]+", rest))
        for page in PAGES
        for token in tokens(page)
        if token.type in ("fence", "code_inline")
        for command, rest in re.findall(r"(?m)(?:^| )playproof ([a-z]+)([^#|&\n]*)", token.content)
    ]
    unknown = [
        f"{page.relative_to(ROOT)}: playproof {command} {' '.join(given)}"
        for page, command, given in shown
        if command not in options or set(given) - options[command]
    ]
    assert not unknown
    assert {command for page, command, _ in shown if page.name == "commands.md"} == set(options)
