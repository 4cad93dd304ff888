import pytest
from django.test import Client

from tests.api.conftest import address, administrator, api, bearer  # noqa: F401


@pytest.fixture
def browser(db):
    def signed_in(user):
        client = Client()
        client.force_login(user)
        return client

    return signed_in
