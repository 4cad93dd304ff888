"""One quick test for each guard of the pipeline. `guards.py` takes each guard out again."""

import json
from datetime import timedelta

import pytest

from services.errors import Forbidden, OutOfDate
from services.jobs.queue import requeue_abandoned
from services.projects.models import Role
from services.projects.policy import change_policy
from services.tasks import requests
from services.tasks.changes import propose_change
from services.tasks.chat import messages
from services.tasks.overview.inbox import waiting_for
from services.tasks.review import candidates, plans
from services.team.credentials import find_token, issue_token
from services.webhooks.hooks import create_webhook
from tests.cast import APPROVE, FINISH, commit
from tests.safeguards.notes import FILES, MEND, head
from tests.scripted_model import call, say
from workers import tasks
from workspace.errors import BadInput, Cancelled


def append(line):
    return call("edit", path="game.txt", old="last", new=f"last\n{line}")


def test_a_proven_change_lands_by_itself(start, game):
    assert start().state == "applied"
    assert head(game) == FILES | {"game.txt": FILES["game.txt"].replace(b"BUG one", b"Mended")}


def test_a_change_that_adds_an_error_is_never_offered(start, agent, game):
    agent.edits = MEND + append("BUG three")
    assert (start().state, head(game)) == ("blocked", FILES)


def test_an_unproven_change_waits_for_a_person(start, agent):
    agent.edits = append("More.")
    assert start().state == "awaiting_acceptance"


def test_deleting_the_broken_file_proves_nothing(start, agent):
    agent.edits = call("delete", path="game.txt")
    assert start().state == "awaiting_acceptance"


def test_a_changed_test_waits_for_a_person(start, agent):
    agent.files += ["playtests/old.txt"]
    agent.edits = MEND + call("write", path="playtests/old.txt", content="Anything goes.")
    assert start().state == "awaiting_acceptance"


@pytest.mark.parametrize(
    "path", ["Needs.TXT", ".circleci/config.yml", "tools/Ship.SH", "AGENTS.md"]
)
def test_tooling_changes_only_with_a_person_at_both_ends(start, agent, developer, work, path):
    agent.files, agent.edits = ["game.txt", path], MEND + call("write", path=path, content="Mine.")
    task = start()
    assert (task.state, "CI file" in task.reason) == ("awaiting_plan", True)
    task = work(plans.approve(developer, task.id, 1))
    assert (task.state, "CI file" in task.reason) == ("awaiting_acceptance", True)


def test_auto_approval_lets_no_dependency_file_in_unseen(game, developer, model, work):
    model.script(
        call("propose_plan", summary="Try.", files=[], playtests={"playtests/needs.txt": "More"}),
        call("propose_plan", summary="Anything.", files=["**"]),
        call("write", path="needs.txt", content="More"),
        call("amend_plan", summary="A package.", files=["needs.txt"]),
        *[say("I am stuck.")] * 3,
    )
    task = work(requests.create_task(developer, game.id, "fix", "Mend it.", "auto"))
    assert (task.state, task.tree) == ("awaiting_plan", task.base_tree.id)
    assert "is no playtest" in str(model.requests[1])
    assert "Name needs.txt in amend_plan" in str(model.requests[3])


def test_a_changed_dependency_file_waits_for_a_person(start, agent, developer, work):
    agent.files += ["needs.txt"]
    agent.edits = MEND + call("write", path="needs.txt", content="More")
    assert work(plans.approve(developer, start().id, 1)).state == "awaiting_acceptance"


def test_auto_approval_does_not_thaw_a_frozen_test(game, developer, model, work):
    model.script(
        call("propose_plan", summary="Mend.", files=[], playtests={"playtests/new.txt": "Hard"}),
        call("amend_plan", summary="Too hard.", playtests={"playtests/new.txt": "Easy"}),
        *[say("I am stuck.")] * 3,
    )
    task = work(requests.create_task(developer, game.id, "fix", "Mend it.", "auto"))
    assert (task.state, task.working_tree.text("playtests/new.txt")) == ("awaiting_plan", "Hard")


def test_what_was_not_checked_takes_a_maintainer_and_a_reason(
    start, agent, developer, maintainer, work
):
    agent.edits = MEND + append("FOG")
    task = start()
    assert task.state == "awaiting_acceptance"
    with pytest.raises(Forbidden):
        candidates.accept(developer, task.id, 1, "It looks fine.")
    with pytest.raises(BadInput, match="why"):
        candidates.accept(maintainer, task.id, 1)
    assert work(candidates.accept(maintainer, task.id, 1, "I played it.")).state == "applied"


STRICTER = {
    "no auto": {"allow_auto_approval": False},
    "second person": {"allow_self_approval": False},
    "maintainers": {"approver_role": Role.MAINTAINER},
}


@pytest.mark.parametrize("policy", STRICTER.values(), ids=STRICTER)
def test_auto_approval_gives_no_right_that_the_requester_lacks(
    start, game, maintainer, work, policy
):
    task = start(until="planning")
    change_policy(maintainer, game.id, **policy)
    assert work(task).state == "awaiting_plan"
    with pytest.raises(Forbidden, match="auto approval"):
        start()


def test_a_narrow_token_cannot_approve_through_auto(game, maintainer):
    change_policy(maintainer, game.id, approver_role=Role.MAINTAINER)
    narrowed = find_token(issue_token(maintainer, "Tests", "write")).user
    with pytest.raises(Forbidden, match="auto approval"):
        requests.create_task(narrowed, game.id, "fix", "Mend it.", "auto")


def test_the_policys_yes_ends_with_the_policy(start, game, developer, maintainer, work):
    task = requests.stop(maintainer, start(until="landing").id)
    change_policy(maintainer, game.id, allow_self_approval=False)
    assert work(requests.resume(developer, task.id)).state == "awaiting_acceptance"
    assert head(game) == FILES
    assert work(candidates.accept(maintainer, task.id, 1)).state == "applied"


def test_a_second_person_approves_where_the_policy_says_so(start, game, developer, maintainer):
    change_policy(maintainer, game.id, allow_self_approval=False)
    with pytest.raises(Forbidden):
        plans.approve(developer, start("manual").id, 1)


def test_a_direct_change_needs_the_second_person_too(game, developer, maintainer, agent, work):
    change_policy(maintainer, game.id, allow_self_approval=False)
    task = work(propose_change(developer, game.id, "More", {"game.txt": b"BUG one\nMore\n"}))
    with pytest.raises(Forbidden):
        candidates.accept(developer, task.id, 1)
    task = work(candidates.request_changes(developer, task.id, 1, "Mend it as well."))
    assert (task.state, task.steps, task.approvals.filter(approved=True).count()) == (
        "awaiting_plan",
        0,
        0,
    )
    assert work(plans.approve(maintainer, task.id, 1)).state == "awaiting_acceptance"
    assert work(candidates.accept(maintainer, task.id, 2)).state == "applied"
    assert head(game)["game.txt"] == b"Mended\nMore\n"


def test_an_approver_who_dictates_does_not_accept_alone(
    start, game, developer, maintainer, agent, work, client
):
    change_policy(maintainer, game.id, allow_self_approval=False, approver_role=Role.MAINTAINER)
    client.force_login(developer)
    for dictate in (
        messages.send,
        lambda user, id, text: candidates.request_changes(user, id, 1, text),
    ):
        agent.edits = append("As requested.")
        task = work(plans.approve(maintainer, start("manual").id, 1))
        agent.edits = append("Something else.")
        work(dictate(maintainer, task.id, "Do this instead."))
        with pytest.raises(Forbidden):
            candidates.accept(developer, task.id, 2)
        assert work(candidates.accept(maintainer, task.id, 2)).state == "awaiting_acceptance"
        with pytest.raises(Forbidden):
            candidates.accept(maintainer, task.id, 2)
        assert (list(waiting_for(maintainer)), list(waiting_for(developer))) == ([], [task])
        assert 'value="accept"' in client.get(f"/tasks/{task.id}/").text
        assert work(candidates.accept(developer, task.id, 2)).state == "applied"


def test_a_yes_never_lands_on_a_newer_candidate(offered, agent, developer, work):
    task = offered()
    agent.edits = append("Never seen.")
    work(candidates.request_changes(developer, task.id, 1, "More."))
    with pytest.raises(OutOfDate):
        candidates.accept(developer, task.id, 1)


def test_work_that_landed_meanwhile_is_kept(offered, game, developer, work):
    task = offered()
    commit(game, {"level.txt": "By hand.\n"})
    assert work(candidates.accept(developer, task.id, 1)).state == "applied"
    assert head(game)["level.txt"] == b"By hand.\n"


def test_a_yes_ends_when_its_file_moves(offered, game, developer, work):
    task = offered()
    commit(game, {"game.txt": FILES["game.txt"] + b"By hand.\n"})
    assert work(candidates.accept(developer, task.id, 1)).state == "awaiting_acceptance"


def test_a_verdict_ends_with_its_toolchain(offered, engine, developer, work, worker):
    task = offered()
    engine.toolchain = "second"
    worker.sandboxes.close()
    task = work(candidates.accept(developer, task.id, 1))
    assert (task.state, task.candidate.verification.toolchain) == ("applied", "second")


def test_a_verdict_with_gaps_is_not_reused(offered, game):
    commit(game, {"level.txt": "FOG\n"})
    first, second = (offered().candidate.base_verification for _ in range(2))
    assert first.status == "failed"
    assert first != second


def test_a_file_that_became_protected_meanwhile_is_not_written(offered, game, developer, work):
    task = offered()
    commit(game, {"playproof.yaml": "protected: [game.txt]\n"})
    assert work(candidates.accept(developer, task.id, 1)).state != "applied"
    assert head(game)["game.txt"] == FILES["game.txt"]


HIDING = {"playproof.yaml": "hidden: [level.txt]\n"}


def test_hiding_a_file_hides_it_from_a_task_under_way(game, developer, model, work):
    commit(game, {"level.txt": "The ending.\n" * 2000})

    def hide(_request):
        commit(game, HIDING)
        look = call("read", path="level.txt") + call("search", query="ending")
        return look + call("write", path="level.txt", content="Mine.") + FINISH

    plan = call("propose_plan", summary="Mend it.", files=["game.txt", "level.txt"])
    model.script(plan, MEND, hide, APPROVE)
    task = work(requests.create_task(developer, game.id, "fix", "Mend it.", "auto"))
    assert "The ending." not in json.dumps([model.requests, list(task.events.values_list("data"))])
    assert task.state == "applied", (
        "its edit is kept, and a write that it had planned is only refused"
    )
    assert head(game)["level.txt"].startswith(b"The ending.")


@pytest.mark.parametrize("state", ["planning", "verifying", "reviewing"])
def test_nothing_checks_a_file_after_it_was_hidden(start, game, engine, work, monkeypatch, state):
    task, seen, lint = start(until=state), [], engine.lint
    commit(game, HIDING)
    monkeypatch.setattr(engine, "lint", lambda tree: seen.extend(tree.files) or lint(tree))
    task = work(task)
    assert task.state == "applied"
    assert "game.txt" in seen and "level.txt" not in seen
    assert task.candidates.filter(review__isnull=False).first().base_commit == game.head


def test_a_worker_that_was_replaced_cannot_write(start, worker, next_claim):
    task = start(until="verifying")
    claim = next_claim()
    requeue_abandoned(silent_for=timedelta(0))
    with pytest.raises(Cancelled):
        tasks.advance(claim, worker.sandboxes)
    assert task.candidate.verification is None


def test_a_members_address_may_not_lead_into_the_servers_network(game, maintainer, only_host):
    with pytest.raises(BadInput, match="only an administrator"):
        create_webhook(maintainer, game.id, only_host.url, ["task.applied"])
