from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from webapp.models import Crawler
from webapp.services.teaching.fields import colours
from webapp.services.upkeep import comparing, rereading
from webapp.views.paging import page_of


def versions(request: HttpRequest, crawler_id: int) -> HttpResponse:
    crawler = get_object_or_404(Crawler, pk=crawler_id)
    page = page_of(request, crawler.versions.only("crawler", "number", "origin", "created_at").order_by("-number"))
    return render(request, "crawlers/versions.html", {"crawler": crawler, "page": page})


def compare(request: HttpRequest, crawler_id: int, number: int) -> HttpResponse:
    crawler = get_object_or_404(Crawler, pk=crawler_id)
    older = get_object_or_404(crawler.versions, number=number)
    if request.method == "POST":
        comparing.restore(crawler, older)
        messages.success(request, f"Version {number} is in use again, and the stored rows have been read with it.")
        return redirect("versions", crawler_id)
    restoring = comparing.restoring(crawler, older)
    names = list({**dict(crawler.version.fields), **restoring.extractor.all_types})
    context = {"crawler": crawler, "older": older, "difference": comparing.difference(older, crawler.version)}
    shown = {"outlook": rereading.preview(crawler, restoring), "columns": names, "colours": colours(names)}
    return render(request, "crawlers/version.html", context | shown | {"under": "versions"})
