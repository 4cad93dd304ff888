"""What happens between a verdict and the write, when the world has moved on."""

import pytest

from services.errors import Forbidden, OutOfDate
from services.projects.models import Verification
from services.tasks import candidates, landing, plans, requests
from tests.cast import APPROVE, BROKEN_LINE, FINISH, SOUND_LINE, WHOLE_FIX, commit
from tests.scripted_model import call


@pytest.fixture
def waiting(broken_project, developer, model, work):
    def start(**options):
        model.script(*WHOLE_FIX)
        task = work(
            requests.create_task(developer, broken_project.id, "fix", "Mend it.", **options)
        )
        return work(plans.approve(developer, task.id, 1))

    return start


def head(task):
    return task.project.tree_at(task.project.head)


def change_player(task, old, new):
    commit(task.project, {"player.gd": head(task).text("player.gd").replace(old, new)})


def test_an_acceptance_survives_a_change_to_other_files(waiting, developer, work):
    task = waiting()
    commit(task.project, {"notes.txt": "Hello"})
    task = work(candidates.accept(developer, task.id, 1))
    assert task.state == "applied"
    assert task.candidate.number == 2
    assert task.candidate.verification.tree == head(task).id
    assert head(task).text("notes.txt") == "Hello"


def test_a_change_to_its_own_file_needs_a_new_review_and_acceptance(
    waiting, developer, model, work
):
    task = waiting()
    change_player(task, "200.0", "210.0")
    model.script(APPROVE)
    task = work(candidates.accept(developer, task.id, 1))
    assert task.state == "awaiting_acceptance"
    task = work(candidates.accept(developer, task.id, 2))
    assert "210.0" in head(task).text("player.gd")
    assert BROKEN_LINE not in head(task).text("player.gd")


def test_a_conflict_goes_to_a_person_who_can_hand_it_back(waiting, developer, model, work):
    task = waiting()
    change_player(task, "SPEDE", "SPEEED")
    task = work(candidates.accept(developer, task.id, 1))
    assert (task.state, task.conflicts) == ("blocked", ["player.gd"])

    redo = call("edit", path="player.gd", old="\tmove_and_slide(SPEEED)", new=SOUND_LINE)
    model.script(redo + FINISH, APPROVE)
    task = work(requests.resume(developer, task.id))
    assert f"-{BROKEN_LINE}" in model.requests[-2]["messages"][-1]["content"]
    assert work(candidates.accept(developer, task.id, 2)).state == "applied"


def test_a_stale_verdict_is_earned_again_before_it_is_applied(waiting, developer, work):
    task = waiting()
    Verification.objects.update(verifier="an earlier one")
    task = work(candidates.accept(developer, task.id, 1))
    assert task.state == "applied"
    assert task.candidate.verification.verifier != "an earlier one"


def test_a_folders_change_waits_for_its_owner_and_never_moves_the_head(
    broken_project, waiting, developer, maintainer, work
):
    first_head = broken_project.head
    folder = broken_project.tree_at(first_head).with_files({"mine.txt": b"draft"})
    task = work(candidates.accept(developer, waiting(snapshot=folder).id, 1))
    assert task.state == "accepted"
    with pytest.raises(Forbidden):
        landing.changes_for_folder(maintainer, task.id)

    Verification.objects.update(verifier="an earlier one")
    with pytest.raises(OutOfDate, match="stale"):
        landing.changes_for_folder(developer, task.id)
    task = work(landing.offer_to_folder(developer, task.id, folder.with_files({"mine.txt": b"2"})))
    assert task.candidate.trees[1].read("mine.txt") == b"2"
    assert [change.path for change in landing.changes_for_folder(developer, task.id)] == [
        "player.gd"
    ]
    assert work(landing.confirm_collected(developer, task.id)).state == "applied"
    assert task.project.head == first_head
