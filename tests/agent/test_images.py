"""Images that people attach and mark, and those that the agent reads."""

import io

import pytest
from PIL import Image

from services.tasks.chat import images
from services.tasks.models import Picture, Task
from tests.agent.support import ask, encoded, picture, results, seen, words
from tests.api.support import answer, named, refusal
from tests.cast import commit
from tests.scripted_model import call, say

RED, BLUE = (255, 45, 85), (0, 0, 255)
MARK = {"shape": "rectangle", "start": [0.75, 0.75], "end": [0.25, 0.25]}


def question(project, **more):
    return {"project": project.id, "kind": "ask", "request": "What is this?", **more}


def test_marks_are_drawn_by_the_server_and_told_in_words(api, project, developer, model, work):
    model.script(say("A box."))
    marks = [MARK, {"shape": "arrow", "start": [0, 0.1], "end": [0.9, 0.1]}]
    marks.append({"shape": "circle", "start": [0.8, 0.8], "end": [1, 1]})
    image = {"name": "shot.jpg", "content": encoded(picture()), "marks": marks}
    answer(api(developer).send("tasks/", question(project, images=[image])), 201)
    work()
    [shown] = seen(model)
    on_marks = [(400, 450), (400, 60), (720, 481)]
    assert [shown.getpixel(point) for point in [*on_marks, (400, 300)]] == [RED] * 3 + [BLUE]
    assert "mark 2 (red): arrow pointing at (720, 60)" in words(model)


def test_an_image_comes_from_a_file_an_asset_or_an_earlier_picture(
    api, project, developer, outsider, model, work
):
    commit(project, {"art/hero.webp": picture((16, 8), format="WEBP", lossless=True)})
    model.script(say("Blue."), say("Still blue."))
    client = api(developer)
    upload = named("photo", picture((4000, 2000), format="JPEG"))
    task = answer(client.form("tasks/", **question(project, images=[upload])), 201)["id"]
    work()
    [first] = answer(client.read(f"tasks/{task}/events/"))["results"][0]["data"]["pictures"]
    more = [{"asset": "res://art/hero.webp"}, {"picture": first, "marks": [MARK]}]
    answer(client.send(f"tasks/{task}/messages/", {"images": more}))
    work()
    assert [image.size for image in seen(model)] == [(1568, 784), (512, 256), (1568, 784)]
    assert "art/hero.webp, 16x8" in words(model)
    assert client.read(f"tasks/{task}/pictures/{first}/")["Content-Type"] == "image/png"
    refusal(api(outsider).read(f"tasks/{task}/pictures/{first}/"), 404)


def turned_on_its_side():
    exif = Image.Exif()
    exif[0x0112], exif[0x010F] = 6, "Private camera"
    return picture((600, 800), "#808080", "JPEG", exif=exif)


@pytest.mark.parametrize(
    "content",
    [
        turned_on_its_side(),
        picture(colour=(0, 0, 0, 0), mode="RGBA"),
        picture(colour=0x8080, mode="I;16"),
        picture(colour=(0, 0, 0, 127), format="JPEG", mode="CMYK"),
        picture(colour=128, format="GIF", mode="L"),
        picture(colour="#808080", format="TGA"),
    ],
    ids=["turned", "transparent", "sixteen bits", "print colours", "palette", "TGA"],
)
def test_an_image_looks_the_same_however_it_was_saved(api, project, developer, content):
    answer(
        api(developer).send("tasks/", question(project, images=[{"content": encoded(content)}])),
        201,
    )
    stored = bytes(Picture.objects.get().data)
    shown = Image.open(io.BytesIO(stored))
    assert (shown.size, shown.getpixel((5, 5))) == ((800, 600), (128, 128, 128))
    assert b"Private" not in stored


@pytest.mark.parametrize(
    ("images", "cause"),
    [
        ([{"name": "a.png", "content": encoded(b"<svg onload='x'/>")}], "a.png is not a whole"),
        ([{"content": encoded(picture()[:500])}], "not a whole"),
        ([{"content": encoded(picture((9000, 9000), 0, mode="1"))}], "more pixels"),
        ([{"content": "%%"}], "base64"),
        ([{"asset": "secret.png"}], "no file"),
        ([{"asset": "../x.png"}], "out of the project"),
        ([{"picture": 12345}], "no picture"),
        ([{}], "exactly one"),
        ([{"asset": "a.png"}] * 9, "8"),
        ([{"asset": "a.png", "marks": [MARK] * 33}], "32"),
        ([{"asset": "a.png", "marks": [MARK | {"end": [2, 0]}]}], "from 0 to 1"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_usable_image_is_refused(api, project, developer, images, cause):
    files = {"a.png": picture(), "secret.png": picture(), "playproof.yaml": "hidden: [secret.png]"}
    commit(project, files)
    assert cause in refusal(api(developer).send("tasks/", question(project, images=images)), 400)
    assert not Task.objects.exists()


def test_read_zooms_an_image_under_a_grid(project, developer, model, work):
    sheet = Image.new("RGB", (2048, 64), "blue")
    sheet.paste("red", (48, 16, 64, 32))
    sheet.save(file := io.BytesIO(), "PNG")
    commit(project, {"tiles.png": file.getvalue()})
    asked = [{"region": [32, 16, 32, 99], "grid": 16}, {"grid": 16}, {"region": [0, 64, 1, 1]}]
    model.script(sum((call("read", path="tiles.png", **one) for one in asked), say("")), say("Ok."))
    work(ask(developer, project))
    zoomed, crowded, outside = results(model)
    assert "32x48 from (32, 16); the numbers count cells of 16" in zoomed
    assert "too many cells" in crowded and "inside the image" in outside
    [image] = seen(model)
    assert [image.getpixel((x, 100)) for x in (100, 300)] == [BLUE, (255, 0, 0)]
    assert image.getpixel((192, 100)) not in (BLUE, (255, 0, 0)), "a line between the cells"


def test_a_busy_screenshot_is_sent_small():
    detail = Image.effect_mandelbrot((1920, 1080), (-0.8, 0, -0.6, 0.2), 100)
    shades = Image.linear_gradient("L").resize(detail.size)
    Image.merge("RGB", (detail, shades, detail)).save(file := io.BytesIO(), "PNG", compress_level=1)
    sent = images.screenshot(file.getvalue())
    assert len(sent.data) <= images.SCREENSHOT_BYTES < file.tell() / 4
    assert Image.open(io.BytesIO(sent.data)).size == (960, 540)


def test_read_shows_an_image_of_the_project(project, developer, model, work):
    commit(project, {"hero.png": picture((32, 32)), "torn.png": picture()[:500]})
    model.script(call("read", path="hero.png") + call("read", path="torn.png"), say("Blue."))
    task = work(ask(developer, project))
    assert results(model)[0] == "hero.png, 32x32"
    assert "not a whole" in results(model)[1]
    assert [image.getpixel((0, 0)) for image in seen(model)] == [BLUE]
    assert task.events.filter(kind="tool_result")[0].data["pictures"] == [task.pictures.get().id]
