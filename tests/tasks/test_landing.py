"""What happens between a verdict and the write, when the world has moved on."""

import pytest

from core.engines import Session
from services.delivery import to_folder
from services.errors import Forbidden, OutOfDate
from services.projects.models import Verification
from services.tasks import requests
from services.tasks.chat import messages
from services.tasks.review import candidates, plans
from tests.cast import APPROVE, FINISH, commit
from tests.safeguards.notes import FILES, MEND, head
from tests.scripted_model import call

MORE = call("edit", path="game.txt", old="last", new="last\nMore.")


def test_an_acceptance_survives_a_change_to_other_files(offered, game, developer, work):
    task = offered()
    commit(game, {"notes.txt": "Hello"})
    task = work(candidates.accept(developer, task.id, 1))
    assert (task.state, task.candidate.number) == ("applied", 2)
    assert task.candidate.verification.tree == game.tree_at(task.project.head).id


def test_a_change_to_its_own_file_needs_a_new_review_and_acceptance(offered, game, developer, work):
    task = offered()
    commit(game, {"game.txt": FILES["game.txt"] + b"By hand.\n"})
    task = work(candidates.accept(developer, task.id, 1))
    assert (task.state, task.events.filter(kind="review").count()) == ("awaiting_acceptance", 2)
    work(candidates.accept(developer, task.id, 2))
    assert head(game)["game.txt"] == b"Mended\n-\n-\n-\n-\nlast\nBy hand.\n"


def test_a_conflict_goes_to_a_person_who_can_hand_it_back(
    offered, game, agent, developer, model, work
):
    task = offered()
    commit(game, {"game.txt": FILES["game.txt"].replace(b"one", b"1")})
    task = work(candidates.accept(developer, task.id, 1))
    assert (task.state, task.conflicts) == ("blocked", ["game.txt"])

    agent.edits = call("edit", path="game.txt", old="BUG 1", new="Mended")
    task = work(requests.resume(developer, task.id))
    assert "-BUG one\n+Mended" in model.requests[-2]["messages"][-1]["content"]
    assert work(candidates.accept(developer, task.id, 2)).state == "applied"


def test_a_stale_verdict_is_earned_again_before_it_is_applied(offered, developer, work):
    task = offered()
    Verification.objects.update(verifier="an earlier one")
    task = work(candidates.accept(developer, task.id, 1))
    assert task.state == "applied"
    assert task.candidate.verification.verifier != "an earlier one"


def test_a_folders_change_waits_for_its_owner_and_never_moves_the_head(
    game, agent, developer, maintainer, work
):
    folder = game.tree_at(game.head).with_files({"mine.txt": b"draft"})
    task = work(requests.create_task(developer, game.id, "fix", "Mend it.", snapshot=folder))
    work(plans.approve(developer, task.id, 1))
    assert work(candidates.accept(developer, task.id, 1)).state == "accepted"
    with pytest.raises(Forbidden):
        to_folder.changes_for_folder(maintainer, task.id)

    Verification.objects.update(verifier="an earlier one")
    with pytest.raises(OutOfDate, match="stale"):
        to_folder.changes_for_folder(developer, task.id)
    task = work(
        to_folder.offer_to_folder(developer, task.id, folder.with_files({"mine.txt": b"2"}))
    )
    assert task.candidate.trees[1].read("mine.txt") == b"2"
    assert [one.path for one in to_folder.changes_for_folder(developer, task.id)] == ["game.txt"]
    assert work(to_folder.confirm_collected(developer, task.id)).state == "applied"
    assert head(game) == FILES


@pytest.mark.parametrize("line", [b"last", b"one"], ids=["fits", "conflicts"])
def test_two_playtests_of_one_name_both_survive(game, developer, model, work, line):
    path = "playtests/new.txt"
    plan = call("propose_plan", summary="Mend.", files=["game.txt"], playtests={path: "Ours"})
    again = call("edit", path="game.txt", old="BUG 1", new="Mended") + FINISH
    model.script(plan, MEND + FINISH, APPROVE, *[again] * (line == b"one"), APPROVE)
    task = work(requests.create_task(developer, game.id, "fix", "Mend it."))
    task = work(plans.approve(developer, task.id, 1))
    commit(game, {path: "Theirs", "game.txt": FILES["game.txt"].replace(line, b"1")})
    task = work(candidates.accept(developer, task.id, 1))
    if line == b"one":
        assert task.conflicts == ["game.txt"]
        task = work(messages.send(developer, task.id, "Go on."))
    assert work(candidates.accept(developer, task.id, 2)).state == "applied"
    assert (head(game)[path], head(game)["playtests/new-2.txt"]) == (b"Theirs", b"Ours")


@pytest.mark.parametrize(
    ("accept", "state"), [("inspected", "awaiting_acceptance"), ("checked", "applied")]
)
def test_a_requester_may_accept_less_than_proof(game, agent, developer, work, accept, state):
    agent.edits = MORE
    task = requests.create_task(developer, game.id, "fix", "Say more.", "auto", accept=accept)
    assert work(task).state == state


def test_a_plans_playtests_are_tried_once_on_each_base(game, developer, model, work, monkeypatch):
    tried = []
    monkeypatch.setattr(Session, "try_tests", lambda _, tree, paths: tried.append(tree.id) or [])
    plan = call("propose_plan", summary="Mend.", files=["**"], playtests={"playtests/a.txt": "A"})
    model.script(plan, MEND + FINISH, APPROVE, MORE + call("verify") + FINISH, APPROVE)
    task = work(requests.create_task(developer, game.id, "fix", "Mend it."))
    task = work(plans.approve(developer, task.id, 1))
    commit(game, {"level.txt": "FOG\n"})
    task = work(candidates.accept(developer, task.id, 1))
    task = work(candidates.request_changes(developer, task.id, 2, "More."))
    assert (task.candidate.number, len(tried)) == (3, 2)
