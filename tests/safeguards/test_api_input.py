"""Schemathesis against the API's own schema, in this process: no request is a server error."""

import os
from collections import Counter

import schemathesis
from django.core.signals import request_finished, request_started
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections, transaction
from hypothesis import HealthCheck, Phase, given, seed, settings

from services.team.credentials import issue_token

EFFORT = int(os.environ.get("PLAYPROOF_TEST_EFFORT", 1))


def pinned(body, url):
    """No generated address or command is ever passed on, and no provider falls back on its own."""
    if not isinstance(body, dict):
        return body
    body = {name: value for name, value in body.items() if name != "command"}
    addresses = [name for name in body if str(name).endswith("url")]
    return body | dict.fromkeys([*addresses, *["url"] * ("provider" in body)], url)


def test_no_generated_request_is_a_server_error(world, request):
    # As Django's own client does, or the test's transaction would end with each request.
    for signal in (request_started, request_finished):
        signal.disconnect(close_old_connections)
        request.addfinalizer(lambda signal=signal: signal.connect(close_old_connections))
    schema = schemathesis.openapi.from_wsgi("/api/schema/?format=json", get_wsgi_application())
    headers = {"Authorization": f"Bearer {issue_token(world.administrator, 'Tests')}"}
    statuses, errors = Counter(), {}

    def send(case):
        # Generated ids would only ever meet a 404.
        real = zip(case.path.split("/"), world.path(case.path).split("/"), strict=True)
        case.path_parameters = {part[1:-1]: value for part, value in real if part.startswith("{")}
        case.body = pinned(case.body, world.url)
        with transaction.atomic():
            response = case.call(headers=headers)
            transaction.set_rollback(True)
        statuses[response.status_code] += 1
        # 503 is the answer for a provider that does not work, as the one here does not.
        if response.status_code >= 500 and response.status_code != 503:
            errors[case.operation.label] = case.query, case.body

    for operation in (result.ok() for result in schema.get_all_operations()):
        takes_input = len(operation.body) + len(operation.query)
        modes = (
            list(schemathesis.GenerationMode)
            if EFFORT > 1
            else [schemathesis.GenerationMode.POSITIVE]
        )
        for mode in modes[: None if takes_input else 1]:
            options = settings(
                max_examples=5 * EFFORT if takes_input else 1,
                deadline=None,
                database=None,
                phases=[Phase.generate],
                suppress_health_check=list(HealthCheck),
            )
            seed(EFFORT)(options(given(operation.as_strategy(mode))(send)))()
    print(dict(statuses))
    assert not errors
    assert statuses[200] and statuses[201] and statuses[400]
