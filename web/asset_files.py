"""An asset's bytes, for the portal and the API alike."""

import re

from django.http import HttpRequest, HttpResponse
from django.utils.http import content_disposition_header

from services.assets.models import Asset


def asset_file(request: HttpRequest, asset: Asset, *, thumbnail: bool = False) -> HttpResponse:
    """Browsers seek in a sound only if they may ask for a range of it."""
    content = asset.read(thumbnail=thumbnail)
    headers = {
        "Content-Type": "image/png" if thumbnail else asset.facts.media_type,
        "Content-Disposition": content_disposition_header(False, asset.name) or "inline",
        "Accept-Ranges": "bytes",
    }
    wanted = re.fullmatch(r"bytes=(\d{1,12})-(\d{0,12})", request.headers.get("Range", ""))
    first, last = (int(wanted[1]), int(wanted[2] or len(content))) if wanted else (0, -1)
    if not (part := content[first : last + 1]):
        return HttpResponse(content, headers=headers)
    headers["Content-Range"] = f"bytes {first}-{first + len(part) - 1}/{len(content)}"
    return HttpResponse(part, status=206, headers=headers)
