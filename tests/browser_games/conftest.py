import pytest

from core.engines import ENGINES
from core.judge.verifier import Verifier
from tests.browser_games.support import GAMES
from tests.trees import folder_tree


@pytest.fixture(scope="session")
def game():
    return folder_tree(GAMES / "star_catcher")


@pytest.fixture(scope="session")
def verifier(real_programs):
    """One sandbox, and so one Chromium, for all the tests."""
    with Verifier(ENGINES["web"], owner="tests", cache=None) as verifier:
        yield verifier
