from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest


def page_of(request: HttpRequest, items: QuerySet[Any] | list[Any], size: int = 50) -> "Page[Any]":
    return Paginator(items, size).get_page(request.GET.get("page"))
