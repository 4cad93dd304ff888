from django.contrib import messages
from django.db.models import OuterRef, Subquery
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext as _

from services.webhooks import hooks
from services.webhooks.models import Delivery
from web.portal import new_secrets
from web.portal.forms.projects import WebhookForm
from web.portal.views.base import Request, cleaned, page, paged, query_number, unknown_action
from web.portal.views.projects import project_context


@page
def index(request: Request, project_id: int) -> HttpResponse:
    def create() -> str:
        fields = cleaned(WebhookForm(request.POST))
        return hooks.create_webhook(request.user, project_id, **fields)[1]

    if request.method == "POST":
        return new_secrets.make_once(request, request.path, "webhook", create)
    context = project_context(request, project_id) | new_secrets.shown(request)
    context["form"] = WebhookForm()
    newest = Delivery.objects.filter(webhook=OuterRef("id")).order_by("-id").values("status")[:1]
    webhooks = hooks.webhooks_of(request.user, project_id).annotate(status=Subquery(newest))
    return render(request, "portal/projects/webhooks.html", context | {"webhooks": webhooks})


@page
def detail(request: Request, project_id: int, webhook_id: int) -> HttpResponse:
    which = request.user, project_id, webhook_id
    if request.method != "POST":
        context = project_context(request, project_id)
        context["webhook"] = webhook = hooks.webhook_for(*which)
        newest = webhook.deliveries.order_by("-id")
        context["deliveries"] = paged(request, newest)
        return render(request, "portal/projects/webhook.html", context)
    match request.POST.get("action"):
        case "ping":
            hooks.ping(*which)
        case "retry":
            hooks.redeliver(*which, query_number(request, "delivery"))
        case "delete":
            hooks.delete_webhook(*which)
            messages.success(request, _("The webhook is deleted."))
            return redirect("webhooks", project_id)
        case _:
            raise unknown_action()
    return redirect("webhook", project_id, webhook_id)


urlpatterns = [
    path("projects/<int:project_id>/settings/webhooks/", index, name="webhooks"),
    path("projects/<int:project_id>/settings/webhooks/<int:webhook_id>/", detail, name="webhook"),
]
