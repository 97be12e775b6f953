"""Who may use a view. Pages need a sign-in, some an administrator, and addresses for programs a token.

A reader may use only the views that say so.
"""

import logging
from collections.abc import Callable
from functools import wraps
from typing import Any, cast
from urllib.parse import urlsplit

from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import User
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import Resolver404, resolve, reverse
from django.utils.deprecation import MiddlewareMixin
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt

from crawlers import FieldmarkError
from webapp.services.accounts import accounts, credentials
from webapp.views.common import status_for

View = Callable[..., HttpResponse]

logger = logging.getLogger(__name__)


def account_of(request: HttpRequest) -> User:
    return cast(User, request.user)


def administrators_only(view: View) -> View:
    @wraps(view)
    def guarded(request: HttpRequest, **arguments: Any) -> HttpResponse:
        if not account_of(request).is_superuser:
            sentence = "This page is for administrators. Ask one of them to make the change."
            return render(request, "error.html", {"sentence": sentence}, status=403)
        return view(request, **arguments)

    return guarded


def open_to_readers(view: View) -> View:
    view.is_open_to_readers = True  # type: ignore[attr-defined]
    return view


class ClosedToReaders(MiddlewareMixin):
    """Refuse readers every view that needs a sign-in and is not marked `open_to_readers`.

    The view is not called, so the refusal is the same whether or not the address leads to anything.
    """

    def process_view(self, request: HttpRequest, view: View, *arguments: object) -> HttpResponse | None:
        if _admits_readers(view) or not accounts.is_reader(request.user):
            return None
        if request.path == reverse("home"):
            return redirect("reading")
        sentence = "Your account is for reading stories and answering questions, so this page is closed to it."
        return render(request, "error.html", {"sentence": sentence}, status=403)


def first_page_for(person: User, wanted: str) -> str:
    """Return where a person goes after signing in: where they wanted to, unless that is closed to them."""
    if not accounts.is_reader(person):
        return wanted
    try:
        if _admits_readers(resolve(urlsplit(wanted).path).func):
            return wanted
    except Resolver404:
        pass
    return reverse("reading")


def _admits_readers(view: View) -> bool:
    is_public = not getattr(view, "login_required", True)
    return is_public or hasattr(view, "is_open_to_readers")


def endpoint(*methods: str, needs_token: bool = True) -> Callable[[View], View]:
    """Make a view one for programs: it ignores cookies, and gives every failure as JSON."""

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, **arguments: Any) -> HttpResponse:
            try:
                if needs_token and (refusal := _check_token(request)):
                    return refusal
                if methods and request.method not in methods:
                    advice = f"This address takes {methods[0]}, not {request.method}."
                    return failure(405, advice, {"Allow": ", ".join(methods)})
                return view(request, **arguments)
            except Http404 as error:
                return failure(404, str(error))
            except FieldmarkError as error:
                return failure(status_for(error), str(error))
            except Exception:
                logger.exception("An API request stopped on an unexpected error.")
                return failure(500, "Fieldmark stopped on an unexpected error. Try again; its log has the details.")

        # No cookie counts here, so another site has nothing to forge a request with.
        return login_not_required(csrf_exempt(never_cache(guarded)))

    return decorate


def failure(status: int, sentence: str, headers: dict[str, str] | None = None) -> HttpResponse:
    return JsonResponse({"error": sentence}, status=status, headers=headers)


def bearer_token(request: HttpRequest) -> str | None:
    scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer":
        return None
    return secret.strip()


def _check_token(request: HttpRequest) -> HttpResponse | None:
    """Return the refusal of a request that has no working token."""
    secret = bearer_token(request)
    if secret is None:
        advice = "Send a token in the header “Authorization: Bearer TOKEN”. Make one under Settings, API."
        return failure(401, advice, {"WWW-Authenticate": "Bearer"})
    if not credentials.use_token(secret):
        advice = "This token is unknown or was revoked. Make a new one under Settings, API."
        return failure(401, advice, {"WWW-Authenticate": 'Bearer error="invalid_token"'})
    return None
