from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from services.providers.codex import account
from web.api.base import Endpoint


class CodexAccount(serializers.Serializer):
    installed = serializers.BooleanField()
    signed_in = serializers.BooleanField()
    email = serializers.CharField()
    code = serializers.CharField(help_text="To be entered at `url`, while a sign-in is under way.")
    url = serializers.CharField()
    problem = serializers.CharField()


@extend_schema(tags=["models"], request=None, responses=CodexAccount)
class Account(Endpoint):
    @extend_schema(summary="Read Codex's sign-in")
    def get(self, request: Request) -> Response:
        return self.show(CodexAccount, account.account_of(self.user))

    @extend_schema(summary="Get a code to sign Codex in")
    def post(self, request: Request) -> Response:
        return self.show(CodexAccount, account.start_sign_in(self.user))

    @extend_schema(summary="Sign Codex out, or give up signing in")
    def delete(self, request: Request) -> Response:
        return self.show(CodexAccount, account.sign_out(self.user))


urlpatterns = [path("codex/account/", Account.as_view())]
