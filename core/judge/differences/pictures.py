"""Before, after and the difference, at the same frames of the same route."""

import hashlib
import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import chain, starmap

from PIL import Image, ImageChops, ImageFilter

from core.judge.differences.behaviour import moment
from core.judge.differences.difference import Difference, difference
from core.judge.differences.pairs import Pair, shortened
from core.judge.expectations import Expected
from core.judge.player import Drawn, Player
from core.judge.traces import Route
from core.play.playtest import Playtest
from core.play.steps import Expect, Remember, Screenshot, Wait
from workspace.messages import say

MAX_FRAMES = 180
SETTLING = Wait(wait=4)
TOLERANCE = 16
"""Of 255, in any channel."""
MIN_PIXELS = 12
MARK = (255, 0, 96)


@dataclass
class Shot:
    """One frame that differs."""

    checkpoint: int
    before: Image.Image
    after: Image.Image
    changed: Image.Image
    """White where they differ."""

    @property
    def share(self) -> float:
        return _count(self.changed) / (self.changed.width * self.changed.height)

    @property
    def has_emptied(self) -> bool:
        """Whether outlines are gone where it differs. A thing that moved has left as many."""
        area = self.changed.filter(ImageFilter.MaxFilter(3))
        before, after = (
            _count(ImageChops.darker(_outlines(side), area)) for side in (self.before, self.after)
        )
        return 4 * after < before

    def is_like(self, other: "Shot") -> bool:
        """It differs in the same place, or by about as much, as one thing does wherever it is."""
        if max(self.share, other.share) < 2 * min(self.share, other.share):
            return True
        if self.changed.size != other.changed.size:
            return False
        both, either = (
            mix(self.changed, other.changed) for mix in (ImageChops.darker, ImageChops.lighter)
        )
        return 2 * _count(both) > _count(either)


class Pictures:
    def __init__(self, player: Player, expected: Expected) -> None:
        self._player, self._expected = player, expected
        self._groups: list[list[tuple[Route, Shot]]] = []
        self._emptied: list[Shot] = []
        self.files: dict[str, bytes] = {}
        self.counts: list[tuple[dict[str, int], dict[str, int]]] = []
        self.unverified = ""

    def compare(self, pairs: list[Pair], beside: Sequence[Playtest]) -> None:
        """`beside`: what else will be drawn on the candidate, and may as well be at once."""
        if not pairs:
            return
        player, base, routes = self._player, pairs[0].base, list(map(_pictured, pairs))
        scripts = list(map(_with_screenshots, routes))
        after = player.drawn(pairs[0].candidate, [*scripts, *beside])
        differing = []
        for at, (old, new) in enumerate(zip(player.drawn(base, scripts), after, strict=False)):
            self.unverified = self.unverified or old.unverified or new.unverified
            self.counts.append((old.counts, new.counts))
            differing += [(at, old, new)] * any(_shots(old, new, old))
        agains = player.drawn(base, [scripts[at] for at, _, _ in differing], take=1)
        for (at, old, new), again in zip(differing, agains, strict=True):
            shots = list(_shots(old, new, again))
            has_emptied = len(shots) > 1 and all(shot.has_emptied for shot in shots)
            if has_emptied and not (_was_there(shots[0], new) or _is_taken_away(pairs[at])):
                self._emptied += shots
            for shot in shots:
                self._add(routes[at], shot)

    def _add(self, route: Route, shot: Shot) -> None:
        """Once play has parted, the later pictures of that route follow from it."""

        def belongs_with(its_route: Route, other: Shot) -> bool:
            return shot.is_like(other) or (its_route is route and other.checkpoint > 0)

        alike = [group for group in self._groups if any(starmap(belongs_with, group))]
        self._groups = [one for one in self._groups if not any(one is group for group in alike)]
        self._groups.append([*chain(*alike), (route, shot)])

    def _has_emptied(self, shot: Shot) -> bool:
        return any(shot is emptied for emptied in self._emptied)

    def differences(self) -> Iterator[Difference]:
        """Each group is shown by its plainest picture."""
        may_be_lost = not self._expected.hides()
        for group in self._groups:
            (route, shot), *others = sorted(
                group, key=lambda one: (not self._has_emptied(one[1]), -round(one[1].share, 3))
            )
            when, share = moment(route, shot.checkpoint), max(shot.share, 0.001)
            text = say(
                "picture-differs",
                "{when}, {share:.1%} of the picture differs.",
                when=when,
                share=share,
            )
            if lost := may_be_lost and self._has_emptied(shot):
                text = say(
                    "picture-emptied",
                    "{when}, {share:.1%} of the picture is no longer drawn.",
                    when=when,
                    share=share,
                )
                may_be_lost = False
            if others:
                text += " " + say(
                    "pictures-alike",
                    "Other moments that differ in this way: {count}.",
                    count=len(others),
                )
            marked = Image.blend(shot.after, Image.new("RGB", shot.after.size, "white"), 0.7)
            marked.paste(MARK, mask=shot.changed)
            sides = {"before": shot.before, "after": shot.after, "difference": marked}
            yield difference(
                "picture",
                text,
                regression=lost,
                replay=route.up_to(shot.checkpoint),
                pictures={side: self._kept(image) for side, image in sides.items()},
            )

    def _kept(self, image: Image.Image) -> str:
        image.save(png := io.BytesIO(), "PNG", compress_level=3)
        name = f"{hashlib.sha256(png.getvalue()).hexdigest()[:16]}.png"
        self.files[name] = png.getvalue()
        return name


def _was_there(shot: Shot, new: Drawn) -> bool:
    """Whether the candidate drew at its start what is gone by then, as a coin is once taken."""
    if not (shot.checkpoint and (png := new.screenshots.get("0"))):
        return False
    other = _changed(shot.before, _opened(png).resize(shot.before.size))
    return 2 * _count(ImageChops.darker(other, shot.changed)) < _count(shot.changed)


def _is_taken_away(pair: Pair) -> bool:
    """Whether the candidate had a thing that is gone later, and that the base still has."""
    had: set[str] = set()
    for old, new in pair.checkpoints:
        if old.seen and new.seen:
            now = {thing.name for thing in new.seen.things}
            if {thing.name for thing in old.seen.things} & had - now:
                return True
            had |= now
    return False


def _pictured(pair: Pair) -> Route:
    """Inputs alone, so that both sides get to the same frames."""
    playtest = pair.route.playtest
    steps = (
        Wait(wait=step.longest) if isinstance(step, Expect) else step
        for step in playtest.steps
        if not isinstance(step, Remember)
    )
    return Route(shortened(playtest.with_steps([*steps, SETTLING]), MAX_FRAMES))


def _with_screenshots(route: Route) -> Playtest:
    legs = route.legs
    wanted = {0, len(legs) // 3, 2 * len(legs) // 3, len(legs) - 1}
    return route.playtest.with_steps(
        step
        for at, leg in enumerate(legs)
        for step in [*leg, *[Screenshot(screenshot=str(at))] * (at in wanted)]
    )


def _shots(old: Drawn, new: Drawn, old_again: Drawn) -> Iterator[Shot]:
    """Less whatever differs between two runs of the base."""
    for name, png in old.screenshots.items():
        others = [run.screenshots.get(name) for run in (new, old_again)]
        if not (name.isdigit() and others[0] and others[1]) or png == others[0]:
            continue
        before, after, again = map(_opened, (png, others[0], others[1]))
        after = after.resize(before.size)
        changed = _changed(before, after)
        if png != others[1]:
            noise = _changed(before, again.resize(before.size)).filter(ImageFilter.BoxBlur(16))
            changed = ImageChops.subtract(changed, _above(noise, 0))
        if _count(changed) >= MIN_PIXELS:
            yield Shot(int(name), before, after, changed)


def _opened(png: bytes) -> Image.Image:
    return Image.open(io.BytesIO(png), formats=["PNG"]).convert("RGB")


def _changed(one: Image.Image, other: Image.Image) -> Image.Image:
    return _above(ImageChops.difference(one, other), TOLERANCE)


def _outlines(image: Image.Image) -> Image.Image:
    return _changed(image, ImageChops.offset(image, 1, 1))


def _above(image: Image.Image, level: int) -> Image.Image:
    return reduce(ImageChops.lighter, image.split()).point(lambda value: 255 * (value > level))


def _count(mask: Image.Image) -> int:
    return mask.histogram()[255]
