"""Who may use a view. Pages need a sign-in, some an administrator, and addresses for programs a token."""

import logging
from collections.abc import Callable
from functools import wraps
from typing import Any, cast

from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import User
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt

from crawlers import FieldmarkError
from webapp.services.accounts import credentials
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
