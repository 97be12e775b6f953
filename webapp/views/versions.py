from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse

from webapp.models import Crawler
from webapp.services.crawlers import comparing, edits
from webapp.views import undoing
from webapp.views.asking import make_or_preview, outlook_context
from webapp.views.common import page_of


def versions(request: HttpRequest, crawler_id: int) -> HttpResponse:
    crawler = get_object_or_404(Crawler, pk=crawler_id)
    page = page_of(request, crawler.versions.only("crawler", "number", "origin", "created_at").order_by("-number"))
    return render(request, "crawlers/versions.html", {"crawler": crawler, "page": page})


def compare(request: HttpRequest, crawler_id: int, number: int) -> HttpResponse:
    crawler = get_object_or_404(Crawler, pk=crawler_id)
    older = get_object_or_404(crawler.versions, number=number)
    result = make_or_preview(request, comparing.restoring(crawler, older))
    if isinstance(result, edits.Made):
        said = f"Version {number} is in use again, and the stored rows have been read with it."
        return undoing.offer_for_edit(request, reverse("versions", args=[crawler_id]), said, result)
    context = {"crawler": crawler, "older": older, "difference": comparing.difference(older, crawler.version)}
    return render(request, "crawlers/version.html", context | outlook_context(request, result) | {"under": "versions"})
