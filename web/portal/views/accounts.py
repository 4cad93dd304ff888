"""Signing in, a person's password, and their API tokens."""

from functools import partial
from typing import Any

from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.contrib.auth.views import LoginView, LogoutView
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET
from django.views.i18n import set_language

from services.accounts import attempts
from services.errors import TooOften
from services.team import credentials, people
from web.portal import new_secrets
from web.portal.forms.people import SignInForm, TokenForm
from web.portal.views.base import Request, action, cleaned, page


class SignIn(LoginView):
    template_name = "portal/sign_in.html"
    authentication_form = SignInForm
    redirect_authenticated_user = True

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        typed = request.POST.get("username", "")[:1000]
        who = people.username_for(typed), _address(request)
        try:
            attempts.count_attempt(*who)
        except TooOften as error:
            unchecked = self.get_form_class()(request, initial={"username": typed})
            context = self.get_context_data(form=unchecked, problem=error)
            wait = {"Retry-After": str(error.retry_after)}
            return self.render_to_response(context, status=429, headers=wait)
        response = super().post(request, *args, **kwargs)
        if request.user.is_authenticated:
            attempts.forgive(*who)
        return response


def _address(request: HttpRequest) -> str:
    return request.META.get("REMOTE_ADDR", "")


@require_GET
def sign_in_link(request: HttpRequest, code: str) -> HttpResponse:
    return _redeem(request, code)


@never_cache
def reset_link(request: HttpRequest, code: str) -> HttpResponse:
    """It takes a click, since chat and mail programs open the links in a message by themselves."""
    if request.method == "POST":
        return _redeem(request, code)
    return render(request, "portal/reset.html")


def _redeem(request: HttpRequest, code: str) -> HttpResponse:
    if user := credentials.redeem_sign_in_code(code):
        login(request, user)
        attempts.forget(user.username, _address(request))
    # Whoever is signed in may well open the link that `playproof serve` printed once more.
    elif request.method == "POST" or not request.user.is_authenticated:
        messages.error(request, _("That sign-in link was already used, or has expired."))
        return redirect("projects" if request.user.is_authenticated else "sign_in")
    wanted = request.GET.get("next", "")
    is_ours = wanted.startswith("/") and url_has_allowed_host_and_scheme(wanted, allowed_hosts=None)
    return HttpResponseRedirect(wanted) if is_ours else redirect("projects")


@page
def account(request: Request) -> HttpResponse:
    form_class = PasswordChangeForm if request.user.has_usable_password() else SetPasswordForm
    if request.method != "POST":
        identities = getattr(request.user, "socialaccount_set", None)
        context = {"form": form_class(request.user), "identities": identities}
        return render(request, "portal/settings/account.html", context)
    form, who = form_class(request.user, request.POST), (request.user.username, _address(request))
    if "old_password" in form.fields:
        attempts.count_attempt(*who)
        if "old_password" not in form.errors:
            attempts.forgive(*who)
    people.set_password(request.user, cleaned(form)["new_password1"])
    update_session_auth_hash(request, request.user)
    messages.success(request, _("Your password is saved."))
    return redirect("account")


@page
def tokens(request: Request) -> HttpResponse:
    if request.method == "POST":
        fields = cleaned(TokenForm(request.user, request.POST))
        issue = partial(credentials.issue_token, request.user, **fields)
        return new_secrets.make_once(request, request.path, "token", issue)
    context = {"form": TokenForm(request.user), "tokens": credentials.tokens_of(request.user)}
    return render(request, "portal/settings/tokens.html", context | new_secrets.shown(request))


@action
def revoke_token(request: Request, token_id: int) -> HttpResponse:
    credentials.revoke_token(request.user, token_id)
    messages.success(request, _("The token is revoked."))
    return redirect("tokens")


urlpatterns = [
    path("reset/<str:code>/", reset_link, name="reset_link"),
    path("sign-in/", SignIn.as_view(), name="sign_in"),
    path("sign-in/<str:code>/", sign_in_link, name="sign_in_link"),
    path("sign-out/", LogoutView.as_view(), name="sign_out"),
    path("settings/account/", account, name="account"),
    path("settings/tokens/", tokens, name="tokens"),
    path("settings/tokens/<int:token_id>/revoke/", revoke_token, name="revoke_token"),
    path("language/", set_language, name="set_language"),
]
