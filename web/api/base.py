"""What every view shares: the signed-in user, checked input and paging."""

from collections.abc import Sequence
from functools import cache
from typing import Any, cast

from django.conf import settings
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema_serializer, inline_serializer
from rest_framework import serializers
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.renderers import JSONRenderer
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param
from rest_framework.views import APIView

from services.accounts.models import User

Shape = type[serializers.Serializer]
LARGEST_NUMBER = 2**31 - 1


class Limit(serializers.Serializer):
    limit = serializers.IntegerField(min_value=1, max_value=200, default=50)


class NewestFirst(Limit):
    before = serializers.IntegerField(
        min_value=1, required=False, help_text="Only what has a lower id than this."
    )


class AlwaysJson(DefaultContentNegotiation):
    """A client that accepts only a zip still has to reach the view, and to read its refusal."""

    def select_renderer(self, *args: Any, **kwargs: Any) -> tuple[JSONRenderer, str]:
        return JSONRenderer(), JSONRenderer.media_type


class Endpoint(APIView):
    content_negotiation_class = AlwaysJson

    @property
    def user(self) -> User:
        return cast(User, self.request.user)

    def body(self, shape: Shape) -> dict[str, Any]:
        return _checked(shape, self.request.data)

    def query(self, shape: Shape) -> dict[str, Any]:
        return _checked(shape, self.request.query_params)

    def show(self, shape: Shape, value: object, status: int = 200) -> Response:
        return Response(shape(value, context={"request": self.request}).data, status)

    def page(self, shape: Shape, rows: Sequence[object], limit: int, **onward: int) -> Response:
        """`rows` has one more than `limit` if a page follows, which `onward` then asks for."""
        results = shape(rows[:limit], many=True, context={"request": self.request}).data
        following = None
        if len(rows) > limit:
            [(name, value)] = onward.items()
            following = replace_query_param(
                link(self.request, self.request.get_full_path()), name, value
            )
        return Response({"results": results, "next": following})

    def newest_first(
        self, shape: Shape, rows: QuerySet[Any], limit: int, before: int | None = None
    ) -> Response:
        """Pages by id, so that rows added meanwhile neither repeat nor hide others."""
        if before:
            rows = rows.filter(id__lt=before)
        found = list(rows.order_by("-id")[: limit + 1])
        return self.page(shape, found, limit, before=found[:limit][-1].id if found else 0)


def link(request: Request, path: str) -> str:
    return settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)


@cache
def page_of(shape: Shape) -> Shape:
    """Describes a page in the schema."""
    fields = {"results": shape(many=True), "next": serializers.URLField(allow_null=True)}
    page = inline_serializer(shape.__name__.removesuffix("Serializer") + "Page", fields)
    return extend_schema_serializer(many=False)(type(page))


def _checked(shape: Shape, data: Any) -> dict[str, Any]:
    serializer = shape(data=data)
    serializer.is_valid(raise_exception=True)
    return dict(serializer.validated_data)
