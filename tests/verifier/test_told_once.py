"""One cause that lint and play both meet is one line for a reader."""

from core.judge.duplicates import told_once, without_repeats
from core.verdict import Finding
from workspace.messages import say


def error(check, message, line=5, replay=""):
    return Finding(
        check=check, severity="error", file="a.gd", line=line, message=message, replay=replay
    )


def test_lints_words_stand_for_both_and_gain_the_replay():
    linted = error("lint", say("test-no-node", 'There is no node "{name}".', name="Scor"))
    raised = error("autoplay", 'Node not found: "Scor".', replay="steps: [press: A]")
    followed, other = error("autoplay", "A call on null."), error("autoplay", "Scor", line=9)
    told = told_once([linted, raised, followed, other])
    assert told == [linted.model_copy(update={"replay": raised.replay}), other]
    assert told_once([linted, followed]) == [linted, followed]


def test_what_the_import_said_of_no_file_is_left_to_the_file_that_has_it():
    placed, other = error("build", "The mesh is old."), error("build", "The sound is old.")
    loose = [one.model_copy(update={"file": None, "line": None}) for one in (placed, other)]
    assert without_repeats([*loose, placed]) == [loose[1], placed]
