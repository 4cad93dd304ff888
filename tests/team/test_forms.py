"""A form that is sent twice, or from a page that has grown old."""

import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from services.accounts.models import SignInLink
from services.audit.models import Entry
from services.mcp import client as mcp_client
from tests.team.support import secret_on
from tests.trees import zipped

SKILL = "---\nname: jumps\ndescription: For jumps\n---\n"
REMOTE = {"action": "save", "git_url": "https://git.example.com/a.git", "delivery": "push"}
MODEL = {"action": "save", "provider": "openai", "key": "sk-unused"}
SERVER = {"action": "save", "name": "notes", "where": "https://mcp.example.com/mcp"}


@pytest.mark.parametrize(
    ("address", "form"),
    [
        ("/settings/tokens/", {"name": "CI"}),
        ("/settings/people/", {"email": "new@example.com", "role": 2}),
        ("/settings/people/{viewer}/reset/", {}),
        (
            "/projects/{project}/settings/webhooks/",
            {"url": "http://127.0.0.1:9/", "allow_local": "on", "topics": "task.applied"},
        ),
    ],
)
def test_a_secret_is_made_once(browser, administrator, project, viewer, address, form):
    client, address = browser(administrator), address.format(viewer=viewer.id, project=project.id)
    first, second = (client.post(address, form | {"csrfmiddlewaretoken": "a"}) for _ in range(2))
    secret = secret_on(first)
    assert secret_on(second) == secret_on(first) == secret
    assert Entry.objects.count() == 1 and SignInLink.objects.count() <= 1
    assert secret not in str(dict(client.session))
    assert secret not in client.get(first.url.partition("?")[0]).text
    assert secret not in browser(administrator).get(first.url).text
    assert (
        secret
        in client.post("/language/", {"language": "zh-hans", "next": first.url}, follow=True).text
    )
    assert secret_on(client.post(address, form | {"csrfmiddlewaretoken": "b"})) != secret


@pytest.mark.parametrize(
    ("page", "target", "mine", "theirs"),
    [
        (
            "PROJECT/",
            "policy/",
            {"approver_role": 2, "allow_self_approval": "on"},
            {"allow_self_approval": ""},
        ),
        ("PROJECT/usage/", "", {"dollars": "5"}, {"dollars": "1"}),
        ("PROJECT/git/", "", REMOTE, {"branch": "next"}),
        ("/settings/models/", "default/", MODEL | {"model": "one"}, {"model": "two"}),
        ("/settings/media/", "image/", MODEL | {"model": "one"}, {"model": "two"}),
        ("/settings/mcp/", "", SERVER, {"shared": "on"}),
        ("/settings/instructions/", "", {"planner": "Be brief."}, {"reviewer": "Be strict."}),
        (
            "/settings/skills/jumps/",
            "",
            {"action": "save", "text": SKILL + "A"},
            {"text": SKILL + "B"},
        ),
    ],
)
def test_an_old_page_undoes_nothing(
    browser, administrator, project, monkeypatch, page, target, mine, theirs
):
    def seen():
        return {"seen": re.search(r'name="seen" value="(\w+)"', client.get(page).text)[1]}

    monkeypatch.setattr(mcp_client, "list_tools", lambda server: [])
    client, page = (
        browser(administrator),
        page.replace("PROJECT", f"/projects/{project.id}/settings"),
    )
    is_added = "text" in mine or "where" in mine
    assert (
        client.post(page + target, mine | ({"action": "add"} if is_added else {})).status_code
        == 302
    )
    opened = seen()
    assert client.post(page + target, mine | theirs | opened).status_code == 302
    saved = seen()
    refused = client.post(page + target, mine | opened)
    assert refused.status_code == 409 and "changed after you opened" in refused.text
    assert seen() == saved != opened


def test_what_the_server_refuses_is_said_in_chinese(browser, developer):
    def refusal(**form):
        page = browser(developer).post("/projects/import/", form, headers={"Accept-Language": "zh"})
        return re.search(r'role="alert">([^<]+)', page.text)[1]

    assert "不是 zip" in refusal(archive=SimpleUploadedFile("game.zip", b"No zip."))
    assert "没有找到游戏" in refusal(archive=SimpleUploadedFile("a.zip", zipped({"a.txt": "A"})))
    assert "不支持 SSH" in refusal(source="git", git_url="git@example.com:a/b.git")
    assert "127.0.0.1 位于服务器本机" in refusal(source="git", git_url="https://127.0.0.1:9/a.git")
