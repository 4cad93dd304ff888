"""Where a mod keeps new art, and how its files name it."""

import re

from core.engines.neoforge.mod import RESOURCE, Mod

# The game stitches only textures/item and textures/block into the atlases that models draw from.
FOLDERS = {"image": "textures/item/generated", "sound": "sounds/generated"}
ASSET = re.compile(r"(?:^|/)assets/([^/]+)/(?:textures|sounds)/(.+)\.\w+$")


def folder_for(mod: Mod, medium: str) -> str:
    if medium not in FOLDERS:
        return "art/generated"  # Minecraft cannot load a GLB, so it stays out of the jar.
    manifest = mod.tree.text(mod.manifest) if mod.manifest else ""
    declared = re.findall(r"""modId\s*=\s*["'](\w+)["']""", manifest.partition("[[dependencies")[0])
    used = [name.split("/")[1] for name in mod.resources if name.startswith("assets/")]
    names = [*declared, mod.properties.get("mod_id", ""), *used]
    own = (name for name in names if re.fullmatch(r"[a-z0-9_]+", name) and name != "minecraft")
    place = RESOURCE.fullmatch(mod.manifest or "")
    module = place[0][: place.start("set") - len("src/")] if place else ""
    return f"{module}src/main/resources/assets/{next(own, 'minecraft')}/{FOLDERS[medium]}"


def id_of(path: str) -> list[str]:
    return [f"{found[1]}:{found[2]}"] if (found := ASSET.search(path)) else []
