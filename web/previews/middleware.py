"""Comes first, and answers every request to a preview's origin by itself."""

from django.http import HttpRequest, HttpResponse, HttpResponseBase, HttpResponseRedirect
from django.shortcuts import render
from django.utils import translation
from django.utils.translation import gettext as _

from services.previews.models import Preview
from services.previews.previews import follow
from web.portal.middleware import Handler
from web.previews.addresses import label_of
from web.previews.hosts import hosts_of
from web.previews.passes import ENTRANCE, Pass, unsealed
from web.previews.site import Site, opens_page

# A browser keeps the first in a frame of another site, but only over HTTPS or on localhost.
FRAMED_COOKIE, PLAIN_COOKIE = "__Host-playproof-pass", "playproof-pass"
HEADERS = {
    "Cache-Control": "private, no-cache",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Origin-Agent-Cluster": "?1",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex",
}
POLICY = (
    "default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'{hosts}; "
    "form-action 'self'; frame-src 'self' data: blob:; frame-ancestors 'self' {portal}"
)


def serve_previews(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        if not (label := label_of(request)):
            return get_response(request)
        with translation.override(translation.get_language_from_request(request)):
            response = _answer(request, label)
        for name, value in HEADERS.items():
            response[name] = value
        return response

    return middleware


def _answer(request: HttpRequest, label: str) -> HttpResponseBase:
    preview = Preview.objects.select_related("project").filter(label=label).first()
    entering = request.path == ENTRANCE
    if entering:
        passes = [unsealed(request.GET.get("ticket", ""), "ticket")]
    else:
        names = (FRAMED_COOKIE, PLAIN_COOKIE)
        passes = [unsealed(request.COOKIES.get(name, ""), "cookie") for name in names]
    held = next((one for one in passes if one and preview and one.admits_to(preview)), None)
    if not (held and preview):
        advice = _(
            "Open this game from Playproof, or with a share link that is still good. If you just "
            "did, your browser keeps no cookie in a frame: open the game in a tab of its own."
        )
        return _notice(request, advice, 403)
    response = _enter(preview, held) if entering else _serve(request, preview, held)
    hosts = "".join(f" https://{host} wss://{host}" for host in hosts_of(preview))
    response["Content-Security-Policy"] = POLICY.format(hosts=hosts, portal=held.portal)
    return response


def _enter(preview: Preview, held: Pass) -> HttpResponse:
    response, value = HttpResponseRedirect("/"), held.sealed("cookie")
    if not held.portal.startswith("https:"):
        response.set_cookie(PLAIN_COOKIE, value, httponly=True, samesite="Lax")
    # Python's cookies learn `Partitioned` only in 3.14.
    attributes = "Path=/; Secure; HttpOnly; SameSite=None; Partitioned"
    response["Set-Cookie"] = f"{FRAMED_COOKIE}={value}; {attributes}"
    if preview.recording:
        response["Clear-Site-Data"] = '"storage"'
    return response


def _serve(request: HttpRequest, preview: Preview, held: Pass) -> HttpResponseBase:
    if request.method not in ("GET", "HEAD"):
        return HttpResponse(status=405, headers={"Allow": "GET, HEAD"})
    if "Service-Worker" in request.headers:
        # One would go on serving an old build, also after its link was revoked.
        return HttpResponse(status=403)
    # Only a new page moves on to a new build, so that a game in play keeps its own files.
    if opens_page(request) or not preview.files:
        build = follow(preview)
        if not preview.files:
            if build and build.status == build.Status.BUILDING:
                response = _notice(request, _("The game is being built…"), 503)
                response["Refresh"] = response["Retry-After"] = "2"
                return response
            return _notice(request, _("There is no build of this game to play."), 404)
    return Site(preview, held.portal).answer(request)


def _notice(request: HttpRequest, text: str, status: int) -> HttpResponse:
    return render(request, "portal/previews/notice.html", {"text": text}, status=status)
