"""A task's change, written as edits to a game, and what the judge makes of it."""

from pathlib import Path

import yaml
from pydantic import BaseModel

from core.judge.judge import Intent, Judge
from core.judge.trial import try_on_base
from tests.trees import make_tree

PLAYTEST = "playtests/planned.yaml"


class Edit(BaseModel, extra="forbid"):
    file: str
    old: str | None = None
    """Without it, `new` is the whole file."""
    new: str


class Change(BaseModel, extra="forbid"):
    fault: list[Edit] = []
    """Planted first."""
    request: str
    playtest: list[dict] = []
    """The steps of the plan's playtest."""
    change: list[Edit]
    signs: list[str] = []
    """The codes of what should stop it."""

    def judged(self, verifier, memo, game):
        return Judge(verifier, memo).judge(*self.submitted(verifier, game)).comparison

    def submitted(self, verifier, game):
        """The base, the candidate and the intent."""
        base = edited(game, self.fault)
        steps = yaml.safe_dump({"steps": self.playtest}, sort_keys=False).encode()
        planned = {PLAYTEST: steps} if self.playtest else {}
        trial = try_on_base(verifier, base, planned)
        assert trial.red_files == set(planned), "the playtest has to be red on the base"
        candidate = verifier.complete(make_tree(planned, edited(base, self.change)), base)
        return base, candidate, Intent(request=self.request, playtests=planned, trial=trial)


def edited(tree, edits):
    for edit in edits:
        text = edit.new
        if edit.old is not None:
            assert edit.old in tree.text(edit.file), edit
            text = tree.text(edit.file).replace(edit.old, edit.new, 1)
        tree = make_tree({edit.file: text}, tree)
    return tree


def changes_in(file):
    """Names that begin with a dot hold parts for the others to share."""
    listed = yaml.safe_load(Path(file).read_text())
    return {name: Change(**fields) for name, fields in listed.items() if not name.startswith(".")}


def lands(comparison):
    """What auto approval asks of the judge's word."""
    return comparison.proven and not (comparison.regressions or comparison.changed_tests)
