import base64
import io

from PIL import Image
from playwright.sync_api import expect

from tests.browser import button, game_files, link, snap
from tests.media_providers import KEY, MediaProviders, failure, figure, mp3, png
from tests.trees import zipped

DROP = """files => {
  const dataTransfer = new DataTransfer();
  for (const [name, text] of Object.entries(files))
    dataTransfer.items.add(new File([Uint8Array.from(atob(text), c => c.charCodeAt(0))], name));
  document.dispatchEvent(new DragEvent("drop", { dataTransfer }));
}"""


def test_making_importing_and_replacing(portal, portal_server):
    archive = zipped(game_files() | {"art/ring.png": png(figure(size=(64, 64)))})
    made = portal_server.client.post(
        "/api/v1/projects/", data={"name": "Coin Dash"}, files={"archive": archive}
    )
    studio = f"/projects/{made.json()['id']}/assets/"

    def make(recipe, name, **fields):
        portal.goto(f"{studio}make/{recipe}/")
        for label, text in {"File name": name, **fields}.items():
            portal.get_by_label(label, exact=True).fill(text)
        if name == "lifebuoy":
            snap(portal, "asset-order")
        button(portal, "Make").click()
        portal.wait_for_url(studio)

    with MediaProviders() as providers:
        portal.goto("/settings/media/")
        form = portal.locator("#image")
        form.locator("summary").click()
        form.get_by_label("Server address").fill(f"{providers.url}/v1")
        form.get_by_label("API key").fill(KEY)
        snap(portal, "media-settings")
        button(form, "Test connection").click()
        expect(form.get_by_role("status")).to_contain_text("takes the key")
        button(form, "Save").click()
        expect(form.locator("summary")).to_contain_text("openai:gpt-image")
        providers.script(failure(402, "Top up first."))
        make("image", "lifebuoy", Prompt="A lifebuoy")
        expect(portal.get_by_text("Top up first.")).to_be_visible()
        button(portal, "Resume").click()
        expect(link(portal, "lifebuoy.png")).to_be_visible()

    make("shapes", "windmill")
    files = {"Ring.webp": png(figure(colour="teal"), "WEBP"), "tune.mp3": mp3(), "notes.png": b"Hi"}
    portal.evaluate(DROP, {name: base64.b64encode(data).decode() for name, data in files.items()})
    expect(portal.get_by_text("notes.png: Its content is not")).to_be_visible()
    expect(link(portal, "windmill.glb")).to_be_visible()
    snap(portal, "asset-library")
    played = "async audio => { audio.muted = true; await audio.play(); return audio.duration }"
    assert 0.8 < portal.locator("audio").evaluate(played) < 1.1

    link(portal, "windmill.glb").click()
    portal.get_by_label("Animation").select_option("No animation")
    canvas = portal.locator("canvas")
    before = canvas.screenshot()
    assert len(Image.open(io.BytesIO(before)).getcolors(10**6)) > 50
    snap(portal, "asset-model")
    canvas.press("ArrowLeft")
    assert canvas.screenshot() != before

    portal.goto(studio)
    portal.get_by_label("Choose ring.webp").check()
    portal.get_by_label("Choose tune.mp3").check()
    button(portal, "Put the chosen in the game").click()
    expect(portal.get_by_label("ring.webp replaces")).to_have_value("art/ring.png")
    expect(portal.get_by_alt_text("The picture that it replaces")).to_be_visible()
    snap(portal, "asset-placing")
    button(portal, "Propose the change").click()
    expect(portal.get_by_role("heading", name="Put 2 assets in the game")).to_be_visible()
