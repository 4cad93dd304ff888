"""Which provider makes each kind of asset."""

from dataclasses import asdict

from django.contrib import messages
from django.http import HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext as _

from services.assets import connection, routes
from services.assets.catalog import PROVIDERS
from services.assets.models import Kind
from web.portal.forms.models import KEY_DROPPED, MediaForm
from web.portal.stale_forms import require_unchanged
from web.portal.views.base import Request, action, cleaned, page


@page
def index(request: Request) -> HttpResponse:
    rows = [
        (Kind(setting.kind).label, setting, _form_for(setting))
        for setting in routes.current_settings(request.user)
    ]
    return render(request, "portal/settings/media.html", {"rows": rows})


def _setting(request: Request, kind: str) -> routes.MediaSetting:
    found = (one for one in routes.current_settings(request.user) if one.kind == kind)
    return next(found, routes.MediaSetting(kind))


def _form_for(setting: routes.MediaSetting) -> MediaForm:
    initial = asdict(setting)
    if provider := PROVIDERS.get(setting.provider):
        # Left in the form, a provider's own values would follow a change of provider.
        own = {"url": provider.url, "model": provider.models[setting.kind]}
        initial |= {name: "" for name, value in own.items() if initial[name] == value}
    return MediaForm(setting.kind, initial=initial)


@action
def change(request: Request, kind: str) -> HttpResponse:
    before = _setting(request, kind)
    if request.POST.get("action") == "test":
        if before.locked:
            route = routes.route_for(kind)
        else:
            route = routes.draft_route(request.user, kind, **cleaned(MediaForm(kind, request.POST)))
        return JsonResponse({"said": connection.test_connection(route)})
    require_unchanged(request, _form_for(before))
    if request.POST.get("action") == "clear":
        routes.clear_route(request.user, kind)
        messages.success(request, _("The provider and its key are removed."))
    else:
        fields = cleaned(MediaForm(kind, request.POST))
        routes.save_route(request.user, kind, **fields)
        messages.success(request, _("The provider is saved."))
        if before.has_key and fields["key"] is None and not _setting(request, kind).has_key:
            messages.error(request, KEY_DROPPED)
    return redirect("media")


urlpatterns = [
    path("settings/media/", index, name="media"),
    path("settings/media/<slug:kind>/", change, name="change_media"),
]
