"""A person's own files, verified and applied with no model."""

import io

import pytest
from PIL import Image

from services.tasks import requests
from services.tasks.changes import propose_change
from services.tasks.review import candidates
from services.tasks.review.footage import footage_of, picture_of
from tests.cast import APPROVE, FINISH, MEND, broken_game
from tests.scripted_model import call
from workspace.errors import BadInput


@pytest.mark.usefixtures("real_programs")
def test_a_sound_change_needs_only_a_verdict_and_a_yes(project, developer, work):
    task = work(propose_change(developer, project.id, "Add credits", {"credits.txt": b"Thanks"}))
    assert (task.state, task.candidate.review) == ("awaiting_acceptance", None)
    task = work(candidates.accept(developer, task.id, 1))
    assert task.project.tree_at(task.project.head).read("credits.txt") == b"Thanks"


@pytest.mark.usefixtures("real_programs")
def test_a_change_that_fails_waits_and_can_be_handed_to_the_agent(project, developer, model, work):
    files = {"player.gd": broken_game()["player.gd"]}
    task = work(propose_change(developer, project.id, "Tune the player", files))
    assert (task.state, model.requests) == ("blocked", [])
    model.script(MEND + call("edit", path="player.gd", old="200.0", new="220.0") + FINISH, APPROVE)
    assert work(requests.resume(developer, task.id)).state == "awaiting_acceptance"


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({".env": b"A=1"}, "protected"),
        ({"Player.gd": b""}, "letter case"),
        ({"no.gd": None}, "already"),
    ],
)
def test_files_that_cannot_be_taken_are_refused(project, developer, files, cause):
    with pytest.raises(BadInput, match=cause):
        propose_change(developer, project.id, "Change", files)


@pytest.mark.usefixtures("real_programs")
def test_new_art_is_shown_in_the_game_before_and_after(project, developer, work, settings):
    settings.PICTURES = True
    red = b"""<svg xmlns="http://www.w3.org/2000/svg" width="64" height="64">
        <rect width="64" height="64" fill="red"/></svg>"""
    task = work(propose_change(developer, project.id, "A red coin", {"coin.svg": red}))
    [filmed] = footage_of(task.candidate)

    def red_pixels(take):
        picture = Image.open(io.BytesIO(picture_of(task.candidate, take.screenshots["early"])[0]))
        return dict(map(reversed, picture.convert("RGB").getcolors(2**24))).get((255, 0, 0), 0)

    assert [red_pixels(take) > 100 for take in filmed.takes] == [False, True]
