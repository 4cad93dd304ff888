import shlex
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from services.mcp import servers
from services.mcp.models import Server
from web.links import link
from web.portal.stale_forms import require_unchanged
from web.portal.views.base import Request, cleaned, page
from web.portal.views.projects import project_context
from workspace.errors import BadInput


class ServerForm(forms.Form):
    name = forms.CharField(label=gettext_lazy("Name"), max_length=20)
    where = forms.CharField(
        label=gettext_lazy("Address or command"),
        help_text=gettext_lazy(
            "A command runs on the server, outside the sandbox. Add only programs that you trust."
        ),
        widget=forms.TextInput({"placeholder": "https://example.com/mcp"}),
    )
    secrets = forms.CharField(
        label=gettext_lazy("Secrets"),
        help_text=gettext_lazy(
            "NAME=value, one on each line: headers for an address, or a command's environment."
        ),
        required=False,
        widget=forms.Textarea({"rows": 2, "class": "source", "spellcheck": "false"}),
    )
    shared = forms.BooleanField(
        label=gettext_lazy("Any project's maintainer may switch it on"), required=False
    )
    allow_http = forms.BooleanField(
        label=gettext_lazy("Allow plain HTTP to this host"), required=False
    )

    def clean_secrets(self) -> dict[str, str] | None:
        lines = filter(str.strip, self.cleaned_data["secrets"].splitlines())
        pairs = [line.partition("=") for line in lines]
        if not all(equals for _name, equals, _value in pairs):
            raise forms.ValidationError(_("Write each as NAME=value."))
        return {name.strip(): value.strip() for name, _equals, value in pairs} or None


def _settings(request: Request) -> dict[str, Any]:
    fields = cleaned(ServerForm(request.POST))
    if (where := fields.pop("where")).lower().startswith(("http://", "https://")):
        return fields | {"url": where}
    words = shlex.shlex(where, posix=True)
    # A backslash is part of a Windows path, and no shell reads the command.
    words.whitespace_split, words.escape, words.commenters = True, "", ""
    try:
        return fields | {"command": list(words)}
    except ValueError:
        raise BadInput(_("The command has a quotation mark that is not closed.")) from None


def _form_for(server: Server) -> ServerForm:
    initial = vars(server) | {"where": server.url or shlex.join(server.command)}
    initial["allow_http"] = server.url.startswith("http:")
    form = ServerForm(initial=initial, auto_id=f"server-{server.id}-%s")
    form.fields["name"].widget.attrs["readonly"] = True
    if server.secret_names:
        hint = _("Leave empty to keep: %s") % ", ".join(server.secret_names)
        form.fields["secrets"].widget.attrs["placeholder"] = hint
    return form


@page
def index(request: Request) -> HttpResponse:
    known, name = servers.all_servers(request.user), request.POST.get("name", "")
    if request.method != "POST":
        context = {
            "servers": [(server, _form_for(server)) for server in known],
            "form": ServerForm(),
            "endpoint": link(request, "/mcp"),
        }
        return render(request, "portal/mcp/servers.html", context)
    if request.POST.get("action") == "delete":
        servers.delete_server(request.user, name)
        messages.success(request, _("The server and its secrets are removed."))
    elif request.POST.get("action") == "add" and known.filter(name=name.strip()).exists():
        raise BadInput(_("A server of that name exists."))
    else:
        if request.POST.get("action") == "save":
            require_unchanged(request, _form_for(servers.server_for(request.user, name)))
        servers.save_server(request.user, **_settings(request))
        messages.success(request, _("The server answered, and is saved with its tools."))
    return redirect("mcp_servers")


@page
def of_project(request: Request, project_id: int) -> HttpResponse:
    if request.method == "POST":
        name, enabled = request.POST.get("name", ""), request.POST.get("action") == "on"
        servers.switch_server(request.user, project_id, name, enabled)
        return redirect("mcp_servers", project_id)
    context = project_context(request, project_id)
    context["servers"] = servers.servers_of(request.user, project_id)
    return render(request, "portal/mcp/project.html", context)


urlpatterns = [
    path("settings/mcp/", index, name="mcp_servers"),
    path("projects/<int:project_id>/settings/mcp/", of_project, name="mcp_servers"),
]
