import pytest

from sandbox.engines import ENGINES
from sandbox.verifier import Verifier
from tests.trees import GAMES, tree_of


@pytest.fixture(scope="session")
def game(tmp_path_factory):
    return tree_of(GAMES / "coin_dash", tmp_path_factory.mktemp("repository"))


@pytest.fixture(scope="session")
def verifier():
    """Warm across tests. Adding a script or editing one is quick; most else costs an import."""
    with Verifier(ENGINES["godot"], owner="tests", cache=None) as verifier:
        yield verifier
