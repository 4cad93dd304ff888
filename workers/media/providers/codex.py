"""Painting with the install's ChatGPT plan, when no image provider is set."""

import base64
import shutil

from services.assets.catalog import MediaRoute
from services.providers.codex import turns
from services.providers.codex.server import app_server, home
from services.providers.errors import ModelRefused
from services.providers.transcript import Image, Said
from workers.media.run import Answer, Refused, Run
from workspace.errors import BadInput

SYSTEM = (
    "Generate exactly one image, at once, with the user's words unchanged as the prompt. "
    "Pass on every image that the user attached. The first is the one to edit."
)


def painted(run: Run, route: MediaRoute, prompt: str, references: list[bytes]) -> Answer:
    """The image tool is the only one that is on, and the turn is ended after its first use."""
    images = [Image(media_type="image/png", data=png) for png in references]
    config, said = {"features.image_generation": True}, ""
    try:
        with app_server(route, run.claim.cancellation, config) as server:
            for method, news in turns.turn(
                server, route, SYSTEM, [Said(text=prompt, images=images)]
            ):
                item = news["item"] if method == "item/completed" else {}
                if item.get("type") == "imageGeneration":
                    if not item.get("result"):
                        raise BadInput(f"Codex gave no image: {item['failure'] or item['status']}.")
                    # Codex would keep a copy for ever.
                    copies = home() / "generated_images" / news["threadId"]
                    shutil.rmtree(copies, ignore_errors=True)
                    return Answer(base64.b64decode(item["result"]))
                said = item.get("text", said)
    except ModelRefused as error:
        raise Refused(str(error)) from None
    raise Refused(f"Codex made no image. {said[:500]}".strip())
