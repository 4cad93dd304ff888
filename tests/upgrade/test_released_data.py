"""A home and a backup that 0.1.0 made. A candidate waits, a plan waits, and a job is queued."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import httpx
import psycopg
import pytest

from tests.scripted_model import call, say
from tests.server import Install, Server

pytestmark = pytest.mark.usefixtures("real_programs")
STORED = Path(__file__).parent / "0.1.0"
DJANGOS_OWN = ("django_migrations", "django_content_type", "auth_permission", "sqlite_sequence")


@pytest.fixture
def home(tmp_path):
    shutil.unpack_archive(STORED / "home.zip", tmp_path / "home")
    return tmp_path / "home"


def lost(old, new, place):
    """The places where `new` no longer says what `old` did. It may say more."""
    if isinstance(old, dict) and isinstance(new, dict):
        return [one for key in old for one in lost(old[key], new.get(key), f"{place} {key}")]
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [one for at, item in enumerate(old) for one in lost(item, new[at], f"{place} {at}")]
    return [] if old == new else [f"{place}: {old!r} became {new!r}"]


def rows_in(home):
    with closing(sqlite3.connect(home / "playproof.sqlite3")) as database:
        database.row_factory = sqlite3.Row
        tables = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        return {
            table: rows
            for (table,) in tables
            if table not in (*DJANGOS_OWN, "accounts_apitoken", "audit_entry")
            and (rows := list(map(dict, database.execute(f"SELECT * FROM {table} ORDER BY 1"))))
        }


def answer(request):
    tools = {tool["function"]["name"] for tool in request["tools"]}
    if "finish" in tools:
        return call("write", path="NOTES.md", content="Jump.\n") + call("finish", summary="Noted.")
    if "submit_review" in tools:
        return call("submit_review", approve=True, findings=[])
    return say("Very high.")


def test_the_home_opens_whole_and_its_tasks_go_on(home, model):
    with Server(home.parent, model.answer_with(answer).environment) as server:

        def get(route):
            text = server.client.get(f"/api/v1/{route}").raise_for_status().text
            return json.loads(text.replace(server.url, ""))

        shown = json.loads((STORED / "api.json").read_text())
        assert lost(shown, {route: get(route) for route in shown}, "") == []
        with httpx.Client(base_url=server.url, follow_redirects=True, trust_env=False) as portal:
            portal.get(server.sign_in_link())
            for page in ("/", "/projects/1/", "/tasks/1/", "/tasks/2/", "/settings/audit/"):
                assert "金币" in portal.get(page).raise_for_status().text

        assert server.task_in(3, "answered")["answer"] == "Very high."
        server.client.post("/api/v1/tasks/1/candidate/1/accept/", json={}).raise_for_status()
        server.task_in(1, "applied")
        server.client.post("/api/v1/tasks/2/plan/1/approve/").raise_for_status()
        assert server.task_in(2, "awaiting_acceptance")["candidate"]["summary"] == "Noted."
    assert "Traceback" not in server.log


def test_the_backup_becomes_the_same_home(home, tmp_path):
    restored, key = Install(tmp_path / "restored"), (home / "keys" / "encryption").read_text()
    done = restored.command("restore", STORED / "backup.zip", f"--key={key}")
    assert (done.returncode, done.stderr) == (0, "")
    for install in (restored, Install(tmp_path)):
        assert install.command("token").returncode == 0  # Any such command migrates.
    assert rows_in(restored.home) == rows_in(home)
    objects = [
        {path.relative_to(one) for path in one.glob("projects/*/*/objects/*/*")}
        for one in (home, restored.home)
    ]
    assert objects[0] == objects[1] != set()


def test_the_backup_is_brought_up_to_date_on_postgresql(tmp_path, postgres_url):
    install = Install(tmp_path, {"PLAYPROOF_DATABASE_URL": postgres_url})
    for command in (["restore", STORED / "backup.zip"], ["token"]):
        done = install.command(*command)
        assert done.returncode == 0, done.stderr
    with psycopg.connect(postgres_url) as database:
        states = database.execute("SELECT state FROM tasks_task ORDER BY id").fetchall()
    assert states == [("awaiting_acceptance",), ("awaiting_plan",), ("answering",)]
