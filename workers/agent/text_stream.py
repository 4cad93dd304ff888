"""Stores a model's text while it streams, in batches, so that watchers see it being written."""

import threading
from contextlib import suppress
from itertools import groupby
from queue import SimpleQueue

from django.db import Error as DatabaseFailure
from django.db import connection

from services.jobs.queue import Claim
from services.tasks.events import record
from services.tasks.lifecycle import claimed
from workspace.errors import PlayproofError

BATCH_SECONDS = 0.1


class LiveText:
    """What is still unwritten at the end is dropped: the reply that follows holds all of it."""

    def __init__(self, claim: Claim, role: str) -> None:
        self._claim, self._role = claim, role
        self._pieces: SimpleQueue[tuple[str, str]] = SimpleQueue()
        self._done = threading.Event()
        self._writer: threading.Thread | None = None

    def __enter__(self) -> "LiveText":
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()
        if self._writer:
            self._writer.join()

    def add(self, part: str, text: str) -> None:
        self._pieces.put((part, text))
        if self._writer is None:
            self._writer = threading.Thread(target=self._write, name="live-text", daemon=True)
            self._writer.start()

    def _write(self) -> None:
        # If the claim has ended or the database is away, the turn itself finds out.
        with suppress(PlayproofError, DatabaseFailure):
            while not self._done.wait(BATCH_SECONDS):
                if batch := [self._pieces.get() for _ in range(self._pieces.qsize())]:
                    try:
                        self._store(batch)
                    finally:
                        connection.close()

    def _store(self, batch: list[tuple[str, str]]) -> None:
        with claimed(self._claim) as task:
            for part, pieces in groupby(batch, key=lambda piece: piece[0]):
                text = "".join(text for _, text in pieces)
                record(task, "delta", role=self._role, part=part, text=text)
