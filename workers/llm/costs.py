"""What a reply used, and what that cost where a price is known."""

from decimal import Decimal

from genai_prices import calc_price
from pydantic_ai.usage import RequestUsage

from services.providers.catalog import Route
from services.providers.transcript import Usage

# A gateway or a local server may serve a model of the same name at any price, or none.
PUBLISHED_PRICES = ("openai", "anthropic", "deepseek", "google", "openrouter")


def usage_of(route: Route, used: RequestUsage) -> Usage:
    return Usage(
        input=used.input_tokens,
        output=used.output_tokens,
        cached=used.cache_read_tokens,
        cost=_cost(route, used) if used.input_tokens else None,
    )


def has_price(route: Route) -> bool:
    return _cost(route, RequestUsage(input_tokens=1)) is not None


def _cost(route: Route, used: RequestUsage) -> Decimal | None:
    if price := route.price:
        return price.of(used.input_tokens, used.cache_read_tokens, used.output_tokens)
    if route.provider not in PUBLISHED_PRICES:
        return None
    try:
        return calc_price(used, route.model, provider_id=route.provider).total_price
    except (LookupError, ValueError):
        return None
