"""What several views share: paging, leading back, secret addresses, the headers of a file, and refusals."""

from collections.abc import Sequence
from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.http import content_disposition_header, url_has_allowed_host_and_scheme

from crawlers import FieldmarkError
from webapp.services.collections.publishing import NotReadyError
from webapp.services.exports import exports

USUAL_PAGE_SIZE = 50


def way_back(request: HttpRequest, otherwise: str) -> str:
    """Return the page of this site that a form says it was on."""
    address = request.POST.get("back", "")
    if address.startswith("/") and url_has_allowed_host_and_scheme(address, None):
        return address
    return otherwise


def page_of(request: HttpRequest, items: QuerySet[Any] | Sequence[Any], size: int = USUAL_PAGE_SIZE) -> "Page[Any]":
    """Return the page that the request asks for."""
    return Paginator(items, size).get_page(request.GET.get("page"))


def file_headers(name: str, extension: str, as_attachment: bool) -> dict[str, str]:
    return {
        "Content-Disposition": content_disposition_header(as_attachment, exports.file_name(name, extension)) or "",
        "Cache-Control": "private, no-cache",
        "X-Robots-Tag": "noindex",
    }


def secret_address(request: HttpRequest, secret: str | None, format: str) -> str:
    return request.build_absolute_uri(reverse("secret-export", args=[secret, format]))


def subscription_address(request: HttpRequest, secret: str | None) -> str:
    """Give the address that a calendar follows, where it would import an http one just once."""
    return "webcal:" + secret_address(request, secret, "ics").partition(":")[2]


def status_for(error: FieldmarkError) -> int:
    """Give the HTTP status that tells a client whether the same request may work later."""
    if isinstance(error, NotReadyError):
        return 503
    return 400


def plain_refusal(sentence: str, status: int = 400) -> HttpResponse:
    """Answer a program, which has no use for a page, or a frame on another site."""
    response = HttpResponse(f"{sentence}\n", "text/plain; charset=utf-8", status)
    response["Content-Security-Policy"] = "default-src 'none'"
    return response
