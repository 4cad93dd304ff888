"""Bisects the history of a person's folder. Revisions are read from git, never checked out."""

from functools import cache
from pathlib import Path

import pygit2

from core.engines import detect
from core.judge.bisect import first_bad, is_red
from core.judge.reports import CONTROLS
from core.judge.verifier import Verifier
from core.play.playtest import parse
from playproof.folder_judge import game_in, tell
from workspace.errors import BadInput
from workspace.git.checkout import Checkout
from workspace.git.folder import private_snapshot
from workspace.git.tree import Tree

MAX_NAMED = 10


def bisect_folder(folder: Path, file: Path, good_name: str) -> pygit2.Commit:
    checkout = Checkout(folder)
    head = checkout.commit("HEAD")
    good = checkout.fork_point(good_name)
    if good.id == head.id:
        raise BadInput(f"HEAD has no commit that {good_name} lacks. Name an earlier revision.")
    whole = private_snapshot(folder, notice=tell)
    engine, root = detect(whole)
    now = whole.subtree(root)
    places = (file, folder / file, folder / root / file)
    if (found := next(filter(Path.is_file, places), None)) is None:
        raise BadInput(f"There is no playtest file {file}.")
    playtest = parse(found.read_bytes(), file.as_posix(), now)
    playtest.stored_files(now)

    def commit_of(name: str) -> pygit2.Commit:
        return checkout.git[name].peel(pygit2.Commit)

    @cache
    def is_red_in(tree_id: str) -> bool:
        return is_red(verifier, Tree(now.git, tree_id), playtest, now)

    def is_red_at(commit: pygit2.Commit) -> bool:
        red = is_red_in(game_in(checkout.tree_at(commit, whole), commit.short_id, engine, root).id)
        tell(f"{'red' if red else 'green':<8}{described(commit)}")
        return red

    def is_bad(name: str) -> bool | None:
        try:
            return is_red_at(commit_of(name))
        except BadInput as error:
            tell(CONTROLS.sub("\ufffd", f"skipped {described(commit_of(name))}. {error}"))
            return None

    with Verifier(engine, owner="verify", cache=None, keep=str(folder), progress=tell) as verifier:
        if not is_red_at(head):
            raise BadInput(
                f"{file} is green at HEAD. If it is red in the folder, the cause is not committed "
                "yet: run `playproof verify DIR --base HEAD`."
            )
        if is_red_at(good):
            raise BadInput(f"{file} is red at {good_name} too. Name an earlier revision.")
        culprit = first_bad(checkout.git, str(head.id), str(good.id), is_bad)
    if culprit.untold:
        names = [culprit.commit, *culprit.untold][:MAX_NAMED]
        raise BadInput(
            f"It turned red in one of {len(culprit.untold) + 1} commits, of which only the first "
            "here could be played:\n" + "\n".join(described(commit_of(name)) for name in names)
        )
    return commit_of(culprit.commit)


def described(commit: pygit2.Commit) -> str:
    subject = commit.raw_message.decode(errors="replace").partition("\n")[0]
    author = commit.author.raw_name.decode(errors="replace")
    return CONTROLS.sub("\ufffd", f"{commit.short_id} {subject} ({author})")
