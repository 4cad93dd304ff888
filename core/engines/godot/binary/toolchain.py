"""What the sandbox for Godot holds."""

from pathlib import Path

from sandbox.isolation.toolchain import FONTS, Recipe

FORK_LIBRARY = "/usr/local/lib/playproof-fork.so"

_SCREEN = ("xvfb", "xauth", "libgl1", "libgl1-mesa-dri", "libegl1")
_VULKAN = ("mesa-vulkan-drivers", "libvulkan1")
_COMPILER = ("gcc", "libc6-dev")


def recipe(brought: str) -> Recipe:
    source = (Path(__file__).parents[1] / "probes/fork.c").read_text()
    setup = (
        f"gcc -O2 -shared -fPIC -o {FORK_LIBRARY} -x c - <<'END'\n{source}END\n"
        f"apt-get --yes --auto-remove purge {' '.join(_COMPILER)}"
    )
    packages = ("godot", "ca-certificates", "apt", *_SCREEN, *_VULKAN, *FONTS, *_COMPILER)
    return Recipe("godot", packages, setup, brought=brought)
