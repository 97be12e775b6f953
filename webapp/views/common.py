"""Who is asking, on pages that need a sign-in."""

from collections.abc import Callable
from functools import wraps
from typing import Any, cast

from django.contrib.auth.models import User
from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.http import url_has_allowed_host_and_scheme

View = Callable[..., HttpResponse]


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


def way_back(request: HttpRequest, otherwise: str) -> str:
    """The page of this site that a form says it was on."""
    address = request.POST.get("back", "")
    return address if address.startswith("/") and url_has_allowed_host_and_scheme(address, None) else otherwise


def page_of(
    request: HttpRequest, items: QuerySet[Any] | list[Any], size: int = 50, count: int | None = None
) -> "Page[Any]":
    """`count` spares counting the items where their number is known."""
    paginator = Paginator(items, size)
    if count is not None:
        paginator.count = count
    return paginator.get_page(request.GET.get("page"))
