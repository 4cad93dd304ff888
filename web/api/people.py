"""People, invitations and tokens."""

from django.urls import path, reverse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from services.accounts.models import ApiToken, Invitation, Scope, User
from services.projects.models import Role
from services.team import credentials, invitations, people
from web.api.base import Endpoint, Id, NamedChoice, lists
from web.links import link


class PersonSerializer(serializers.ModelSerializer):
    active = serializers.BooleanField(source="is_active")
    administrator = serializers.BooleanField(source="is_superuser")

    class Meta:
        model = User
        fields = ["id", "username", "email", "active", "administrator", "last_login"]


class PersonChange(serializers.Serializer):
    active = serializers.BooleanField(
        default=None, allow_null=True, help_text="False ends their tokens, sessions and sockets."
    )
    administrator = serializers.BooleanField(default=None, allow_null=True)


class LinkSerializer(serializers.Serializer):
    url = serializers.CharField(help_text="Works once, and is not shown again.")


class InvitationSerializer(serializers.ModelSerializer):
    role = NamedChoice(Role)
    invited_by = serializers.CharField(source="invited_by.username")
    url = serializers.CharField(required=False, help_text="Only in the answer that creates it.")

    class Meta:
        model = Invitation
        fields = [
            "id",
            "email",
            "administrator",
            "project",
            "role",
            "invited_by",
            "expires_at",
            "url",
        ]


class NewInvitation(serializers.Serializer):
    email = serializers.EmailField(max_length=254)
    administrator = serializers.BooleanField(default=False)
    project = Id(source="project_id", default=None, allow_null=True)
    role = NamedChoice(Role, required=False, help_text="In `project`. By default, developer.")


class TokenSerializer(serializers.ModelSerializer):
    token = serializers.CharField(required=False, help_text="Only in the answer that creates it.")

    class Meta:
        model = ApiToken
        fields = ["id", "name", "scope", "project", "created_at", "expires_at", "used_at", "token"]


class NewToken(serializers.Serializer):
    name = serializers.CharField(max_length=100)
    scope = serializers.ChoiceField(Scope.choices, default=Scope.WRITE)
    project = Id(source="project_id", default=None, allow_null=True, help_text="Only this one.")
    days = serializers.IntegerField(
        default=credentials.USUAL_TOKEN_DAYS, help_text="How long it lasts. 0 is for ever."
    )


class MeSerializer(PersonSerializer):
    token = TokenSerializer(allow_null=True, help_text="The one that this request came with.")

    class Meta(PersonSerializer.Meta):
        fields = [*PersonSerializer.Meta.fields, "token"]


class Me(Endpoint):
    @extend_schema(summary="Read who you are", tags=["people"], responses=MeSerializer)
    def get(self, request: Request) -> Response:
        return self.show(MeSerializer, self.user)


class People(Endpoint):
    @lists(PersonSerializer, "List everyone")
    def get(self, request: Request) -> Response:
        everyone = people.everyone(self.user)
        return self.newest_first(PersonSerializer, everyone)


class Person(Endpoint):
    @extend_schema(
        summary="Deactivate, reactivate, promote or demote someone",
        request=PersonChange,
        responses=PersonSerializer,
    )
    def patch(self, request: Request, id: int) -> Response:
        person = people.change_person(self.user, id, **self.body(PersonChange))
        return self.show(PersonSerializer, person)


class PasswordReset(Endpoint):
    @extend_schema(summary="Reset someone's password", request=None, responses=LinkSerializer)
    def post(self, request: Request, id: int) -> Response:
        way_in = reverse("reset_link", args=[people.reset_password(self.user, id)])
        return self.show(LinkSerializer, {"url": link(request, way_in)})


class Invitations(Endpoint):
    @lists(InvitationSerializer, "List open invitations")
    def get(self, request: Request) -> Response:
        found = invitations.open_invitations(self.user)
        return self.newest_first(InvitationSerializer, found)

    @extend_schema(
        summary="Invite someone", request=NewInvitation, responses={201: InvitationSerializer}
    )
    def post(self, request: Request) -> Response:
        invitation, code = invitations.invite(self.user, **self.body(NewInvitation))
        url = link(request, reverse("invitation", args=[code]))
        return self.show(InvitationSerializer, invitation, 201, url=url)


class OneInvitation(Endpoint):
    @extend_schema(summary="Revoke an invitation", responses={204: None})
    def delete(self, request: Request, id: int) -> Response:
        invitations.revoke(self.user, id)
        return Response(status=204)


class Tokens(Endpoint):
    @lists(TokenSerializer, "List your tokens")
    def get(self, request: Request) -> Response:
        tokens = credentials.tokens_of(self.user)
        return self.newest_first(TokenSerializer, tokens)

    @extend_schema(summary="Create a token", request=NewToken, responses={201: TokenSerializer})
    def post(self, request: Request) -> Response:
        secret = credentials.issue_token(self.user, **self.body(NewToken))
        token = credentials.tokens_of(self.user).get(digest=credentials.digest(secret))
        return self.show(TokenSerializer, token, 201, token=secret)


class OneToken(Endpoint):
    @extend_schema(summary="Revoke a token", responses={204: None})
    def delete(self, request: Request, id: int) -> Response:
        credentials.revoke_token(self.user, id)
        return Response(status=204)


urlpatterns = [
    path("me/", Me.as_view()),
    path("people/", People.as_view()),
    path("people/<int:id>/", Person.as_view()),
    path("people/<int:id>/reset-password/", PasswordReset.as_view()),
    path("invitations/", Invitations.as_view()),
    path("invitations/<int:id>/", OneInvitation.as_view()),
    path("tokens/", Tokens.as_view()),
    path("tokens/<int:id>/", OneToken.as_view()),
]
