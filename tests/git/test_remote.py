import base64
import threading
import traceback
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from tests.trees import contents, read_folder, write_folder
from workspace import network
from workspace.errors import BadInput, Unavailable
from workspace.git import remote
from workspace.git.access import Access


def fetch(repository, url, *, allow_local, **options):
    access = Access.of(url, trusted=allow_local, allow_local=allow_local)
    return remote.fetch(repository, access, **options).commit


@pytest.fixture
def origin(folder, git):
    git(folder, "init", "-b", "trunk")
    for text in ("first", "second"):
        git(write_folder(folder, {"a.gd": text}), "add", ".")
        git(folder, "commit", "-m", text)
    git(folder, "tag", "-a", "v1", "-m", "v1", "HEAD~")
    return folder


@pytest.fixture
def serve(origin, git, monkeypatch):
    """Starts git hosts on loopback."""
    monkeypatch.setenv("no_proxy", "*")
    servers, over = [], threading.Event()

    class Host(BaseHTTPRequestHandler):
        def do_GET(self):
            self.server.seen.append(self.headers["Authorization"])
            if self.path.startswith("/moved"):
                return self.answer(301, Location=self.server.target + self.path[len("/moved") :])
            if self.path.startswith("/stalls"):
                return over.wait()
            token = "Basic " + base64.b64encode(b"developer:swordfish").decode()
            if self.path.startswith("/private") and self.headers["Authorization"] != token:
                return self.answer(401)
            refs = git(origin, "upload-pack", "--stateless-rpc", "--advertise-refs", ".")
            kind = "application/x-git-upload-pack-advertisement"
            kind = "text/html" if self.path.startswith("/page") else kind
            return self.answer(200, b"001e# service=git-upload-pack\n0000" + refs, kind)

        def do_POST(self):
            wants = self.rfile.read(int(self.headers["Content-Length"]))
            pack = git(origin, "upload-pack", "--stateless-rpc", ".", stdin=wants)
            self.answer(200, pack, "application/x-git-upload-pack-result")

        def answer(self, status, body=b"", kind="text/plain", **headers):
            self.send_response(status)
            for name, value in {"Content-Type": kind, **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    def start(address="127.0.0.1"):
        server = ThreadingHTTPServer((address, 0), Host)
        server.seen, server.url = [], f"http://{address}:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        servers.append(server)
        return server

    yield start
    over.set()
    for server in servers:
        server.shutdown()
        server.server_close()


def test_history_branches_and_tags_arrive(repository, serve):
    url = serve().url + "/game.git"
    head = fetch(repository, url, allow_local=True)
    assert [revision.message for revision in repository.history(head)] == ["second", "first"]
    tagged = fetch(repository, url, branch="v1", allow_local=True)
    assert contents(repository.tree_at(tagged)) == {"a.gd": b"first"}
    with pytest.raises(BadInput, match="Its branches: trunk"):
        fetch(repository, url, branch="main", allow_local=True)


def test_a_name_that_only_the_proxy_can_look_up_is_left_to_it(repository, serve, monkeypatch):
    monkeypatch.setenv("http_proxy", serve().url)
    monkeypatch.setenv("no_proxy", "")
    head = fetch(repository, "http://git.invalid/game.git", allow_local=True)
    assert contents(repository.tree_at(head)) == {"a.gd": b"second"}


def test_the_servers_own_files_and_ports_need_leave(repository, serve, origin):
    server = serve()
    by_name = server.url.replace("127.0.0.1", "localhost")
    for url in (str(origin), origin.as_uri(), server.url, by_name):
        with pytest.raises(BadInput, match="server"):
            fetch(repository, url, allow_local=False)
    assert not server.seen
    assert fetch(repository, origin.as_uri(), allow_local=True)


def test_addresses_are_judged_without_connecting():
    private = "127.0.0.1 10.1.2.3 172.16.0.9 192.168.1.9 169.254.7.7 100.64.0.9 0.0.0.0 224.0.0.9"
    private += " ::1 :: fe80::9 fd12::9 ::ffff:10.1.2.3 64:ff9b::a01:203 2002:a01:203:: ::a01:203"
    assert [address for address in private.split() if network.is_public(address)] == []
    assert all(map(network.is_public, ["93.184.216.34", "2606:2800::1", "64:ff9b::5db8:d822"]))


def test_each_redirect_is_checked_and_gets_no_credentials(repository, serve, monkeypatch):
    public, private = serve(), serve("127.0.0.2")
    public.target = private.url + "/game"
    monkeypatch.setattr(network, "is_public", lambda address: address == "127.0.0.1")
    url = public.url.replace("//", "//developer:swordfish@") + "/moved"
    with pytest.raises(BadInput, match="private network"):
        fetch(repository, url, allow_local=False)
    assert public.seen and not private.seen
    assert fetch(repository, url, allow_local=True)
    assert set(private.seen) == {None}


def test_credentials_work_and_are_never_shown_or_stored(repository, serve):
    url = serve().url.replace("//", "//developer:swordfish@") + "/private"
    assert fetch(repository, url, allow_local=True)
    assert not any(b"swordfish" in data for data in read_folder(Path(repository.git.path)).values())
    for wrong in (url.replace("fish", "fish2"), url.replace("fish", "fish/"), "ssh" + url[4:]):
        with pytest.raises(BadInput) as caught:
            fetch(repository, wrong, allow_local=True)
        assert "swordfish" not in "".join(traceback.format_exception(caught.value, limit=0))


def test_time_size_and_kind_are_bounded(repository, serve):
    url = serve().url
    with pytest.raises(Unavailable, match="took"):
        fetch(repository, url + "/stalls", allow_local=True, seconds=0.3)
    with pytest.raises(BadInput, match="with its history"):
        fetch(repository, url, allow_local=True, max_bytes=700)
    with pytest.raises(BadInput, match="clone URL"):
        fetch(repository, url + "/page", allow_local=True)
