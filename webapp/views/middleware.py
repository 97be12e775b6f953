"""What holds for every request: the content security policy, CORS, known hosts, plain errors and the time zone."""

from collections.abc import Callable
from http import HTTPStatus

from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest, JsonResponse
from django.shortcuts import render
from django.utils import timezone
from django.utils.deprecation import MiddlewareMixin

from crawlers import FieldmarkError
from webapp.models import Workspace
from webapp.views.common import status_for

Handler = Callable[[HttpRequest], HttpResponse]

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "frame-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_PREFLIGHT_HEADERS = {
    "Access-Control-Allow-Methods": "GET, HEAD",
    # Libraries add headers of their own to If-None-Match. The star does not cover Authorization.
    "Access-Control-Allow-Headers": "If-None-Match, *",
    "Access-Control-Max-Age": "86400",
}


def content_security_policy(respond: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = respond(request)
        response.headers.setdefault("Content-Security-Policy", POLICY)
        return response

    return middleware


def secret_addresses_for_other_sites(respond: Handler) -> Handler:
    """Let any site's scripts read what is at a secret address, failures included.

    With the origin "*" a browser refuses requests that carry cookies, so nothing here is read as a signed-in person.
    """

    def middleware(request: HttpRequest) -> HttpResponse:
        if not request.path_info.startswith("/out/"):
            return respond(request)
        if request.method == "OPTIONS":
            response = HttpResponse(status=HTTPStatus.NO_CONTENT, headers=_PREFLIGHT_HEADERS)
        else:
            response = respond(request)
        response["Access-Control-Allow-Origin"] = "*"
        response["Access-Control-Expose-Headers"] = "ETag, Fieldmark-Cursor"
        return response

    return middleware


def known_hosts_only(respond: Handler) -> Handler:
    """Refuse an unknown host name. Django would too, but with a blank page and a traceback in the log."""

    def middleware(request: HttpRequest) -> HttpResponse:
        try:
            request.get_host()
        except DisallowedHost:
            advice = "Fieldmark does not answer under this name. To allow it, add the name to FIELDMARK_ALLOWED_HOSTS."
            if request.path.startswith("/api/"):
                return JsonResponse({"error": advice}, status=400)
            return HttpResponseBadRequest(advice, content_type="text/plain")
        return respond(request)

    return middleware


class PlainErrors(MiddlewareMixin):
    """Show a failure that has a sentence of its own, wherever a view has no better place for it."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, FieldmarkError):
            return render(request, "error.html", {"sentence": str(error)}, status=status_for(error))
        return None


def workspace_time_zone(respond: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        with timezone.override(Workspace.get().timezone):
            return respond(request)

    return middleware
