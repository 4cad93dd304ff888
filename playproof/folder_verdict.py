"""A verdict on a person's folder, with no server or database. Its corpus is kept outside it."""

from collections.abc import Collection
from functools import partial
from pathlib import Path

import typer

from core.engines import detect
from core.judge.verifier import Verifier
from core.play.autoplay import Hunt
from core.play.explore.corpus import Corpus
from core.verdict import Verdict
from workspace.atomic_write import write_whole
from workspace.errors import Unavailable
from workspace.git.folder import folder_cache, private_snapshot

tell = partial(typer.echo, err=True)


def corpus_of(folder: Path) -> Corpus:
    """What the folder's last hunt left."""
    file = _corpus_file(folder)
    return Corpus.from_bytes(file.read_bytes()) if file.exists() else Corpus()


def verdict_on(
    folder: Path, *, only: Collection[str] = (), frame_rates: bool = False, hunt: Hunt | None = None
) -> Verdict:
    whole = private_snapshot(folder, notice=tell)
    engine, root = detect(whole)
    tree = whole.subtree(root)
    with Verifier(engine, owner="verify", cache=None, keep=str(folder), progress=tell) as verifier:
        try:
            verdict = verifier.verify(
                tree, only=only, frame_rates=frame_rates, corpus=corpus_of(folder), hunt=hunt
            )
        except Unavailable as error:
            verdict = verifier.without_sandbox(tree, str(error), only=only)
    if hunt and verdict.corpus:
        write_whole(_corpus_file(folder), verdict.corpus.encode())
    return verdict.under(root)


def _corpus_file(folder: Path) -> Path:
    return folder_cache(folder) / "corpus"
