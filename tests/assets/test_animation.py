import io

import numpy as np
import pytest
from PIL import Image, ImageDraw

from core.media import animation, images, sprites
from core.media.orders import SpriteAction
from services.studio import placement
from tests.cast import commit
from tests.media_providers import png
from workspace.errors import BadInput

RED, BLUE = (200, 60, 40), (40, 70, 190)
WALK, WAVE = (
    SpriteAction(name="walk", frames=6, fps=10),
    SpriteAction(name="wave", frames=3, loop=False),
)


def hero(arm=0, colour=RED, size=32):
    """A body on two legs, with one arm at a height."""
    picture = Image.new("RGBA", (32, 32))
    pen = ImageDraw.Draw(picture)
    pen.rectangle((11, 7, 20, 20), colour)
    pen.rectangle((11, 21, 14, 26), BLUE), pen.rectangle((17, 21, 20, 26), BLUE)
    pen.rectangle((21, 17 - 2 * arm, 25, 19 - 2 * arm), colour)
    return picture.resize((size, size), Image.Resampling.NEAREST)


FIGURE = animation.Figure(hero(), pixel_art=True)


def posed(poses, drift=lambda number: (number % 3 - 1, -(number % 2))):
    """As a model would return the grid: no two figures at quite the same place."""
    grid, side = Image.new("RGBA", FIGURE.grid(len(poses)).size), FIGURE.side
    for number, pose in enumerate(poses):
        row, column = divmod(number, animation.columns_for(len(poses)))
        x, y = ((side - pose.width) // 2 + pixels for pixels in drift(number))
        grid.paste(pose, (column * side + x, row * side + y), pose)
    return grid


@pytest.fixture
def animator(providers, game):
    def paint(request):
        count = WALK.frames if "walk" in request.fields["prompt"] else WAVE.frames
        poses = [hero(arm, colour=(205 + arm, 55, 45)) for arm in range(count)]
        return png(sprites.Mount(posed(poses)).on((0, 0, 0, 0)))

    commit(game, {"art/hero.png": png(hero())})
    providers.use(image="openai")
    providers.paint = paint


def test_an_animation_has_one_size_anchor_and_palette(animator, order, providers, developer, game):
    job = order("animation", source="art/hero.png", actions=[WALK, WAVE])
    assert job.state == "done", job.message
    asset, side = job.assets.get(), FIGURE.side
    sheet = np.asarray(images.opened(asset.read()))
    assert (sheet.shape[:2], len(providers.sent())) == ((2 * side, 6 * side), 2)
    frames = [sheet[:side, start : start + side] for start in range(0, 6 * side, side)]
    legs = [(frame[..., :3] == BLUE).all(axis=-1) for frame in frames]
    assert legs[0].any() and all((each == legs[0]).all() for each in legs)
    assert {tuple(colour) for colour in sheet[sheet[..., 3] > 0][:, :3]} == {RED, BLUE}
    assert len({frame.tobytes() for frame in frames}) == 6
    assert Image.open(io.BytesIO(asset.read(thumbnail=True))).n_frames == 2 * (6 + 3)

    tree = placement.place(developer, game.id, [(asset.id, "")]).working_tree
    resource = tree.text("assets/generated/thing.tres")
    assert 'path="res://assets/generated/thing.png"' in resource
    assert f"Rect2({2 * side}, {side}, {side}, {side})" in resource
    assert '"loop": false,\n"name": &"wave"' in resource


@pytest.mark.parametrize(
    ("last", "said"),
    [
        (Image.new("RGBA", (32, 32)), "Frame 3 of wave is empty"),
        (hero(2, size=20), "Frame 3 of wave is of another size"),
        (hero(2, colour="green"), "Frame 3 of wave has other colours"),
        (hero(2).crop((-15, 0, 17, 32)), "Frame 3 of wave is cut off"),
        (hero(1, colour=(210, 65, 35)), "1 of its 3 frames repeat"),
    ],
)
def test_a_frame_that_does_not_belong_is_named(last, said):
    with pytest.raises(BadInput, match=said):
        FIGURE.frames(posed([hero(0), hero(1), last]), WAVE)


def test_a_source_with_no_figure_costs_nothing(providers, order, game):
    providers.use(image="openai")
    commit(game, {"sky.png": png(Image.new("RGB", (16, 16), "blue"))})
    with pytest.raises(BadInput, match="no transparent background"):
        order("animation", source="sky.png", actions=[WALK])
