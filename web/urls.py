from django.conf import settings
from django.urls import include, path

from web.health import healthz
from web.metrics import Metrics

urlpatterns = [
    path("healthz", healthz),
    path("metrics", Metrics.as_view()),
    path("api/", include("web.api.urls")),
    path("", include("web.portal.urls")),
]
if settings.OIDC_URL:
    urlpatterns.append(path("accounts/oidc/", include("web.portal.single_sign_on")))
