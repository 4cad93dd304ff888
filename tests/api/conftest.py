import json
from functools import cache

import pytest
from django.test import Client

from playproof.embedded import LOOPBACK, listening, web_server
from services.team.credentials import issue_token, local_administrator


class Api(Client):
    """Paths start below /api/v1/, and a body is JSON unless its type is given."""

    def send(self, path, body=None, method="POST", content_type="application/json"):
        body = body if isinstance(body, bytes) else json.dumps(body or {})
        return self.generic(method, f"/api/v1/{path}", body, content_type)

    def form(self, path, **fields):
        return self.post(f"/api/v1/{path}", fields)

    def read(self, path, **query):
        return self.get(f"/api/v1/{path}", query)


@pytest.fixture
def bearer(db):
    return cache(lambda user: {"Authorization": f"Bearer {issue_token(user, 'Tests')}"})


@pytest.fixture
def api(bearer):
    return lambda user: Api(headers=bearer(user))


@pytest.fixture
def administrator(db):
    return local_administrator()


@pytest.fixture
def address(transactional_db):
    """The real web server, in this process and with no jobs running."""
    with listening(LOOPBACK, 0) as listener, web_server(listener) as url:
        yield url
