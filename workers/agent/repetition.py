"""Noticing a model that goes round in circles. It is worked out from the stored conversation."""

import json
from collections.abc import Sequence

from services.providers.transcript import Call, Entry

WARN_AT, STOP_AT = 4, 8
WARNING = (
    "You are repeating calls that have already given you these same results. "
    "Try something else, or end your turn and say what is in the way."
)
STOPPED = "You were stopped for repeating yourself. Take another approach."


class Repetition:
    """A step is stale when each of its calls was made before, and gave the same result then."""

    def __init__(self) -> None:
        self._entries: Sequence[Entry] = ()
        self._read = 0
        self._seen: set[int] = set()
        self._calls: dict[str, Call] = {}
        self._stale = 0
        self.warned = False

    def stale_steps(self, entries: Sequence[Entry]) -> int:
        """How many in a row, since the model was last told something new."""
        if entries is not self._entries:
            self._entries, self._read = entries, 0
            self._forget()
        for entry in entries[self._read :]:
            self._take(entry)
        self._read = len(entries)
        return self._stale

    def _take(self, entry: Entry) -> None:
        if entry.kind == "reply":
            self._calls = {call.id: call for call in entry.calls}
            self._stale += 1
        elif entry.kind == "result":
            call = self._calls[entry.call_id]
            pictures = tuple(image.data for image in entry.images)
            pair = hash((call.name, _canonical(call.arguments), entry.text, pictures))
            if pair not in self._seen:
                self._seen.add(pair)
                self._stale, self.warned = 0, False
        elif entry.text == WARNING:
            self.warned = True
        else:
            self._forget()

    def _forget(self) -> None:
        self._seen.clear()
        self._stale, self.warned = 0, False


def _canonical(arguments: str) -> str:
    try:
        return json.dumps(json.loads(arguments), sort_keys=True)
    except (ValueError, RecursionError):
        return arguments
