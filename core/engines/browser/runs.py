"""Asks the driver in the sandbox for one run of the game."""

import json
import re
from functools import cache
from pathlib import Path
from typing import Any

from core.config import ProjectConfig
from core.engines.browser import ENGINE, probes, project, syntax
from core.engines.browser.builds import TOOLS, Built, ran_out
from core.engines.browser.driver.keys import BY_NAME, BY_NUMBER
from core.engines.browser.settings import BrowserSettings
from core.index.store import View, index_of
from core.play.playtest import Playtest
from sandbox.isolation import Sandbox
from workspace.errors import BadInput
from workspace.git.tree import Tree
from workspace.paths import clean_path

RESULT = f"{TOOLS}/result.json"
SECONDS = 900
MAX_KEYS = 30
KEY_NAME = re.compile(
    r"""["'`](?:key(?:down|up)[-_])?(\w+| )["'`]|(?i:key_?codes?|keyboard|keys?|cursors)\.(\w+)"""
)
PROMPT = re.compile(r"""(?i)\bpress (?:the )?[\[<"']?(\w+)""")
KEY_NUMBER = re.compile(r"(?<![\w.])(\d{1,3})(?![\w.])")
KEY_LINE = re.compile(r"(?i)key|which|cursors|\.code\b|\bcase\b|^\s*\S+\s*:\s*\S+,?\s*(//.*)?$")


class NoRun(Exception):
    """The run shows nothing about the game."""


@cache
def tools() -> dict[str, bytes]:
    driver = Path(__file__).with_name("driver")
    return {
        **{f"{TOOLS}/driver/{path.name}": path.read_bytes() for path in driver.glob("*.py")},
        f"{TOOLS}/probe.js": probes.probe().encode(),
        f"{TOOLS}/vite.mjs": (probes.FOLDER / "vite.mjs").read_bytes(),
    }


def run(
    sandbox: Sandbox, tree: Tree, built: Built, playtest: Playtest, **options: Any
) -> dict[str, Any]:
    config = ProjectConfig.of(tree)
    steps = playtest.plain_steps()
    for step in steps:
        if step["verb"] == "expect":
            step["parts"] = syntax.operands(step["expect"])
    page = playtest.start or built.page
    if ".." in page or "://" in page:
        raise BadInput(f"page: {page} is not a page of the game.")
    copies = {
        address: clean_path(path) for address, path in BrowserSettings.of(tree).copies.items()
    }
    stored = playtest.stored_files(tree)
    request = {
        "site": {
            "folder": built.folder,
            "base": built.base,
            "copies": copies,
            "hooked": built.by_vite,
        },
        "page": page,
        "window": BrowserSettings.of(tree).window,
        "storage": {
            key: value.decode("utf-8-sig", errors="replace").rstrip("\r\n")
            for key, value in stored.items()
        },
        "seed": playtest.seed,
        "steps": steps,
        "result": RESULT,
        "drawing": "none",
        "clip_interval": 0,
        **dict.fromkeys(("explore", "look", "watch", "impatient")),
        **options,
        "fps": options.get("fps") or config.fps,
    }
    result = sandbox.run(
        ["python3", "-S", "-m", "driver"],
        cwd=TOOLS,
        stdin=json.dumps(request),
        timeout=SECONDS,
        daemons=True,
    )
    if cause := ran_out(result, "The game"):
        raise NoRun(cause)
    if result.exit_code:
        raise NoRun(f"The browser failed: {result.stderr.strip()[-600:]}")
    try:
        return dict(json.loads(sandbox.get([RESULT])[RESULT]))
    except (ValueError, LookupError, TypeError) as error:
        raise NoRun("The browser gave no result.") from error


def keys_named(tree: Tree) -> list[str]:
    """The keys that the game's code seems to ask about."""

    def keys_of(path: str) -> list[str]:
        return _keys_in(tree.text(path)) if project.may_be_own(path) else []

    index = index_of(ENGINE, tree)
    named = index.derive(keys_of, View(index))
    found = (key for path in project.own_sources(tree) for key in named.get(path, ()))
    return list(dict.fromkeys(found))[:MAX_KEYS]


def _keys_in(source: str) -> list[str]:
    found = [BY_NAME.get(word.lower()) for word in PROMPT.findall(source)]
    numbered = re.search(r"keyCode|\.which", source)
    listens = numbered or re.search(r"(?i)key(down|up|press|board|s\b)", source)
    for line in source.splitlines() if listens else ():
        if len(line) > 1000:
            continue
        words = [name for pair in KEY_NAME.findall(line) for name in pair if name]
        found += [BY_NAME.get(word.lower()) for word in words if word.startswith(("Key", "Digit"))]
        if KEY_LINE.search(line):
            words += [
                word
                for listed in re.findall(r"""addKeys\(["']([^"']+)""", line)
                for word in listed.split(",")
            ]
            found += [BY_NAME.get(word.strip().lower() or " ") for word in words]
            if numbered:
                found += [BY_NUMBER.get(int(number)) for number in KEY_NUMBER.findall(line)]
    return list(dict.fromkeys(key.code for key in found if key))
