"""Services that paint."""

import base64
import json
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from PIL.Image import Image

from core.media.images import opened
from core.media.sprites import Size
from workers.media.http import Provider
from workers.media.providers.codex import painted
from workspace.errors import BadInput


class Painter(Provider):
    takes_transparency = False

    def paint(
        self, step: str, prompt: str, canvas: Size, references: Sequence[bytes], transparent: bool
    ) -> bytes:
        """`references` are PNG files. The first is the one to edit."""
        raise NotImplementedError

    def draft(
        self, step: str, prompt: str, canvas: Size, references: Sequence[bytes], transparent: bool
    ) -> Image:
        """Paints, and keeps the picture in case the order fails."""
        picture = opened(content := self.paint(step, prompt, canvas, references, transparent))
        self.run.drafts.append(content)
        return picture


class OpenAI(Painter):
    takes_transparency = True

    def paint(
        self, step: str, prompt: str, canvas: Size, references: Sequence[bytes], transparent: bool
    ) -> bytes:
        fields: dict[str, Any] = {"prompt": prompt, "n": 1, "size": "{}x{}".format(*canvas)}
        if self.route.model:
            fields["model"] = self.route.model
        if transparent:
            fields |= {"background": "transparent", "output_format": "png"}
        if references:
            files = [
                ("image[]", (f"{n}.png", png, "image/png")) for n, png in enumerate(references)
            ]
            answer = self.buy(step, "/images/edits", data=fields, files=files)
        else:
            answer = self.buy(step, "/images/generations", json=fields)
        with self.reading():
            image = json.loads(answer.content)["data"][0]
            # Compatible servers may still answer with a link.
            if encoded := image.get("b64_json"):
                return base64.b64decode(encoded)
            return self.download(image["url"])


class Gemini(Painter):
    def paint(
        self, step: str, prompt: str, canvas: Size, references: Sequence[bytes], transparent: bool
    ) -> bytes:
        pictures = [
            {"inlineData": {"mimeType": "image/png", "data": base64.b64encode(png).decode()}}
            for png in references
        ]
        ratio = "1:1" if canvas[0] == canvas[1] else "3:2" if canvas[0] > canvas[1] else "2:3"
        body = {
            "contents": [{"parts": [{"text": prompt}, *pictures]}],
            "generationConfig": {
                "responseModalities": ["IMAGE"],
                "imageConfig": {"aspectRatio": ratio},
            },
        }
        path = f"/models/{quote(self.route.model, safe='')}:generateContent"
        answer = self.buy(step, path, json=body)
        with self.reading():
            body = json.loads(answer.content)
            return self._image_in(body)

    def _image_in(self, body: Any) -> bytes:
        candidate = (body.get("candidates") or [{}])[0]
        # A model that thinks sends its drafts first.
        for part in reversed(candidate.get("content", {}).get("parts", [])):
            if "inlineData" in part and not part.get("thought"):
                return base64.b64decode(part["inlineData"]["data"])
        cause = candidate.get("finishReason") or body.get("promptFeedback", {}).get("blockReason")
        raise BadInput(f"{self.route.name} gave no image: {self.quoted(cause or 'no reason')}.")


class Codex(Painter):
    def paint(
        self, step: str, prompt: str, canvas: Size, references: Sequence[bytes], transparent: bool
    ) -> bytes:
        run, route = self.run, self.route
        sized = f"{prompt} The image is {canvas[0]} by {canvas[1]} pixels."
        # The provider that it stands in for may have been paid for a step of the same name.
        return run.paid(
            f"codex {step}", route, None, lambda: painted(run, route, sized, [*references])
        ).content


PAINTERS: dict[str, type[Painter]] = {
    "openai": OpenAI,
    "openai-compatible": OpenAI,
    "gemini": Gemini,
    "codex": Codex,
}
