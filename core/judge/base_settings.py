"""Judges a person's change by the base's playproof.yaml, so that it cannot relax its own checks."""

from collections.abc import Collection

from core.config import ProjectConfig
from core.judge.differences.difference import difference
from core.judge.judge import Judge, Judgement
from core.play.explore.corpus import Corpus
from workspace import paths
from workspace.git.tree import Tree
from workspace.messages import say
from workspace.project_file import CONFIG_FILE
from workspace.yamlfile import load_yaml


def judge_by_base_settings(
    judge: Judge, base: Tree, candidate: Tree, waived: Collection[str], hunted: Corpus | None = None
) -> Judgement:
    """The candidate's own settings count once a person has waived the file."""
    if CONFIG_FILE in waived or _settings(base) == _settings(candidate):
        return judge.judge(base, candidate, waived=waived, hunted=hunted)
    old, new = ProjectConfig.of(base), ProjectConfig.of(candidate)
    # What the change hides stays out of the sandbox all the same: it may be a new secret.
    hides_more = new.hidden and new.hidden != old.hidden
    shown = paths.runnable(candidate) if hides_more else candidate
    held = shown.with_files({CONFIG_FILE: base.file(CONFIG_FILE)})
    judgement = judge.judge(base, held, waived=waived, hunted=hunted)
    text = say(
        "base-settings-hold",
        "The change was judged with the base's settings. Its own count once this file is waived.",
    )
    judgement.comparison.differences.append(difference("behaviour", text, file=CONFIG_FILE))
    if hides_more:
        judgement.comparison.leave_unverified(
            say(
                "hides-more",
                "The change alters `hidden` in playproof.yaml, and hidden files are not checked. "
                "If that is meant, waive playproof.yaml.",
            )
        )
    return judgement


def _settings(tree: Tree) -> object:
    return (load_yaml(tree.read(CONFIG_FILE), CONFIG_FILE) if CONFIG_FILE in tree else None) or {}
