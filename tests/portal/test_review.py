"""From a private remote to a reviewed change, with comments on lines, in a real browser."""

import io

import PIL.Image
from playwright.sync_api import expect

from tests.browser import SANDBOX_MILLISECONDS, button, link, snap
from tests.cast import APPROVE, FINISH, MEND, PLAN, broken_game
from tests.git_host import TOKEN, GitHost


def sprite(colour):
    file, picture = io.BytesIO(), PIL.Image.new("RGBA", (16, 16))
    picture.paste(colour, (4, 2, 12, 14))
    picture.save(file, "PNG")
    return file.getvalue()


def test_a_tracked_game_is_browsed_and_reviewed(portal, portal_server, served_model, tmp_path):
    with GitHost(tmp_path) as host:
        url = host.create(broken_game() | {"art/.gdignore": "", "art/hero.png": sprite("teal")})
        host.commit({"art/hero.png": sprite("orange"), "notes.md": "# Art\n"}, "Repaint the hero")
        portal.goto("/projects/import/")
        portal.get_by_text("Clone", exact=True).click()
        portal.get_by_label("Git URL").fill(url)
        portal.get_by_label("Access token").fill(TOKEN)
        portal.get_by_label("When a change is accepted").select_option("pull_request")
        snap(portal, "import-git")
        button(portal, "Import").click()

        link(portal, "History").click()
        project = int(portal.url.split("/")[4])
        served_model.script(PLAN, MEND + FINISH, APPROVE, FINISH, APPROVE)
        body = {"project": project, "kind": "fix", "request": "The game crashes"}
        task = portal_server.client.post("/api/v1/tasks/", json=body).json()["id"]
        link(portal, "Repaint the hero").click()
        for picture in portal.locator(".images img").nth(0), portal.locator(".images img").nth(1):
            expect(picture).to_have_js_property("naturalWidth", 16)
        snap(portal, "revision")
        link(portal, "Browse files").click()
        snap(portal, "files")
        link(portal, "player.gd").click()
        expect(portal.locator(".diff")).to_contain_text("SPEDE")
        snap(portal, "file")

        portal.goto(f"/tasks/{task}/")
        button(portal, "Approve plan").click(timeout=SANDBOX_MILLISECONDS)
        button(portal, "Accept change").wait_for(timeout=SANDBOX_MILLISECONDS)
        link(portal, "Changes 1").click()
        portal.locator(".diff .added button").click()
        expect(portal.locator(".comment textarea")).to_be_focused()
        portal.locator(".comment textarea").fill("Is <b>this</b> enough?")
        portal.reload()
        expect(portal.locator(".comment textarea")).to_have_value("Is <b>this</b> enough?")
        snap(portal, "comments")
        portal.get_by_role("button", name="Send comments").click()
        expect(portal.locator(".said", has_text="player.gd:")).to_contain_text("<b>this</b>")
        expect(portal.locator('#comments[data-candidate$="/2"]')).to_be_attached(
            timeout=SANDBOX_MILLISECONDS
        )
        expect(portal.locator(".comment")).to_have_count(0)
        expect(portal.get_by_label("Message")).to_have_value("")
        link(portal, "Changes 1").click()
        button(portal, "Since change 1").click()
        expect(portal.locator("#changes")).to_contain_text("Nothing has changed")

        button(portal, "Accept change").click()
        expect(link(portal, "Pull request #1")).to_be_visible()
        assert "Verdict: passed, proven" in host.pulls[0]["body"]
        assert "SPEDE" in host.pulls[0]["body"]
        snap(portal, "pull-request")
        link(portal, "Git remote").click()
        host.merge(1, squash=True)
        button(portal, "Fetch now").click()
        expect(portal.get_by_text("Arrived")).to_be_visible()
        assert TOKEN not in portal.content() + portal_server.log
        snap(portal, "remote")
        assert portal_server.task_in(task, "applied")
