"""The real editor on a virtual screen, from the Godot toolchain's files.

This launcher is for tests alone. Unlike a sandbox it shares the network, to reach the server on
loopback. The editor stays in its offline mode, which is its default.
"""

import json
import os
import re
import shutil
import socket
import subprocess
import textwrap
from pathlib import Path

from filelock import FileLock

from core.engines.godot import ENGINE
from sandbox.isolation import rootfs
from tests.server import Process, wait_for
from tests.trees import make_tree

DRIVER = "addons/driver"
SETTINGS = """\
[gd_resource type="EditorSettings" format=3]

[resource]
interface/editor/single_window_mode = true
interface/editor/display_scale = 2
interface/editor/unfocused_low_processor_mode_sleep_usec = 30000
interface/editor/low_processor_mode_sleep_usec = 30000
run/window_placement/game_embed_mode = -1
network/connection/network_mode = 0
network/debug/remote_port = %d
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def in_toolchain(folder, *command):
    """`folder` is at /work, and is all that it can write."""
    recipe = ENGINE.recipe(make_tree({}))
    with FileLock(f"{rootfs.folder(recipe)}.lock"):
        if not rootfs.versions(recipe):
            rootfs.build(recipe, print)
    variables = {"PATH": "/usr/bin", "HOME": "/work/home", "DRIVER_MAILBOX": "/work"}
    return [
        *("bwrap", "--unshare-all", "--share-net", "--die-with-parent", "--clearenv"),
        "--new-session",
        *("--ro-bind", rootfs.folder(recipe), "/", "--bind", folder, "/work"),
        *("--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp", "--chdir", "/work"),
        *(word for pair in variables.items() for word in ("--setenv", *pair)),
        *command,
    ]


class Editor:
    """Edits `folder`/game."""

    def __init__(self, folder):
        self._read_up_to = 0
        self.folder, self.game, self.home = folder, folder / "game", folder / "home"

    def __enter__(self):
        shutil.copytree(Path(__file__).parent / "driver", self.game / DRIVER, dirs_exist_ok=True)
        settings = self.game / "project.godot"
        enabled = f'enabled=PackedStringArray("res://{DRIVER}/plugin.cfg", '
        settings.write_text(settings.read_text().replace("enabled=PackedStringArray(", enabled))
        (self.home / ".config/godot").mkdir(parents=True, exist_ok=True)
        (self.home / ".config/godot/editor_settings-4.6.tres").write_text(SETTINGS % free_port())
        prepare = ("godot", "--headless", "--script", f"/work/game/{DRIVER}/doc_cache.gd")
        subprocess.run(in_toolchain(self.folder, *prepare), check=True, capture_output=True)
        # A screen of its own: X's abstract sockets are shared along with the network.
        screen = ("xvfb-run", "-n", free_port(), "-s", "-screen 0 1600x900x24 -nolisten local")
        ports = ("--lsp-port", free_port(), "--dap-port", free_port())
        godot = ("godot", "--editor", "--path", "game", "--audio-driver", "Dummy", *ports)
        command = in_toolchain(self.folder, *screen, *godot)
        self.process = Process(command, {"PATH": os.environ["PATH"]}, self.folder / "editor.log")
        try:
            self.until(
                "dock() != null and not EditorInterface.get_resource_filesystem().is_scanning()"
            )
            self.do("dock().get_window().size = Vector2i(1600, 900)")
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.process.kill()

    @property
    def faults(self):
        """What the plugin's own scripts have raised since this was last read."""
        log = self.process.log
        news, self._read_up_to = log[self._read_up_to :], len(log)
        errors = re.findall(r"(?m)^(?:SCRIPT )?ERROR: .*(?:\n\s+.*)*", news)
        return [error for error in errors if "addons/playproof" in error]

    def do(self, code):
        head = f'@tool\nextends "res://{DRIVER}/hands.gd"\nfunc run():\n'
        body = textwrap.indent(textwrap.dedent(code), "    ")
        (self.folder / "next").write_text(head + body + "\n")
        (self.folder / "next").rename(self.folder / "request")
        result = self.folder / "result"

        def answered():
            assert self.process.popen.poll() is None, self.process.log
            return result.exists()

        wait_for(answered, code)
        [value] = json.loads(result.read_text())
        result.unlink()
        assert value != "It does not compile.", self.process.log[-2000:]
        return value

    def get(self, expression):
        return self.do(f"return {expression}")

    def call(self, function, *arguments):
        return self.get(f"{function}({', '.join(map(_literal, arguments))})")

    def until(self, expression):
        def holds():
            assert not (faults := self.faults), "\n".join(faults)
            return self.get(expression)

        try:
            return wait_for(holds, expression)
        except AssertionError as error:
            error.add_note(f"The dock shows:\n{self.get('shown()')}")
            raise

    def sees(self, text):
        self.until(f"{_literal(text)} in shown()")

    def press(self, name):
        self.until(f"press({_literal(name)})")

    def choose(self, name, item):
        self.until(f"choose({_literal(name)}, {_literal(item)})")

    def open(self, path):
        self.do(f'EditorInterface.open_scene_from_path("res://{path}")')
        self.until(f'scene and scene.scene_file_path == "res://{path}"')

    def request(self, text, kind="Fix", approval="Ask me"):
        self.call("tab", "Agent")
        self.press("New conversation")
        self.choose("Kind of task", kind)
        self.choose("Approval", approval)
        self.call("fill", "Ask, or", text)
        self.press("Send")

    def write(self, path, text):
        """As another program would."""
        (self.game / path).parent.mkdir(parents=True, exist_ok=True)
        (self.game / path).write_text(text)

    def in_game(self, expression):
        """Its value in the running game, as the dock shows it."""
        said = f"{expression} = "
        before = self.get("shown()").count(said)
        self.do(f"fill('An expression', '').text_submitted.emit({_literal(expression)})")
        self.until(f"shown().count({_literal(said)}) > {before}")
        return self.get("shown()").rpartition(said)[2].partition("\n")[0]

    def snap(self, name):
        if folder := os.environ.get("PLAYPROOF_TEST_SCREENSHOTS"):
            self.do("for frame in 5: await dock().get_tree().process_frame")
            self.call("screenshot", "/work/screen.png")
            shutil.copy(self.folder / "screen.png", Path(folder, f"editor-{name}.png"))


def _literal(value):
    return json.dumps(value, ensure_ascii=False)
