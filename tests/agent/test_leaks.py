"""Keys stay out of what is sent to a model, and in the project."""

import json
import random
import string

import pytest

from services.tasks.models import Event
from services.tasks.requests import resume
from tests.agent.support import ask, results
from tests.cast import commit
from tests.scripted_model import call, say
from workers.agent.tools.file_edits import Edit, Write
from workers.llm.masking import masked
from workspace.errors import BadInput

letters = random.Random(1)


def made_up(length, alphabet=string.ascii_letters + string.digits):
    return "".join(letters.choices(alphabet, k=length))


KEY = f"AIza{made_up(35)}"


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ('get("https://maps.test/?k={}")', KEY),
        ("12|var model = '{}'", f"sk-ant-api03-{made_up(93)}AA"),
        ('const STEAM_API_KEY := "{}"', made_up(32, "0123456789ABCDEF")),
        ('var token: String = "{}"', made_up(24)),
        ('{{"clientSecret": "{}"}}', made_up(40)),
        ("https://discord.com/api/webhooks/1234/{}", made_up(68)),
        ("postgres://me:{}@db.game.io/scores", made_up(14)),
        ("-----BEGIN PRIVATE KEY-----\n{0}\n{0}\n-----END PRIVATE KEY-----", made_up(64)),
    ],
    ids=range(8),
)
def test_a_key_is_masked_by_its_content(text, key):
    assert key not in masked(text.format(key))


def test_what_games_call_keys_is_left_alone():
    text = """const SAVE_KEY = "level_2_checkpoint_10"
var key = InputEventKey.physical_keycode
key: "backgroundMusicLevel1",
[ext_resource uid="uid://c8x7k2m9q4w1z" id="1_x7k2m"]"""
    assert masked(text) == text


def test_no_tool_and_no_log_carries_a_key_to_the_model(project, developer, model, work):
    files = {
        "secrets.json": '{"steam": "hunter22", "password": "swordfish"}',
        "net/Secrets.gd": 'class_name Secrets\nconst SCORES := "plain words"  # not sent\n',
        "secrets.cfg": "[itch]\nlogin=letmein-2024\n",
        "api_keys.json": '["abc"]',
        "local.properties": "sdk.dir=/home/ada/sdk\n",
    }
    commit(project, files | {"map.gd": f'var url = "{KEY}"\nvar board = Secrets.SCORES\n'})
    calls = [call("read", path=path) for path in [*files, "map.gd"]]
    calls += [call("search", query=query) for query in ("SCORES", "net/Secrets.gd", "sdk.dir")]
    model.script(sum(calls, say("")), say("Done."))
    log = {"game.log": b"hunter22 swordfish letmein-2024 was refused"}
    task = work(ask(developer, project, "Are the Secrets of the scores safe?", attachments=log))
    assert task.state == "answered"
    sent = json.dumps(list(model.requests))
    for value in (KEY, "hunter22", "swordfish", "plain words", "not sent", "letmein", "/home/ada"):
        assert value not in sent
    assert "was refused" in sent
    assert '1|var url = "hidden-by-playproof"' in results(model)[len(files)]


def test_the_mask_is_not_written_over_a_key(project, developer, monkeypatch):
    commit(project, {"map.gd": f'var url = "{KEY}"\n'})
    monkeypatch.setattr("services.tasks.review.scope.writable_path", lambda task, path: path)
    task, line = ask(developer, project), 'var url = "hidden-by-playproof"'
    for tool in (Write(path="map.gd", content=line), Edit(path="map.gd", old=line, new="")):
        with pytest.raises(BadInput, match="stands for a key"):
            tool.run(task)


def test_a_hidden_pattern_that_hides_nothing_waits_for_a_person_once(
    project, developer, model, work
):
    commit(project, {"playproof.yaml": "hidden: [desing/, story/]", "story/end.txt": ""})
    first, second = (work(ask(developer, project)) for _ in range(2))
    assert (first.state, second.state, list(model.requests)) == ("blocked", "blocked", [])
    assert "`desing/` under `hidden` matches no file" in first.reason
    assert "story/" not in first.reason

    model.script(say("Done."), say("Done."))
    assert work(resume(developer, first.id)).state == "answered"
    later = work(ask(developer, project))
    [notice] = Event.objects.filter(task=later, kind="notice")
    assert (later.state, "`desing/`" in notice.data["text"]) == ("answered", True)
