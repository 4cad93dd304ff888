"""How a game is drawn with no graphics card: by Mesa, in software."""

import threading
from pathlib import Path

from core.engines.godot import ENGINE, project
from core.index.store import index_of
from sandbox.isolation import Sandbox
from sandbox.isolation.guest.wire import WORK
from workspace.git.tree import Tree

SHADERS = f"{WORK}/shaders"
"""What Godot and Mesa have compiled. All of a sandbox's games share it."""
GODOT_CACHES = ("shader_cache", "vulkan")
"""Godot keeps these folders in user://."""
MESA = {"MESA_SHADER_CACHE_DIR": f"{SHADERS}/mesa", "MESA_SHADER_CACHE_MAX_SIZE": "100M"}

_DISPLAY = ("--display-driver", "x11", "--windowed", "--audio-driver", "Dummy")
_COMPATIBILITY = ("--rendering-method", "gl_compatibility", "--rendering-driver", "opengl3")
_RENDERED_DIFFERENTLY = ("Camera3D", "GPUParticles2D", "Environment", "Shader", "RenderingDevice")


def display_options(tree: Tree) -> tuple[str, ...]:
    """The project's own renderer, unless all draw it alike: Vulkan takes seconds more to start."""
    outlines = index_of(ENGINE, tree).outlines
    is_plain = not (
        any(outlines.mentioning(name) for name in _RENDERED_DIFFERENTLY)
        or any(path.endswith((*project.MODELS, *project.SHADERS)) for path in tree.files)
        or project.setting(tree, "rendering", "viewport/hdr_2d")
    )
    return _DISPLAY + _COMPATIBILITY * is_plain


class ShaderCache:
    """Carries the compiled shaders from one sandbox to the next."""

    def __init__(self, sandbox: Sandbox, cache: Path | None) -> None:
        self._sandbox = sandbox
        self._archive = cache / "godot-shaders" if cache else None
        self._loading, self._saved = threading.Lock(), ""

    def load(self) -> None:
        with self._loading:
            if self._archive and not self._saved:
                if self._archive.exists():
                    self._sandbox.restore(self._archive)
                self._saved = self._sandbox.fingerprint([SHADERS])

    def save(self) -> None:
        if not (self._archive and self._saved):
            return
        if (fingerprint := self._sandbox.fingerprint([SHADERS])) != self._saved:
            self._sandbox.export([SHADERS], self._archive)
            self._saved = fingerprint
