"""Streams without a page: whose turn it is, when one ends, and what inputs become."""

from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from core.play.hands import EVENTS, Hands
from core.play.playtest import brief
from core.play.stream import SAMPLES, SIDES, Sizer
from services import live
from services.errors import OutOfDate
from services.jobs import queue
from services.jobs.models import Job, Queue, Quota
from services.previews import previews, shares, streams
from services.projects.verifications import queue_verification
from tests.server import wait_for
from workers import streams as streaming
from workspace.errors import BadInput


def started(player, preview):
    streams.start(line := streams.new_line(), player, [preview])
    return line


@pytest.fixture
def preview(project, viewer):
    return previews.revision_preview(viewer, project.id)


def test_a_stream_neither_counts_against_a_projects_limit_nor_waits_for_it(
    preview, viewer, developer
):
    project = preview.project
    Quota.objects.create(project=project, most_jobs=1)
    started(viewer, preview)
    assert queue.claim_next(Queue.PLAY, "one").job.name == "stream_game"
    queue_verification(project, project.head)
    assert queue.claim_next(Queue.VERIFY, "one").job.name == "verify_revision"
    started(developer, preview)
    assert queue.claim_next(Queue.PLAY, "one")


def test_a_member_has_one_stream_and_goes_before_guests(preview, viewer, developer):
    share = shares.create_share(developer, preview.id, 1)[0]
    guests = [started(share, preview) for _ in range(streams.MAX_GUESTS)]
    with pytest.raises(OutOfDate, match="3 people are using this link"):
        started(share, preview)
    first, second = started(viewer, preview), started(viewer, preview)
    first.end()
    queue.claim_next(Queue.PLAY, "one")
    assert [line.worker() for line in (first, second, guests[0])] == [None, "one", ""]


def test_streams_can_be_turned_off(preview, viewer, settings):
    settings.STREAMS = 0
    with pytest.raises(BadInput, match="PLAYPROOF_STREAMS"):
        started(viewer, preview)


@pytest.mark.usefixtures("real_programs")
def test_a_stream_that_nobody_touches_is_closed(make_project, viewer, work, monkeypatch):
    monkeypatch.setattr(streaming, "IDLE_MINUTES", 0)
    game = make_project({"index.html": b"<h1>Game</h1>"}, "web")
    line = started(viewer, previews.revision_preview(viewer, game.id))
    with live.listening(line.to_page) as page:
        work()
        wait_for(lambda: page.qsize() == 4, "the stream's messages")
        _starting, _started, picture, closed = (page.get() for _ in range(4))
    assert picture["games"][0]["image"].startswith(b"\x89PNG")
    assert "with no input" in closed["text"]
    assert not Job.objects.exists()


def test_a_page_that_keeps_restarting_has_its_place_no_longer(preview, viewer, monkeypatch):
    monkeypatch.setattr(streaming, "LONGEST_MINUTES", 0)
    line, restarts = started(viewer, preview), [{"do": "restart"}] * 9
    inbox = SimpleNamespace(get=lambda timeout: restarts.pop(), empty=lambda: True)
    with ThreadPoolExecutor() as threads, pytest.raises(streaming.Over, match="let others play"):
        streaming.Sitting(queue.claim_next(Queue.PLAY, "one"), line, inbox, threads, {}).run()
    assert len(restarts) == 8


def test_a_game_sees_every_press_and_only_the_last_of_much_motion():
    def key(name, down):
        return {"input": name, "down": down}

    def pointer(how, x):
        return {"pointer": how, "x": x, "y": 1}

    hands = Hands()
    for event in EVENTS.validate_python(
        [
            *(key("KeyA", True), pointer("move", 1), pointer("move", 2), key("KeyA", False)),
            *(key("mouse:left", True), pointer("look", 3), pointer("look", 4)),
            *({"fingers": [[1, 1]]}, {"fingers": [[2, 2]]}, {"fingers": []}),
            *({"axis": {"left_x": 1}}, {"axis": {"left_y": -1}}),
        ]
    ):
        hands.add(event)
    assert [list(map(brief, steps)) for steps in iter(hands.take, [])] == [
        [{"hold": "KeyA"}, {"move": [2, 1]}],
        [{"release": "KeyA"}, {"hold": "mouse:left"}],
        [{"look": [7, 2], "frames": 2}, {"fingers": [[2, 2]]}],
        [{"fingers": []}, {"axis": {"left_x": 1, "left_y": -1}}],
    ]


@pytest.mark.parametrize(("full_cost", "side"), [(0.01, 1280), (0.07, 720), (2, SIDES[-1])])
def test_the_picture_settles_at_the_largest_size_that_is_drawn_in_time(full_cost, side):
    sizer = Sizer()
    for seconds in (5, full_cost):  # The machine is busy at first.
        for _ in range(20 * SAMPLES):
            sizer.note(seconds * (sizer.side / SIDES[0]) ** 2, SIDES[0])
    assert (sizer.side, sizer.is_lowered) == (side, side < 1280)
