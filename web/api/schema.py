"""What the OpenAPI schema says of every route."""

from typing import Any

from drf_spectacular import openapi
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse

from web.api.errors import ErrorSerializer


class BearerScheme(OpenApiAuthenticationExtension):
    target_class = "web.api.authentication.BearerAuthentication"
    name = "token"

    def get_security_definition(self, auto_schema: openapi.AutoSchema) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


class AutoSchema(openapi.AutoSchema):
    def get_override_parameters(self) -> list[Any]:
        about = "A repeat within a day gets the first answer, and does nothing."
        key = OpenApiParameter("Idempotency-Key", str, OpenApiParameter.HEADER, description=about)
        return [*super().get_override_parameters(), *([] if self.method == "GET" else [key])]

    def _get_response_bodies(self, direction: Any = "response") -> dict[str, Any]:
        refusal = OpenApiResponse(ErrorSerializer, "A refusal or a failure.")
        error = self._get_response_for_code(refusal, "default", direction=direction)
        return {**super()._get_response_bodies(direction), "default": error}
