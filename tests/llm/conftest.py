import pytest

from services.providers.catalog import Route
from tests.llm.wire import KEY
from tests.scripted_model import ScriptedModel
from workers.llm import clients


@pytest.fixture
def server():
    with ScriptedModel() as model:
        # A port may come round again, and a client keeps the time limits that it was made with.
        clients._model.cache_clear()
        yield model
    clients._model.cache_clear()


@pytest.fixture
def route_to(server):
    def route_to(name="openai-compatible:local", **more):
        return Route(*name.split(":", 1), **{"url": server.url, "key": KEY} | more)

    return route_to


@pytest.fixture(params=["openai-compatible:local", "openai:gpt-5.4", "anthropic:claude-sonnet-4-6"])
def route(request, route_to):
    """One for each protocol."""
    return route_to(request.param)
