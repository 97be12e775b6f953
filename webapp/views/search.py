"""Searching, and saving searches."""

import time
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models.functions import Lower
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from crawlers import FieldmarkError
from crawlers.definition import MAX_NAME_LENGTH
from webapp.forms.search import SavedSearchForm, ScreenSearchForm
from webapp.models.search import Entry, SavedSearch
from webapp.services.accounts import secret_addresses
from webapp.services.search import hits, index
from webapp.services.search.criteria import ORDERS
from webapp.views.access import account_of
from webapp.views.charts import draw_trend_chart


@require_safe
def search(request: HttpRequest) -> HttpResponse:
    form = ScreenSearchForm(request.GET)
    context: dict[str, Any] = {"form": form}
    if not index.catch_up(index.SECONDS_BEFORE_A_SEARCH):
        context["unindexed"] = index.count_waiting()
    if not request.GET:
        context["documents"] = Entry.objects.count()
    elif not form.problem:
        context |= _results(request, form)
    return render(request, "search/search.html", context)


def _results(request: HttpRequest, form: ScreenSearchForm) -> dict[str, Any]:
    started = time.monotonic()
    criteria = form.criteria()
    compared = form.cleaned_data["compare"]
    found = hits.trends(criteria, list(compared.values()))
    total = found[0].total
    page = Paginator(range(total), hits.PAGE_SIZE).get_page(request.GET.get("page"))
    context: dict[str, Any] = {
        "criteria": criteria,
        "page": page,
        "hits": [],
        "chart": draw_trend_chart([form.typed, *compared], found, request.GET),
        "ranked": None,
        "undated_left_out": found[0].undated_left_out,
        "orders": ORDERS,
    }
    if total:
        context["hits"] = list(hits.found(criteria, page.start_index() - 1))
    if criteria.query.groups and criteria.order == "best":
        context["ranked"] = hits.RANKED
    context["milliseconds"] = max(1, round(1000 * (time.monotonic() - started)))
    return context


@require_safe
def list_saved(request: HttpRequest) -> HttpResponse:
    found = list(SavedSearch.objects.order_by(Lower("name")))
    secret_addresses.note_holder(account_of(request), found)
    searches = []
    for search in found:
        address = request.build_absolute_uri(reverse("search-feed", args=[search.secret]))
        searches.append((search, address, ScreenSearchForm(search.screen_parameters)))
    return render(request, "search/saved.html", {"searches": searches, "most": hits.MOST_FEED_ITEMS})


def save(request: HttpRequest) -> HttpResponse:
    search = ScreenSearchForm(request.GET)
    if search.problem:
        raise FieldmarkError(search.problem)
    initial = {"name": search.typed[:MAX_NAME_LENGTH]}
    form = SavedSearchForm(request.POST or None, initial=initial)
    if form.is_valid():
        parameters = search.parameters if request.POST.get("dates") == "keep" else search.open_parameters
        made = SavedSearch.objects.create(name=form.cleaned_data["name"], parameters=parameters)
        secret_addresses.note_holder(account_of(request), [made])
        messages.success(request, "Saved. Copy its address into a feed reader.")
        return redirect("saved-searches")
    return render(request, "search/save.html", {"form": form, "search": search})


@require_POST
def change_saved(request: HttpRequest, search_id: int) -> HttpResponse:
    search = get_object_or_404(SavedSearch, pk=search_id)
    if "remove" in request.POST:
        search.delete()
        messages.success(request, f"Removed “{search.name}”.")
    elif "open" in request.POST:
        form = ScreenSearchForm(search.screen_parameters)
        if form.problem:
            raise FieldmarkError(form.problem)
        search.parameters = form.open_parameters
        search.save(update_fields=["parameters"])
        messages.success(request, f"“{search.name}” now gets new stories, at the same address.")
    else:
        secret_addresses.replace(search, account_of(request))
        messages.success(request, f"“{search.name}” has a new address.")
    return redirect("saved-searches")
