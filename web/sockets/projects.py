"""Says when a project's head, verdicts, builds or tasks have changed."""

import json
from collections.abc import AsyncIterator
from typing import Any

from channels.db import database_sync_to_async
from django.db.models import Count, Max, Q

from services.accounts.models import User
from services.assets.models import Asset, AssetJob
from services.previews.models import Build, Report
from services.projects.access import project_for
from services.projects.covers import ARTIFACT as COVER
from services.projects.models import Artifact, Project, Verification
from services.tasks.models import Candidate, Task
from web.sockets.feeds import Feed


class OutlineFeed(Feed):
    """Sends what `_read` gives, on connecting and whenever it differs."""

    _outline: dict[str, object] | None = None
    _read: Any

    async def refresh(self) -> bool:
        before, self._outline = self._outline, await self._read()
        return self._outline != before

    async def messages(self, after: int) -> AsyncIterator[str]:
        sent = None
        while True:
            if self._outline in (None, sent):
                await self.news()
            else:
                kind, sent = "changed" if sent else "current", self._outline
                yield json.dumps({"kind": kind, **(sent or {})})


class ProjectFeed(OutlineFeed):
    project_id: int

    def __init__(self, user: User, project_id: int) -> None:
        super().__init__(f"project.{project_id}", project_for(user, project_id).id)

    @database_sync_to_async
    def _read(self) -> dict[str, object] | None:
        head = Project.objects.filter(id=self.project_id).values_list("head", flat=True).first()
        verifications = Verification.objects.filter(project=self.project_id).aggregate(
            last_verification=Max("id"),
            verifying=Count("id", filter=Q(status=Verification.Status.QUEUED)),
        )
        built = Build.objects.filter(project=self.project_id).aggregate(at=Max("updated_at"))["at"]
        candidates = Candidate.objects.filter(task__project=self.project_id)
        latest = candidates.aggregate(last_candidate=Max("id"))
        latest["last_build"] = built and built.isoformat()
        made = AssetJob.objects.filter(project=self.project_id).aggregate(at=Max("updated_at"))
        latest["last_asset_job"] = made["at"] and made["at"].isoformat()
        latest |= Asset.objects.filter(project=self.project_id).aggregate(last_asset=Max("id"))
        covers = Artifact.objects.filter(project=self.project_id, kind=COVER)
        latest |= covers.aggregate(last_cover=Max("id"))
        reports = Report.objects.filter(project=self.project_id, task=None)
        latest |= reports.aggregate(reports=Count("id"), reports_replayed=Count("replayed"))
        tasks = Task.objects.filter(project=self.project_id).values_list("state")
        by_state = dict(tasks.annotate(Count("id")))
        return {"head": head, **verifications, **latest, "tasks": by_state} if head else None
