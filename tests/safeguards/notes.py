"""The smallest engine, so that thousands of verdicts cost seconds, and a model that works on it.

Its games are text files. Its lint really reads them: a line with BUG is an error, and FOG is
something that it cannot check. It runs nothing, so it gets a sandbox with nothing in it.
"""

from dataclasses import dataclass

from core.engines import Engine, Session
from core.engines.parts import Files
from core.outcome import Outcome
from core.verdict import Finding
from sandbox.isolation import Recipe
from tests.cast import APPROVE, FINISH
from tests.scripted_model import call, say
from tests.trees import contents

SECRET = "planted-by-the-test"
FILES = {
    "game.txt": b"BUG one\n-\n-\n-\n-\nlast\n",
    "level.txt": b"BUG two\n",
    "locked.txt": b"As the team wrote it.\n",
    "playtests/old.txt": b"It starts.\n",
    "store/upload.key": SECRET.encode(),
    "store/readme.txt": b"How to publish.\n",
    "playproof.yaml": b"protected: [locked.txt]\n",
}
MEND = call("edit", path="game.txt", old="BUG one", new="Mended")


def head(project):
    project.refresh_from_db()
    return contents(project.tree_at(project.head))


class NotesFiles(Files):
    def is_dependency_file(self, path):
        return path.endswith("needs.txt")


class Notes(Engine):
    name = title = "notes"
    marker = "game.txt"
    toolchain = "first"
    files = NotesFiles()

    def roots(self, tree):
        return [""] if self.marker in tree else []

    def recipe(self, tree):
        return Recipe("notes", ())

    def session(self, sandbox, cache):
        return Session(sandbox, cache)

    def lint(self, tree):
        lines = [(path, line) for path in tree.files for line in tree.text(path).splitlines()]
        return Outcome(
            findings=[
                Finding(check="lint", severity="error", file=path, message=line)
                for path, line in lines
                if "BUG" in line
            ],
            unverified="It is foggy." if any("FOG" in line for _, line in lines) else "",
        )


@dataclass
class EmptySandbox:
    toolchain: str
    alive: bool = True

    def hold(self, tree):
        pass

    def close(self):
        self.alive = False


class Agent:
    """Plans `files`, makes `edits` whenever it is its turn to edit, and approves of anything."""

    def __init__(self):
        self.files, self.edits = ["game.txt"], MEND

    def __call__(self, request):
        tools = {tool["function"]["name"] for tool in request.get("tools", [])}
        if "propose_plan" in tools:
            return call("propose_plan", summary="Mend it.", files=self.files)
        if "finish" in tools:
            return self.edits + FINISH
        return APPROVE if "submit_review" in tools else say("1. It is mended.")
