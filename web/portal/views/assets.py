"""The asset studio's pages."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.utils.translation import gettext as _

from core.media.orders import IN_CODE, KINDS
from services.assets import library, routes
from services.assets.models import Kind
from services.errors import NotFound
from services.projects.models import Role
from services.studio import jobs, placement
from web.downloads import asset_file
from web.portal.forms.assets import RECIPES, OrderForm, initial_from
from web.portal.views.base import (
    Request,
    action,
    cleaned,
    page,
    paged,
    query_number,
    unknown_action,
)
from web.portal.views.projects import project_context
from workspace.errors import BadInput

PAGE = 60
MAX_SUGGESTIONS = 5000


@page
def index(request: Request, project_id: int) -> HttpResponse:
    context = project_context(request, project_id)
    assets, kind = library.assets_of(request.user, project_id), request.GET.get("kind", "")
    if kind in Kind.values:
        assets = assets.filter(kind=kind)
    shown = paged(request, assets, PAGE)
    context |= {
        "assets": shown,
        "in_game": library.in_game(shown["items"]),
        "in_use": library.in_use(shown["items"]),
        "kinds": Kind.choices,
        "kind": kind,
        "jobs": jobs.unfinished_jobs(request.user, project_id),
    }
    return render(request, "portal/assets/index.html", context)


@action
def import_files(request: Request, project_id: int) -> HttpResponse:
    files = [(str(file.name), file) for file in request.FILES.getlist("files")]
    imported = library.import_files(request.user, project_id, files)
    for refusal in imported.refused:
        messages.error(request, refusal)
    if request.POST.get("then") == "place":
        query = {"asset": [asset.id for asset in imported.assets]}
        return redirect(reverse("place_assets", args=[project_id], query=query))
    return redirect("assets", project_id)


@page
def make(request: Request, project_id: int, recipe: str) -> HttpResponse:
    context = project_context(request, project_id, Role.DEVELOPER)
    if recipe not in RECIPES:
        raise NotFound(_("The studio makes no such thing."))
    if request.method == "POST":
        form = OrderForm(recipe, request.POST)
        jobs.start(request.user, project_id, form.order(cleaned(form)))
        return redirect("assets", project_id)
    project = context["project"]
    earlier = project.asset_jobs.filter(id=query_number(request, "job")).first()
    form = OrderForm(recipe, initial=initial_from(earlier.order) if earlier else None)
    if "source" in form.fields and recipe != "ui_kit":
        context["files"] = placement.replaceable(project.tree_at(project.head))[:MAX_SUGGESTIONS]
    if recipe not in IN_CODE:
        try:
            context["route"] = routes.route_for(KINDS[recipe])
        except BadInput as error:
            context["problem"] = error
    context |= {"recipes": RECIPES, "name": recipe, "recipe": RECIPES[recipe], "form": form}
    return render(request, "portal/assets/make.html", context)


@page
def place(request: Request, project_id: int) -> HttpResponse:
    context = project_context(request, project_id, Role.DEVELOPER)
    if request.method == "POST":
        form = request.POST
        placements = list(zip(_ids(form.getlist("asset")), form.getlist("target"), strict=False))
        fits = {number: form.get(f"fit-{number}", "") for number, _target in placements}
        task = placement.place(
            request.user, project_id, placements, keep_size="keep_size" in form, fits=fits
        )
        return redirect("task", task.id)
    project = context["project"]
    files = placement.replaceable(project.tree_at(project.head))
    chosen = project.assets.filter(id__in=_ids(request.GET.getlist("asset"))).order_by("id")
    context["rows"] = placement.likely_targets(chosen, files)
    return render(request, "portal/assets/place.html", context | {"files": files[:MAX_SUGGESTIONS]})


def _ids(texts: list[str]) -> list[int]:
    return [int(text) if text.isdecimal() and len(text) < 10 else 0 for text in texts]


@page
def detail(request: Request, asset_id: int) -> HttpResponse:
    asset = library.asset_for(request.user, asset_id)
    if request.method == "POST":
        return redirect("assets", library.unlist(request.user, asset_id).project_id)
    context = project_context(request, asset.project_id)
    context |= {"asset": asset, "uses": library.uses_of(asset)}
    return render(request, "portal/assets/detail.html", context)


@page
def file(request: Request, asset_id: int, thumbnail: bool = False) -> HttpResponse:
    return asset_file(request, library.asset_for(request.user, asset_id), thumbnail=thumbnail)


@action
def steer(request: Request, job_id: int) -> HttpResponse:
    change = {"cancel": jobs.cancel, "resume": jobs.resume}.get(request.POST.get("action", ""))
    if change is None:
        raise unknown_action()
    return redirect("assets", change(request.user, job_id).project_id)


urlpatterns = [
    path("projects/<int:project_id>/assets/", index, name="assets"),
    path("projects/<int:project_id>/assets/import/", import_files, name="import_assets"),
    path("projects/<int:project_id>/assets/make/<slug:recipe>/", make, name="make_asset"),
    path("projects/<int:project_id>/assets/place/", place, name="place_assets"),
    path("assets/<int:asset_id>/", detail, name="asset"),
    path("assets/<int:asset_id>/file/", file, name="asset_file"),
    path("assets/<int:asset_id>/thumbnail/", file, {"thumbnail": True}, name="asset_thumbnail"),
    path("asset-jobs/<int:job_id>/", steer, name="steer_asset_job"),
]
