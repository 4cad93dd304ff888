"""A project's Bugs, and one bug."""

from core.verdict import Finding, Function
from services.bugs import records
from services.bugs.coverage import Coverage
from services.bugs.models import note_data
from tests.portal.cases.projects import CRASH
from tests.portal.site import change, png


def found(site, finding=CRASH):
    records.record_findings(site.project, site.project.head, [finding])
    return site.project.bugs.latest("id")


def case_hunting(site):
    url = f"{site.url}bugs/"
    site.get(url, "No hunt yet", "Hunt now", "30 min of play")
    site.post(f"{site.url}nightly-hunt/", {"hour": 3, "seconds": 300}, 'value="3" selected', "Next")
    site.post(f"{site.url}hunts/", {"seconds": 1800}, "0 of 1,800", "waits for an idle worker")
    functions = [Function("player.gd", name, 1, 1) for name in ("_ready", "die")]
    functions += [Function(f"shop{number}.gd", "buy", 1, 1) for number in range(62)]
    trail = {"res://level.tscn": {(0.0, 0.0), (10.0, 5.0)}}
    coverage = Coverage().extended(functions, {"player.gd": ["_ready"]}, trail)
    hunt = change(site.project.hunts.get(), coverage=coverage.model_dump(mode="json"), author=None)
    change(hunt, note_data=note_data("Stuck in a menu."))
    site.get(url, "1 of 64 functions", "shop0.gd", "Never ran: die", "M79 40h1", "And 2 more")
    site.post(f"/hunts/{hunt.id}/stop/", {}, "Stopped", "Stuck in a menu.", "There are none.")


def case_a_bug(site):
    bug = found(site)
    url = f"/bugs/{bug.id}/"
    site.get(url, "player.gd:2", "Filming", "Fix this", "Not a bug?")
    assert "Fix this" not in site.get(url, user="viewer")
    shot = site.project.store(png())
    change(bug, wants_footage=False, picture=shot, clip=shot)
    site.get(f"{site.url}bugs/", "Null instance.", f"{url}picture/")
    site.post(f"{url}steer/", {"action": "trace"}, "Replaying earlier revisions", f"{url}clip/")
    change(bug, origin_commit=site.project.head)
    site.get(url, "Began with", "Import")
    site.post(f"{url}dismiss/", {"reason": "By design."}, "By design.", "Report it again")
    site.post(f"{url}restore/", {}, "Fix this")
    site.post(f"{url}steer/", {"action": "fix"}, "Fix: Null instance.")
    bug.refresh_from_db()
    records.close(bug, site.project.head)
    site.get(url, "Gone since", "Fix: Null instance.")


def case_a_bug_without_a_replay(site):
    bug = found(site, Finding(check="autoplay", severity="warning", message="Too many sounds."))
    site.get(f"/bugs/{bug.id}/", "It has no replay")
