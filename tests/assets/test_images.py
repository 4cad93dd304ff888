import io
import json
import tracemalloc

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter

from core.media import atlas, chroma_key, sprites
from tests.cast import commit
from tests.media_providers import failure, figure, png
from tests.scripted_model import say
from workspace.errors import BadInput


def picture_of(asset):
    return Image.open(io.BytesIO(asset.read()))


def key_in(request):
    return next(
        code for name, code in chroma_key.KEYS.items() if f"pure {name}" in request.fields["prompt"]
    )


def sheet(shifts=None, colour="#c8402c", missing=()):
    """Four by two cells of 16 pixels, each with another figure. The last one is empty."""
    image = Image.new("RGBA", (64, 32))
    pen = ImageDraw.Draw(image)
    for cell in set(range(7)) - set(missing):
        right, down = (shifts or {}).get(cell, (0, 0))
        x, y = cell % 4 * 16 + right, cell // 4 * 16 + down
        pen.rectangle((x + 5, y + 2, x + 10, y + 13), colour)
        pen.rectangle((x + 2, y + 3 + cell, x + 13, y + 4 + cell), "#202040")
    return image


@pytest.mark.parametrize("kind", ["PNG", "JPEG"])
def test_keying_clears_holes_and_keeps_green_artwork(kind):
    drawn = figure((9, 246, 14, 255), colour="#2f9e44").convert("RGB")
    pixels = np.asarray(chroma_key.keyed(Image.open(io.BytesIO(png(drawn, kind)))), int)
    truth = np.asarray(figure(colour="#2f9e44"), int)
    assert pixels[192, 192, 3] == pixels[5, 5, 3] == 0
    assert np.abs(pixels[192, 100] - [0x2F, 0x9E, 0x44, 255]).max() < 6
    assert np.abs(pixels[..., 3] - truth[..., 3]).mean() < 2
    fringe = (pixels[..., 3] > 128) & (pixels[..., 1] > 210) & (pixels[..., 0] < 40)
    assert fringe.sum() < 20


def test_a_glow_loses_the_key_and_thin_green_artwork_does_not():
    def keyed_from_green(art):
        flat = Image.alpha_composite(Image.new("RGBA", art.size, "#00ff00"), art)
        return np.asarray(chroma_key.keyed(flat), int)

    glow = Image.new("RGBA", (384, 384), "#c0c0c0")
    glow.putalpha(figure().getchannel("A").filter(ImageFilter.GaussianBlur(6)))
    red, green, _, alpha = keyed_from_green(glow).T
    assert (green - red)[alpha > 0].max() < 20
    assert np.abs(alpha.T - np.asarray(glow)[..., 3]).mean() < 4
    stem = Image.new("RGBA", (384, 384))
    ImageDraw.Draw(stem).rectangle((100, 50, 112, 300), "#2f9e44")
    assert np.array_equal(keyed_from_green(stem), stem)


def test_white_inside_the_artwork_survives_a_white_background():
    keyed = chroma_key.keyed(figure((255, 255, 255, 255)))
    assert (keyed.getpixel((5, 5))[3], keyed.getpixel((192, 102))) == (0, (255, 255, 255, 255))


def test_an_opaque_model_is_asked_once_more_and_then_remembered(providers, order):
    providers.use(image="openai")
    almost_opaque = figure((255, 255, 255, 255))
    almost_opaque.putpixel((0, 0), (0, 0, 0, 0))
    providers.paint = lambda request: png(
        almost_opaque if "background" in request.fields else figure((*key_in(request), 255))
    )
    picture = picture_of(order("image", width=64).assets.get())
    assert picture.size == (64, 64) and picture.getpixel((32, 32))[3] == 0
    assert order("image", "A green slime").state == "done"
    assert [one.fields.get("background") for one in providers.requests] == [
        "transparent",
        None,
        None,
    ]
    assert key_in(providers.requests[-1]) == chroma_key.KEYS["magenta"]


def test_a_refused_transparent_background_is_keyed(providers, order):
    providers.use(image="openai")
    providers.script(failure(400, "Transparent background is not supported for this model."))
    providers.paint = lambda request: png(figure((0, 255, 0, 255)))
    job = order("image")
    assert "keyed out" in job.assets.get().notes[0] and job.project.spends.count() == 1


def test_a_busy_background_is_refused(providers, order):
    providers.use(image="gemini")
    noise = np.random.default_rng(1).integers(0, 255, (64, 64, 3), np.uint8)
    providers.paint = lambda request: png(Image.fromarray(noise))
    failed = order("image")
    assert "flat background" in failed.message and not failed.can_resume
    assert [(one.facts.width, one.listed) for one in failed.assets.all()] == [(64, False)]
    assert order("image", transparent=False, width=30, height=10).assets.get().facts.width == 30


def test_pixel_art_is_crisp(providers, order):
    providers.use(image="openai")
    picture = picture_of(order("image", width=24, pixel_art=True).assets.get())
    assert set(np.asarray(picture)[..., 3].flat) == {0, 255} and len(picture.getcolors()) <= 8


@pytest.mark.parametrize("provider", ["openai", "gemini"])
def test_an_atlas_comes_back_in_its_own_grid(providers, order, game, provider):
    providers.use(image=provider)
    commit(game, {"art/hero.png": png(sheet())})

    def recoloured_and_drifted(request):
        pixels = np.array(request.source)
        pixels[(pixels[..., :3] == (0xC8, 0x40, 0x2C)).all(axis=-1), :3] = (0x30, 0x60, 0xE0)
        return png(Image.fromarray(np.roll(pixels, 66, axis=1)).resize((1248, 832)))

    providers.paint = recoloured_and_drifted
    asset = order("atlas", source="res://art/hero.png", columns=4, rows=2).assets.get()
    assert np.array_equal(picture_of(asset), sheet(colour="#3060e0"))
    assert "7 moved back by up to 3 px" in asset.notes[-1] and asset.source == "art/hero.png"


def test_cells_are_realigned_one_by_one():
    drifted = sheet({0: (3, 0), 1: (1, 2), 5: (-1, 1)})
    assert np.array_equal(atlas.aligned(sheet(), drifted, 4, 2, cutout=True)[0], sheet())


@pytest.mark.parametrize(
    ("result", "said"),
    [
        (sheet(missing=[2]), "1 of 8 cells do not match the source: row 1, column 3 is empty"),
        (sheet({6: (16, 0)}), "row 2, column 4 should be empty"),
        (figure(size=(64, 32)), "another outline"),
    ],
)
def test_a_sheet_with_another_layout_is_refused(result, said):
    with pytest.raises(BadInput, match=said):
        atlas.aligned(sheet(), result, 4, 2, cutout=True)


def test_opaque_tiles_are_measured_by_their_lines():
    def tiles(figures, ground):
        return Image.alpha_composite(Image.new("RGBA", (64, 32), ground), figures)

    source, drifted = tiles(sheet(), "tan"), sheet(dict.fromkeys(range(7), (1, 1)), "teal")
    mended, _ = atlas.aligned(source, tiles(drifted, "white"), 4, 2, cutout=False)
    assert np.array_equal(mended, tiles(sheet(colour="teal"), "white"))
    with pytest.raises(BadInput, match="lost its layout"):
        atlas.aligned(source, Image.new("RGBA", (64, 32), "white"), 4, 2, cutout=False)


def test_a_grid_that_does_not_fit_costs_nothing(providers, order):
    providers.use(image="openai")
    with pytest.raises(BadInput, match="does not divide 384×384"):
        order("atlas", source="art/ring.png", columns=5, rows=1)
    assert not providers.requests


def test_a_kit_from_a_scene_is_in_one_style_and_reviewed(providers, order, model, game):
    providers.use(image="openai")
    commit(game, {"menu.tscn": '[gd_scene format=3]\n\n[node name="Start" type="Button"]\n'})
    pieces = [{"name": "start", "role": "button"}, {"name": "gear", "role": "icon"}]
    review = {"seen": True, "passes": False, "score": 4, "issues": ["The gear is a ring."]}
    plan = json.dumps({"style": "Brass on oak", "pieces": pieces})
    model.script(say(f"```json\n{plan}\n```"), say(json.dumps(review)))
    start, gear = order("ui_kit", source="menu.tscn", review=True).assets.order_by("id")
    assert (start.name, picture_of(start).size) == ("thing_start.png", (384, 128))
    assert gear.review == {"passes": False, "score": 4, "issues": ["The gear is a ring."]}
    assert "Start" in str(model.requests[0]) and str(model.requests[1]).count("data:image/png") == 2
    assert [len(one.files) for one in providers.requests] == [0, 1]
    assert all("Brass on oak" in one.fields["prompt"] for one in providers.requests)


def test_a_review_that_saw_nothing_does_not_count(providers, order, model):
    providers.use(image="openai")
    model.script(say(json.dumps({"seen": False, "passes": True, "score": 9})))
    asset = order("reskin", source="art/ring.png", review=True).assets.get()
    assert asset.review is None and "cannot see images" in asset.notes[-1]


def test_scaling_pixel_art_takes_memory_for_its_result_only():
    picture, side = figure(size=(64, 64)), 512
    tracemalloc.start()
    try:
        assert sprites.resized(picture, (side, side), pixel_art=True).size == (side, side)
        assert tracemalloc.get_traced_memory()[1] < 10 * 4 * side**2
    finally:
        tracemalloc.stop()


def test_a_repaint_and_a_kit_come_at_the_size_that_is_ordered(providers, order):
    providers.use(image="openai")
    assert picture_of(order("reskin", source="art/ring.png", width=96).assets.get()).size == (
        96,
        96,
    )
    kit = order("ui_kit", width=256, height=256).assets.order_by("id")
    assert [picture_of(piece).size for piece in kit] == [(256, 256), (192, 64), (64, 64)]
    with pytest.raises(BadInput, match="does not divide 50×50"):
        order("atlas", source="art/ring.png", columns=4, rows=1, height=50)
