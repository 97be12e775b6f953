"""The page that shows a crawler's patterns, and the drawing of their graph as a file."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.safestring import mark_safe

from crawlers import FieldmarkError
from webapp.models import Crawler
from webapp.services.marking.patterns import ShownPatterns
from webapp.views.common import file_headers

CONTENT_TYPES = {"svg": "image/svg+xml", "dot": "text/vnd.graphviz; charset=utf-8"}


def patterns(request: HttpRequest, crawler_id: int) -> HttpResponse:
    crawler = get_object_or_404(Crawler, pk=crawler_id)
    shown = ShownPatterns(crawler, is_whole="whole" in request.GET, is_narrow="narrow" in request.GET)
    context: dict[str, object] = {"crawler": crawler, "patterns": shown}
    if shown.extractor.patterns.fields:
        try:
            # It has been parsed and written again as XML, so the texts in it are escaped.
            context["drawing"] = mark_safe(shown.to_inline_svg())
        except FieldmarkError as error:
            context["problem"] = str(error)
    return render(request, "crawlers/patterns.html", context)


def drawing(request: HttpRequest, crawler_id: int, format: str) -> HttpResponse:
    crawler = get_object_or_404(Crawler, pk=crawler_id)
    if format not in CONTENT_TYPES:
        raise Http404
    shown = ShownPatterns(crawler, is_whole="taken" not in request.GET)
    content = shown.to_svg() if format == "svg" else shown.to_dot()
    return HttpResponse(content, CONTENT_TYPES[format], headers=file_headers(crawler.name, format, as_attachment=True))
