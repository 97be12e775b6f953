from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.db.models.functions import Lower
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from crawlers.definition import MAX_NAME_LENGTH
from crawlers.exports import FORMATS
from webapp.forms.search import SavedSearchForm, SearchForm
from webapp.models.search import SavedSearch
from webapp.services.accounts import secret_addresses
from webapp.services.search import feeds
from webapp.views.access import account_of
from webapp.views.exports import file_headers


@require_safe
def saved(request: HttpRequest) -> HttpResponse:
    found = list(SavedSearch.objects.order_by(Lower("name")))
    secret_addresses.note_holder(account_of(request), found)
    searches = [(search, request.build_absolute_uri(reverse("search-feed", args=[search.secret]))) for search in found]
    return render(request, "search/saved.html", {"searches": searches, "most": feeds.MOST_ITEMS})


def save(request: HttpRequest) -> HttpResponse:
    search = SearchForm(request.GET)
    search.criteria()
    initial = {"name": search.typed[:MAX_NAME_LENGTH]}
    form = SavedSearchForm(request.POST or None, initial=initial)
    if form.is_valid():
        made = SavedSearch.objects.create(name=form.cleaned_data["name"], parameters=search.parameters)
        secret_addresses.note_holder(account_of(request), [made])
        messages.success(request, "Saved. Copy its address into a feed reader.")
        return redirect("saved-searches")
    return render(request, "search/save.html", {"form": form, "search": search})


@require_POST
def change(request: HttpRequest, search_id: int) -> HttpResponse:
    search = get_object_or_404(SavedSearch, pk=search_id)
    if "remove" in request.POST:
        search.delete()
        messages.success(request, f"Removed “{search.name}”.")
    else:
        secret_addresses.replace(search, account_of(request))
        messages.success(request, f"“{search.name}” has a new address.")
    return redirect("saved-searches")


@login_not_required
@require_safe
def feed(request: HttpRequest, secret: str) -> HttpResponse:
    search = get_object_or_404(SavedSearch, secret=secret)
    form = SearchForm(QueryDict(search.parameters))
    if form.problem:
        return HttpResponseBadRequest(f"{form.problem}\n", content_type="text/plain; charset=utf-8")
    body = feeds.feed_of(form.criteria(), search.name, request.build_absolute_uri(search.get_absolute_url()))
    return HttpResponse(
        body, FORMATS["rss"].content_type, headers=file_headers(search.name, "rss", as_attachment=False)
    )
