"""What the sandbox for Godot holds."""

from pathlib import Path

from sandbox.isolation.toolchain import FONTS, Recipe

FORK_LIBRARY = "/usr/local/lib/playproof-fork.so"
EDITOR_CACHE = "/usr/local/share/playproof-editor-cache"
"""Godot's editor would spend a sixth of a small import on making its class reference again."""

_SCREEN = ("xvfb", "xauth", "libgl1", "libgl1-mesa-dri", "libegl1")
_VULKAN = ("mesa-vulkan-drivers", "libvulkan1")
_COMPILER = ("gcc", "libc6-dev")


def recipe(brought: str) -> Recipe:
    source = (Path(__file__).parents[1] / "probes/fork.c").read_text()
    setup = (
        f"gcc -O2 -shared -fPIC -o {FORK_LIBRARY} -x c - <<'END'\n{source}END\n"
        f"apt-get --yes --auto-remove purge {' '.join(_COMPILER)}\n"
        "mkdir /tmp/empty; touch /tmp/empty/project.godot\n"
        "HOME=/tmp/empty/.home godot --headless --quiet --path /tmp/empty --import\n"
        f"mv /tmp/empty/.home/.cache {EDITOR_CACHE}; chmod -R a+rX {EDITOR_CACHE}; rm -r /tmp/empty"
    )
    packages = ("godot", "ca-certificates", "apt", *_SCREEN, *_VULKAN, *FONTS, *_COMPILER)
    return Recipe("godot", packages, setup, brought=brought)
