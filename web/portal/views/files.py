"""The file browser, and what a revision changed."""

from functools import partial
from urllib.parse import urlencode

from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.urls import path
from django.utils.safestring import mark_safe

from services.tasks.overview.file_browser import Version, version_for
from web.downloads import download, image_type, inert
from web.portal.diffs import LINES_OF_A_FILE_ALONE, shortened, shown_diffs
from web.portal.text import coloured_lines
from web.portal.views.base import Request, page, paged, query_number
from web.portal.views.projects import project_context
from workspace.git import diff
from workspace.git.objects import is_binary

PAGE = 200


def _version(request: Request, project_id: int) -> Version:
    task, candidate = query_number(request, "task"), query_number(request, "candidate")
    revision, since = request.GET.get("revision", ""), query_number(request, "since")
    version = version_for(request.user, project_id, revision, task, candidate)
    return version.since(since) if since else version


def _context(request: Request, version: Version) -> dict:
    """`at` is the query that keeps every link on the page to this same version."""
    at = {
        "revision": version.revision and version.revision.id,
        "task": version.task and version.task.id,
        "candidate": version.candidate,
        "since": query_number(request, "since"),
    }
    query = urlencode({name: value for name, value in at.items() if value})
    return project_context(request, version.project.id) | {"version": version, "at": query}


@page
def browse(request: Request, project_id: int) -> HttpResponse:
    version, here = _version(request, project_id), request.GET.get("path", "").strip("/")
    names = here.split("/") if here else []
    context = _context(request, version) | {"path": here}
    context["before"] = before = request.GET.get("side") == "before"
    if file := (version.before if before else version.after).file(here):
        size = version.after.size(file)
        context |= {"size": size, "is_image": image_type(here), "is_file": True}
        if size <= diff.MAX_DIFF_BYTES:
            context |= _text(here, version.read(here, before=before))
    else:
        context["entries"] = paged(request, partial(version.entries, here), PAGE)
    context["trail"] = [(name, "/".join(names[:depth])) for depth, name in enumerate(names, 1)]
    context["submodule"] = version.after.submodule_of(here)
    return render(request, "portal/files/browse.html", context)


def _text(name: str, content: bytes) -> dict:
    if is_binary(content):
        return {}
    lines = content.decode("utf-8-sig", errors="replace").removesuffix("\n").split("\n")
    shown = [shortened(line.removesuffix("\r")) for line in lines[:LINES_OF_A_FILE_ALONE]]
    rows = (
        f'<tr id="L{number}"><td>{number}</td><td>{code}</td></tr>'
        for number, code in enumerate(coloured_lines(shown, name), 1)
    )
    return {"rows": mark_safe("".join(rows)), "cut": len(lines) > len(shown)}


@page
def content(request: Request, project_id: int) -> HttpResponse:
    name, before = request.GET.get("path", ""), request.GET.get("side") == "before"
    return inert(name, _version(request, project_id).read(name, before=before))


@page
def changes(request: Request, project_id: int) -> HttpResponse:
    version, only = _version(request, project_id), request.GET.get("file")
    files = shown_diffs(version, only)
    context = _context(request, version) | {"files": files, "alone": bool(only)}
    context["body"] = version.revision and version.revision.message.partition("\n")[2].strip()
    return render(request, "portal/files/changes.html", context)


@page
def patch(request: Request, project_id: int) -> HttpResponseBase:
    version = _version(request, project_id)
    text = diff.patch(version.before, version.after, binary=True)
    name = f"task-{version.task.id}" if version.task else "changes"
    return download(request, [text.encode()], f"{name}.patch", "text/plain; charset=utf-8")


urlpatterns = [
    path("projects/<int:project_id>/files/", browse, name="files"),
    path("projects/<int:project_id>/files/content/", content, name="file_content"),
    path("projects/<int:project_id>/history/changes/", changes, name="changes"),
    path("projects/<int:project_id>/history/patch/", patch, name="changes_patch"),
]
