"""The page that shows a crawler's patterns, and the drawing of their graph as a file."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from webapp.models import Crawler
from webapp.services.marking import patterns as service
from webapp.views.common import file_headers

CONTENT_TYPES = {"svg": "image/svg+xml", "dot": "text/vnd.graphviz; charset=utf-8"}


def patterns(request: HttpRequest, crawler_id: int) -> HttpResponse:
    crawler = get_object_or_404(Crawler, pk=crawler_id)
    return render(
        request, "crawlers/patterns.html", {"crawler": crawler, "overview": service.overview(crawler.version)}
    )


def drawing(request: HttpRequest, crawler_id: int, format: str) -> HttpResponse:
    crawler = get_object_or_404(Crawler, pk=crawler_id)
    if format not in CONTENT_TYPES:
        raise Http404
    headers = file_headers(crawler.name, format, as_attachment=True)
    return HttpResponse(service.draw(crawler.version, format), CONTENT_TYPES[format], headers=headers)
