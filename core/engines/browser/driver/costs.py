"""Lays each sample of V8's profiler to the innermost of the game's own functions."""

from collections import Counter

from .devtools import Message
from .site import Site

SAMPLE_MICROSECONDS = 200


def costs_in(profile: Message, site: Site) -> list[Message]:
    nodes = {node["id"]: node for node in profile["nodes"]}
    samples: Counter[tuple[str, int, str]] = Counter()
    waiting: list[tuple[Message, tuple[str, int, str] | None]] = [(profile["nodes"][0], None)]
    while waiting:
        node, owner = waiting.pop()
        frame = node["callFrame"]
        place = site.place(frame["url"], frame["lineNumber"], frame["columnNumber"])
        if frame["url"] and place and site.is_own(place.file):
            owner = (*place, frame["functionName"])
        if owner:
            samples[owner] += node.get("hitCount", 0)
        waiting += [(nodes[child], owner) for child in node.get("children", ())]
    each = (profile["endTime"] - profile["startTime"]) / max(1, len(profile["samples"])) / 1000
    return [
        {"file": file, "line": line, "name": name, "milliseconds": count * each}
        for (file, line, name), count in samples.items()
        if count
    ]
