"""Opening a task, and its page in every state."""

import re
from decimal import Decimal

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from core.judge.differences.difference import difference
from core.judge.standings import Proof
from core.verdict import Case, Check, Function
from services.projects.history import undoing
from services.remotes.models import Remote
from services.tasks.review.footage import Footage, Still, Take, store_footage
from tests.portal.cases.projects import CRASH
from tests.portal.site import MEND, change, png
from workspace.errors import BadInput

RED = Case(check="playtests", name="Runs", file="playtests/run.yaml", passed=False, message="Slow.")
PLAYTESTS = {"playtests/run.yaml": "steps:\n- expect: speed == 2\n"}


def film(candidate):
    def still(number, speed, problem=""):
        step = {"verb": "hold", "hold": ["run"], "frames": 30} if number else {}
        values = {"speed": speed}
        return Still(number=number, step=step, picture="1.png", values=values, problem=problem)

    def takes(problems, stills=((), ())):
        pictures = {"screenshots": {"end": "1.png"}, "clip": "2.webp"}
        return [
            Take(side=side, message=message, stills=list(own), **pictures)
            for side, message, own in zip(("before", "after"), problems, stills, strict=True)
        ]

    stills = (
        [still(0, 0), still(1, 406.666442871094, "Slow.")],
        [still(0, 0), still(1, 800), still(2, 0)],
    )
    footage = [
        Footage(name="Runs", file="playtests/run.yaml", takes=takes(["player.gd:2", ""], stills)),
        Footage(name="Autoplay", file=None, takes=takes(["", "It fell."])),
    ]
    store_footage(candidate, footage, {"1.png": png(), "2.webp": png()})


def plan(task, **fields):
    return task.plans.create(number=1, summary="Double it.", files=["player.gd"], **fields)


def offered(site, **fields):
    task = site.task("awaiting_acceptance", MEND, **fields)
    proves = {"playtests/run.yaml": [1]}
    plan(task, approval=site.approval(task), playtests=PLAYTESTS, proves=proves)
    return task


def case_the_form(site):
    site.set_model()
    site.patch.setenv("PLAYPROOF_MODEL_REVIEWER", "openai:second")
    for kind in ("fix", "edit", "feature", "create", "ask"):
        site.get(f"{site.url}tasks/new/?kind={kind}", f'value="{kind}" checked', "openai:second")
    site.get(f"{site.url}images/", "No image has such a name")
    site.commit({"hero.png": png()})
    site.get(f"{site.url}images/", "hero.png")


def case_working(site):
    earlier = site.task("answered", kind="ask", answer="In **player.gd**.")
    choices = {"approval": "auto", "model": "openai:first", "effort": "low", "goals": ["Faster"]}
    task = site.task(files=MEND, follows=earlier, dollar_limit=Decimal(2), **choices)
    task.attachments.create(name="godot.log", text="SCRIPT ERROR")
    task.spends.create(project=site.project, input_tokens=1, output_tokens=1, cached_tokens=0)
    site.page(task, "Follows #", "Auto approval", "godot.log", "Unknown", "before its next step")
    site.page(earlier, "Followed by #", "Turn into a fix")
    change(site.project, approver_role=3)
    site.page(change(earlier, author=site.admin), "Ask more", user="developer")
    site.candidate(task)
    site.page(change(task, state="verifying"), "is running the game")
    site.page(change(task, state="landing"), "write again once")


def case_an_edit(site):
    site.page(site.task(kind="edit"), "Turn into a fix")


def case_a_brief(site):
    task = site.task("awaiting_brief", kind="feature")
    brief = task.briefs.create(number=1, text="1. Dash", requirements=["Dash"])
    site.page(task, "Confirm brief")
    site.page(task, "does not let you decide", user="viewer")
    site.page(change(task, state="briefing"), "Not confirmed")
    change(brief, approval=site.approval(task))
    site.page(task, "Copy brief")


def case_a_plan(site):
    task = site.task("awaiting_plan", reason="It changes tests.")
    plan(task, playtests=PLAYTESTS, unproven="Only art.", trial={"cases": [RED.model_dump()]})
    site.page(task, "Approve plan", "Only art.", "Slow.")
    change(site.project, allow_self_approval=False)
    assert "Approve plan" not in site.page(task, "Ask for another", user="developer")
    site.page(change(task, state="planning"), "Not approved")


def case_an_action(site):
    task = site.task("awaiting_action")
    action = task.actions.create(number=1, state="editing", tool="run", summary="ls")
    site.page(task, "Run this command?", "Allow once")
    change(action, tool="wiki"), change(site.project, allow_self_approval=False)
    assert "Allow once" not in site.page(task, "this call to wiki", user="developer")


def case_a_proven_fix(site):
    task = offered(site, goals=["It runs", "It still jumps"])
    before = {"checks": [Check(name="autoplay", status="failed")], "findings": [CRASH]}
    after = {"extent": "tested", "notes": ["A known fault."]}
    proof = {"mended": [CRASH], "turned_green": [RED.model_copy(update={"passed": True})]}
    proof["proofs"] = [Proof(kind="test", file=RED.file, standing="proven")]
    review = {"approve": True, "findings": ["Fine."]}
    film(site.candidate(task, before, after, review, status="passed", proven=True, **proof))
    site.page(task, "Accept change", "Proven", "Mended", "A playtest that replays it", "Free play")
    site.page(task, "Hold run for 0.5 s", ">406.67<", "It never got this far.", "1 file changed")
    site.page(task, "side=before&path=player.gd#L2")
    site.get(f"{site.url}files/?task={task.id}&side=before&path=player.gd", ">1</span>", "Before")
    site.get(f"/tasks/{task.id}/diff/?file=player.gd", "Send comments")
    site.get(f"{site.url}files/?task={task.id}&candidate=1", "Change 1")
    site.get(f"{site.url}history/changes/?task={task.id}", "As edited so far")
    site.page(task, "does not let you decide", user="viewer")
    change(site.project, allow_self_approval=False)
    assert "Accept change" not in site.page(task, user="developer")


def case_a_behaviour_fix_tells_one_story(site):
    task, green = offered(site), RED.model_copy(update={"passed": True})
    before = {"checks": [Check(name="playtests", status="skipped")]}
    site.candidate(task, before, status="passed", proven=True, turned_green=[green])
    page = site.page(task)
    assert re.findall(r'class="outcome">(\w+)', page) == ["Failed", "Passed"]
    assert ">Verifying<" not in site.page(change(task, state="verifying"), "Filming")


def case_the_project_moves_under_a_change(site):
    task = offered(site)
    first = site.candidate(task, status="passed", mended=[CRASH])
    assert "project has changed" not in site.page(task)
    head = site.commit({"notes.txt": b"Theirs"})
    site.page(task, "The project has changed since this was verified")
    change(first, approval=site.approval(task))
    tree = site.project.tree_at(head).with_files(MEND | {"dash.gd": b"extends Node\n"})
    site.candidate(change(task, base_commit=head, tree=tree.id), status="passed")
    site.page(task, "it needs a new yes", "Since change 1")
    since = site.get(f"/tasks/{task.id}/diff/?since=1", "dash.gd")
    assert "player.gd" not in since and "notes.txt" not in since


def case_a_reverted_change(site):
    task = site.task("applied", MEND)
    revision = {"revision": change(task, applied_commit=site.commit(MEND)).applied_commit}
    site.commit({"player.gd": b"extends Node\nvar speed = 3\n"})
    with pytest.raises(BadInput, match="Nothing was reverted"):
        undoing(site.project, task.applied_commit)
    site.commit(MEND)
    history = site.post(f"{site.url}revert/", revision, ">Reverted<")
    assert history.count(">Revert<") == 3
    assert ">Applied</span>" not in site.page(task, "The change was reverted") + site.get(site.url)
    site.project.refresh_from_db()
    site.post(f"{site.url}revert/", {"revision": site.project.head})
    site.page(task, "The change is applied")


def case_questions_and_answers(site):
    form = {"kind": "ask", "request": "Where?", "goals": "Left over", "approval": "auto"}
    log = SimpleUploadedFile("godot.log", b"<b>SCRIPT ERROR")
    site.post(f"{site.url}tasks/new/", form | {"logs": log})
    task, long = site.project.tasks.get(), "Why? " * 300 + "The end."
    assert (task.goals, task.approval) == ([], "manual")
    site.event(task, "reply", role="answerer", text="In `player.gd:2`.", calls=[])
    site.event(task, "message", author="admin", text=long)
    site.event(task, "reply", role="answerer", text="Because.", calls=[])
    page = site.page(change(task, state="answered", answer="Because."), "Show all", "gd#L2")
    places = [page.index(text) for text in ('"lines">Where?', "player.gd:2", long, "Because.")]
    assert places == sorted(places)
    site.get(re.search(r"/tasks/\d+/logs/\d+/", page)[0], "<b>SCRIPT ERROR")


def case_a_change_that_is_only_inspected_and_loses_something(site):
    task = offered(site)
    pictures = {side: f"{side}.png" for side in ("before", "after", "difference")}
    differences = [
        difference("behaviour", "jump() no longer runs.", regression=True, file="player.gd"),
        difference("picture", "The picture differs.", pictures=pictures),
    ]
    proofs = [Proof(kind="test", file=RED.file, standing="inspected", doubt="It stages the game.")]
    site.candidate(task, status="passed", differences=differences, proofs=proofs, note="No saves.")
    site.page(task, "Seems lost", "jump() no longer runs.", "difference.png", "It stages the game.")
    site.candidate(task, status="passed", proofs=proofs)
    site.page(task, "Inspected, but not proven")


def case_where_an_accepted_change_goes(site):
    task = offered(site)
    site.candidate(task, status="passed")
    site.page(task, "a new revision", "not proven")
    remote = Remote.objects.create(project=site.project, branch="main", delivery="push")
    site.page(task, "pushed to the branch main")
    change(remote, delivery="pull_request")
    site.page(task, "as a pull request")
    site.page(change(task, folder_commit=task.base_commit), "offered to the folder")


def case_a_change_to_worry_about(site):
    task = offered(site, reason="A maintainer has to decide.")
    worries = {
        "added": [CRASH],
        "inherited": [CRASH],
        "broken": [RED],
        "changed_tests": ["test_a.gd"],
        "masked": ["b.gd"],
        "unreached": [Function("player.gd", "dash", 1, 2)] * 31,
    }
    site.candidate(task, review={"approve": False, "findings": []}, status="unverified", **worries)
    site.page(task, "Why accept it", "test_a.gd", "b.gd", "dash", "Changes requested")
    site.page(change(task, state="editing", tree=task.base_tree.id), "Edited since")


def case_paused(site):
    task = site.task("blocked", conflicts=["player.gd"], reason="It conflicts.")
    site.candidate(task)
    site.page(task, "needs your help", "Hand the conflict", "has not been verified")
    site.page(change(task, state="cancelled", conflicts=[]), "was stopped", "Continue")


def case_ended(site):
    task = site.task("applied", MEND)
    site.page(task, "written to the folder", "Follow up")
    site.page(change(task, applied_commit=site.commit(MEND)), "Download the game")
    site.page(change(task, state="accepted"), "Ready to collect")
    site.page(change(task, state="rejected", reason="It failed."), "Rejected:")
    site.page(change(task, state="discarded"), "Discarded:", "It failed.")
    task.outgoing_changes.create(
        project=site.project, author=site.admin, number=7, url="https://a.b/7"
    )
    site.page(change(task, state="awaiting_merge"), "Pull request #7")


def case_diffs(site):
    scene = b'[gd_scene format=3]\n\n[node name="Level" type="Node"]\n'
    site.commit({"hero.png": png(), "level.tscn": scene})
    site.get(f"/tasks/{site.task().id}/diff/", "Nothing has changed")
    files = {
        "hero.png": png(colour="red"),
        "level.tscn": scene + b'\n[node name="Coin" type="Node" parent="."]\n',
        "a.bin": b"\0",
        "jump.ogg": b"\0",
        "empty": b"",
        "long": b"x\n" * 501,
        **{f"z/{number}": b"" for number in range(300)},
    }
    shown = "Before", "<audio", "Coin", "not text", "No line has changed", "Show all", "More files"
    site.get(f"/tasks/{site.task(files=files).id}/diff/", *shown)


def case_the_timeline(site):
    task, call = site.task(), {"id": "1", "name": "read", "arguments": '{"path": "player.gd"}'}
    decisions = [("action", True), ("action", False), ("plan", False)]
    decisions += [(subject, True) for subject in ("brief", "plan", "candidate")]
    for kind, data in [
        ("request", {"author": "developer", "text": "Too slow", "pictures": [1]}),
        ("message", {"author": "developer", "text": "Hurry"}),
        ("state", {"state": "blocked", "reason": "No model."}),
        ("notice", {"text": "Trying again."}),
        ("context", {"role": "planner", "text": "The files."}),
        ("reply", {"role": "planner", "text": "Reading.", "reasoning": "Hm.", "calls": [call]}),
        ("tool_result", {"call_id": "1", "name": "read", "text": "extends Node"}),
        ("tool_result", {"call_id": "2", "name": "edit", "text": "No such text.", "failed": True}),
        ("brief", {"number": 1, "text": "1. Dash"}),
        ("plan", {"number": 1, "summary": "Double it."}),
        ("action", {"number": 1, "tool": "run", "summary": "ls"}),
        ("candidate", {"number": 1}),
        ("verdict", {"number": 1, "status": "failed"}),
        ("verdict", {"number": 2, "status": "passed", "proven": True}),
        ("review", {"number": 1, "approve": False, "findings": ["Too fast."]}),
        ("review", {"number": 2, "approve": True}),
        *(
            ("approval", {"subject": subject, "number": 1, "approved": yes, "comment": "So."})
            for subject, yes in decisions
        ),
    ]:
        site.event(task, kind, **data)
    site.page(task, "Hurry", "No such text.", "Too fast.", "accepted change 1", "refused it")


def case_a_renamed_fix_keeps_its_request_as_what_is_proven(site):
    task = offered(site)
    change(task, request="Jumps must be **higher**:\n\n- on ice\n  - and uphill")
    site.candidate(task, status="passed", proven=True)
    page = site.post(f"/tasks/{task.id}/rename/", {"title": "Add wings"}, "<h1>Add wings</h1>")
    proof = re.search(r'(?s)class="requirement">.*?</div>', page)[0]
    assert "<strong>higher</strong>" in proof and proof.count("<ul>") == 2
    assert "Add wings" not in proof
