"""`playproof backup` and `restore`. Moving into Compose is in test_compose.py."""

import json
import sqlite3
import sys
import threading
import zipfile
from contextlib import closing

import pytest

from tests.compose.installs import Embedded, head_of, import_game, start_task
from tests.compose.model import BROKEN
from tests.server import Install

pytestmark = pytest.mark.usefixtures("real_programs")

SINGLE_SIGN_ON = {"PLAYPROOF_OIDC_URL": "http://127.0.0.1/never-asked"}


def rows(install, query):
    with closing(sqlite3.connect(install.home / "playproof.sqlite3")) as database:
        return database.execute(query).fetchall()


def rewritten(backup, path, change):
    with zipfile.ZipFile(backup) as old, zipfile.ZipFile(path, "w") as new:
        for name, content in change({name: old.read(name) for name in old.namelist()}).items():
            new.writestr(name, content)
    return path


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """It is backed up while it runs, and while projects are being imported."""
    source = Embedded(tmp_path_factory.mktemp("source"), {})
    source.environment |= SINGLE_SIGN_ON
    # No game needs to run for these tests, and with this none can.
    source.environment["PLAYPROOF_SANDBOX"] = "none"
    with source:
        model = {"provider": "openai-compatible", "model": "mender", "key": "stored-key"}
        source.client.put("/api/v1/models/default/", json=model | {"url": source.model_url})
        source.client.get(source.sign_in_link())
        project = import_game(source.client, ["part_1.gd"])
        source.task_in(start_task(source.client, project, "part_1.gd", "manual"), "awaiting_plan")
        over = threading.Event()

        def keep_importing():
            while not over.wait(0.1):
                import_game(source.client, ["part_1.gd"])

        (importing := threading.Thread(target=keep_importing)).start()
        source.environment.pop("PLAYPROOF_OIDC_URL")
        done = source.command("backup", "备份 1.zip")
        over.set()
        importing.join()
        assert done.returncode == 0, done.stderr
    source.backup = source.folder / "备份 1.zip"
    source.key = (source.home / "keys" / "encryption").read_text()
    return source


@pytest.fixture(scope="module")
def target(source, tmp_path_factory):
    """Restored without the key."""
    target = Embedded(tmp_path_factory.mktemp("target"), {})
    target.environment["PLAYPROOF_SANDBOX"] = "none"
    target.restoring = target.command("restore", source.backup)
    assert target.restoring.returncode == 0, target.restoring.stderr
    return target


def test_a_backup_is_private_and_holds_no_key_or_session(source):
    assert source.backup.stat().st_mode & 0o777 == 0o600
    ((session,),) = rows(source, "SELECT session_key FROM django_session")
    signing = (source.home / "keys" / "signing").read_text()
    with zipfile.ZipFile(source.backup) as archive:
        everything = b"".join(map(archive.read, archive.namelist()))
        assert "tables/socialaccount_socialaccount.jsonl" in archive.namelist()
    for secret in (source.key, signing, session, "stored-key"):
        assert secret.encode() not in everything


def test_rows_come_back_exactly(source, target):
    for table in ("tasks_task", "tasks_event", "tasks_plan", "providers_modelchoice"):
        query = f"SELECT * FROM {table}"
        assert rows(target, query) == rows(source, query) != []


def test_without_the_key_all_is_there_but_stored_keys_and_it_says_so(source, target):
    assert "stored keys and webhooks cannot be read" in target.restoring.stderr
    with target:
        projects = target.client.get("/api/v1/projects/").json()["results"]
        assert len(projects) > 1
        for project in projects:
            assert head_of(target.client, project["id"])["part_1.gd"] == BROKEN
        target.client.post("/api/v1/tasks/1/plan/1/approve/").raise_for_status()
        assert "enter the key again" in target.task_in(1, "blocked")["reason"]
        assert import_game(target.client, []) > max(project["id"] for project in projects)
        running = target.command("restore", source.backup, "--replace")
        assert (running.returncode, "Stop the server" in running.stderr) == (2, True)


def test_a_refused_or_failed_restore_changes_nothing(source, target, tmp_path):
    def newer(files):
        manifest = json.loads(files["manifest.json"])
        manifest["migrations"].append(["tasks", "9999_future"])
        return files | {"manifest.json": json.dumps(manifest)}

    def orphaned(files):
        table = "tables/projects_project.jsonl"
        return files | {table: files[table].splitlines(keepends=True)[0]}

    (cut := tmp_path / "cut.zip").write_bytes(source.backup.read_bytes()[:-100])
    before = rows(target, "SELECT * FROM projects_project")
    for cause, arguments in {
        "--replace": [source.backup],
        "not the one of this backup": [source.backup, "--replace", "--key", "wrong"],
        "cut short": [cut, "--replace"],
        "newer Playproof": [rewritten(source.backup, tmp_path / "a.zip", newer), "--replace"],
        "refused the backup": [rewritten(source.backup, tmp_path / "b.zip", orphaned), "--replace"],
    }.items():
        done = target.command("restore", *arguments)
        assert (done.returncode, cause in done.stderr) == (2, True), done.stderr
    assert rows(target, "SELECT * FROM projects_project") == before


def test_replace_puts_the_backup_and_its_key_in_place(source, target):
    former = (target.home / "keys" / "encryption").read_text()
    key = {"PLAYPROOF_BACKUP_KEY": f"{source.key}\r\n"}
    done = target.command("restore", source.backup, "--replace", environment=key)
    assert (done.returncode, done.stderr) == (0, "")
    assert rows(target, "SELECT state FROM tasks_task") == [("awaiting_plan",)]
    stored = {storage for (storage,) in rows(target, "SELECT storage FROM projects_project")}
    assert {folder.name for folder in (target.home / "projects").iterdir()} == stored
    keys = sorted((target.home / "keys").glob("encryption*"))
    assert [path.read_text() for path in keys] == [source.key, former]


def test_a_backup_overwrites_no_file(source):
    done = source.command("backup", source.backup)
    assert (done.returncode, "exists" in done.stderr) == (2, True)


def test_an_older_versions_backup_is_restored_and_then_upgraded(tmp_path, postgres_url):
    settings = ("--settings", "playproof.settings", "--skip-checks")
    old = Install(tmp_path / "old", program=(sys.executable, "-m"))
    assert old.command("django", "migrate", "tasks", "0001", *settings).returncode == 0
    assert old.command("playproof", "backup", tmp_path / "old.zip").returncode == 0
    assert not rows(old, "SELECT * FROM django_migrations WHERE app = 'accounts' AND name > '0002'")
    new = Install(tmp_path / "new", {"PLAYPROOF_DATABASE_URL": postgres_url})
    done = new.command("restore", tmp_path / "old.zip")
    assert done.returncode == 0, done.stderr
    assert new.command("token").stdout.startswith("pp_")
