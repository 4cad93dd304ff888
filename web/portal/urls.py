"""Each of these modules of `views` lists its own routes."""

from django.urls import include, path

TOPICS = """
    accounts assets audit bugs codex create decisions editor files mcp_servers media members
    messages models people previews projects pull_checks queue remotes reports skills tasks usage
    webhooks
"""

urlpatterns = [path("", include(f"web.portal.views.{topic}")) for topic in TOPICS.split()]
