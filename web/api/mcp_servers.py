from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from services.mcp import servers
from services.mcp.models import Server
from web.api.base import Endpoint, page_of


class McpTool(serializers.Serializer):
    name = serializers.CharField()
    description = serializers.CharField()


class McpServerSerializer(serializers.ModelSerializer):
    command = serializers.ListField(child=serializers.CharField())
    secret_names = serializers.ListField(child=serializers.CharField())
    tools = McpTool(many=True)

    class Meta:
        model = Server
        fields = ["name", "command", "url", "secret_names", "shared", "tools"]


class McpServerSettings(serializers.Serializer):
    command = serializers.ListField(
        child=serializers.CharField(), default=list, help_text="A program and its arguments."
    )
    url = serializers.CharField(default="", allow_blank=True)
    secrets = serializers.DictField(
        child=serializers.CharField(),
        required=False,
        help_text="A command's environment, or an address's headers. Left out, they are kept.",
    )
    shared = serializers.BooleanField(default=False, help_text="Maintainers may switch it on.")
    allow_http = serializers.BooleanField(default=False)


class McpSwitch(serializers.Serializer):
    enabled = serializers.BooleanField()


class ProjectMcpServerSerializer(McpSwitch):
    name = serializers.CharField()
    tools = McpTool(many=True)


@extend_schema(tags=["mcp"])
class Servers(Endpoint):
    @extend_schema(summary="List MCP servers", responses=page_of(McpServerSerializer))
    def get(self, request: Request) -> Response:
        found = list(servers.all_servers(self.user))
        return self.page(McpServerSerializer, found, len(found))


@extend_schema(tags=["mcp"])
class OneServer(Endpoint):
    @extend_schema(
        summary="Add or change an MCP server, and list its tools",
        request=McpServerSettings,
        responses=McpServerSerializer,
    )
    def put(self, request: Request, name: str) -> Response:
        server = servers.save_server(self.user, name, **self.body(McpServerSettings))
        return self.show(McpServerSerializer, server)

    @extend_schema(summary="Delete an MCP server", responses={204: None})
    def delete(self, request: Request, name: str) -> Response:
        servers.delete_server(self.user, name)
        return Response(status=204)


@extend_schema(tags=["mcp"])
class ProjectServers(Endpoint):
    @extend_schema(
        summary="List a project's MCP servers", responses=page_of(ProjectMcpServerSerializer)
    )
    def get(self, request: Request, id: int) -> Response:
        found = list(servers.servers_of(self.user, id))
        return self.page(ProjectMcpServerSerializer, found, len(found))


@extend_schema(tags=["mcp"])
class Switch(Endpoint):
    @extend_schema(summary="Switch an MCP server", request=McpSwitch, responses=McpSwitch)
    def put(self, request: Request, id: int, name: str) -> Response:
        servers.switch_server(self.user, id, name, **(wanted := self.body(McpSwitch)))
        return self.show(McpSwitch, wanted)


urlpatterns = [
    path("mcp-servers/", Servers.as_view()),
    path("mcp-servers/<slug:name>/", OneServer.as_view()),
    path("projects/<int:id>/mcp-servers/", ProjectServers.as_view()),
    path("projects/<int:id>/mcp-servers/<slug:name>/switch/", Switch.as_view()),
]
