"""Who may approve in a project, and how much of the queue it may take."""

from dataclasses import asdict, dataclass, replace
from typing import Any

from django.utils.translation import gettext as _

from services import live
from services.accounts.models import User
from services.audit import log as audit
from services.jobs.models import Quota
from services.jobs.queue import BOARD_GROUP
from services.projects.access import project_for
from services.projects.history import locked_project
from services.projects.models import Project, Role
from workspace.errors import BadInput

MAX_JOBS = 1000


@dataclass(frozen=True)
class Policy:
    approver_role: Role
    allow_self_approval: bool
    allow_auto_approval: bool
    allow_auto_commands: bool
    most_jobs: int | None
    """How many of its jobs may run at once."""


def policy_of(project: Project) -> Policy:
    most_jobs = Quota.objects.filter(project=project).values_list("most_jobs", flat=True).first()
    approvers = Role(project.approver_role)
    return Policy(
        approvers,
        project.allow_self_approval,
        project.allow_auto_approval,
        project.allow_auto_commands,
        most_jobs,
    )


def policy_for(user: User, project_id: int) -> Policy:
    return policy_of(project_for(user, project_id))


def change_policy(user: User, project_id: int, **changes: Any) -> Policy:
    """It holds for the next decision of tasks that are under way, too."""
    project_for(user, project_id, Role.MAINTAINER)
    with locked_project(project_id) as project:
        before = policy_of(project)
        policy = replace(before, **changes)
        if policy.approver_role < Role.DEVELOPER:
            raise BadInput(_("Viewers cannot approve."))
        if policy.most_jobs is not None and not 1 <= policy.most_jobs <= MAX_JOBS:
            raise BadInput(_("The limit of jobs at once lies between 1 and %d.") % MAX_JOBS)
        approval = asdict(policy)
        quota = {"most_jobs": approval.pop("most_jobs")}
        Project.objects.filter(id=project_id).update(**approval)
        Quota.objects.update_or_create(project=project, defaults=quota)
        old, new = _in_words(before), _in_words(policy)
        changed: dict[str, Any] = {
            key: audit.change(old[key], new[key]) for key in new if old[key] != new[key]
        }
        if changed:
            audit.record(user, "policy.changed", project.name, project, **changed)
            live.announce(BOARD_GROUP)
    return policy


def _in_words(policy: Policy) -> dict[str, Any]:
    return asdict(policy) | {"approver_role": policy.approver_role.name.lower()}
