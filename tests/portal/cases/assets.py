"""The asset studio."""

import io

import av
import soundfile
from django.core.files.uploadedfile import SimpleUploadedFile

from core.media.images import opened
from tests.portal.site import change, png

SOUND = {"medium": "sound", "format": "wav", "size": 9, "seconds": 1.5}
CLIP = {"name": "walk", "seconds": 1, "moves": True, "articulated": True}
MODEL = {"medium": "model", "format": "glb", "size": 9, "triangles": 12}


def imported(site, name="hero.png", content=None):
    file = SimpleUploadedFile(name, content or png())
    site.post(f"{site.url}assets/import/", {"files": file})
    return site.project.assets.latest("id")


def job(site, **fields):
    order = {"make": "synth", "name": "jump", "preset": "jump", "prompt": "A hop"}
    return site.project.asset_jobs.create(author=site.developer, order_data=order, **fields)


def case_library(site):
    url = f"{site.url}assets/"
    site.get(f"{url}?kind=music", "No assets yet")
    imported(site)
    site.commit({"hero.png": png(), "hero.gd": b'var art = "res://hero.png"\n'})
    review = {"passes": False, "score": 3, "issues": ["Blurred."]}
    change(imported(site, "jump.png", png(colour="red")), facts_data=SOUND, review=review)
    job(site, task=site.task()), job(site, state="failed", message="Refused.")
    spare = imported(site, "spare.png", png(colour="blue"))
    site.commit({"spare.png": spare.read()})
    site.get(
        url,
        "In the game",
        "No file names it",
        "Failed its review",
        "1.50 s",
        "For a task",
        "Refused.",
    )


def case_a_paid_order_that_failed(site):
    url, failed = f"{site.url}assets/", job(site, state="failed", decisions={"dead_end": True})
    tokens = dict.fromkeys(["input_tokens", "output_tokens", "cached_tokens"], 0)
    spend = site.project.spends.create(cost="0.04", **tokens)
    failed.receipts.create(step="image", answer=b"{}", spend=spend)
    change(imported(site, "draft.png"), job=failed, listed=False)
    for _ in range(6):
        job(site, state="done")
    assert "Resume" not in site.get(url, "$0.04", 'alt="draft.png"')
    change(spend, cost=None), change(failed, decisions={})
    site.get(url, "Cost unknown", "Resume")


def case_names_in_any_script(site):
    assert [imported(site, name).name for name in ("英雄.png", "Héros 2.png")] == [
        "英雄.png",
        "héros_2.png",
    ]


def case_one_asset(site):
    asset = imported(site)
    url = f"/assets/{asset.id}/"
    site.get(url, "It is not in the game", "16×16")
    site.commit({"hero.png": png(), "spare.png": png(), "hero.gd": b'var art = "res://hero.png"'})
    site.get(url, "hero.gd:1", "No file names it")
    walk = {
        "make": "animation",
        "name": "hero",
        "source": "hero.png",
        "actions": [{"name": "walk"}],
    }
    change(asset, job=change(job(site, state="done"), order_data=walk))
    site.get(url, "playing one after another")
    review = {"passes": False, "score": 3, "issues": ["Blurred."]}
    made = {"provider": "openai:first", "job": job(site), "task": site.task(), "notes": ["Cut."]}
    change(asset, facts_data=SOUND, review=review, **made)
    site.get(url, "<audio", "A hop", "Blurred.", "Order again")
    clips = [CLIP | {"moves": False}, CLIP | {"same_as": "walk"}]
    change(asset, facts_data=MODEL | {"clips": clips})
    site.get(url, "12 triangles", "Does not move", "A copy")


def case_ordering(site):
    site.commit({"hero.png": png()})
    site.get(f"{site.url}assets/make/pixels/", "Free")
    site.get(f"{site.url}assets/make/reskin/", "Open the settings", "hero.png")
    site.post("/settings/media/image/", {"provider": "openai", "key": "sk-one", "price": "0.04"})
    site.get(f"{site.url}assets/make/image/", "a request")
    order = {"name": "hero", "prompt": "A hero"}
    site.post(f"{site.url}assets/make/image/", order | {"width": 1}, "Width: ", status=400)
    site.post(f"{site.url}settings/usage/", {"dollars": "0.01"})
    site.post(f"{site.url}assets/make/image/", order, "$0.04, and $0.01", status=400)


def case_placing(site):
    url = f"{site.url}assets/place/"
    site.get(url, "Choose assets in the library first")
    site.commit({"hero.png": png(), "a/coin.png": png(), "b/coin.png": png()})
    hero, coin = imported(site), imported(site, "coin.png")
    site.get(f"{url}?asset={hero.id}&asset={coin.id}", 'value="hero.png"', "Several files")


def case_a_picture_of_another_shape(site):
    site.commit({"hero.png": png(colour="red")})
    wide = imported(site, content=png((64, 32)))
    for fit, corner in (("pad", 0), ("crop", 255)):
        form = {"asset": wide.id, "target": "hero.png", "keep_size": "on", f"fit-{wide.id}": fit}
        site.post(f"{site.url}assets/place/", form)
        placed = opened(site.project.tasks.latest("id").working_tree.read("hero.png"))
        assert (placed.size, placed.getpixel((0, 0))[3]) == ((16, 16), corner)


def case_a_sound_in_several_formats(site):
    old = dict.fromkeys(["sfx/hit.mp3", "sfx/hit.ogg", "sfx/m4a/hit.m4a", "sfx/hits.ogg"], b"\0")
    site.project = site.make_project("web", {"index.html": b""} | old)
    file = io.BytesIO()
    soundfile.write(file, [0.5, -0.5] * 11025, 44100, format="WAV")
    hit = imported(site, "hit.wav", file.getvalue())
    assert "Several files" not in site.get(f"{site.url}assets/place/?asset={hit.id}")
    site.post(f"{site.url}assets/place/", {"asset": hit.id, "target": "sfx/hit.ogg"})
    task = site.project.tasks.get()
    changed = [one.path for one in task.working_tree.changes_from(task.base_tree)]
    assert changed == list(old)[:3]
    for path, codec in zip(changed, ["mp3float", "vorbis", "aac"], strict=True):
        with av.open(io.BytesIO(task.working_tree.read(path))) as sound:
            assert sound.streams.audio[0].codec_context.name == codec
            assert sum(part.samples / part.rate for part in sound.decode(audio=0)) > 0.4
