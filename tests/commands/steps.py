"""What the scripted model says to mend the `game` fixture, and a terminal to answer it in."""

import os
import pty
import select
import subprocess

from playproof.demo.sample import GAME, SAMPLES
from tests.scripted_model import call
from tests.server import PATIENCE_SECONDS
from tests.trees import read_folder

SAMPLE = SAMPLES["godot"]
FAULTY_FILE, RIGHT, WRONG = SAMPLE.file, SAMPLE.right, SAMPLE.wrong
REQUEST = "Coins do nothing"
PLAN = call("propose_plan", summary="Use the variable's new name.", files=[FAULTY_FILE])
EDIT = call("edit", path=FAULTY_FILE, old=WRONG, new=RIGHT) + call("finish", summary="Renamed.")
APPROVE = call("submit_review", approve=True, findings=[])
FIX = (PLAN, EDIT, APPROVE)


MENDED = read_folder(GAME)


def assert_applied(done, game):
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Before: failed. The change: passed, and proven." in done.stdout
    assert read_folder(game) == MENDED


class Terminal:
    def __init__(self, install, *arguments):
        self._ours, theirs = pty.openpty()
        self.popen = subprocess.Popen(
            [*install.program, *map(str, arguments)],
            env=install.environment | {"TERM": "xterm"},
            stdin=theirs,
            stdout=theirs,
            stderr=theirs,
        )
        os.close(theirs)
        self.screen, self._read_up_to = b"", 0

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.popen.kill()
        self.popen.wait()
        os.close(self._ours)

    def expect(self, text):
        while (found := self.screen.find(text.encode(), self._read_up_to)) < 0:
            assert self._read(), f"It never showed {text!r}:\n{self.screen.decode()}"
        self._read_up_to = found + len(text)

    def type(self, line):
        os.write(self._ours, f"{line}\n".encode())

    def decide(self, question, line):
        self.expect(question)
        self.expect("[l]ater: ")
        self.type(line)

    def wait(self):
        while self._read():
            pass
        return self.popen.wait(PATIENCE_SECONDS)

    def _read(self):
        if not select.select([self._ours], [], [], PATIENCE_SECONDS)[0]:
            return False
        try:
            self.screen += (more := os.read(self._ours, 65536))
        except OSError:
            return False
        return bool(more)
