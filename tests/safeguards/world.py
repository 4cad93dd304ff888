"""One of everything that a route can name, in a project whose every name gives it away."""

import io
import re

from PIL import Image

from core.verdict import Finding
from services.accounts.models import ApiToken, User
from services.assets.library import import_files
from services.bugs.hunts import start_hunt
from services.bugs.records import record_findings
from services.mcp.models import Server
from services.previews import builds, previews, reports, shares
from services.projects.covers import store_cover
from services.projects.models import Role
from services.projects.verifications import queue_verification
from services.remotes.models import Remote
from services.skills.library import save_skill
from services.tasks.changes import propose_change
from services.tasks.review.footage import store_footage
from services.team.credentials import issue_token, local_administrator
from services.team.invitations import invite
from services.webhooks.hooks import create_webhook
from tests.safeguards.notes import SECRET

PRIVATE = "unannounced"
SITE = {"index.html": f"<p>{PRIVATE}".encode()}


class World:
    def __init__(self, make_project, developer, url):
        self.url, self.administrator = url, (admin := local_administrator())
        Image.new("RGB", (8, 8)).save(png := io.BytesIO(), "PNG")
        png.seek(0)
        files = SITE | {"upload.key": SECRET.encode(), "hero.png": png.getvalue()}
        self.project = project = make_project(files, "web")
        project.name = PRIVATE
        project.save()

        task = propose_change(developer, project.id, PRIVATE, {"notes.txt": PRIVATE.encode()})
        task.briefs.create(number=1, text=PRIVATE, requirements=[PRIVATE])
        picture = task.pictures.create(media_type="image/png", data=png.getvalue())
        store_footage(task.candidate, [], {"end.png": png.getvalue()})
        store_cover(project, project.tree_at(project.head), png.getvalue())
        self.preview = previews.revision_preview(developer, project.id)
        builds.store_bundle(previews.follow(self.preview), SITE)
        [asset] = import_files(developer, project.id, [(f"{PRIVATE}.png", png)]).assets
        order = {"make": "reskin", "name": PRIVATE, "prompt": PRIVATE, "source": "hero.png"}
        job = project.asset_jobs.create(author=developer, order_data=order, tree=task.tree)
        webhook, _ = create_webhook(admin, project.id, url, ["task.applied"], allow_local=True)
        delivery = webhook.deliveries.create(topic="task.applied", payload={}, status="failed")
        colleague = User.objects.create_user("colleague")
        project.memberships.create(user=colleague, role=Role.DEVELOPER)
        issue_token(colleague, "Tests")
        invitation, _ = invite(admin, "invitee@example.com", project_id=project.id)
        remote = Remote.objects.create(project=project, url=f"{url}/game.git", delivery="push")
        pull_check = remote.pull_checks.create(number=1, title=PRIVATE, status="held")
        Server.objects.create(name="tools", url=url, shared=True)
        skill = "---\nname: style\ndescription: How we write.\n---\nBriefly."
        save_skill(admin, project.id, text=skill)
        for user in User.objects.all():
            save_skill(user, None, text=skill)
        hunt = start_hunt(developer, project.id)
        found = Finding(check="autoplay", severity="error", message=PRIVATE, replay="steps: []")
        record_findings(project, project.head, [found])
        project.bugs.update(picture=(shot := project.store(png.getvalue())), clip=shot)
        receipt = reports.receipt_for(self.preview, task.tree)
        route = '{"steps": [{"wait": 1}]}'
        report = reports.file_report(
            developer, self.preview, receipt, PRIVATE, route, picture=png.getvalue()
        )
        self.ids = {
            "reports": report.id,
            "hunts": hunt.id,
            "bugs": project.bugs.get().id,
            "skills": "style",
            "mcp-servers": "tools",
            "projects": project.id,
            "tasks": task.id,
            "pictures": picture.id,
            "logs": task.attachments.create(name="godot.log", text=PRIVATE).id,
            "verifications": queue_verification(project, project.head).id,
            "previews": self.preview.id,
            "shares": shares.create_share(developer, self.preview.id, 1)[0].id,
            "assets": asset.id,
            "asset-jobs": job.id,
            "pull-checks": pull_check.id,
            "webhooks": webhook.id,
            "deliveries": delivery.id,
            "people": colleague.id,
            "tokens": ApiToken.objects.get(user=colleague).id,
            "invitations": invitation.id,
            "members": colleague.username,
            "models": "default",
            "media": "image",
            "make": "image",
        }

    def path(self, route):
        """Each parameter is known by the word before it."""
        route = re.sub(r"(footage/.*?)(<str:name>|\{name\})", r"\1end.png", route)
        return "/" + re.sub(
            r"([\w-]*)/[<{][^/]*[>}]",
            lambda found: f"{found[1]}/{self.ids.get(found[1], 1)}",
            route.removeprefix("/"),
        )
