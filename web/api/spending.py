"""Usage, spending limits and prices."""

from decimal import Decimal
from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from services.providers import routes
from services.providers.catalog import PROVIDERS
from services.providers.models import ModelPrice
from services.spending import limits, usage
from services.tasks import blocked
from web.api.base import Endpoint


def dollars(places: int, **options: Any) -> serializers.DecimalField:
    return serializers.DecimalField(10 + places, places, min_value=Decimal(0), **options)


class AmountsSerializer(serializers.Serializer):
    name = serializers.CharField(help_text="The month, day, model or project.")
    requests = serializers.IntegerField()
    unpriced = serializers.IntegerField(help_text="Requests whose cost is unknown and left out.")
    input_tokens = serializers.IntegerField()
    output_tokens = serializers.IntegerField()
    cost = dollars(8)


class MonthSerializer(serializers.Serializer):
    limit = dollars(2, allow_null=True, help_text="As it is set now.")
    total = AmountsSerializer()
    days = AmountsSerializer(many=True)
    models = AmountsSerializer(many=True)
    projects = AmountsSerializer(many=True)


class MonthQuery(serializers.Serializer):
    month = serializers.DateField(
        input_formats=["%Y-%m"], required=False, help_text="Such as 2027-01. By default, this one."
    )


class SpendingLimitSerializer(serializers.Serializer):
    dollars = dollars(2, allow_null=True, help_text="US dollars a month. Null lifts the limit.")


class PriceSerializer(serializers.ModelSerializer):
    class Meta:
        model = ModelPrice
        fields = ["provider", "model", "input", "cached", "output"]


class PricesSerializer(serializers.Serializer):
    prices = PriceSerializer(many=True)


class PricedModel(serializers.Serializer):
    provider = serializers.ChoiceField(list(PROVIDERS))
    model = serializers.CharField(max_length=200)


class NewPrice(PricedModel):
    input = dollars(6, help_text="US dollars for a million tokens.")
    cached = dollars(6, required=False, help_text="By default, as `input`.")
    output = dollars(6)


class Usage(Endpoint):
    @extend_schema(
        summary="Read a month's usage", parameters=[MonthQuery], responses=MonthSerializer
    )
    def get(self, request: Request, id: int | None = None) -> Response:
        return self.show(MonthSerializer, usage.usage(self.user, id, **self.query(MonthQuery)))


class SpendingLimit(Endpoint):
    @extend_schema(
        summary="Set the monthly spending limit",
        request=SpendingLimitSerializer,
        responses=SpendingLimitSerializer,
    )
    def put(self, request: Request, id: int | None = None) -> Response:
        blocked.set_limit(self.user, id, **self.body(SpendingLimitSerializer))
        return self.show(SpendingLimitSerializer, {"dollars": limits.limit_of(id)})


@extend_schema(tags=["models"])
class Prices(Endpoint):
    @extend_schema(summary="List the prices set here", responses=PricesSerializer)
    def get(self, request: Request) -> Response:
        return self.show(PricesSerializer, routes.overview(self.user))

    @extend_schema(summary="Set a model's price", request=NewPrice, responses=PricesSerializer)
    def put(self, request: Request) -> Response:
        routes.save_price(self.user, **self.body(NewPrice))
        return self.get(request)

    @extend_schema(summary="Remove a price", parameters=[PricedModel], responses={204: None})
    def delete(self, request: Request) -> Response:
        routes.clear_price(self.user, **self.query(PricedModel))
        return Response(status=204)


urlpatterns = [
    path("usage/", Usage.as_view()),
    path("usage/limit/", SpendingLimit.as_view()),
    path("projects/<int:id>/usage/", Usage.as_view()),
    path("projects/<int:id>/usage/limit/", SpendingLimit.as_view()),
    path("prices/", Prices.as_view()),
]
