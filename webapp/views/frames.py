"""The blank document in which a stored page is shown, and what that page may load."""

from http import HTTPStatus

from django.core.signing import BadSignature
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.cache import add_never_cache_headers, patch_cache_control
from django.views.decorators.cache import never_cache
from django.views.decorators.clickjacking import xframe_options_sameorigin
from django.views.decorators.http import require_safe

from webapp.services.marking import assets

FRAME_POLICY = (
    "sandbox allow-same-origin; default-src 'none'; style-src {0} 'unsafe-inline'; img-src {0} data:; font-src {0}; "
    "form-action 'none'; base-uri 'none'; frame-ancestors 'self'"
)
# An SVG image is a document, with scripts and links, for whoever opens its address.
ASSET_HEADERS = {
    "Content-Security-Policy": "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:",
    "Content-Disposition": "attachment",
    "X-Content-Type-Options": "nosniff",
}


@require_safe
@xframe_options_sameorigin
def frame(request: HttpRequest) -> HttpResponse:
    host = request.get_host()
    response = render(request, "frames/frame.html", {"mode": request.GET.get("mode")})
    folder = "archived" if "archived" in request.GET else "assets"
    source = f"{host}/{folder}/"
    if host.startswith("["):
        # A policy has no way to name an IPv6 address.
        source = "'self'"
    response["Content-Security-Policy"] = FRAME_POLICY.format(source)
    return response


@require_safe
def asset(request: HttpRequest, page: str, token: str) -> HttpResponse:
    try:
        found = assets.ask_for(page, token)
    except BadSignature:
        raise Http404 from None
    if not found:
        return no_asset(HTTPStatus.ACCEPTED)
    if not found.content_type:
        return no_asset(HTTPStatus.NO_CONTENT)
    return asset_response(found.content_type, bytes(found.data))


def asset_response(content_type: str, data: bytes) -> HttpResponse:
    response = HttpResponse(data, content_type, headers=ASSET_HEADERS)
    patch_cache_control(response, private=True, max_age=3600)
    return response


def no_asset(status: HTTPStatus) -> HttpResponse:
    # Empty, and typed as CSS, so that the browser reports no error whatever it asked for.
    response = HttpResponse(content_type="text/css", status=status, headers=ASSET_HEADERS)
    add_never_cache_headers(response)
    return response


@require_safe
@never_cache
def awaited(request: HttpRequest, page: str) -> HttpResponse:
    return JsonResponse({"awaited": assets.awaited(page)})
