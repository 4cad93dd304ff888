"""The composer on a task's page, the images that it sends, and renaming and deleting a task."""

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from pydantic import TypeAdapter, ValidationError

from sandbox.errors import BadInput
from services.tasks import images, messages, pictures, requests
from services.tasks.access import task_for
from web.portal.views.base import Request, action, page

MARKS = TypeAdapter(list[list[images.Mark]])


def attached_images(request: Request) -> list[pictures.Attached]:
    """`marks` holds a list for each file of `images`, in their order."""
    uploads = request.FILES.getlist("images")
    try:
        marks = MARKS.validate_json(request.POST.get("marks", "[]")) + [[]] * len(uploads)
    except ValidationError:
        raise BadInput(_("The marks could not be read. Draw them again.")) from None
    # One byte past the limit is enough for the service to refuse it.
    return [
        pictures.Attached(str(upload.name), upload.read(images.LARGEST_FILE + 1), marks=drawn)
        for upload, drawn in zip(uploads, marks, strict=False)
    ]


@action
def send(request: Request, task_id: int) -> HttpResponse:
    text, kind = request.POST.get("text", ""), request.POST.get("kind", "")
    task = messages.send(request.user, task_id, text, attached_images(request), kind)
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
def picture(request: Request, task_id: int, picture_id: int) -> HttpResponse:
    found = pictures.picture_for(request.user, task_id, picture_id)
    return HttpResponse(bytes(found.data), found.media_type)


@page
def assets(request: Request, project_id: int) -> HttpResponse:
    if path := request.GET.get("path"):
        image = pictures.asset_preview(request.user, project_id, path).image
        return HttpResponse(image.data, image.media_type)
    found = pictures.asset_paths(request.user, project_id, request.GET.get("query", "").strip())
    return render(request, "portal/composer/assets.html", {"paths": found, "project": project_id})
