from django.contrib import messages
from django.db.models import QuerySet
from django.db.models.fields.json import KeyTextTransform
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from webapp.forms.records import CorrectionForm
from webapp.models import Crawler, Record, SourceRow
from webapp.services.crawlers import corrections
from webapp.services.marking.fullness import fullness_of
from webapp.services.marking.patterns import field_colours
from webapp.services.sources import example
from webapp.views.common import page_of


def records(request: HttpRequest, crawler_id: int) -> HttpResponse:
    crawler, shows_withdrawn = get_object_or_404(Crawler, pk=crawler_id), "withdrawn" in request.GET
    withdrawn = crawler.records.filter(withdrawn_by_hand=True)
    if shows_withdrawn:
        page = page_of(request, withdrawn.select_related("row").defer("row__data").order_by("-pk"))
    else:
        page = page_of(request, _newest_first(crawler), count=crawler.record_count)
        page.object_list = [row.record for row in page]
    for record in page:
        record.text, record.values = record.published
    # A record that could not be read again can have fields that the crawler no longer has.
    columns = list({**dict(crawler.version.fields), **{name: "" for record in page for name in record.text}})
    context = {"crawler": crawler, "page": page, "columns": columns, "colours": field_colours(crawler.version)}
    about = {
        "is_example": crawler.url == example.URL,
        "shows_withdrawn": shows_withdrawn,
        "withdrawn": withdrawn.count(),
        "fullness": None if crawler.is_site or shows_withdrawn else fullness_of(crawler),
    }
    return render(request, "records/list.html", context | about)


def _newest_first(crawler: Crawler) -> QuerySet[SourceRow]:
    """Rows, since it is their index that has this order."""
    published = crawler.rows.filter(record__withdrawn=False).select_related("record").defer("data")
    # A deep crawl finds the oldest stories last.
    by_date = [KeyTextTransform("date", "record__values").desc(nulls_last=True)] if crawler.is_site else []
    return published.order_by(*by_date, "-first_seen", "pk")


def _record(crawler_id: int, key: str) -> Record:
    return get_object_or_404(Record, row__crawler=get_object_or_404(Crawler, pk=crawler_id), row__key=key)


def _back_to_the_list(request: HttpRequest, crawler_id: int) -> HttpResponse:
    """A record's address carries the query string of the page that it was on."""
    return redirect(reverse("crawler", args=[crawler_id], query=request.GET))


def correct(request: HttpRequest, crawler_id: int, key: str) -> HttpResponse:
    record = _record(crawler_id, key)
    form = CorrectionForm(request.POST or None, record)
    if form.is_valid():
        corrections.correct(record, form.corrections)
        messages.success(request, "The record is saved. Later runs leave your corrections as they are.")
        return _back_to_the_list(request, crawler_id)
    context = {"crawler": record.crawler, "record": record, "form": form, "under": "crawler"}
    return render(request, "records/correct.html", context)


@require_POST
def withdraw(request: HttpRequest, crawler_id: int, key: str) -> HttpResponse:
    record = _record(crawler_id, key)
    withdrawn = request.POST.get("withdrawn") == "yes"
    corrections.set_withdrawn(record, withdrawn)
    messages.success(request, "The record is withdrawn." if withdrawn else "The record is published again.")
    return _back_to_the_list(request, crawler_id)
