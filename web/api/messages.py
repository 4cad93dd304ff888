"""Writing to a task, and the images that go with it."""

import base64
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.http import HttpResponse
from django.urls import path
from django.utils.translation import gettext as _
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from services.tasks import budgets
from services.tasks.chat import images, messages, pictures
from services.tasks.models import Kind
from web.api.base import Endpoint, Id
from web.api.task_shapes import TaskSerializer


def point() -> serializers.ListField:
    return serializers.ListField(
        child=serializers.FloatField(),
        min_length=2,
        max_length=2,
        help_text="x and y, as fractions of the image from its top left.",
    )


class MarkShape(serializers.Serializer):
    shape = serializers.ChoiceField(images.SHAPES)
    start = point()
    end = point()


class ImageShape(serializers.Serializer):
    """One of `content`, `asset` and `picture`. In a multipart body, simply a file."""

    name = serializers.CharField(default="image")
    content = serializers.CharField(required=False, help_text="The file, in base64.")
    asset = serializers.CharField(required=False, help_text="A path in the project.")
    picture = Id(required=False, help_text="An id from an event.")
    marks = serializers.ListField(child=MarkShape(), default=list, max_length=images.MAX_MARKS)

    def validate_content(self, content: str) -> bytes:
        try:
            return base64.b64decode("".join(content.split()), validate=True)
        except ValueError:
            raise serializers.ValidationError(_("This is not base64.")) from None

    def to_internal_value(self, data: Any) -> pictures.Attached:
        if isinstance(data, UploadedFile):
            return pictures.Attached(str(data.name), data.read(images.LARGEST_FILE + 1))
        given = super().to_internal_value(data)
        marks = [images.Mark(**mark) for mark in given.pop("marks")]
        return pictures.Attached(**given, marks=marks)


def images_field() -> serializers.ListField:
    return serializers.ListField(child=ImageShape(), default=list, max_length=pictures.MAX_IMAGES)


class BudgetShape(serializers.Serializer):
    steps = serializers.IntegerField(required=False)
    minutes = serializers.IntegerField(required=False, help_text="Of the model and its tools.")
    dollars = serializers.DecimalField(12, 2, required=False, allow_null=True)

    def to_internal_value(self, data: Any) -> budgets.Budget:
        return budgets.Budget(**super().to_internal_value(data))


class NewMessage(serializers.Serializer):
    text = serializers.CharField(default="", allow_blank=True)
    images = images_field()
    kind = serializers.ChoiceField(
        Kind.choices, required=False, help_text="Starts a task of this kind that follows this one."
    )
    model = serializers.CharField(
        required=False, allow_blank=True, help_text="To go on with. Empty: each role's own."
    )


class Messages(Endpoint):
    @extend_schema(
        summary="Write to a task",
        description="201 when the message starts a new task, as it does after this one has closed.",
        request=NewMessage,
        responses={200: TaskSerializer, 201: TaskSerializer},
    )
    def post(self, request: Request, id: int) -> Response:
        task = messages.send(self.user, id, **self.body(NewMessage))
        return self.show(TaskSerializer, task, 200 if task.id == id else 201)


class OnePicture(Endpoint):
    @extend_schema(
        summary="Read a task's picture", responses={(200, "image/*"): OpenApiTypes.BINARY}
    )
    def get(self, request: Request, id: int, picture: int) -> HttpResponse:
        found = pictures.picture_for(self.user, id, picture)
        return HttpResponse(bytes(found.data), found.media_type)


urlpatterns = [
    path("tasks/<int:id>/messages/", Messages.as_view()),
    path("tasks/<int:id>/pictures/<int:picture>/", OnePicture.as_view(), name="task_picture"),
]
