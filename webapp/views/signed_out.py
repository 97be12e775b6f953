"""What happens to a request whose session has ended: it leads to the sign-in, and from there back to a page.

What a button or a script had sent is not carried out afterwards, since the page may no longer be as it was seen.
"""

from datetime import timedelta
from http import HTTPStatus
from urllib.parse import urlsplit

from django.contrib import messages
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import is_valid_path, reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django_htmx.http import HttpResponseClientRedirect

from webapp.views.middleware import Handler

# A cookie, since a script that finds itself signed out only has to reload its page.
LOST_ACTION_COOKIE = "fieldmark_lost_action"
REMEMBERED_FOR = timedelta(hours=12)


class SignInRequired(LoginRequiredMiddleware):
    def handle_no_permission(self, request: HttpRequest, view_func: object) -> HttpResponse:  # type: ignore[override]
        if request.path == reverse("sign-out"):
            return HttpResponseRedirect(reverse("sign-in"))
        is_action = request.method not in ("GET", "HEAD")
        is_from_htmx = "HX-Request" in request.headers
        page = request.get_full_path()
        if is_action or is_from_htmx:
            page = _page_that_sent(request)
        address = reverse("sign-in", query={"next": page})
        response: HttpResponse = HttpResponseRedirect(address)
        if is_from_htmx:
            response = HttpResponseClientRedirect(address)
        # A script that sends it again after the sign-in loses nothing.
        if is_action and "Fieldmark-Retries" not in request.headers:
            response.set_cookie(
                LOST_ACTION_COOKIE, "1", REMEMBERED_FOR, secure=request.is_secure(), httponly=True, samesite="Lax"
            )
        return response


def _page_that_sent(request: HttpRequest) -> str:
    referrer = request.headers.get("Referer", "")
    if not url_has_allowed_host_and_scheme(referrer, request.get_host()):
        return request.get_full_path()
    return urlsplit(referrer)._replace(scheme="", netloc="").geturl()


def has_lost_action(request: HttpRequest) -> bool:
    return bool(request.COOKIES.get(LOST_ACTION_COOKIE))


def tell_of_lost_action(request: HttpRequest, response: HttpResponse) -> None:
    """After a sign-in, have the next page say that the last action was not carried out."""
    if has_lost_action(request):
        messages.warning(request, "You had been signed out, so your last action was not carried out. Do it again.")
        response.delete_cookie(LOST_ACTION_COOKIE, samesite="Lax")


def buttons_lead_to_pages(respond: Handler) -> Handler:
    """Lead a browser that opens a button's address, as after a sign-in or from its history, to the page above it."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = respond(request)
        wants_page = request.method == "GET" and "text/html" in request.headers.get("Accept", "")
        if response.status_code != HTTPStatus.METHOD_NOT_ALLOWED or not wants_page or request.path.startswith("/api/"):
            return response
        if not len(messages.get_messages(request)):
            messages.info(request, "That address only answers to a button, so nothing was done.")
        return HttpResponseRedirect(_page_above(request.path))

    return middleware


def _page_above(path: str) -> str:
    while path:
        path = path.rpartition("/")[0]
        if is_valid_path(path):
            return path
    return reverse("home")
