"""The asset studio: importing pictures, and putting them in place of the game's."""

import io
import random

from PIL import Image

from benchmarks.features.bench import Bench


def _picture(side: int, seed: int) -> bytes:
    """A soft blob on a clear ground, which packs about as well as painted art."""
    picture = Image.frombytes("RGB", (8, 8), random.Random(seed).randbytes(192))
    picture.putalpha(Image.radial_gradient("L").point(lambda v: 255 * (v < 150)).resize((8, 8)))
    picture.resize((side, side)).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def assets(bench: Bench) -> None:
    count, project = bench.times(10), f"/projects/{bench.project}/assets/"
    bench.commit({f"art/sprite_{n}.png": _picture(128, -n) for n in range(count)})
    files = [("files", (f"sprite_{n}.png", _picture(256, n + 1))) for n in range(count)]
    with bench.timed("Import pictures", f"{count} of 256 px"):
        ids = [one["id"] for one in bench.post(f"/api/v1{project}", files=files)["assets"]]
    with bench.timed("The library, with thumbnails", "The same"):
        bench.get(project)
        for asset in ids[:60]:
            bench.get(f"/assets/{asset}/thumbnail/")
    with bench.timed("Suggest what they replace", "The same, and the game"):
        bench.get(f"{project}place/", asset=ids)
    placements = [{"asset": one, "replaces": f"art/sprite_{n}.png"} for n, one in enumerate(ids)]
    with bench.timed("Replace that art", "The same"):
        bench.post(f"/api/v1{project}place/", json={"placements": placements})
    bench.commit({"art/used.png": files[0][1][1]})
    with bench.timed("Find where one is used", bench.game_size):
        bench.get(f"/api/v1/assets/{ids[0]}/uses/")


FEATURES = [assets]
