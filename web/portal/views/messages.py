"""The composer on a task's page, the images that it sends, and renaming and deleting a task."""

from collections.abc import Iterator

from django.core.files.uploadedfile import UploadedFile
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from pydantic import BaseModel, TypeAdapter, ValidationError

from services.tasks import requests
from services.tasks.access import task_for
from services.tasks.chat import images, messages, pictures
from services.tasks.review import comments
from web.portal.views.base import Request, action, as_number, page
from web.portal.views.decisions import line_comments
from workspace.errors import BadInput


class Listed(BaseModel):
    """One entry of `attached`. Without an `asset`, it stands for the next file of `images`."""

    asset: str = ""
    marks: list[images.Mark] = []


def attached_images(request: Request) -> list[pictures.Attached]:
    uploads = iter(request.FILES.getlist("images"))
    try:
        listed = TypeAdapter(list[Listed]).validate_json(request.POST.get("attached", "[]"))
        return [_attached(one, uploads) for one in listed]
    except (ValidationError, StopIteration):
        raise BadInput(_("The images could not be read. Attach them again.")) from None


def _attached(listed: Listed, uploads: Iterator[UploadedFile]) -> pictures.Attached:
    if listed.asset:
        return pictures.Attached(asset=listed.asset, marks=listed.marks)
    upload = next(uploads)
    # One byte past the limit is enough for the service to refuse it.
    content = upload.read(images.LARGEST_FILE + 1)
    return pictures.Attached(str(upload.name), content, marks=listed.marks)


@action
def send(request: Request, task_id: int) -> HttpResponse:
    text, kind = request.POST.get("text", ""), request.POST.get("kind", "")
    if drafts := line_comments(request):
        number = as_number(request.POST.get("candidate", ""))
        text = comments.with_comments(request.user, task_id, number, text, drafts)
    attached, model = attached_images(request), request.POST.get("model")
    task = messages.send(request.user, task_id, text, attached, kind, model)
    return redirect("task", task.id)


@action
def rename(request: Request, task_id: int) -> HttpResponse:
    requests.rename(request.user, task_id, request.POST.get("title", ""))
    return redirect("task", task_id)


@action
def delete(request: Request, task_id: int) -> HttpResponse:
    project_id = task_for(request.user, task_id).project_id
    requests.delete(request.user, task_id)
    return redirect("project", project_id)


@page
def assets(request: Request, project_id: int) -> HttpResponse:
    if path := request.GET.get("path"):
        image = pictures.asset_preview(request.user, project_id, path).image
        return HttpResponse(image.data, image.media_type)
    found = pictures.asset_paths(request.user, project_id, request.GET.get("query", "").strip())
    return render(request, "portal/composer/assets.html", {"paths": found, "project": project_id})


urlpatterns = [
    path("tasks/<int:task_id>/send/", send, name="message_task"),
    path("tasks/<int:task_id>/rename/", rename, name="rename_task"),
    path("tasks/<int:task_id>/delete/", delete, name="delete_task"),
    path("projects/<int:project_id>/images/", assets, name="project_images"),
]
