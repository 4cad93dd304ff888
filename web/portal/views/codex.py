from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from services.providers.codex import account
from web.portal.views.base import Request, page


@page
def sign_in(request: Request) -> HttpResponse:
    if request.method == "POST":
        leaving = request.POST.get("action") == "sign-out"
        (account.sign_out if leaving else account.start_sign_in)(request.user)
        return redirect("codex")
    state = account.account_of(request.user)
    response = render(request, "portal/settings/codex.html", {"account": state})
    if state.code:
        response["Refresh"] = "5"
    return response


urlpatterns = [path("settings/codex/", sign_in, name="codex")]
