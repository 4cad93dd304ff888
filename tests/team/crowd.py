"""Fills an install with a team's worth of rows, for counting queries and for timing pages."""
# ruff: noqa: SIM905

from datetime import timedelta
from decimal import Decimal
from itertools import cycle

from django.db import connection, transaction
from django.utils import timezone

from services.accounts.models import User
from services.audit.models import Entry
from services.jobs.models import Job
from services.projects.models import Membership, Project, Role
from services.spending.models import DailyUsage
from services.tasks.models import Event, Spend, Task
from services.tasks.states import WORKING
from workspace.git.tree import Tree

STATES = ["applied"] * 15 + ["planning", "verifying", "awaiting_plan", "blocked", "answered"]
PAGES = """
    / /queue/ /queue/inbox/ /projects/{project}/ /tasks/{task}/ /tasks/{task}/timeline/
    /projects/{project}/history/ /projects/{project}/settings/members/
    /projects/{project}/settings/usage/ /projects/{project}/settings/audit/
    /api/v1/projects/ /api/v1/tasks/ /api/v1/tasks/?project={project}&state=blocked
    /api/v1/tasks/{task}/ /api/v1/tasks/{task}/events/ /api/v1/queue/ /api/v1/inbox/
    /api/v1/audit/?project={project} /api/v1/projects/{project}/members/
""".split()
ADMINISTRATORS_PAGES = "/settings/people/ /settings/usage/ /settings/audit/ /metrics".split()


def new_project(name, members):
    project = Project(name=name, engine="godot")
    tree = Tree.empty(project.repository.git).with_files({"project.godot": b"config_version=5\n"})
    project.head = project.repository.commit(tree, parent=None, message="Import", author="admin")
    project.save()
    for member in members:
        Membership.objects.create(project=project, user=member, role=Role.MAINTAINER)
    return project


@transaction.atomic
def fill(member, projects, tasks_each, events_each):
    """Returns the last task. Jobs are due tomorrow, so that a server leaves them be."""
    today, states = timezone.now(), cycle(STATES)
    for _ in range(projects):
        number = Project.objects.count() + 1
        author = User.objects.create_user(f"developer{number}")
        project = new_project(f"Game {number}", [member, author])
        same = {"project": project, "author": author, "kind": "fix", "approval": "manual"}
        same |= {"base_commit": project.head, "tree": project.tree_at(project.head).id}
        same |= {"title": "The player falls through the bridge", "request": "Mend it. " * 40}
        tasks = Task.objects.bulk_create(
            Task(**same, state=next(states), last_event=events_each) for _ in range(tasks_each)
        )
        Job.objects.bulk_create(
            Job(
                name="advance_task",
                queue="agent",
                subject=f"task:{task.id}",
                arguments={"task": task.id},
                project=project,
                run_after=today + timedelta(days=1),
            )
            for task in tasks
            if task.state in WORKING
        )
        about = {"project_id": project.id, "project_name": project.name, "actor": author.username}
        Entry.objects.bulk_create(
            Entry(action=action, target=task.title, task_id=task.id, **about)
            for task in tasks
            for action in ("plan.approved", "candidate.approved", "task.applied")
        )
        used = {"project_id": project.id, "model": "recorded", "input_tokens": 90_000}
        used |= {"output_tokens": 3000, "cost": Decimal("0.31")}
        Spend.objects.bulk_create(
            Spend(task=task, cached_tokens=0, **used) for task in tasks for _ in range(5)
        )
        DailyUsage.objects.bulk_create(
            DailyUsage(day=today.date().replace(day=day), requests=9, **used)
            for day in range(1, 29)
        )
        _copy_events(tasks[0], events_each)
    return tasks[-1]


def _copy_events(first, count):
    """Written once and copied in SQL to the project's other tasks, which takes seconds."""
    reply = {
        "role": "planner",
        "text": "I will read `player.gd`. " * 6,
        "reasoning": "",
        "calls": [],
    }
    Event.objects.bulk_create(
        Event(task=first, number=number, kind="reply", data=reply) for number in range(1, count + 1)
    )
    with connection.cursor() as cursor:
        cursor.execute(
            "INSERT INTO tasks_event (task_id, number, kind, data, created_at) "
            "SELECT t.id, e.number, e.kind, e.data, e.created_at FROM tasks_task t, tasks_event e "
            "WHERE e.task_id = %s AND t.project_id = %s AND t.id <> %s",
            [first.id, first.project_id, first.id],
        )
