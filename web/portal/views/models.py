"""Which model plays each role, and what it costs."""

from dataclasses import asdict

from django.contrib import messages
from django.http import HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext as _

from services.providers import allowed, connection, routes
from services.providers.catalog import PROVIDERS
from web.portal.forms.models import KEY_DROPPED, ModelForm, PriceForm
from web.portal.stale_forms import require_unchanged
from web.portal.views.base import Request, action, cleaned, page, unknown_action
from workspace.errors import PlayproofError


@page
def index(request: Request) -> HttpResponse:
    current = routes.overview(request.user)
    default, *roles = [(setting, _form_for(setting)) for setting in current["roles"]]
    context = {
        "default": default,
        "roles": roles,
        "prices": current["prices"],
        "price_form": PriceForm(auto_id="price-%s"),
    }
    return render(request, "portal/settings/models.html", context)


def _setting(request: Request, role: str) -> routes.Setting:
    found = (one for one in routes.overview(request.user)["roles"] if one.role == role)
    return next(found, routes.Setting(role))


def _form_for(setting: routes.Setting) -> ModelForm:
    initial = asdict(setting)
    if setting.provider and setting.url == PROVIDERS[setting.provider].url:
        # Left in the form, it would follow a change of provider and be sent that one's key.
        initial["url"] = ""
    return ModelForm(initial=initial, auto_id=f"{setting.role}-%s")


@action
def change(request: Request, role: str) -> HttpResponse:
    """Testing and listing use the form as it stands, so nothing has to be saved first."""
    match request.POST.get("action"):
        case "test":
            # A locked form sends no fields.
            draft = cleaned(ModelForm(request.POST)) if "provider" in request.POST else {}
            return JsonResponse({"said": connection.test_connection(request.user, role, **draft)})
        case "list":
            models = connection.list_models(request.user, role, **cleaned(ModelForm(request.POST)))
            return JsonResponse({"models": models})
        case "save":
            before = _setting(request, role)
            require_unchanged(request, _form_for(before))
            routes.save_model(request.user, role, **(fields := cleaned(ModelForm(request.POST))))
            messages.success(request, _("The model is saved."))
            if before.has_key and fields["key"] is None and not _setting(request, role).has_key:
                messages.error(request, KEY_DROPPED)
        case "clear":
            routes.clear_model(request.user, role)
            messages.success(request, _("The model and its key are removed."))
        case _:
            raise unknown_action()
    return redirect("models")


@page
def allowed_models(request: Request, role: str) -> HttpResponse:
    if request.method == "POST":
        allowed.allow(request.user, role, request.POST.getlist("models"))
        messages.success(request, _("Saved."))
        return redirect("models")
    chosen = allowed.allowed_through(request.user, role)
    try:
        listed, problem = connection.list_models(request.user, role), ""
    except PlayproofError as error:  # What is allowed can still be taken back.
        listed, problem = [], str(error)
    context = {"role": role, "allowed": chosen, "listed": sorted({*listed, *chosen})}
    return render(request, "portal/settings/allowed_models.html", context | {"problem": problem})


@action
def change_price(request: Request) -> HttpResponse:
    form = request.POST
    if form.get("action") == "clear":
        routes.clear_price(request.user, form.get("provider", ""), form.get("model", ""))
        messages.success(request, _("The price is removed."))
    else:
        routes.save_price(request.user, **cleaned(PriceForm(form)))
        messages.success(request, _("The price is saved."))
    return redirect("models")


urlpatterns = [
    path("settings/models/", index, name="models"),
    path("settings/models/<slug:role>/", change, name="change_model"),
    path("settings/models/<slug:role>/allowed/", allowed_models, name="allowed_models"),
    path("settings/prices/", change_price, name="change_price"),
]
