"""Each of these modules lists its own routes."""

from django.urls import include, path, re_path

from web.api import docs, errors

TOPICS = """
    assets bugs codex create decisions editor files folders mcp_servers media_settings members
    messages model_settings people previews projects queue remotes reports skills spending tasks
    verifications webhooks
"""

urlpatterns = [
    *(path("v1/", include(f"web.api.{topic}")) for topic in TOPICS.split()),
    path("schema/", docs.Schema.as_view(), name="api-schema"),
    path("docs/", docs.Docs.as_view(), name="api-docs"),
    re_path("", errors.unknown_route),
]
