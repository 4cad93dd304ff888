import json
import subprocess
from contextlib import ExitStack

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from services import live
from services.projects.history import revert
from services.projects.models import Role
from services.tasks.events import PAGE, events_after, record
from services.tasks.lifecycle import locked
from services.tasks.requests import create_task
from tests.cast import commit
from tests.server import wait_for
from web.sockets import feeds, tasks


@pytest.fixture(autouse=True)
def no_polling(monkeypatch):
    """So that what arrives was brought by a wake-up."""
    monkeypatch.setattr(feeds, "POLL_SECONDS", 600)


@pytest.fixture
def task(address, project, developer):
    return create_task(developer, project.id, "ask", "Why?")


@pytest.fixture
def watch(address):
    with ExitStack() as sockets:
        yield lambda path, headers: sockets.enter_context(
            connect(f"ws{address[4:]}/ws/{path}", additional_headers=headers, proxy=None)
        )
    wait_for(lambda: not feeds.Feed._open, "the feeds to end with their sockets", 20)


@pytest.fixture
def cookie(client, viewer, address):
    client.force_login(viewer)
    return {"Cookie": f"sessionid={client.session.session_key}", "Origin": address}


def happen(task, count=1):
    with locked(task.id) as held:
        for _ in range(count):
            record(held, "notice", text="金币")


def take(socket, count=1):
    return [json.loads(socket.recv(20)) for _ in range(count)]


def numbers(socket, count):
    return [event["number"] for event in take(socket, count)]


def test_events_are_replayed_then_live_with_no_gap_or_repeat(watch, task, bearer, viewer):
    staying = watch(f"tasks/{task.id}/", bearer(viewer))
    assert take(staying, 2) == events_after(task.id, 0)
    happen(task, 2 * PAGE + 8)
    returning = watch(f"tasks/{task.id}/?after=2", bearer(viewer))
    ahead = watch(f"tasks/{task.id}/?after={2 * PAGE + 29}", bearer(viewer))
    for _ in range(20):
        happen(task)
    expected = list(range(3, 2 * PAGE + 31))
    assert numbers(staying, len(expected)) == numbers(returning, len(expected)) == expected
    assert numbers(ahead, 1) == expected[-1:]


def test_a_lost_wake_up_loses_no_event(watch, task, cookie, monkeypatch):
    monkeypatch.setattr(feeds, "POLL_SECONDS", 0.05)
    monkeypatch.setattr(live, "announce", lambda group: None)
    socket = watch(f"tasks/{task.id}/?after=1", cookie)
    for number in (2, 3, 4):
        assert numbers(socket, 1) == [number]
        happen(task)


@pytest.fixture
def redis_layer(settings, redis_url):
    layer = {"BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer"}
    settings.CHANNEL_LAYERS = {"default": layer | {"CONFIG": {"hosts": [redis_url]}}}


def test_wake_ups_come_through_redis_after_earlier_viewers_left(
    redis_layer, watch, task, bearer, viewer
):
    for last in (2, 5):
        with watch(f"tasks/{task.id}/?after={last}", bearer(viewer)) as socket:
            for number in range(last + 1, last + 4):
                happen(task)
                assert numbers(socket, 1) == [number]


def test_events_keep_coming_while_redis_is_down(
    redis_layer, redis_url, watch, task, cookie, monkeypatch
):
    monkeypatch.setattr(feeds, "POLL_SECONDS", 0.1)
    before = watch(f"tasks/{task.id}/?after=1", cookie)
    assert numbers(before, 1) == [2]
    subprocess.run(["redis-cli", "-u", redis_url, "shutdown"], check=True)
    during = watch(f"projects/{task.project_id}/", cookie)
    happen(task)
    assert numbers(before, 1) == [3]
    assert take(during)[0]["tasks"] == {"answering": 1}


def test_many_viewers_share_one_read(watch, task, bearer, viewer, monkeypatch):
    sockets = [watch(f"tasks/{task.id}/?after=1", bearer(viewer)) for _ in range(30)]
    assert {numbers(socket, 1)[0] for socket in sockets} == {2}
    reads = []
    monkeypatch.setattr(tasks, "events_after", lambda *at: reads.append(at) or events_after(*at))
    happen(task)
    assert {numbers(socket, 1)[0] for socket in sockets} == {3}
    assert reads == [(task.id, 2)]


def test_who_may_not_watch_is_refused_at_the_handshake(
    watch, task, bearer, viewer, outsider, cookie, address
):
    path = f"tasks/{task.id}/"
    host, port = address.removeprefix("http://").split(":")
    origins = [f"http://{host}", f"http://{host}:1", f"http://game.localhost:{port}", "null"]
    for attempt in [
        (path, {}),
        (path, bearer(outsider)),
        (f"projects/{task.project_id}/", bearer(outsider)),
        (path, cookie | {"Authorization": "Bearer wrong"}),
        (path, {"Cookie": cookie["Cookie"]}),
        *((path, cookie | {"Origin": origin}) for origin in origins),
        *((f"{path}?after={after}", bearer(viewer)) for after in ("-1", "x", "%ff", "9" * 5000)),
        (f"tasks/{10**30}/", bearer(viewer)),
        ("other/", bearer(viewer)),
    ]:
        with pytest.raises(InvalidStatus, match="403"):
            watch(*attempt)
    assert numbers(watch(path, cookie), 1) == [1]


ENDINGS = {
    "membership": lambda user, client: user.memberships.all().delete(),
    "token": lambda user, client: user.tokens.all().delete(),
    "account": lambda user, client: type(user).objects.filter(id=user.id).update(is_active=False),
    "session": lambda user, client: client.logout(),
    "password": lambda user, client: (user.set_password("another"), user.save()),
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_socket_closes_when_its_access_ends(
    watch, task, bearer, viewer, developer, cookie, client, ending, monkeypatch
):
    monkeypatch.setattr(feeds, "ACCESS_SECONDS", 0)
    path = f"tasks/{task.id}/?after=1"
    leaving = watch(path, cookie if ending in ("session", "password") else bearer(viewer))
    staying = watch(path, bearer(developer))
    happen(task)
    assert numbers(leaving, 2) == numbers(staying, 2) == [2, 3]
    ENDINGS[ending](viewer, client)
    happen(task)
    assert numbers(staying, 1) == [4]
    with pytest.raises(ConnectionClosed, match="4403"):
        take(leaving)


def test_a_maintainers_socket_closes_with_that_role(
    watch, project, bearer, maintainer, monkeypatch
):
    monkeypatch.setattr(feeds, "ACCESS_SECONDS", 0)
    hook = project.webhooks.create(topics=[])
    socket = watch(f"projects/{project.id}/webhooks/{hook.id}/", bearer(maintainer))
    assert take(socket)[0]["kind"] == "current"
    maintainer.memberships.update(role=Role.DEVELOPER)
    live.announce(f"webhook.{hook.id}")
    with pytest.raises(ConnectionClosed, match="4403"):
        take(socket)


def test_a_project_tells_of_tasks_revisions_and_its_end(
    watch, project, cookie, maintainer, monkeypatch
):
    commit(project, {"notes.txt": "One"})
    socket = watch(f"projects/{project.id}/", cookie)
    [first] = take(socket)
    assert (first["kind"], first["head"], first["tasks"]) == ("current", project.head, {})
    create_task(maintainer, project.id, "ask", "Why?")
    assert take(socket) == [first | {"kind": "changed", "tasks": {"answering": 1}}]
    head = revert(maintainer, project.id, project.head)
    assert take(socket)[0]["head"] == head

    monkeypatch.setattr(feeds, "ACCESS_SECONDS", 0)
    group = f"project.{project.id}"
    project.delete()
    live.announce(group)
    with pytest.raises(ConnectionClosed, match="4403"):
        take(socket)
