from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.http import content_disposition_header

from webapp.models import Crawler
from webapp.services.publishing import exports
from webapp.services.teaching import patterns as service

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
    response = HttpResponse(service.draw(crawler.version, format), content_type=CONTENT_TYPES[format])
    response["Content-Disposition"] = content_disposition_header(True, exports.file_name(crawler.name, format)) or ""
    return response
