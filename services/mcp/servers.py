"""The MCP servers that an administrator adds, and the projects in which they are switched on."""

import json
import re
from collections.abc import Mapping, Sequence
from urllib.parse import urlsplit

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _

from services.accounts.models import User
from services.audit import log as audit
from services.errors import first_of
from services.mcp import commands
from services.mcp.models import Server
from services.projects.access import is_administrator, project_for, require_administrator
from services.projects.models import Role
from services.providers.addresses import is_loopback, origin
from services.secrets import encrypt
from workspace.errors import BadInput

NAME = re.compile(r"[a-z][a-z0-9-]{0,19}")
SECRET_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]*")
LONGEST_SETTINGS = 20_000


def all_servers(user: User) -> QuerySet[Server]:
    require_administrator(user)
    return Server.objects.order_by("name")


def server_for(user: User, name: str) -> Server:
    return _named(all_servers(user), name)


def save_server(
    user: User,
    name: str,
    *,
    command: Sequence[str] = (),
    url: str = "",
    secrets: Mapping[str, str] | None = None,
    shared: bool = False,
    allow_http: bool = False,
) -> Server:
    """Saves nothing unless the server lists its tools.

    `secrets=None` keeps the stored ones, but not for another command or origin.
    """
    server = all_servers(user).filter(name=name).first() or Server(name=name)
    command, url = list(command), url.strip()
    _check(name, command, url, secrets or {}, allow_http)
    # The whole command counts: npx and uvx start whichever server their arguments name.
    is_another = (command, origin(url)) != (server.command, origin(server.url))
    if secrets is None and server.secret_names and is_another:
        raise BadInput(_("Enter the secrets again: they do not follow to another server."))
    if secrets is not None:
        server.encrypted_secrets = encrypt(json.dumps(dict(secrets)))
        server.secret_names = sorted(secrets)
    server.command, server.url, server.shared = command, url, shared

    from services.mcp import client  # The protocol's library takes a second to load.

    server.tools = client.list_tools(server)
    with transaction.atomic():
        server.save()
        reaches = command[0] if command else origin(url)[1]
        audit.record(user, "mcp.saved", name, reaches=reaches, shared=shared)
    return server


@transaction.atomic
def delete_server(user: User, name: str) -> None:
    server_for(user, name).delete()
    audit.record(user, "mcp.deleted", name)
    commands.forget_home(name)


def servers_of(user: User, project_id: int) -> QuerySet[Server]:
    """Those that this maintainer may switch. Each says whether it is `enabled`."""
    project = project_for(user, project_id, Role.MAINTAINER)
    servers = Server.objects.annotate(enabled=Exists(project.mcp_servers.filter(id=OuterRef("id"))))
    allowed = Q() if is_administrator(user) else Q(shared=True) | Q(enabled=True)
    return servers.filter(allowed).order_by("name")


@transaction.atomic
def switch_server(user: User, project_id: int, name: str, enabled: bool) -> None:
    server, project = _named(servers_of(user, project_id), name), project_for(user, project_id)
    (server.projects.add if enabled else server.projects.remove)(project)
    audit.record(user, "mcp.switched", name, project, enabled=enabled)


def _named(servers: QuerySet[Server], name: str) -> Server:
    return first_of(servers.filter(name=name), _("There is no such MCP server."))


def _check(
    name: str, command: list[str], url: str, secrets: Mapping[str, str], allow_http: bool
) -> None:
    if not NAME.fullmatch(name):
        raise BadInput(_("Name it in up to 20 lower-case letters, digits and hyphens."))
    if bool(command) == bool(url):
        raise BadInput(_("Give either a command or an address."))
    whole = "".join([url, *command, *secrets, *secrets.values()])
    if len(whole) > LONGEST_SETTINGS or not whole.isprintable():
        raise BadInput(_("The settings are too long, or hold a line break or control character."))
    if not all(map(SECRET_NAME.fullmatch, secrets)):
        raise BadInput(_("A secret's name can hold only letters, digits, - and _."))
    if not url:
        return
    try:
        scheme, host, _port = origin(url)
    except ValueError:
        scheme = host = ""
    if scheme not in ("http", "https") or not host or "@" in urlsplit(url).netloc:
        raise BadInput(_("Give an address such as https://example.com/mcp, with no password."))
    if scheme == "http" and not (allow_http or is_loopback(host)):
        raise BadInput(_("Plain HTTP is not encrypted. Use HTTPS, or allow it for this server."))
