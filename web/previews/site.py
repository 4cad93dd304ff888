"""A build's files, as a static web host would serve them."""

import json
import mimetypes
import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils.cache import get_conditional_response
from whitenoise.media_types import MediaTypes

from core.config import ProjectConfig
from core.engines.base import SITE_FILE
from services.previews.models import Preview
from web.downloads import ranged
from workspace.errors import BadInput

INDEX = "index.html"
FIRST_SCRIPT = "/.playproof/first.js"
# A script that stood before the doctype would put the page in quirks mode.
_PAGE_START = re.compile(rb"(?is)(\xef\xbb\xbf)?(\s*+(<!--.*?-->\s*)*+<!doctype[^>]*>)?")
_TYPES = MediaTypes(extra_types={".wasm": "application/wasm", ".mjs": "text/javascript"})


class Site:
    def __init__(self, preview: Preview, portal: str) -> None:
        self._preview, self._portal = preview, portal
        self._files = preview.project.repository.tree(preview.files)
        layout = json.loads(self._files.text(SITE_FILE)) if SITE_FILE in self._files else {}
        self._base = "/" + "".join(f"{name}/" for name in layout.get("base", "").split("/") if name)
        self._page = layout.get("page", INDEX).lstrip("/")

    def answer(self, request: HttpRequest) -> HttpResponse:
        if request.path == FIRST_SCRIPT:
            return HttpResponse(self._first_script(), content_type="text/javascript; charset=utf-8")
        if request.path == "/" and (self._base, self._page) != ("/", INDEX):
            return HttpResponseRedirect(quote(self._base + self._page, safe="/?=&#%"))
        path = request.path.removeprefix(self._base)
        if not request.path.startswith(self._base) or "\0" in path or path == SITE_FILE:
            return HttpResponse(status=404)
        if request.path.endswith("/"):
            path += INDEX
        elif f"{path}/{INDEX}" in self._files:
            return HttpResponseRedirect(quote(f"{self._base}{path}/"))
        if not (file := self._files.file(path)):
            return HttpResponse(status=404)
        media_type = _media_type(path)
        opened = media_type == "text/html" and opens_page(request)
        etag = f'"{file.blob}{"-page" * opened}"'
        if unchanged := get_conditional_response(request, etag=etag):
            unchanged["ETag"] = etag
            return unchanged
        content = self._files.blob(file.blob)
        if opened and not content.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
            script = f'<script src="{FIRST_SCRIPT}"></script>'.encode()
            content = _PAGE_START.sub(lambda start: start[0] + script, content, count=1)
        if media_type.startswith("text/") and b"charset" not in content[:1024].lower():
            media_type += "; charset=utf-8"
        return ranged(request, content, etag, {"Content-Type": media_type})

    def _first_script(self) -> str:
        scripts = [self._script("storage.js"), self._script("blocked.js")]
        preview, project = self._preview, self._preview.project
        if recorder := project.game_engine.recorder:
            fps = ProjectConfig().fps
            with suppress(BadInput):
                fps = ProjectConfig.of(preview.source or project.tree_at(project.head)).fps
            settings = {"fps": fps, "isTest": preview.recording, "base": self._base}
            scripts.append(f"window.__playproofRecording = {json.dumps(settings)};")
            scripts += [self._script("bridge.js"), f"if (window.__playproofRecording) {recorder}"]
        return "\n".join(scripts)

    def _script(self, name: str) -> str:
        source = Path(__file__).with_name(name).read_text("utf-8")
        return source.replace("PORTAL", json.dumps(self._portal))


def opens_page(request: HttpRequest) -> bool:
    return "text/html" in request.headers.get("Accept", "")


def _media_type(path: str) -> str:
    """WhiteNoise's table first, since the system's differs from one machine to the next."""
    known = _TYPES.get_type(path)
    return known if known != "application/octet-stream" else mimetypes.guess_type(path)[0] or known
