import os

import pytest

from sandbox.dependencies import installs
from tests.dependencies.servers import Host, make_certificate


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    """An empty cache, and none of this machine's proxies or npm settings."""
    for name in list(os.environ):
        if name.lower().endswith("_proxy") or name.lower().startswith("npm_config_"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("npm_config_userconfig", str(tmp_path / "npmrc"))
    folder = tmp_path / "cache"
    folder.mkdir()
    monkeypatch.setattr(installs, "cache_folder", lambda name: folder)
    return folder


@pytest.fixture(scope="session")
def certificate(tmp_path_factory):
    return make_certificate(tmp_path_factory.mktemp("certificate") / "tests.pem")


@pytest.fixture
def host():
    with Host() as server:
        yield server


@pytest.fixture
def other_host():
    with Host() as server:
        yield server


@pytest.fixture
def secure_host(certificate, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    with Host(certificate) as server:
        yield server
