"""The asset studio."""

from django.core.files.uploadedfile import SimpleUploadedFile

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
    site.get(url, "In the game", "Failed its review", "1.50 s", "For a task", "Refused.")


def case_one_asset(site):
    asset = imported(site)
    url = f"/assets/{asset.id}/"
    site.get(url, "It is not in the game", "16×16")
    site.commit({"hero.png": png(), "spare.png": png(), "hero.gd": b'var art = "res://hero.png"'})
    site.get(url, "hero.gd:1", "No file names it")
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


def case_placing(site):
    url = f"{site.url}assets/place/"
    site.get(url, "Choose assets in the library first")
    site.commit({"hero.png": png(), "a/coin.png": png(), "b/coin.png": png()})
    hero, coin = imported(site), imported(site, "coin.png")
    site.get(f"{url}?asset={hero.id}&asset={coin.id}", 'value="hero.png"', "Several files")
