from django.db import DatabaseError
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from services.accounts.models import User
from web.refusals import error_body


@require_safe
@never_cache
def healthz(request: HttpRequest) -> JsonResponse:
    try:
        User.objects.exists()
    except DatabaseError:
        return JsonResponse(error_body(503, "The database does not answer."), status=503)
    return JsonResponse({"status": "ok"})
