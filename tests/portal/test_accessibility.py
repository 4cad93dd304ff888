"""Every page that a link leads to, held to axe-core's rules in light and in dark."""

import re
import subprocess
from urllib.parse import urlsplit

import pytest

from tests.browser import snap
from tests.cast import WHOLE_FIX, broken_game
from tests.trees import zipped

AXE = "axe-core@4.14.1"
NOT_PAGES = re.compile(r"/(download|patch|raw|api|language)\b|\.(png|webp|zip)$")
VIOLATIONS = """async only => (await axe.run({resultTypes: ["violations"], ...only}))
  .violations.map(
    rule => `${rule.id}: ${rule.nodes.slice(0, 3).map(node => node.html.slice(0, 120))}`)"""


@pytest.fixture(scope="module")
def axe(tmp_path_factory):
    folder = tmp_path_factory.mktemp("axe")
    install = ["npm", "install", "--prefer-offline", "--ignore-scripts", "--no-audit", AXE]
    subprocess.run([*install, "--prefix", folder], check=True, capture_output=True)
    return (folder / "node_modules/axe-core/axe.min.js").read_text()


def kind_of(address):
    return re.sub(r"[0-9a-f]{40}|\d+|(?<=/make/).+|(?<=/skills/).+", "N", urlsplit(address).path)


def test_no_page_breaks_an_accessibility_rule(portal, portal_server, served_model, axe):
    client = portal_server.client
    archive = {"archive": ("game.zip", zipped(broken_game()))}
    project = client.post("/api/v1/projects/", data={"name": "Coin Dash"}, files=archive).json()
    served_model.script(*WHOLE_FIX)
    request = {"project": project["id"], "kind": "fix", "request": "It does not start."}
    task = client.post("/api/v1/tasks/", json=request).json()["id"]
    portal_server.task_in(task, "awaiting_plan")
    client.post(f"/api/v1/tasks/{task}/plan/1/approve/").raise_for_status()
    portal_server.task_in(task, "awaiting_acceptance")

    waiting, seen, faults = ["/"], {"/"}, []
    while waiting:
        address = waiting.pop()
        response = portal.request.get(address)
        assert response.ok, address
        if "text/html" not in response.headers["content-type"]:
            continue
        portal.goto(address)
        portal.evaluate(axe)
        for scheme, only in (("dark", {"runOnly": ["color-contrast"]}), ("light", {})):
            portal.emulate_media(color_scheme=scheme, reduced_motion="reduce")
            faults += [f"{address} ({scheme}) {one}" for one in portal.evaluate(VIOLATIONS, only)]
        snap(portal, "page" + kind_of(address).replace("/", "-"))
        links = portal.locator("a[href^='/']").evaluate_all("all => all.map(a => a.href)")
        for link in links:
            if kind_of(link) not in seen and not NOT_PAGES.search(urlsplit(link).path):
                seen.add(kind_of(link))
                waiting.append(link)
    assert len(seen) > 20
    assert not faults, "\n".join(faults)
