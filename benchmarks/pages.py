"""Pages and API lists on a full install, over HTTP: `python -m benchmarks.pages`."""

import argparse
import os
import statistics
import tempfile
import time

import httpx

from playproof.embedded import set_up_django
from tests.server import Server


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=int, default=10_000, help="each with 100 events")
    parser.add_argument("--rounds", type=int, default=40)
    parser.add_argument("--database", default="", help="an empty PostgreSQL's URL")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        server = Server(folder, {"PLAYPROOF_DATABASE_URL": options.database})
        os.environ.update(server.environment)
        set_up_django()
        from django.db import connection

        from services.accounts.models import User
        from services.team.credentials import issue_sign_in_code, local_administrator
        from tests.team import crowd

        administrator, member = local_administrator(), User.objects.create_user("maintainer")
        task = crowd.fill(member, 50, options.tasks // 50, 100)
        if options.database:
            connection.cursor().execute("ANALYZE")  # As autovacuum would have by now.
        with server:
            for user, pages in ((member, crowd.PAGES), (administrator, crowd.ADMINISTRATORS_PAGES)):
                with httpx.Client(base_url=server.url, trust_env=False, timeout=60) as client:
                    client.get(f"/sign-in/{issue_sign_in_code(user)}/")
                    for page in pages:
                        path = page.format(project=task.project_id, task=task.id)
                        print(f"{page:52}{timings(client, path, options.rounds)}")


def timings(client: httpx.Client, path: str, rounds: int) -> str:
    client.get(path).raise_for_status()
    took = []
    for _ in range(rounds):
        started = time.perf_counter()
        client.get(path).raise_for_status()
        took.append(1000 * (time.perf_counter() - started))
    cuts = statistics.quantiles(took, n=20, method="inclusive")
    return f"median {cuts[9]:4.0f} ms   p95 {cuts[18]:4.0f} ms"


if __name__ == "__main__":
    main()
