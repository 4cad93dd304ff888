"""English and Simplified Chinese."""

import gettext
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from django.utils import translation

from core.engines import ENGINES
from core.verdict import Finding
from services.tasks import budgets
from services.tasks.lifecycle import block, locked
from services.tasks.models import Task
from services.tasks.states import State
from tests.godot import scenery
from web.portal.text import said

ROOT = Path(__file__).parents[2]
CATALOGUE = Path("web/locale/zh_Hans/LC_MESSAGES")


@pytest.fixture(autouse=True)
def english():
    """A request leaves its language active."""
    with translation.override("en"):
        yield


def messages(folder):
    with (folder / CATALOGUE / "django.mo").open("rb") as compiled:
        return gettext.GNUTranslations(compiled)._catalog


def test_every_marked_string_is_translated_and_compiled(tmp_path):
    for package in ("core", "playproof", "services", "web", "workers", "workspace", "scripts"):
        shutil.copytree(ROOT / package, tmp_path / package)
    environment = {"PYTHON": sys.executable, "PYTHONPATH": str(ROOT), "PATH": "/usr/bin:/bin"}
    updated = subprocess.run(
        [tmp_path / "scripts/translations"], env=environment, capture_output=True, text=True
    )
    assert re.fullmatch(r"\d+ translated messages\.\n", updated.stderr), updated.stderr
    assert messages(tmp_path).items() <= messages(ROOT).items(), "Run scripts/translations."


def test_the_browsers_language_is_used_until_another_is_chosen(client, developer, project):
    client.force_login(developer)
    chinese = {"Accept-Language": "zh-CN"}
    assert "新建任务" in client.get(f"/projects/{project.id}/", headers=chinese).text
    client.post("/language/", {"language": "en", "next": "/"})
    assert "New task" in client.get(f"/projects/{project.id}/", headers=chinese).text


def test_a_stored_finding_is_shown_in_chinese():
    tree = scenery.project({"main.gd": scenery.script('Input.is_action_pressed("jumb")')})
    stored = ENGINES["godot"].lint(tree).findings[0].model_dump_json()
    message = Finding.model_validate_json(stored).message
    assert said(message) == 'There is no input action "jumb" in project.godot. Did you mean "jump"?'
    with translation.override("zh-hans"):
        assert said(message) == 'project.godot 中没有输入动作“jumb”。 是不是 "jump"？'


def test_why_a_task_waits_is_shown_in_chinese_and_is_english_in_the_api(client, developer, project):
    at_head = {"base_commit": project.head, "tree": project.tree_at(project.head).id}
    task = Task.objects.create(project=project, author=developer, state=State.PLANNING, **at_head)
    with locked(task.id) as task:
        task.steps = task.step_limit
        block(task, budgets.exhausted(task))
    client.force_login(developer)
    page = client.get(f"/tasks/{task.id}/", headers={"Accept-Language": "zh-CN"}).text
    assert f"任务已用完 {task.steps} 步。" in page
    assert "The task has used" not in page
    assert task.events.get().data["reason"] == f"The task has used its {task.steps} steps."


@pytest.mark.parametrize(
    ("stored", "shown"), [("It starts", "游戏能启动"), ("Read 7 files.", "Read 7 files.")]
)
def test_text_stored_without_a_wording_is_shown_all_the_same(stored, shown):
    with translation.override("zh-hans"):
        assert said(stored) == shown
