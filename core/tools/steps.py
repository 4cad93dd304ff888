"""Reads the steps that a model writes."""

import json

from core.play.playtest import FOLDER, Playtest, is_playtest, load, parse
from core.tools.base import Context
from workspace import paths
from workspace.errors import BadInput
from workspace.git.tree import Tree
from workspace.yamlfile import load_yaml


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


def with_attached_saves(playtest: Playtest, context: Context) -> tuple[Playtest, Tree]:
    """A player's save can be tried before any plan has put it in the project."""
    saves = {
        f"{FOLDER}saves/attached-{number}": (place, content)
        for number, (place, source) in enumerate(playtest.files.items())
        if (content := context.attached(source)) is not None
    }
    tree = context.tree.with_files({path: content for path, (_, content) in saves.items()})
    files = playtest.files | {place: path for path, (place, _) in saves.items()}
    return playtest.model_copy(update={"files": files}), tree
