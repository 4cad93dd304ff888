"""Judges a person's folder against a revision or another folder, with no server or database."""

import os
from collections.abc import Collection
from pathlib import Path

from core.engines import Engine, detect
from core.judge.base_settings import judge_by_base_settings
from core.judge.comparison import compare
from core.judge.judge import Judge, Judgement
from core.judge.report.folder import make_folder, write_report
from core.judge.verifier import Verifier
from playproof.folder_verdict import corpus_of, tell
from workspace.errors import BadInput, Unavailable
from workspace.git.checkout import Checkout
from workspace.git.folder import folder_cache, private_snapshot, snapshot
from workspace.git.repository import Repository
from workspace.git.tree import Tree
from workspace.paths import clean_path
from workspace.project_file import CONFIG_FILE

ALL = "all"


def judge_and_report(
    folder: Path, base: str, waived: Collection[str], report: Path | None
) -> Judgement:
    if report:
        make_folder(report, game=folder)
    judgement = judge_folder(folder, base, waived)
    if report:
        write_report(report, judgement, folder.name)
        tell(f"Wrote {report / 'index.html'}")
    return judgement


def judge_folder(folder: Path, base: str, waived: Collection[str] = ()) -> Judgement:
    """Paths in the result start at the folder, as do those in `waived`."""
    whole = private_snapshot(folder, notice=tell)
    engine, root = detect(whole)
    tree, old = whole.subtree(root), game_in(_base(folder, base, whole), base, engine, root)
    tests = [clean_path(path).removeprefix(f"{root}/") for path in waived]
    if ALL in waived:
        tests = [*old.files, CONFIG_FILE]
    if unknown := [path for path in tests if path not in old and path != CONFIG_FILE]:
        raise BadInput(f"--waive names {unknown[0]}, which the base does not have.")
    with Verifier(engine, owner="verify", cache=None, keep=str(folder), progress=tell) as verifier:
        try:
            judge = Judge(verifier, folder_cache(folder) / "played")
            before, after, comparison, pictures = judge_by_base_settings(
                judge, old, tree, tests, corpus_of(folder)
            )
        except Unavailable as error:
            before, after = (verifier.without_sandbox(side, str(error)) for side in (old, tree))
            comparison, pictures = compare(before, after, old, tree, engine), {}
    return Judgement(before.under(root), after.under(root), comparison.under(root), pictures)


def _base(folder: Path, base: str, now: Tree) -> Tree:
    """A name that is both a revision and a folder, as `main` may be, means the revision."""
    try:
        checkout = Checkout(folder)
        commit = checkout.base_for(base)
    except BadInput:
        if os.path.isdir(base):  # noqa: PTH112 (Path takes "" for the current folder)
            return snapshot(base, Repository(now.git), notice=tell)
        raise
    checkout.refuse_conflicts()
    tell(f"Judging the folder as it is, uncommitted edits too, against {commit.short_id}.")
    return checkout.tree_at(commit, now)


def game_in(whole: Tree, base: str, engine: Engine, root: str) -> Tree:
    roots = engine.roots(whole)
    if root not in roots and len(roots) != 1:
        raise BadInput(
            f"The base, {base}, has no {engine.title} game in {root or 'this folder'}. "
            "Choose a later base, or leave out --base to check the game by itself."
        )
    return whole.subtree(root if root in roots else roots[0])
