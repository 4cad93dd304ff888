from django.utils.translation import gettext as _
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from services.accounts.models import ApiToken, User
from services.team.credentials import find_token
from web.callers import bearer_secret


class BearerAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[User, ApiToken] | None:
        secret = bearer_secret(request)
        if secret is None:
            return None
        token = find_token(secret)
        if token is None:
            raise AuthenticationFailed(
                _("That token is not valid, or has expired. Make a new one.")
            )
        return token.user, token

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"
