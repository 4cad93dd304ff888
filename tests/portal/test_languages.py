"""English and Simplified Chinese."""

import ast
import gettext
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from django.utils import translation

from web.portal.sayings import SAYINGS, said

ROOT = Path(__file__).parents[2]
ASSEMBLED = {"was not played aloud during any playtest", "was not drawn"}
CATALOGUE = Path("web/locale/zh_Hans/LC_MESSAGES")


def messages(folder):
    with (folder / CATALOGUE / "django.mo").open("rb") as compiled:
        return gettext.GNUTranslations(compiled)._catalog


def test_every_marked_string_is_translated_and_compiled(tmp_path):
    for package in ("core", "playproof", "services", "web", "workers", "scripts"):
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


@pytest.mark.parametrize(
    ("stored", "shown"),
    [
        (
            "Loaded 7 files. Ran a b.tscn for 120 frames.",
            "已加载 7 个文件。 已运行 a b.tscn，共 120 帧。",
        ),
        (
            "The gate refused it. playtests/Start.yaml is red.",
            "验收关卡未通过。 playtests/Start.yaml 未通过。",
        ),
        ("The implementer did not finish. It said: no files", "实现者没有完成。 It said: no files"),
        ("It uses Start (music)", "使用了 Start（音乐）"),
    ],
)
def test_what_the_host_stored_in_english_is_shown_in_chinese(stored, shown):
    assert said(stored) == stored
    with translation.override("zh-hans"):
        assert said(stored) == shown


def test_an_entry_of_two_sentences_is_found_among_others():
    stored = "No image route is set. Choose imported or code-drawn art, or have one set. It starts"
    with translation.override("zh-hans"):
        assert not re.search("[a-z]", said(stored))


def test_each_listed_saying_is_still_worded_so_by_the_host():
    """Fields and sentences are joined in many ways, so it looks for each run of words."""
    sources = (
        path
        for name in ("core", "sandbox", "services", "workers")
        for path in (ROOT / name).rglob("*.py")
    )
    texts = "\0".join(
        node.value
        for path in sources
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
    )
    runs = re.findall(r"[a-zA-Z' ]{12,}", re.sub(r"%\(\w+\)s", "\0", "\0".join(SAYINGS)))
    assert {run for run in map(str.strip, runs) if run not in texts} <= ASSEMBLED, (
        "Reword it in sayings.py too."
    )
