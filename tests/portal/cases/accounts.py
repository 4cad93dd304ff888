"""Signing in, joining, people, tokens and the error pages."""

import re
from datetime import timedelta
from unittest.mock import Mock

from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.test import Client
from django.urls import include, path
from django.utils import timezone

from services.accounts.models import User
from services.editor import pairing
from services.team import credentials
from tests.portal.site import change

# The routes of single sign-on exist only in a process that was started with it.
urlpatterns = [
    path("oidc/<provider>/", HttpResponse, name="openid_connect_login"),
    path("", include("web.urls")),
]


def case_signing_in(site):
    site.get("/", "No password?", user=None)
    site.post("/sign-in/", {"username": "admin", "password": "no"}, "correct", user=None)
    site.get("/sign-in/used/", "already used", user=None)
    site.get("/reset/code/", "signs you in once", user=None)


def case_single_sign_on(site):
    site.set(OIDC_URL="https://id.example.com", ROOT_URLCONF=__name__)
    site.get("/sign-in/", "Continue with SSO", user=None)
    site.get("/settings/account/", "no password yet", 'value="connect"', user="viewer")
    site.patch.setattr(User, "socialaccount_set", User.objects.all(), raising=False)
    site.get("/settings/account/", "Connected")


def case_inviting_and_joining(site):
    def invite(**fields):
        page = site.post("/settings/people/", {"role": 2} | fields, "Open invitations")
        return re.search(r"/invitations/[\w-]{20,}/", page)[0]

    site.get(invite(email="a@example.com", administrator="on"), "signed in as admin")
    site.get(invite(email="b@example.com", project_id=site.project.id), "to Coin Dash", user=None)
    joining = f"/join/{site.admin.invitations.latest('id').id}/"
    site.post(joining, {"username": "b"}, "required", "Developer", user=None, status=400)
    site.post(f"/settings/people/{site.viewer.id}/reset/", {}, "signs them in once")


def case_people(site):
    change(site.viewer, is_active=False)
    change(site.maintainer, is_superuser=True)
    change(site.developer, email="developer@example.com")
    User.objects.bulk_create(User(username=f"z{number}") for number in range(50))
    site.get("/settings/people/", "developer@example.com", "Next")
    site.get("/settings/people/?page=2", "Reactivate", "Previous")


def case_tokens(site):
    site.get("/settings/tokens/", "You have no tokens")
    credentials.issue_token(site.admin, "Old")
    past = timezone.now() - timedelta(days=1)
    site.admin.tokens.update(project=site.project, used_at=past, expires_at=past)
    credentials.issue_token(site.admin, "New")
    site.admin.tokens.filter(name="New").update(expires_at=None)
    site.get("/settings/tokens/", "Expired", "Last used", "Never used", "Never expires")


def case_pairing_an_editor(site):
    site.post("/settings/editor/", {"code": "WRONG"}, 'role="alert"')
    code = pairing.begin(site.project.name, "127.0.0.1")[0].code
    site.post("/settings/editor/", {"code": code}, " selected>Coin Dash")


def case_errors(site):
    site.get("/no/such/page/", "Nothing is here", status=404)
    site.get("/settings/models/", "You may not do that", user="viewer", status=403)
    site.get("/", "check what you entered", user=None, status=400, headers={"Host": "elsewhere"})
    site.post(f"/tasks/{site.task().id}/decide/1/", {"action": "accept"}, "not work", status=409)
    assert "form has expired" in Client(enforce_csrf_checks=True).post("/sign-in/").text
    site.patch.setattr(credentials, "redeem_sign_in_code", Mock(side_effect=PermissionDenied))
    site.get("/sign-in/code/", "Ask one of the project's maintainers", user=None, status=403)
    site.patch.setattr(credentials, "redeem_sign_in_code", None)
    site.get("/sign-in/code/", "Playproof itself failed", user=None, status=500)
