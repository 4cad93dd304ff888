"""Small projects, written as briefly as their scenes allow."""

import re

from tests.trees import make_tree

SETTINGS = 'config_version=5\n\n[input]\n\njump={\n"deadzone": 0.2,\n"events": []\n}\n'


def scene(*parts):
    """A node is "Path:Type", "Path:file.tscn" or "Path", then its properties, with "; " between.

    The first is the root. `@file` stands for an external resource, and a part that starts with
    "[" is taken as it is.
    """
    files, blocks = {}, []

    def external(match):
        return f'ExtResource("{files.setdefault(match[1], len(files) + 1)}")'

    for part in parts:
        head, *properties = part.split("; ")
        if not head.startswith("["):
            path, _, kind = head.partition(":")
            parent, _, name = path.rpartition("/")
            is_root = not any(block.startswith("[node") for block in blocks)
            head = f'[node name="{name}"' + (f' type="{kind}"' if kind and "." not in kind else "")
            head += "" if is_root else f' parent="{parent or "."}"'
            head += f" instance=@{kind}]" if "." in kind else "]"
        blocks.append(re.sub(r"@([\w/]+\.\w+)", external, "\n".join([head, *properties])))
    kinds = {"gd": "Script", "tscn": "PackedScene", "glb": "PackedScene"}
    listed = "\n".join(
        f'[ext_resource type="{kinds.get(path.rpartition(".")[2], "Resource")}" '
        f'path="res://{path}" id="{number}"]'
        for path, number in files.items()
    )
    return "\n\n".join(filter(None, ["[gd_scene format=3]", listed, *blocks])) + "\n"


def wire(signal, source, target, method):
    return f'[connection signal="{signal}" from="{source}" to="{target}" method="{method}"]'


def script(*lines, base="Node"):
    """The lines are the body of one function, and the first of them is line 3."""
    return "\n\t".join([f"extends {base}\nfunc run(event):", *lines]) + "\n"


def project(files):
    return make_tree({"project.godot": SETTINGS, **files})
