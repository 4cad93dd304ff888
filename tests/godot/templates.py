"""An archive of export templates, laid out as Godot's official one is.

Linux's is Debian's real one. The others only have the right shape: Godot's own exporter fills them,
but what it makes of them cannot be run.
"""

import hashlib

from core.engines.godot.binary.versions import STANDARD
from sandbox.isolation import Recipe, open_sandbox
from tests.trees import zipped

RECIPE = Recipe("godot-template", ("godot-template-release",))
WEB = {
    "godot.html": "<title>$GODOT_PROJECT_NAME</title><script>config = $GODOT_CONFIG</script>",
    "godot.js": "// The engine.",
    "godot.wasm": b"\0asm",
}


def debians_template():
    with open_sandbox(RECIPE, owner="tests") as sandbox:
        sandbox.run(["cp", "/usr/bin/godot-template-release", "/tmp/template"], timeout=60)
        return sandbox.get(["/tmp/template"])["/tmp/template"]


def publish_templates(host, linux):
    name = f"Godot_v{STANDARD}-stable_export_templates.tpz"
    archive = zipped(
        {
            "templates/linux_release.x86_64": linux,
            "templates/web_nothreads_release.zip": zipped(WEB),
            "templates/android_source.zip": b"Not wanted.",
        }
    )
    host.files[f"/{STANDARD}-stable/{name}"] = archive
    sums = f"{hashlib.sha512(archive).hexdigest()}  {name}\n"
    host.files[f"/{STANDARD}-stable/SHA512-SUMS.txt"] = sums.encode()
