import pytest

from core.media.orders import Order
from services.studio import jobs
from tests.browser import chromium, portal, portal_server, served_model, signed_in  # noqa: F401
from tests.media_providers import MediaProviders, figure, png
from workers.media import run


@pytest.fixture
def providers(monkeypatch):
    monkeypatch.setattr(run, "POLL_SECONDS", 0)
    with MediaProviders() as server:

        def use(**routes):
            for name, value in server.environment(**routes).items():
                monkeypatch.setenv(name, value)

        server.use = use
        yield server


@pytest.fixture
def game(make_project):
    return make_project({"project.godot": b"config_version=5\n", "art/ring.png": png(figure())})


@pytest.fixture
def order(developer, game, work):
    """Places an order, runs its job to the end and returns that."""

    def order(make, prompt="A ring", **fields):
        asked = Order(make=make, name="thing", prompt=prompt, **fields)
        return work(jobs.start(developer, game.id, asked))

    return order
