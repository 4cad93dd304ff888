"""Queued tasks over many projects, each run exactly once: `python -m benchmarks.queue`.

Each task is a question, which a recorded model answers at once over HTTP. The first project has
half of them, all queued ahead of the others'.
"""

import argparse
import json
import os
import re
import sys
import tempfile
import time
from collections import Counter

from playproof.embedded import set_up_django
from tests.server import Install, wait_for
from workers.llm.replay import Answer, RecordedModel


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=int, default=1000)
    parser.add_argument("--projects", type=int, default=50)
    parser.add_argument("--database", default="", help="an empty PostgreSQL's URL")
    parser.add_argument("--redis", default="", help="with a Redis URL, two Celery workers run them")
    options = parser.parse_args()
    asked: list[tuple[int, float]] = []

    def answer(request: dict) -> Answer:
        asked.append((int(re.findall(r"Question (\d+)", json.dumps(request))[0]), time.monotonic()))
        return Answer("Because.")

    with tempfile.TemporaryDirectory() as folder, RecordedModel(answer) as model:
        stores = {"PLAYPROOF_DATABASE_URL": options.database, "PLAYPROOF_REDIS_URL": options.redis}
        with Install(folder, model.environment | stores) as install:
            os.environ.update(install.environment)
            set_up_django()
            from services.jobs.models import Job
            from services.tasks.models import Task

            owners = enqueue(options.tasks, options.projects)
            commands = (
                [("worker", "agent")] * 2
                if options.redis
                else [("serve", "--no-open", "--port", "0")]
            )
            processes = [install.spawn(*command) for command in commands]
            wait_for(lambda: not Job.objects.exists(), "the queue to empty", 1800)
            answered = Task.objects.filter(state="answered").count()
            errors = sum(process.log.count("Traceback") for process in processes)

    times = Counter(number for number, _ in asked)
    once, seconds = list(times.values()).count(1), asked[-1][1] - asked[0][1]
    first = {owners[number]: place for place, (number, _) in reversed(list(enumerate(asked, 1)))}
    print(f"{answered} of {options.tasks} answered, {once} asked exactly once, {errors} errors")
    print(f"{seconds:.1f} s, {options.tasks / seconds:.0f} tasks a second")
    print(f"all {len(first)} projects were served within the first {max(first.values())} requests")
    sys.exit(0 if answered == once == options.tasks and not errors else 1)


def enqueue(tasks: int, projects: int) -> list[int]:
    """Returns the project of each task."""
    from services.tasks.requests import create_task
    from services.team.credentials import local_administrator
    from tests.team.crowd import new_project

    user = local_administrator()
    busy, *others = (new_project(f"Game {number}", []).id for number in range(projects))
    owners = [busy if n < tasks // 2 else others[n % len(others)] for n in range(tasks)]
    for number, owner in enumerate(owners):
        create_task(user, owner, "ask", f"Question {number}")
    return owners


if __name__ == "__main__":
    main()
