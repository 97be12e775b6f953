import time
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from webapp.forms.search import SearchForm
from webapp.models.search import Entry
from webapp.services.search import hits, records, trends
from webapp.views.trend_chart import chart_of


@require_safe
def search(request: HttpRequest) -> HttpResponse:
    form = SearchForm(request.GET)
    context: dict[str, Any] = {"form": form}
    if not records.catch_up(records.MOMENT):
        context["waiting"] = records.count_waiting()
    if not request.GET:
        context |= {"documents": Entry.objects.count()}
    elif not form.problem:
        context |= _results(request, form)
    return render(request, "search/search.html", context)


def _results(request: HttpRequest, form: SearchForm) -> dict[str, Any]:
    started, criteria, compared = time.monotonic(), form.criteria(), form.cleaned_data["compare"]
    found = trends.trends(criteria, list(compared.values()))
    page = Paginator(range(found[0].total), hits.PAGE_SIZE).get_page(request.GET.get("page"))
    return {
        "criteria": criteria,
        "page": page,
        "hits": list(hits.found(criteria, page.start_index() - 1)) if found[0].total else [],
        "chart": chart_of([form.typed, *compared], found, request.GET),
        "ranked": hits.RANKED if criteria.query.groups and criteria.order == "best" else None,
        "milliseconds": max(1, round(1000 * (time.monotonic() - started))),
    }
