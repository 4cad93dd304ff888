"""The moves that are made with the mouse or a finger."""

from collections import Counter, defaultdict, deque
from functools import partial
from random import Random

from core.play import names
from core.play.explore.features import called, unnumbered
from core.play.explore.policy import Choice, Policy
from core.play.explore.situation import SETTLE, Offer, Parts, Situation
from core.play.observation import Box, Widget
from core.play.steps import AXES, Axis, Click, Drag, Look, Move, Step, Tap, Type, Wait

Point = tuple[int, int]
BROWSING_FRAMES = 300
"""How long to look around the menus before making for the game."""
MAX_PAID = 12
MAX_CARRIED = 4
MIN_ROW = 4
MAX_PICKED = 5

_numeric = names.any_of("port|age|number|seed|count|amount|spin")
_address = names.any_of("ip|address|host|server|url")


class Pointer:
    def __init__(self, now: Situation, random: Random, policy: Policy) -> None:
        self._now, self._random, self._policy = now, random, policy
        self._paid: dict[str, deque[Point]] = defaultdict(lambda: deque(maxlen=MAX_PAID))
        """For each gesture, and each kind of thing that is carried: the points where it worked."""

    def offers(self, widgets: list[Widget]) -> list[Offer]:
        # However many buttons there are, they leave the game's other inputs their share.
        kin = Counter(unnumbered(widget.name) for widget in widgets)
        shares = {one: (len(kin) * kin[unnumbered(one.name)] ** 1.5) ** -0.5 for one in widgets}
        offers = [self._for_widget(one, shares[one]) for one in widgets if not one.quits]
        for one in (widget for widget in widgets if widget.kind == "other"):
            key, share = f"drag {unnumbered(one.name)}", shares[one]
            if self._paid.get(unnumbered(one.name)):
                choice = Choice(key, 10, 8 / kin[unnumbered(one.name)])
            else:
                choice = Choice(key, 10 * share, 1.5 * share, wears=0.5)
            offers.append(Offer(choice, partial(self._carry, one)))
        for row, count in Counter(map(_row_of, widgets)).items():
            if row and count >= MIN_ROW:
                choice = Choice(f"pick {row}", 10, 3, wears=0.2)
                offers.append(Offer(choice, partial(self._pick, row)))
        return offers

    def _for_widget(self, widget: Widget, share: float) -> Offer:
        key, words = f"click {called(widget)}", f"{widget.name.rpartition('/')[2]} {widget.label}"
        browsing = self._now.played < BROWSING_FRAMES
        if widget.kind == "field":
            choice = Choice(key, 1e5, 0.2 if widget.value else 50, wears=4)
            return Offer(choice, partial(self._fill, widget, words))
        if names.leaves(words):
            choice = Choice(key, 0.3 * share, 0.3 * share, wears=1)
        elif names.starts(words):
            choice = Choice(key, 30 if browsing else 1000, 4, wears=1)
        elif names.goes_back(words):
            choice = Choice(key, 4 * share, 2 * share, wears=0.3)
        else:
            choice = Choice(key, (200 if browsing else 30) * share, 3 * share, wears=0.5)
        return Offer(choice, partial(self._use, widget))

    def _use(self, widget: Widget) -> Parts:
        target = widget.target
        if widget.kind == "other" and widget.box:
            target = self._point(widget.box)
        if self._policy.tries(f"click {called(widget)}") and self._random.random() < 0.1:
            yield Tap(tap=target, within=0), SETTLE
        else:
            yield Click(click=target, within=0), SETTLE

    def _pick(self, row: str) -> Parts:
        """Several of a kind in one go, as the cards of a hand or the parts of a recipe."""
        picked: list[object] = []
        for _ in range(self._random.randint(2, MAX_PICKED)):
            left = [
                one.target
                for one in self._now.view.widgets
                if _row_of(one) == row and not one.obstacle and one.target not in picked
            ]
            if not left:
                return
            picked.append(target := self._random.choice(left))
            yield Click(click=target, within=0), Wait(wait=2)

    def _carry(self, widget: Widget) -> Parts:
        """A card is dragged, or is picked up with one click and put down with another."""
        pick, kin = self._random, unnumbered(widget.name)
        for _ in range(MAX_CARRIED):
            hand = self._kin(kin)
            start = self._point(widget.box) if widget.box else widget.target
            end = self._known_or(kin, 0.6 if pick.random() < 0.3 else 0, 0.6)
            if pick.random() < 0.6:
                yield Drag(drag=(start, end), frames=16, within=0), SETTLE
            else:
                aiming = Move(move=self.somewhere(0)), Wait(wait=4), Move(move=end), Wait(wait=4)
                yield Click(click=start, within=0), *aiming, Click(click=end), SETTLE
            if not (left := self._kin(kin)) or len(left) != len(hand) - 1:
                return
            # It was taken, and the next in the hand may well be.
            self._paid[kin].append(end)
            if not (left := [one for one in left if not one.obstacle]):
                return
            widget = pick.choice(left)

    def _kin(self, kin: str) -> list[Widget]:
        return [one for one in self._now.view.widgets if unnumbered(one.name) == kin]

    def _fill(self, field: Widget, words: str) -> Parts:
        text = "12" if _numeric(words) else "127.0.0.1" if _address(words) else "Player"
        yield Click(click=field.target, within=0), Type(type=f"{text * (not field.value)}\n")

    def gesture(self, gesture: str) -> Parts:
        pick, view = self._random, self._now.view
        stage, start = view.stage or (0, 0, *view.window), self._known_or(gesture, 0.3, 0.3)
        if not self._policy.tries(gesture):
            start = int(stage[0] + stage[2] / 2), int(stage[1] + stage[3] / 2)
        step: Step
        match gesture:
            case "click":
                step = Click(click=start, button="right" if pick.random() < 0.15 else "left")
            case "tap":
                step = Tap(tap=start)
            case "move":
                step = Move(move=start)
            case "look":
                step = Look(look=(pick.randint(-200, 200), pick.randint(-60, 60)), frames=10)
            case "axis":
                step = Axis(axis={pick.choice(AXES[:4]): pick.choice((-1, 1))}, frames=20)
            case _:
                step = Drag(drag=(start, self.somewhere()), frames=6, touch=gesture == "swipe")
        yield step, Wait(wait=pick.choice((8, 20)))
        if not self._now.stale:
            self._paid[gesture].append(start)

    def _known_or(self, key: str, on_something: float, on_a_thing: float) -> Point:
        """Where it has worked before, or else somewhere new."""
        pick, paid = self._random, self._paid[key]
        if paid and pick.random() < 0.4:
            return pick.choice(paid)
        marks = self.marks("body", "trigger") if pick.random() < on_a_thing else ()
        return pick.choice(marks) if marks else self.somewhere(on_something)

    def marks(self, *kinds: str) -> list[Point]:
        """Where the things that have a life of their own are in the window, but for the player."""
        own = f"{self._now.player.name}/" if self._now.player else None
        boxes = (
            thing.box
            for thing in self._now.view.things
            if thing.kind in kinds and not (own and f"{thing.name}/".startswith(own))
        )
        return [(int(x + w / 2), int(y + h / 2)) for x, y, w, h in filter(None, boxes)]

    def somewhere(self, on_something: float = 0.3) -> Point:
        view = self._now.view
        boxes = [one.box for one in view.widgets if one.box and not one.obstacle]
        boxes += [one.box for one in view.texts if one.box]
        if boxes and self._random.random() < on_something:
            return self._point(self._random.choice(boxes))
        return self._point(view.stage or (0, 0, *view.window))

    def _point(self, box: Box) -> Point:
        left, top, width, height = box
        x, y = (0.05 + 0.9 * self._random.random() for _ in range(2))
        return int(left + x * width), int(top + y * height)


def _row_of(widget: Widget) -> str:
    """What the numbered buttons of one size have in common. Empty for any other."""
    kin = unnumbered(widget.name)
    is_one_of_many = widget.kind == "button" and kin != widget.name and not widget.quits
    return f"{kin} {widget.box[2:]}" if is_one_of_many and widget.box else ""
