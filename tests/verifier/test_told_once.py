"""One cause that lint and play both meet is one line for a reader."""

from core.judge.duplicates import told_once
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
