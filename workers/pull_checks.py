"""Judges a pull request, merged into the head of the branch that its project tracks."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from core.judge.base_settings import judge_by_base_settings
from core.judge.judge import Judge
from core.verdict import Verdict
from services.bugs.hunts import corpus_of
from services.delivery.remote_fetch import turn_at_remote
from services.jobs.queue import Claim, NotYet
from services.remotes.models import PullCheck
from services.remotes.pull_checks import store_failure, store_judgement
from services.remotes.tracked_branch import POLL_SECONDS
from workers.sandboxes import WarmSandboxes
from workers.verification import verified
from workspace.git.remote import fetch_commit
from workspace.git.tree import Tree
from workspace.project_file import CONFIG_FILE


def judge(claim: Claim, sandboxes: WarmSandboxes) -> None:
    check = claim.row_of(PullCheck)
    with turn_at_remote(check.remote.project) as remote:
        project = remote.project
        if not remote.commit:
            raise NotYet(POLL_SECONDS)  # The branch was changed, and is not fetched yet.
        ref = f"refs/pull/{check.number}/head"
        fetch_commit(project.repository, remote.access, check.commit, ref)
        candidate = remote.border.merged(remote.commit, check.commit, is_fork=check.is_fork)
    base = project.tree_at(project.head)
    corpus = corpus_of(project)
    waived = [*base.files, CONFIG_FILE] if check.waived_by else []

    def keep(tree: Tree, verify: Callable[[], Verdict]) -> Verdict:
        if tree.id == base.id:
            trusted = partial(verifier.verify, base, trusted=True, corpus=corpus)
            return verified(project, verifier, base, trusted).verdict
        return verify()

    with sandboxes.single_use(claim, project) as verifier, TemporaryDirectory() as own:
        # What is played in a sandbox where a fork's code has run is not kept for others.
        memo = Path(own) if check.is_fork else project.folder / "cache" / "played"
        judgement = judge_by_base_settings(
            Judge(verifier, memo, keep), base, candidate, waived, corpus
        )
    store_judgement(claim, check, judgement)


def give_up(claim: Claim, cause: str) -> None:
    store_failure(claim, claim.row_of(PullCheck), cause)
