import base64
import threading
from decimal import Decimal

import pytest
from django.db import connection

from core.media import shapes
from core.media.orders import Order, Part
from services.assets.models import Receipt
from services.create import preflight
from services.jobs.models import Job, Queue
from services.spending.limits import OverLimit, set_limit, spent_this_month
from services.studio import jobs
from services.tasks import requests
from tests.media_providers import KEY, MediaProviders, failure, figure, glb, png
from workers.media import run
from workers.media.http import Provider
from workspace.errors import BadInput


@pytest.mark.parametrize(
    ("kind", "provider", "source", "paid", "suffix"),
    [
        ("image", "openai", "", 1, "png"),
        ("image", "gemini", "", 1, "png"),
        ("speech", "openai-compatible:voices", "", 1, "mp3"),
        ("speech", "minimax", "", 1, "mp3"),
        ("music", "minimax", "", 1, "mp3"),
        ("music", "elevenlabs", "", 1, "mp3"),
        ("effect", "elevenlabs", "", 1, "mp3"),
        ("model", "meshy", "", 1, "glb"),
        ("model", "meshy", "art/ring.png", 1, "glb"),
        ("model", "tripo", "", 1, "glb"),
        ("model", "tripo", "art/ring.png", 1, "glb"),
        ("model", "rodin", "", 1, "glb"),
        ("model", "rodin", "art/ring.png", 1, "glb"),
        ("model", "gateway", "", 1, "glb"),
    ],
)
def test_each_provider_gives_a_recorded_asset(
    providers, order, kind, provider, source, paid, suffix
):
    providers.use(**{kind: provider})
    job = order(kind, source=source)
    assert (job.state, job.message) == ("done", "")
    asset = job.assets.get()
    assert (asset.path, asset.kind) == (f"assets/generated/thing.{suffix}", kind)
    assert asset.origin == "generated" and asset.provider.startswith(provider)
    assert job.project.spends.count() == paid
    sent = [(one.path, one.fields) for one in providers.sent() if "status" not in one.path]
    assert all(sent.count(one) == 1 for one in sent)


@pytest.mark.parametrize(
    ("provider", "field"), [("meshy", "target_polycount"), ("tripo", "face_limit")]
)
def test_a_models_budget_is_sent_and_measured(providers, order, provider, field):
    providers.use(model=provider)
    providers.polls_left = 0
    providers.script(None, None, (200, shapes.built([Part(name="ball", shape="sphere")], [])))
    assert "over its budget of 100" in order("model", triangles=100).assets.get().notes[0]
    assert order("model", triangles=5000).assets.get().notes == []
    assert [one.fields[field] for one in providers.sent()] == [100, 5000]


@pytest.mark.parametrize(
    ("provider", "second", "field", "sent"),
    [
        ("meshy", "run_02", "action_ids", [0, 14]),
        ("tripo", "run", "animations", ["preset:idle", "preset:run"]),
    ],
)
def test_a_model_is_rigged_and_its_clips_are_measured(
    providers, order, provider, second, field, sent
):
    providers.use(model=provider)
    assert f"no clip ru. It has {second}" in order("model", clips=["ru"]).message
    assert not providers.sent()
    job = order("model", clips=["idle", second])
    asset = job.assets.get()
    assert [clip.name for clip in asset.facts.clips] == ["idle"]
    assert asset.notes == ["Only 1 of its 2 clips move its limbs."]
    assert (providers.sent()[-1].fields[field], len(providers.sent())) == (sent, 3)
    assert job.project.spends.count() == 3

    providers.use(model="rodin")
    assert "cannot rig" in order("model", clips=["idle"]).message
    assert len(providers.sent()) == 3


def test_elevenlabs_sings_only_if_there_are_lyrics(providers, order):
    providers.use(music="elevenlabs")
    order("music"), order("music", lyrics="Round it goes")
    tune, song = (one.fields for one in providers.sent())
    assert (tune["force_instrumental"], tune["music_length_ms"]) == (True, 60_000)
    assert "Round it goes" in song["prompt"] and "force_instrumental" not in song


RESTRICTED = 401, {"detail": {"status": "missing_permissions", "message": "No user_read"}}


@pytest.mark.parametrize(
    ("route", "art", "answer", "is_missing"),
    [
        ({"image": "openai"}, "", None, False),
        ({"image": "openai"}, "", failure(401, f"Bad key {KEY}"), True),
        ({"image": "openai"}, "", (None, None), True),
        ({"image": "openai"}, "code", failure(401), False),
        ({"image": "gemini"}, "", failure(400, details=[{"reason": "API_KEY_INVALID"}]), True),
        ({"image": "openai-compatible"}, "", failure(404), False),
        ({"music": "elevenlabs"}, "", RESTRICTED, False),
        ({"music": "elevenlabs"}, "", failure(401), True),
        ({"model": "meshy"}, "", failure(401), True),
        ({"model": "tripo"}, "", None, False),
        ({"model": "rodin"}, "", (None, None), False),
    ],
)
def test_preflight_tries_keys_for_nothing(
    providers, maintainer, game, route, art, answer, is_missing
):
    providers.use(**route)
    providers.script(answer)
    task = requests.create_task(maintainer, game.id, "create", "A game.", art=art)
    lines = preflight.try_media(task)
    assert [line.status for line in lines] == ["missing"] * is_missing
    assert KEY not in str(lines) and not providers.sent()


MESHY_FAILED = {"status": "FAILED", "task_error": {"message": "Odd"}}


def minimax(code, words):
    return 200, {"base_resp": {"status_code": code, "status_msg": words}}


@pytest.mark.parametrize(
    ("kind", "provider", "answers", "said", "charged"),
    [
        ("image", "openai", [failure(401, f"Bad key {KEY}")], "key: Bad key [key]", 0),
        ("image", "openai", [failure(429, code="insufficient_quota")], "out of credit", 0),
        ("image", "openai", [failure(200, "Moderated")], "Moderated", 0),
        ("image", "openai", [(307, "/elsewhere")], "redirects", 0),
        ("image", "openai", [(200, b"<html>")], "form that is not known", 1),
        ("image", "openai", [failure(500)], "not sent again", 1),
        ("image", "openai", [(None, None)], "not sent again", 1),
        ("image", "gemini", [(200, {"candidates": [{"finishReason": "NO_IMAGE"}]})], "NO_IMAGE", 1),
        ("music", "minimax", [minimax(1008, "insufficient balance")], "balance (code 1008)", 0),
        ("speech", "openai-compatible:voices", [failure(200, "No voice")], "No voice", 0),
        ("effect", "elevenlabs", [(422, {"detail": [{"msg": "Too long"}]})], "Too long", 0),
        ("effect", "elevenlabs", [(200, png(figure()))], "it is a .png file", 1),
        ("model", "meshy", [(402, {"message": "Top up"})], "out of credit: Top up", 0),
        ("model", "meshy", [None, (200, MESHY_FAILED)], "meshy-1: Odd", 1),
        ("model", "tripo", [(200, {"code": 2010, "message": "No credit"})], "No credit", 0),
        ("model", "tripo", [None, (200, {"code": 0, "data": {"status": "banned"}})], "banned", 1),
        ("model", "rodin", [(201, {"error": "NO_SUBSCRIPTION"})], "NO_SUBSCRIPTION", 0),
        ("model", "rodin", [None, (200, {"jobs": [{"status": "Failed"}]})], "uuid-1", 1),
        ("model", "gateway", [(200, glb()[:-8])], "refused", 1),
    ],
)  # fmt: skip
def test_a_fault_is_named_and_not_repeated(
    providers, order, kind, provider, answers, said, charged
):
    providers.use(**{kind: provider})
    providers.script(*answers)
    job = order(kind)
    assert job.state == "failed" and said in job.message and KEY not in job.message
    assert len(providers.requests) == len(answers)
    assert (job.project.spends.count(), job.assets.count()) == (charged, 0)


def test_a_request_that_was_not_taken_is_sent_again(providers, order):
    providers.use(music="minimax")
    providers.script(failure(429), minimax(1002, "rate limit"))
    job = order("music")
    assert (job.state, len(providers.requests), job.project.spends.count()) == ("done", 3, 1)


def test_links_and_encoded_answers_of_compatible_servers(providers, order):
    providers.use(image="openai-compatible:painter", model="gateway")
    providers.script((200, {"data": [{"url": f"{providers.url}/files/a.png"}]}))
    assert order("image").state == "done"
    providers.script((200, {"b64_json": base64.b64encode(glb()).decode()}))
    assert order("model").state == "done"


def test_a_speech_route_never_makes_effects(providers, order):
    providers.use(speech="minimax")
    with pytest.raises(BadInput, match="PLAYPROOF_MEDIA_EFFECT"):
        order("effect")
    providers.use(effect="minimax")
    with pytest.raises(BadInput, match="must be one of: elevenlabs"):
        order("effect")


@pytest.mark.parametrize("redirected", [False, True])
def test_a_link_cannot_lead_into_the_servers_network(providers, order, redirected):
    providers.use(model="gateway")
    with MediaProviders() as neighbour:
        providers.script((200, {"url": providers.link if redirected else neighbour.link}))
        providers.script((302, neighbour.link))
        assert "private network" in order("model").message
        assert not neighbour.requests


class Killed(BaseException):
    pass


def test_a_request_cut_off_by_a_crash_is_not_repeated(
    providers, order, developer, work, monkeypatch
):
    providers.use(music="minimax")
    request = Provider.request

    def dying(*arguments, **options):
        assert Receipt.objects.get().answer is None
        request(*arguments, **options)
        raise Killed

    monkeypatch.setattr(Provider, "request", dying)
    with pytest.raises(Killed):
        order("music")
    monkeypatch.setattr(Provider, "request", request)
    Job.objects.update(worker="")
    job = work(Receipt.objects.get().job)
    assert job.state == "failed" and "may have charged" in job.message
    assert work(jobs.resume(developer, job.id)).state == "failed"
    assert (len(providers.requests), job.project.spends.count()) == (1, 1)


def test_polling_holds_no_worker_and_survives_a_stop(
    providers, developer, game, worker, work, monkeypatch
):
    providers.use(model="meshy")
    monkeypatch.setattr(run, "POLL_SECONDS", 1000)
    job = jobs.start(developer, game.id, Order(make="model", name="crate", prompt="A crate"))
    worker.work(Queue.AGENT)
    job.refresh_from_db()
    assert (job.state, job.percent, Job.objects.get().worker) == ("working", 40, "")
    assert job.receipts.get().ticket == "meshy-1"
    assert jobs.cancel(developer, job.id).state == "cancelled" and not Job.objects.exists()
    providers.script(failure(500))
    assert work(jobs.resume(developer, job.id)).state == "done"
    assert len(providers.sent()) == 1


def test_a_stop_does_not_wait_for_the_provider(providers, developer, game, worker):
    providers.use(music="minimax")
    job = jobs.start(developer, game.id, Order(make="music", name="tune", prompt="A tune"))
    released = threading.Event()

    def stop_and_hang(request):
        jobs.cancel(developer, job.id)
        connection.close()
        worker.stop()
        released.wait(60)
        return None, None

    providers.script(stop_and_hang)
    worker.work(Queue.AGENT)
    job.refresh_from_db()
    assert (job.state, job.assets.count(), game.spends.count()) == ("cancelled", 0, 1)
    released.set()


def test_the_monthly_limit_is_kept(providers, order, game, maintainer, monkeypatch):
    providers.use(music="minimax")
    set_limit(maintainer, game.id, Decimal("0.10"))
    assert "price of minimax:music-2.6 is unknown" in order("music").message
    monkeypatch.setenv("PLAYPROOF_MEDIA_MUSIC_PRICE", "0.15")
    with pytest.raises(OverLimit, match=r"needs \$0.15, and \$0.10"):
        order("music")
    set_limit(maintainer, game.id, Decimal("0.20"))
    first = jobs.start(maintainer, game.id, Order(make="music", name="first", prompt="A tune"))
    assert "$0.05 of the monthly limit" in order("music").message
    first.refresh_from_db()
    assert (first.state, first.cost) == ("done", Decimal("0.15"))
    assert (len(providers.requests), spent_this_month(game.id)) == (1, Decimal("0.15"))
