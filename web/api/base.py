"""What every view shares: the signed-in user, checked input and paging."""

from collections.abc import Sequence
from contextlib import ExitStack
from functools import cache
from typing import Any, cast

from django.db.models import IntegerChoices, QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_serializer, inline_serializer
from rest_framework import serializers
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.permissions import SAFE_METHODS
from rest_framework.renderers import JSONRenderer
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param
from rest_framework.views import APIView

from services.accounts import idempotency
from services.accounts.models import KeyedRequest, User
from web.api.idempotency import fingerprint
from web.api.rates import count_request
from web.links import link

Shape = type[serializers.Serializer]
LARGEST_NUMBER = 2**31 - 1


class Id(serializers.IntegerField):
    def __init__(self, **options: Any) -> None:
        super().__init__(min_value=1, max_value=LARGEST_NUMBER, **options)


class NamedChoice(serializers.ChoiceField):
    """A number in the database, and its lower-case name in JSON."""

    def __init__(self, kind: type[IntegerChoices], **options: Any) -> None:
        self._kind = kind
        super().__init__([name.lower() for name in kind.names], **options)

    def to_internal_value(self, data: Any) -> Any:
        return self._kind[super().to_internal_value(data).upper()]

    def to_representation(self, value: Any) -> str:
        return self._kind(value).name.lower()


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


class Repeated(Exception):
    """The request was made before, so its view must not run."""


class Endpoint(APIView):
    content_negotiation_class = AlwaysJson
    _keyed: KeyedRequest | None = None

    def dispatch(self, request: Any, *args: Any, **kwargs: Any) -> Any:
        with ExitStack() as self._held:
            return super().dispatch(request, *args, **kwargs)

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        if not request.user.is_authenticated:
            return  # Rates and idempotency keys are kept by user.
        reads = request.method in SAFE_METHODS
        count_request(self.user, reads=reads)
        if not reads and (key := request.headers.get("Idempotency-Key")) is not None:
            keyed = self._held.enter_context(
                idempotency.holding(self.user, key, fingerprint(request))
            )
            if keyed.status:
                raise Repeated(idempotency.answer_of(keyed), keyed.status)
            self._keyed = keyed

    def handle_exception(self, error: Exception) -> Response:
        if isinstance(error, Repeated):
            answer, status = error.args
            return Response(answer, status, headers={"Idempotent-Replayed": "true"})
        return super().handle_exception(error)

    def finalize_response(self, request: Request, response: Any, *args: Any, **kwargs: Any) -> Any:
        if self._keyed:
            answer = JSONRenderer().render(getattr(response, "data", None)).decode() or "null"
            idempotency.finish(self._keyed, response.status_code, answer)
        return super().finalize_response(request, response, *args, **kwargs)

    @property
    def user(self) -> User:
        return cast(User, self.request.user)

    def body(self, shape: Shape, *, partial: bool = False) -> dict[str, Any]:
        return _checked(shape(data=self.request.data, partial=partial))

    def query(self, shape: Shape) -> dict[str, Any]:
        return _checked(shape(data=self.request.query_params))

    def show(self, shape: Shape, value: object, status: int = 200, **secrets: str) -> Response:
        """`secrets` are fields that are not stored, and so are shown only now."""
        return Response({**shape(value, context={"request": self.request}).data, **secrets}, status)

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

    def newest_first(self, shape: Shape, rows: QuerySet[Any]) -> Response:
        """Pages by id, so that rows added meanwhile neither repeat nor hide others."""
        query = self.query(NewestFirst)
        limit = query["limit"]
        if before := query.get("before"):
            rows = rows.filter(id__lt=before)
        # Ids first: sorting whole joined rows takes several times as long.
        ids = rows.order_by("-id").values("id")[: limit + 1]
        found = list(rows.filter(id__in=ids).order_by("-id"))
        return self.page(shape, found, limit, before=found[:limit][-1].id if found else 0)


def lists(shape: Shape, summary: str, *filters: Shape, **more: Any) -> Any:
    """Describes a view that answers with `newest_first`."""
    parameters: list[Shape] = [*filters, NewestFirst]
    return extend_schema(summary=summary, parameters=parameters, responses=page_of(shape), **more)


@cache
def page_of(shape: Shape) -> Shape:
    """Describes a page in the schema."""
    fields = {"results": shape(many=True), "next": serializers.URLField(allow_null=True)}
    page = inline_serializer(shape.__name__.removesuffix("Serializer") + "Page", fields)
    return extend_schema_serializer(many=False)(type(page))


def _checked(serializer: serializers.Serializer) -> dict[str, Any]:
    serializer.is_valid(raise_exception=True)
    return dict(serializer.validated_data)
