"""OpenID Connect. django-allauth speaks the protocol; who gets in is decided here.

Imported only when PLAYPROOF_OIDC_URL is set.
"""

import logging
import re
from collections.abc import Callable
from itertools import count
from typing import Any, NoReturn

from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialLogin
from allauth.socialaccount.providers.openid_connect import views
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from services.accounts.models import User
from services.audit import log as audit
from services.errors import Forbidden
from services.secrets import digest
from services.team import invitations
from web.portal.views.people import opened_invitation
from workspace.errors import PlayproofError

logger = logging.getLogger(__name__)


class Adapter(DefaultSocialAccountAdapter):
    def populate_user(self, request: HttpRequest, sociallogin: SocialLogin, data: Any) -> Any:
        """A `sub` is unique only at its issuer. This runs before the account is looked up."""
        account = sociallogin.account
        issuer = account.extra_data.get("id_token", {}).get("iss", settings.OIDC_URL)
        account.uid = f"{digest(issuer)[:12]}:{account.uid}"
        return super().populate_user(request, sociallogin, data)

    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> NoReturn:
        """Always answers by itself, so allauth's own sign-up is never reached."""
        try:
            if sociallogin.state.get("process") == "connect":
                _connect(request, sociallogin)
                raise ImmediateHttpResponse(redirect("account"))
            user = sociallogin.user if sociallogin.is_existing else _admit(request, sociallogin)
            if not user.is_active:
                raise Forbidden(_("That account is deactivated."))
        except PlayproofError as error:
            raise ImmediateHttpResponse(_refusal(request, str(error))) from None
        login(request, user)
        raise ImmediateHttpResponse(redirect(sociallogin.get_redirect_url(request) or "projects"))

    def on_authentication_error(self, request: HttpRequest, *_provider: Any, **cause: Any) -> None:
        failure = _failure(request, cause.get("exception") or cause.get("error"))
        raise ImmediateHttpResponse(failure)


@transaction.atomic
def _admit(request: HttpRequest, identity: SocialLogin) -> User:
    """An address alone never opens an account that exists: its owner has to connect the two."""
    vouched = [address.email for address in identity.email_addresses if address.verified]
    found = [opened_invitation(request, request.session.get("joining"))]
    invitation = next(filter(None, [*found, *map(invitations.by_verified_email, vouched)]), None)
    if invitation is None:
        raise Forbidden(
            _(
                "You have no invitation. Ask an administrator for one. If you have an account, "
                "sign in with its password and connect it under Settings → Account."
            )
        )
    wish = identity.user.username or invitation.email.partition("@")[0]
    stem = re.sub(r"[^\w.@+-]", "", User.normalize_username(wish)).strip(".")[:140] or "user"
    names = (f"{stem}{number}" if number > 1 else stem for number in count(1))
    free = next(name for name in names if not invitations.is_taken(name))
    identity.account.user = user = invitations.accept(invitation, free, None)
    identity.account.save()
    return user


@transaction.atomic
def _connect(request: HttpRequest, identity: SocialLogin) -> None:
    if not isinstance(user := request.user, User):
        raise Forbidden(_("Sign in first."))
    if not identity.is_existing:
        identity.account.user = user
        identity.account.save()
        audit.record(user, "person.connected", user.username, subject=identity.account.uid)
    elif identity.user != user:
        raise Forbidden(_("That identity belongs to another account."))
    messages.success(request, _("You can now sign in with %s.") % settings.OIDC_NAME)


def _refusal(request: HttpRequest, message: str) -> HttpResponse:
    messages.error(request, message)
    return redirect("account" if request.user.is_authenticated else "sign_in")


def _failure(request: HttpRequest, cause: object) -> HttpResponse:
    logger.warning("Single sign-on failed: %s", cause)
    return _refusal(request, _("Signing in with %s failed. Try again.") % settings.OIDC_NAME)


def _step(view: Callable[..., HttpResponse], request: HttpRequest, name: str) -> HttpResponse:
    """allauth lets a provider's missing or incomplete discovery document become a server error."""
    try:
        return view(request, name)
    except (OSError, KeyError) as error:
        return _failure(request, repr(error))


def finish(request: HttpRequest, provider_id: str) -> HttpResponse:
    return _step(views.callback, request, provider_id)


@require_POST
def start(request: HttpRequest, provider_id: str) -> HttpResponse:
    request.session["joining"] = request.POST.get("invitation", "")[:20]
    response = _step(views.login, request, provider_id)
    # A script goes there: the content security policy lets no form lead to another origin.
    return HttpResponse(status=204, headers={"Location": response["Location"]})


urlpatterns = [
    path("<slug:provider_id>/login/", start, name="openid_connect_login"),
    path("<slug:provider_id>/login/callback/", finish, name="openid_connect_callback"),
]
