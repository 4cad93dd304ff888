import pytest

from tests.neoforge.repository import ruby_works
from tests.trees import make_tree


@pytest.fixture(scope="session")
def mod():
    return make_tree(ruby_works())
