from django.conf import settings
from django.http import HttpRequest


def link(request: HttpRequest, path: str) -> str:
    """The whole address, as people reach the install."""
    return settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)
