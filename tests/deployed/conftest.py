"""An install as a team has it: Caddy ends TLS before Playproof, a git host and an OpenID provider.

Browsers take every name under `localhost` to be this machine, and the portal's and the previews'
are still two sites to them. Caddy's certificate authority is its own, and is installed nowhere.
"""

import os
import shutil
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest
from playwright.sync_api import sync_playwright

from tests.browser import DESKTOP, served_model  # noqa: F401
from tests.conftest import free_port, running
from tests.deployed.firefox import listens
from tests.git_host import GitHost
from tests.server import Server
from workspace.cache import cache_folder

PROVIDER = "oidc-provider@8.8.1"
CADDYFILE = """\
{{
    admin off
    local_certs
    skip_install_trust
    auto_https disable_redirects
    default_bind 127.0.0.1
    storage file_system {folder}
}}
studio.localhost:{port}, *.games.localhost:{port} {{
    reverse_proxy 127.0.0.1:{playproof}
}}
localhost:{port} {{
    reverse_proxy /team/* 127.0.0.1:{git}
    reverse_proxy 127.0.0.1:{provider}
}}
"""


def provider_script():
    folder = cache_folder("tests") / PROVIDER
    if not (folder / "node_modules" / ".package-lock.json").exists():
        install = ["npm", "install", "--silent", "--ignore-scripts", "--prefix", folder, PROVIDER]
        subprocess.run(install, check=True)
    return shutil.copy(Path(__file__).with_name("provider.mjs"), folder)


@pytest.fixture(scope="module")
def team(real_programs, tmp_path_factory, served_model):  # noqa: F811
    folder, port, provider_port = tmp_path_factory.mktemp("deployed"), free_port(), free_port()
    portal, elsewhere = f"https://studio.localhost:{port}", f"https://localhost:{port}"
    authority = str(folder / "caddy" / "pki" / "authorities" / "local" / "root.crt")
    environment = served_model.environment | {
        "PLAYPROOF_PUBLIC_URL": portal,
        "PLAYPROOF_PREVIEW_DOMAIN": "games.localhost",
        "PLAYPROOF_OIDC_URL": elsewhere,
        "PLAYPROOF_OIDC_CLIENT_ID": "playproof",
        "PLAYPROOF_OIDC_CLIENT_SECRET": "of-the-tests",
        "SSL_CERT_FILE": authority,
        "REQUESTS_CA_BUNDLE": authority,
        "no_proxy": "localhost,127.0.0.1",
    }
    server = Server(folder, environment)
    server.port = free_port()
    callback = f"{portal}/accounts/oidc/sso/login/callback/"
    provider = ["node", provider_script(), elsewhere, str(provider_port), callback]
    with GitHost(tmp_path_factory.mktemp("git")) as host:
        ports = {"playproof": server.port, "git": host.server_port, "provider": provider_port}
        (folder / "Caddyfile").write_text(
            CADDYFILE.format(folder=folder / "caddy", port=port, **ports)
        )
        apart = {"cwd": folder, "env": {"PATH": os.environ["PATH"], "HOME": str(folder)}}
        with (
            running(["caddy", "run"], listens(port), **apart),
            running(provider, listens(provider_port)),
            server,
        ):
            yield SimpleNamespace(server=server, portal=portal, elsewhere=elsewhere, host=host)


@pytest.fixture(scope="module")
def chromium(real_programs):
    only_here = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE *localhost"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=[only_here])


@pytest.fixture
def visitor(chromium, team):
    """Opens a page that shares no cookie with another. A script error fails the test."""
    pages, faults = [], []

    def visit():
        page = chromium.new_page(base_url=team.portal, viewport=DESKTOP, ignore_https_errors=True)
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: faults.append(str(error)))
        pages.append(page)
        return page

    yield visit
    for page in pages:
        page.close()
    assert not faults
