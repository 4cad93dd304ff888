"""Builds a tree into the files that a preview serves and people download."""

from services.jobs.queue import Claim
from services.previews.builds import store_bundle, store_failure
from services.previews.models import Build
from workers.sandboxes import WarmSandboxes


def build_game(claim: Claim, sandboxes: WarmSandboxes) -> None:
    build = claim.row_of(Build)
    with sandboxes.single_use(claim, build.project) as verifier:
        tree = build.project.repository.tree(build.tree)
        files = verifier.use(tree, lambda session, shown: session.bundle(shown, build.target))
    claim.check()
    store_bundle(build, files)


def give_up(claim: Claim, cause: str) -> None:
    claim.check()
    store_failure(claim.row_of(Build), cause)
