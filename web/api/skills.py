"""Skills, a person's own and a project's, and private instructions."""

from typing import Any

from django.urls import URLPattern, URLResolver, include, path
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from services.providers.routes import ROLES
from services.skills import instructions, library
from web.api.base import Endpoint, page_of


class SkillSerializer(serializers.Serializer):
    name = serializers.CharField(source="skill.name")
    description = serializers.CharField(source="skill.description")
    origin = serializers.ChoiceField(library.Origin.choices)
    enabled = serializers.BooleanField()
    problem = serializers.CharField(help_text="Why a SKILL.md among the game's files is unusable.")


class WholeSkill(SkillSerializer):
    text = serializers.CharField(source="skill.text")
    files = serializers.ListField(child=serializers.CharField())


class SkillSource(serializers.Serializer):
    text = serializers.CharField(default="", help_text="The whole SKILL.md.")
    upload = serializers.FileField(required=False, help_text="A SKILL.md, or a zip of its folder.")


class SkillSwitch(serializers.Serializer):
    enabled = serializers.BooleanField()


class RoleInstructions(serializers.Serializer):
    def get_fields(self) -> dict[str, serializers.Field]:
        return {role: serializers.CharField(required=False, allow_blank=True) for role in ROLES}


@extend_schema(tags=["skills"])
class Skills(Endpoint):
    @extend_schema(summary="List skills", responses=page_of(SkillSerializer))
    def get(self, request: Request, id: int | None = None) -> Response:
        entries = library.skills_of(self.user, id)
        return self.page(SkillSerializer, entries, len(entries))

    @extend_schema(summary="Add a skill", request=SkillSource, responses={201: WholeSkill})
    def post(self, request: Request, id: int | None = None) -> Response:
        entry = library.save_skill(self.user, id, **self.body(SkillSource))
        return self.show(WholeSkill, entry, 201)


@extend_schema_view(get=extend_schema(operation_id="skills_list"))
class OwnSkills(Skills):
    pass


@extend_schema_view(get=extend_schema(operation_id="projects_skills_list"))
class ProjectSkills(Skills):
    pass


@extend_schema(tags=["skills"])
class OneSkill(Endpoint):
    @extend_schema(summary="Read a skill", responses=WholeSkill)
    def get(self, request: Request, name: str, id: int | None = None) -> Response:
        return self.show(WholeSkill, library.skill_for(self.user, id, name))

    @extend_schema(summary="Replace a skill", request=SkillSource, responses=WholeSkill)
    def put(self, request: Request, name: str, id: int | None = None) -> Response:
        entry = library.save_skill(self.user, id, replacing=name, **self.body(SkillSource))
        return self.show(WholeSkill, entry)

    @extend_schema(summary="Delete a skill", responses={204: None})
    def delete(self, request: Request, name: str, id: int | None = None) -> Response:
        library.delete_skill(self.user, id, name)
        return Response(status=204)


@extend_schema(tags=["skills"])
class Switch(Endpoint):
    @extend_schema(summary="Switch a skill", request=SkillSwitch, responses=SkillSerializer)
    def put(self, request: Request, name: str, id: int | None = None) -> Response:
        entry = library.switch_skill(self.user, id, name, **self.body(SkillSwitch))
        return self.show(SkillSerializer, entry)


@extend_schema(tags=["skills"], request=RoleInstructions, responses=RoleInstructions)
class Instructions(Endpoint):
    @extend_schema(summary="Read your private instructions")
    def get(self, request: Request) -> Response:
        return self.show(RoleInstructions, instructions.instructions_of(self.user))

    @extend_schema(summary="Change your private instructions")
    def patch(self, request: Request) -> Response:
        instructions.save_instructions(self.user, self.body(RoleInstructions))
        return self.get(request)


anywhere: list[Any] = [
    path("<slug:name>/", OneSkill.as_view()),
    path("<slug:name>/switch/", Switch.as_view()),
]
urlpatterns: list[URLPattern | URLResolver] = [
    path("skills/", OwnSkills.as_view()),
    path("projects/<int:id>/skills/", ProjectSkills.as_view()),
    path("skills/", include(anywhere)),
    path("projects/<int:id>/skills/", include(anywhere)),
    path("instructions/", Instructions.as_view()),
]
