"""Signing in by link, a person's password, and their API tokens."""

from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET

from services.accounts import credentials
from web.portal.forms import TokenForm
from web.portal.views.base import Request, action, cleaned, page


@require_GET
def sign_in_link(request: HttpRequest, code: str) -> HttpResponse:
    if user := credentials.redeem_sign_in_code(code):
        login(request, user)
    elif not request.user.is_authenticated:
        messages.error(request, _("That sign-in link was already used, or has expired."))
        return redirect("sign_in")
    wanted = request.GET.get("next", "")
    is_ours = wanted.startswith("/") and url_has_allowed_host_and_scheme(wanted, allowed_hosts=None)
    return HttpResponseRedirect(wanted) if is_ours else redirect("projects")


@page
def account(request: Request) -> HttpResponse:
    form_class = PasswordChangeForm if request.user.has_usable_password() else SetPasswordForm
    if request.method != "POST":
        return render(request, "portal/settings/account.html", {"form": form_class(request.user)})
    form = form_class(request.user, request.POST)
    cleaned(form)
    update_session_auth_hash(request, form.save())
    messages.success(request, _("Your password is saved."))
    return redirect("account")


@page
def tokens(request: Request) -> HttpResponse:
    secret = None
    if request.method == "POST":
        # Shown in this very response: a redirect would have to store the secret somewhere.
        secret = credentials.issue_token(request.user, cleaned(TokenForm(request.POST))["name"])
    context = {"tokens": credentials.tokens_of(request.user), "secret": secret, "form": TokenForm()}
    return render(request, "portal/settings/tokens.html", context)


@action
def revoke_token(request: Request, token_id: int) -> HttpResponse:
    credentials.revoke_token(request.user, token_id)
    messages.success(request, _("The token is revoked."))
    return redirect("tokens")
