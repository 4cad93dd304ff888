"""Trying a playtest that need not be saved, and telling a model what was seen."""

import json
from typing import TYPE_CHECKING, NamedTuple

from core.play.playtest import Playtest, is_playtest, load, parse
from core.play.playtests import why
from workspace import paths
from workspace.errors import BadInput
from workspace.git.tree import Tree
from workspace.yamlfile import load_yaml

if TYPE_CHECKING:
    from core.judge.verifier import Verifier

MAX_SCREENSHOTS = 4
LONGEST_VALUE = 1000


class Seen(NamedTuple):
    text: str
    screenshots: list[bytes]
    """PNG files."""


def playtest_from(text: str, tree: Tree) -> Playtest:
    """`text` is a playtest's path, or YAML that needs no `expect`."""
    if is_playtest(path := text.strip().removeprefix("res://")):
        return load(paths.visible(tree), path)
    data = load_yaml(text, "The playtest")
    data = {"steps": data} if isinstance(data, list) else data
    if not isinstance(data, dict) or not isinstance(data.get("steps"), list):
        raise BadInput("Give a playtest's path, or YAML with `steps:` and a list of them.")
    data["steps"].append({"expect": "true"})
    return parse(
        json.dumps(data, default=str, ensure_ascii=False), "The playtest", paths.visible(tree)
    )


def tried(verifier: "Verifier", tree: Tree, playtest: Playtest) -> Seen:
    pictures = any(step.verb == "screenshot" for step in playtest.steps)
    played = verifier.play(
        tree, lambda session, shown: session.play(shown, playtest, pictures=pictures)
    )
    shots = dict(list(played.screenshots.items())[:MAX_SCREENSHOTS])
    ending = f"Played to its end in {played.frames} frames, and every expectation held."
    lines = [why(playtest, played) or ending]
    lines += [
        f"{name} = {json.dumps(value, ensure_ascii=False)[:LONGEST_VALUE]}"
        for name, value in played.values.items()
    ]
    lines += [f"Screenshots, in order: {', '.join(shots)}"] * bool(shots)
    return Seen("\n".join(lines), list(shots.values()))
