"""The list of collections, the screen on which one is built, and removing one."""

from django.contrib import messages
from django.db.models import Count, Q
from django.db.models.functions import Lower
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from webapp.models import Crawler
from webapp.models.collections import Collection
from webapp.services.collections import collections


def list_collections(request: HttpRequest) -> HttpResponse:
    found = Collection.objects.annotate(crawler_count=Count("crawlers", filter=Q(crawlers__is_removed=False)))
    found = found.prefetch_related("topics").order_by(Lower("name"))
    return render(request, "collections/list.html", {"collections": found, "has_crawlers": Crawler.objects.exists()})


def build(request: HttpRequest, collection_id: int | None = None) -> HttpResponse:
    return render(request, "collections/base.html", {"collection": get_object_or_404(Collection, pk=collection_id)})


def remove(request: HttpRequest, collection_id: int) -> HttpResponse:
    collection = get_object_or_404(Collection, pk=collection_id)
    if request.method == "POST":
        collections.remove(collection)
        messages.success(request, f"Removed “{collection.name}”.")
        return redirect("collections")
    return render(request, "collections/remove.html", {"collection": collection})
