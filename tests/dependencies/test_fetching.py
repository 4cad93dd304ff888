"""The fetch step, with a tool that runs the project's own script, as Gradle does."""

import hashlib
import os
import threading

import pytest

from core.engines import ENGINES
from sandbox.dependencies import Fetcher, FetchFailed, NotFetched, installs, provide
from sandbox.isolation import open_sandbox
from tests.dependencies.servers import Host
from tests.isolation.support import OWNER, PLAIN, eventually, python, shell
from tests.trees import make_tree, write_folder
from workspace.errors import Cancelled

pytestmark = pytest.mark.usefixtures("real_programs")

PRELUDE = """
import os, socket, sys, time
from urllib.request import Request, urlopen
os.makedirs("/work/packages/notes")
mirror = os.environ.get("main")
def save(url, name="a"):
    open(f"/work/packages/{name}", "wb").write(urlopen(url).read())
"""


class Scripted(Fetcher):
    name = "scripted"
    outputs = ("/work/packages",)
    scratch = ("/work/packages/notes",)

    def inputs(self, tree):
        return make_tree({"fetch.py": tree.read("fetch.py")})

    def run(self, sandbox, network):
        return sandbox.run(["python3", "fetch.py"], timeout=120, env=network.env | network.mirrors)


def fetch(sandbox, script, **files):
    return provide(sandbox, Scripted(), make_tree({"fetch.py": PRELUDE + script, **files}))


def saved(sandbox, name="a"):
    return sandbox.get([f"/work/packages/{name}"])[f"/work/packages/{name}"]


@pytest.fixture
def sandbox(request, monkeypatch):
    monkeypatch.setenv("PLAYPROOF_SANDBOX", getattr(request, "param", "bubblewrap"))
    with open_sandbox(PLAIN, owner=OWNER) as opened:
        yield opened


@pytest.fixture
def allowed(host, monkeypatch):
    monkeypatch.setenv("PLAYPROOF_FETCH_HOSTS", host.name)
    host.files["/a"] = b"package"
    return host


@pytest.mark.parametrize("sandbox", ["bubblewrap", "docker"], indirect=True)
def test_only_the_fetch_reaches_an_allowed_host_and_only_through_the_proxy(sandbox, allowed):
    allowed.files["/a"] = large = os.urandom(20 << 20)
    direct = f"assert socket.socket().connect_ex(('127.0.0.1', {allowed.server_port}))"
    fetch(sandbox, f"save('{allowed.url}/a'); {direct}")
    assert hashlib.sha256(saved(sandbox)).digest() == hashlib.sha256(large).digest()
    assert python(sandbox, f"import socket; {direct}").exit_code == 0
    assert "0C38" not in shell(sandbox, "cat /proc/net/tcp").stdout  # The proxy's port.


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_refused_host_is_named_with_how_to_allow_it(sandbox, allowed, other_host, scheme):
    with pytest.raises(NotFetched, match=f"PLAYPROOF_FETCH_HOSTS={other_host.name}$"):
        fetch(sandbox, f"save('{scheme}://{other_host.name}/a')")
    assert not other_host.seen


def test_more_connections_than_are_carried_at_once_wait_their_turn(sandbox, allowed):
    script = f"""
from concurrent.futures import ThreadPoolExecutor
list(ThreadPoolExecutor(90).map(lambda n: save('{allowed.url}/a', n), range(180)))"""
    fetch(sandbox, script)
    assert list(sandbox.get(["/work/packages"]).values()) == [b"package"] * 180


def test_https_is_checked_against_the_hosts_authorities(sandbox, secure_host, monkeypatch):
    monkeypatch.setenv("PLAYPROOF_FETCH_HOSTS", secure_host.name)
    secure_host.files["/a"] = b"package"
    no_key = "assert 'PRIVATE' not in open(os.environ['SSL_CERT_FILE']).read()"
    fetch(sandbox, f"save('{secure_host.url}/a'); {no_key}")
    assert saved(sandbox) == b"package"


def test_java_is_given_the_proxy_and_the_authorities(secure_host, monkeypatch):
    class Java(Scripted):
        def run(self, sandbox, network):
            source = f"""void main() throws Exception {{
                Files.createDirectory(Path.of("/work/packages"));
                var url = URI.create("{secure_host.url}/a").toURL();
                Files.copy(url.openStream(), Path.of("/work/packages/a"));
            }}"""
            sandbox.put({"Get.java": source.encode()})
            return sandbox.run(["java", *network.java_options, "Get.java"], timeout=120)

    monkeypatch.setenv("PLAYPROOF_FETCH_HOSTS", secure_host.name)
    secure_host.files["/a"], tree = b"package", make_tree({"fetch.py": ""})
    with open_sandbox(ENGINES["neoforge"].recipe(tree), owner=OWNER) as sandbox:
        provide(sandbox, Java(), tree)
        assert saved(sandbox) == b"package"


def test_a_kept_connection_serves_only_the_host_it_was_made_for(sandbox, allowed, other_host):
    script = f"""
from http.client import HTTPConnection
proxy = HTTPConnection(os.environ["http_proxy"].removeprefix("http://"))
for host in ("{allowed.url}", "{allowed.url}", "{other_host.url}"):
    proxy.request("GET", host + "/a")
    proxy.getresponse().read()"""
    with pytest.raises(FetchFailed, match="closed connection"):
        fetch(sandbox, script)
    assert (len(allowed.seen), other_host.seen) == (2, [])


def test_a_mirror_with_an_unknown_certificate_gets_no_request(sandbox, certificate, monkeypatch):
    with Host(certificate) as mirror:
        monkeypatch.setenv("PLAYPROOF_MIRROR_MAIN", f"https://:secret@{mirror.name}/")
        with pytest.raises(NotFetched, match="CERTIFICATE_VERIFY_FAILED"):
            fetch(sandbox, "save(mirror + 'a')")
    assert not mirror.seen


def test_the_hosts_own_proxy_is_used(sandbox, secure_host, host, monkeypatch):
    name = f"packages.invalid:{secure_host.server_port}"
    secure_host.files["/a"], host.files["http://plain.invalid/b"] = b"tunnelled", b"plain"
    for variable in ("http_proxy", "https_proxy"):
        monkeypatch.setenv(variable, f"http://user:word@{host.name}")
    monkeypatch.setenv("PLAYPROOF_FETCH_HOSTS", f"{name}, *.invalid")
    fetch(sandbox, f"save('https://{name}/a'); save('http://plain.invalid/b', 'b')")
    assert (saved(sandbox), saved(sandbox, "b")) == (b"tunnelled", b"plain")
    assert [seen[2]["Proxy-Authorization"] for seen in host.seen] == ["Basic dXNlcjp3b3Jk"] * 2


def test_credentials_stay_on_the_host_and_serve_only_downloads(
    sandbox, secure_host, cache, monkeypatch
):
    secure_host.token, secure_host.files["/repo/a"] = "s3cret-token", b"private"
    monkeypatch.setenv("PLAYPROOF_MIRROR_MAIN", f"https://:s3cret-token@{secure_host.name}/repo")
    script = """
save(mirror + 'a')
os.system('cat /proc/*/environ /proc/*/cmdline /tmp/fetch/* >/work/packages/all 2>&1')
for request in (Request(mirror + 'a', method='PUT'), mirror + '%2e%2e/admin', mirror[:-1] + 'x'):
    try:
        save(request, 'b')
    except OSError:
        pass"""
    fetch(sandbox, script)
    assert saved(sandbox) == b"private"
    assert [(method, path, "Authorization" in sent) for method, path, sent in secure_host.seen] == [
        ("GET", "/repo/a", True),
        ("GET", "/repo/%2e%2e/admin", False),
        ("GET", "/repox", False),
    ]
    assert not any(b"s3cret" in file.read_bytes() for file in cache.glob("*/*"))


def test_a_host_that_fails_is_not_the_projects_fault_and_is_asked_again(sandbox, allowed):
    script = f"save('{allowed.url}/a')"
    allowed.status = 503
    with pytest.raises(NotFetched, match=f"{allowed.name} answered 503"):
        fetch(sandbox, script)
    allowed.status = None
    assert fetch(sandbox, script).restored


def test_a_missing_package_is_the_projects_fault(sandbox, allowed):
    with pytest.raises(FetchFailed, match="404"):
        fetch(sandbox, f"save('{allowed.url}/missing')")


@pytest.mark.parametrize("name", ["PLAYPROOF_MIRROR_MAIN", "PLAYPROOF_FETCH_HOSTS"])
def test_a_bad_setting_is_named(sandbox, monkeypatch, name):
    monkeypatch.setenv(name, "host:port")
    with pytest.raises(NotFetched, match=r"mirror main|PLAYPROOF_FETCH_HOSTS"):
        fetch(sandbox, "")


def test_only_dependency_files_enter_the_fetch_or_cause_one(sandbox, allowed):
    script = f"save('{allowed.url}/a'); assert os.listdir() == ['fetch.py']"
    assert fetch(sandbox, script, source="one").restored
    assert not fetch(sandbox, script, source="two").restored
    with sandbox.sibling() as fresh:
        fetch(fresh, script)
        assert saved(fresh) == b"package"
    assert len(allowed.seen) == 1


def test_neither_a_build_nor_another_script_spoils_what_a_tree_gets(sandbox, allowed):
    script = f"save('{allowed.url}/a')"
    fetch(sandbox, script)
    shell(sandbox, "mkdir -p /work/packages/notes; echo free >/work/packages/notes/x")
    assert not fetch(sandbox, script).restored
    for spoil in (
        lambda: shell(sandbox, "cd /work/packages; printf spoiled >a; touch b"),
        lambda: fetch(sandbox, "open('/work/packages/b', 'w').write('spoiled')"),
    ):
        spoil()
        fetch(sandbox, script)
        assert sandbox.get(["/work/packages"]) == {"/work/packages/a": b"package"}
    assert len(allowed.seen) == 1


def test_the_least_recently_used_entry_makes_room(sandbox, allowed, cache, monkeypatch):
    monkeypatch.setattr(installs, "LARGEST_CACHE", 2500)
    allowed.files["/a"] = bytes(1000)
    for name in "abacab":
        fetch(sandbox, f"save('{allowed.url}/a', '{name}')")
    assert len(allowed.seen) == 4
    assert len(list(cache.glob("*/files"))) == 2


def test_nothing_stays_of_old_entries_or_of_failed_and_killed_fetches(sandbox, allowed, cache):
    fetch(sandbox, f"save('{allowed.url}/a', 'old')")
    os.utime(next(cache.glob("*/files")), (0, 0))
    with pytest.raises(FetchFailed):
        fetch(sandbox, "sys.exit(1)")
    write_folder(cache, {"killed.lock": b"", "killed/tmp/partial": b"half"})
    fetch(sandbox, f"save('{allowed.url}/a')")
    [entry, lock] = sorted(cache.iterdir())
    assert lock == entry.with_suffix(".lock")
    assert b"packages/a" in (entry / "files").read_bytes()


def test_closing_the_sandbox_stops_its_fetch(sandbox, allowed, cache):
    threading.Thread(target=lambda: (eventually(lambda: allowed.seen), sandbox.close())).start()
    with pytest.raises(Cancelled):
        fetch(sandbox, f"save('{allowed.url}/a'); time.sleep(100)")
    assert not list(cache.glob("*/files"))
