"""English and Simplified Chinese."""

import gettext
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
CATALOGUE = Path("web/locale/zh_Hans/LC_MESSAGES")


def messages(folder):
    with (folder / CATALOGUE / "django.mo").open("rb") as compiled:
        return gettext.GNUTranslations(compiled)._catalog


def test_every_marked_string_is_translated_and_compiled(tmp_path):
    for package in ("playproof", "services", "web", "workers", "scripts"):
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
