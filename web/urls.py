from django.urls import include, path

from web.health import healthz

urlpatterns = [
    path("healthz", healthz),
    path("api/", include("web.api.urls")),
    path("", include("web.portal.urls")),
]
