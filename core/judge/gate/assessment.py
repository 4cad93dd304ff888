"""Holds a verdict, the evidence and the host's record against the terms."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from core.config import ProjectConfig
from core.gate_terms import BEHAVIOURS, SPEED, Terms, animation_demand
from core.judge.gate.animation import Animations, Motion
from core.judge.gate.assets import NOT_THE_HOSTS, ORIGINS, Recorded, Wanted, medium_of, wanted_by
from core.judge.gate.evidence import Evidence
from core.judge.gate.report import Item, Report
from core.play.frame_rates import RATES, scales
from core.play.shown import Shown
from core.verdict import Verdict
from workspace.git.tree import Tree
from workspace.messages import joined, say, term

MAX_NAMED = 3
STILL = say(
    "animation-still",
    "No frames or clips that differ were seen to advance. A still that is "
    "moved, turned or mirrored does not count, nor does a clip that only moves "
    "a whole model.",
)


class Gate(NamedTuple):
    terms: Terms
    records: Mapping[str, Recorded]
    """What the host knows of where each asset came from."""
    claimed: Sequence[str]
    """The files that the change put into the generated-assets folder."""


class Assessment:
    def __init__(
        self, terms: Terms, tree: Tree, records: Mapping[str, Recorded], evidence: Evidence
    ) -> None:
        self._terms, self._tree, self._records, self._evidence = terms, tree, records, evidence
        self._fps = ProjectConfig.of(tree).fps
        self._shown = evidence.shown.get(self._fps, Shown())
        self._files = sorted(filter(medium_of, tree.files))

    def report(self, verdict: Verdict, claimed: Sequence[str]) -> Report:
        """`claimed`: the files that the change put into the generated-assets folder."""
        return Report(
            tree=verdict.tree,
            items=[
                *self._behaviours(verdict),
                *map(self._asset, wanted_by(self._terms)),
                *self._passed_off(claimed),
                *self._animation(),
                self._speed(),
                *self._durations(),
            ],
        )

    def _seen(self, key: str, demand: str, fault: str, detail: str = "") -> Item:
        """For what only the evidence can tell."""
        if reason := self._evidence.unverified:
            return Item(key=key, demand=demand, status="unverified", detail=reason)
        status = "failed" if fault else "passed"
        return Item(key=key, demand=demand, status=status, detail=fault or detail)

    def _behaviours(self, verdict: Verdict) -> Iterator[Item]:
        cases = {case.file: case for case in verdict.cases if case.check == "playtests"}
        for name, demand in BEHAVIOURS.items():
            if (path := self._terms.shows.get(name)) is None:
                continue
            if path not in self._tree:
                yield _failed(name, demand, say("playtest-gone", "{path} is gone.", path=path))
            elif path not in cases:
                detail = say("playtest-not-run", "{path} did not run.", path=path)
                yield Item(key=name, demand=demand, status="unverified", detail=detail)
            elif not cases[path].passed:
                yield _failed(name, demand, say("playtest-red", "{path} is red.", path=path))
            elif name == "controls":
                idle = say(
                    "playtest-needs-no-input",
                    "{path} still passes with its last input taken out.",
                    path=path,
                )
                fault = "" if self._evidence.needs_input else idle
                message = say(
                    "playtest-needs-input",
                    "{path} passes, and fails without its last input.",
                    path=path,
                )
                yield self._seen(name, demand, fault, message)
            else:
                detail = say("playtest-green", "{path} passes.", path=path)
                yield Item(key=name, demand=demand, status="passed", detail=detail)

    def _asset(self, wanted: Wanted) -> Item:
        paths = wanted.candidates(self._files, self._records)
        faults = {path: wanted.fault_in(path, self._records.get(path)) for path in paths}
        genuine = [path for path in paths if not faults[path]]
        if not genuine:
            absent = say("asset-absent", "The game holds no such file from the host's record.")
            return _failed(wanted.key, wanted.demand, _some(list(faults.values())) or absent)
        used = self._shown.drawn | self._shown.heard
        if wanted.animated:
            used = {file for motion in self._motions[self._fps] for file in self._files_of(motion)}
        for path in genuine:
            if (record := self._records[path]).sha256 in used:
                how = term("heard") if medium_of(path) == "sound" else term("on the screen")
                detail = say(
                    "asset-used",
                    "{path} ({origin}, SHA-256 {digest}) was {how}.",
                    path=path,
                    origin=ORIGINS[record.origin],
                    digest=record.sha256[:12],
                    how=how,
                )
                return self._seen(wanted.key, wanted.demand, "", detail)
        if wanted.animated:
            return self._seen(wanted.key, wanted.demand, f"{genuine[0]}: " + STILL)
        how = (
            term("played aloud")
            if medium_of(genuine[0]) == "sound"
            else term("drawn, visible and on screen,")
        )
        unused = [
            say("asset-unused", "{path} was not {how} during any playtest.", path=path, how=how)
            for path in genuine
        ]
        return self._seen(wanted.key, wanted.demand, _some(unused))

    def _passed_off(self, claimed: Sequence[str]) -> Iterator[Item]:
        foreign = [path for path in claimed if medium_of(path) and path not in self._records]
        if foreign:
            faults = [
                say("asset-unrecorded", "{path} is not in the host's record:", path=path)
                + " "
                + NOT_THE_HOSTS
                for path in foreign
            ]
            message = say("gate-record", "Its generated assets are the host's own")
            yield _failed("record", message, _some(faults))

    def _animation(self) -> Iterator[Item]:
        if (source := self._terms.animation) == "none":
            return
        motions = self._motions[self._fps]
        fitting = [
            motion
            for motion in motions
            if source == "reused"
            or (
                (record := self._records.get(motion.path))
                and (record.origin != "imported" or record.settled)
            )
        ]
        fault = "" if fitting else STILL
        if motions and not fitting:
            fault = say(
                "animation-not-made",
                "{path} is animated, but the asset studio did not make it.",
                path=motions[0].path,
            )
        detail = _some([str(motion) for motion in fitting])
        yield self._seen("animation", animation_demand(source), fault, detail)

    def _speed(self) -> Item:
        said: dict[str, list[str]] = {"error": [], "warning": []}
        for finding in self._evidence.speed:
            said[finding.severity].append(
                (finding.file or term("Autoplay")) + ": " + finding.message
            )
        return self._seen("speed", SPEED, _some(said["error"]), _some(said["warning"]))

    def _durations(self) -> Iterator[Item]:
        by_rate = [
            {motion.path: motion for motion in self._motions[rate] if not motion.clip}
            for rate in RATES
        ]
        faults, timed = [], []
        for path, finest in by_rate[-1].items():
            holds = [motions[path].hold for motions in by_rate if path in motions]
            if len(holds) == len(RATES) and scales(holds):
                slow, usual, fast = (round(hold * 1000) for hold in holds)
                message = say(
                    "frame-length-varies",
                    "At 30, 60 and 120 FPS a frame of {path} lasts {slow}, {usual} and {fast} ms.",
                    path=path,
                    slow=slow,
                    usual=usual,
                    fast=fast,
                )
                faults.append(message)
            elif finest.hold < 0.9 / self._fps:
                length = round(finest.hold * 1000)
                message = say(
                    "frame-too-short",
                    "A frame of {path} lasts {length} ms, so {fps} FPS drops some.",
                    path=path,
                    length=length,
                    fps=self._fps,
                )
                faults.append(message)
            else:
                message = say(
                    "frame-length",
                    "{path}: {length:.0f} ms a frame.",
                    path=path,
                    length=finest.hold * 1000,
                )
                timed.append(message)
        if by_rate[-1]:
            demand = say(
                "gate-durations",
                "Its animation frames keep their length, and fit {fps} FPS",
                fps=self._fps,
            )
            yield self._seen("durations", demand, _some(faults), _some(timed))

    @cached_property
    def _digests(self) -> dict[str, str]:
        return {path: hashlib.sha256(self._tree.read(path)).hexdigest() for path in self._files}

    @cached_property
    def _motions(self) -> dict[int, list[Motion]]:
        animations = Animations(self._tree, {sha: path for path, sha in self._digests.items()})
        return {rate: animations.seen_in(self._evidence.shown.get(rate, Shown())) for rate in RATES}

    def _files_of(self, motion: Motion) -> set[str]:
        return {self._digests[motion.path], *(frame.file for frame in motion.frames)}


def _failed(key: str, demand: str, detail: str) -> Item:
    return Item(key=key, demand=demand, status="failed", detail=detail)


def _some(sentences: Sequence[str]) -> str:
    more = len(sentences) - MAX_NAMED
    return joined(
        [
            *sentences[:MAX_NAMED],
            say("and-more-sentences", "And {count} more.", count=more) if more > 0 else "",
        ]
    )
