"""Creating a game."""

import re

from core.config import ProjectConfig
from services.tasks.models import Task
from tests.portal.cases.assets import imported
from tests.portal.cases.tasks import film
from tests.portal.site import MEND, change, png

PREFLIGHT = [
    {"key": key, "topic": key, "status": status, "text": "So it is."}
    for key, status in [("model", "ok"), ("art", "missing"), ("a", "absent"), ("b", "absent")]
]


def case_the_form(site):
    site.get("/projects/new/", "No image provider is set", "Built and tested, but not played")
    site.post("/settings/media/image/", {"provider": "openai", "key": "sk-one"})
    site.get("/projects/new/", "By the image provider", "120 FPS")
    game = {"name": "Slow", "idea": "A snail race", "starter": "web:canvas", "fps": "30"}
    site.post("/projects/new/", game)
    task = Task.objects.get()
    assert (task.setup["fps"], ProjectConfig.of(task.base_tree).fps) == (30, 30)
    site.post("/projects/new/", game | {"starter": "neoforge:"})
    assert not Task.objects.latest("id").setup


def case_preflight(site):
    task = site.task("blocked", kind="create", setup={"preflight": PREFLIGHT})
    site.event(task, "notice", text="Preflight.", preflight=PREFLIGHT)
    site.page(task, "Preflight found something missing", "Import art", "None yet")
    site.post("/settings/media/image/", {"provider": "openai", "key": "sk-one"})
    for art in ("imported", "code"):
        page = site.page(change(task, setup=task.setup | {"art": art}))
        assert re.findall(r'name="art" value="(\w+)" checked', page) == [art]


def case_at_the_gate(site):
    imported(site)
    task = site.task("awaiting_plan", MEND | {"art/hero.png": png()}, kind="create")
    terms = {"shows": {"start": "playtests/start.yaml"}}
    task.plans.create(number=1, summary="A runner.", files=[], gate=terms, design="# Runner")
    site.page(task, "The gate will demand", "Design document", "hero.png")
    items = [
        {"key": status, "demand": "It starts", "status": status, "detail": "Seen."}
        for status in ("passed", "failed", "unverified")
    ]
    film(site.candidate(task))
    site.page(change(task, state="editing", gate={"tree": task.tree, "items": items}), "Seen.")
