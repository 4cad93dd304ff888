import pytest

from core.engines import ENGINES
from core.judge.verifier import Verifier
from tests.cast import GAME
from tests.trees import folder_tree


@pytest.fixture(scope="session")
def game():
    return folder_tree(GAME)


@pytest.fixture(scope="session")
def verifier(real_programs):
    """Warm across tests. Adding a script or editing one is quick; most else costs an import."""
    with Verifier(ENGINES["godot"], owner="tests", cache=None) as verifier:
        yield verifier
