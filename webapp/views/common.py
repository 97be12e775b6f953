"""What several views share: paging, leading back, and the headers of a file."""

from collections.abc import Sequence
from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils.http import content_disposition_header, url_has_allowed_host_and_scheme

from webapp.services.exports import exports


def way_back(request: HttpRequest, otherwise: str) -> str:
    """Return the page of this site that a form says it was on."""
    address = request.POST.get("back", "")
    if address.startswith("/") and url_has_allowed_host_and_scheme(address, None):
        return address
    return otherwise


def page_of(request: HttpRequest, items: QuerySet[Any] | Sequence[Any], size: int = 50) -> "Page[Any]":
    """Return the page that the request asks for."""
    return Paginator(items, size).get_page(request.GET.get("page"))


def file_headers(name: str, extension: str, as_attachment: bool) -> dict[str, str]:
    return {
        "Content-Disposition": content_disposition_header(as_attachment, exports.file_name(name, extension)) or "",
        "Cache-Control": "private, no-cache",
        "X-Robots-Tag": "noindex",
    }


def plain_refusal(sentence: str, status: int = 400) -> HttpResponse:
    """Answer a program, which has no use for a page, or a frame on another site."""
    response = HttpResponse(f"{sentence}\n", "text/plain; charset=utf-8", status)
    response["Content-Security-Policy"] = "default-src 'none'"
    return response
