"""What all the API's addresses share: a token instead of a sign-in, and JSON whatever happens."""

import logging
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt

from crawlers import FieldmarkError
from webapp.services.accounts import tokens
from webapp.views.access import View

logger = logging.getLogger(__name__)


def endpoint(*methods: str, needs_token: bool = True) -> Callable[[View], View]:
    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, **arguments: Any) -> HttpResponse:
            try:
                refusal = _without_token(request) if needs_token else None
                return refusal or _wrong_method(request, methods) or view(request, **arguments)
            except Http404 as error:
                return failure(404, str(error))
            except FieldmarkError as error:
                return failure(400, str(error))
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
    return secret.strip() if scheme.lower() == "bearer" else None


def _without_token(request: HttpRequest) -> HttpResponse | None:
    if (secret := bearer_token(request)) is None:
        advice = "Send a token in the header “Authorization: Bearer TOKEN”. Make one under Settings, API."
        return failure(401, advice, {"WWW-Authenticate": "Bearer"})
    if not tokens.use(secret):
        advice = "This token is unknown or was revoked. Make a new one under Settings, API."
        return failure(401, advice, {"WWW-Authenticate": 'Bearer error="invalid_token"'})
    return None


def _wrong_method(request: HttpRequest, methods: tuple[str, ...]) -> HttpResponse | None:
    if not methods or request.method in methods:
        return None
    return failure(405, f"This address takes {methods[0]}, not {request.method}.", {"Allow": ", ".join(methods)})
