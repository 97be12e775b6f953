"""A crawler's records, and correcting or withdrawing one."""

from itertools import chain

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.functional import SimpleLazyObject
from django.views.decorators.http import require_POST

from crawlers.collections.view import FIRST_SEEN
from crawlers.rules import parse_rules
from webapp import kinds
from webapp.forms.record_query import RecordQueryForm
from webapp.forms.records import CorrectionForm
from webapp.models import Crawler, Record
from webapp.services.crawlers import corrections, edits, left_out
from webapp.services.exports import selection
from webapp.services.marking.fields import field_colours, fullness_of
from webapp.services.sources import example
from webapp.views.common import page_of


def list_records(request: HttpRequest, crawler_id: int) -> HttpResponse:
    crawler = get_object_or_404(Crawler.objects.defer("order"), pk=crawler_id)
    form = RecordQueryForm(request.GET, selection.column_types(crawler))
    page = page_of(request, selection.select_records(crawler, form.query))
    page.object_list = selection.load_records(list(page))
    for record in page:
        record.text, record.values = record.published
    # A record that could not be read again can have fields that the crawler no longer has.
    columns = dict.fromkeys(chain(dict(crawler.version.fields), *(record.text for record in page)))
    context = {
        "crawler": crawler,
        "page": page,
        "columns": list(columns),
        "heads": [form.head(name) for name in (*columns, FIRST_SEEN)],
        "has_pictures": any(record.image for record in page),
        "many": crawler.version.many,
        "colours": field_colours(crawler.version),
        "is_example": crawler.url == example.URL,
        "form": form,
        "shows_withdrawn": form.query.state == "withdrawn",
        "withdrawn": crawler.records.filter(selection.STATES["withdrawn"]).count(),
        "rules": parse_rules(crawler.version.marks.get("rules")),
        "offers_rules": not crawler.is_site,
        "left_out": left_out.count_rows(crawler),
        # Counted only if the page shows it.
        "fullness": SimpleLazyObject(lambda: fullness_of(crawler)),
    }
    return render(request, kinds.templates_for(crawler, "records/list.html"), context)


def list_left_out(request: HttpRequest, crawler_id: int) -> HttpResponse:
    crawler = get_object_or_404(Crawler, pk=crawler_id)
    page = page_of(request, left_out.skipped_rows(crawler))
    context = {"crawler": crawler, "page": page, "under": "crawler"}
    if page.number == 1:
        return render(request, "records/left_out.html", context | {"others": left_out.other_rows(crawler)})
    return render(request, "records/left_out.html", context)


def _record(crawler_id: int, key: str) -> Record:
    crawler = get_object_or_404(Crawler, pk=crawler_id)
    return get_object_or_404(Record, row__crawler=crawler, row__key=key, row__is_parent=False)


def _back_to_the_list(request: HttpRequest, crawler_id: int) -> HttpResponse:
    """Lead to the page that the record was on, whose query string the record's address carries."""
    return redirect(reverse("crawler", args=[crawler_id], query=request.GET))


def correct(request: HttpRequest, crawler_id: int, key: str) -> HttpResponse:
    record = _record(crawler_id, key)
    # The form would show the renamed field as empty.
    edits.check_not_being_renamed(crawler_id, record.pk)
    form = CorrectionForm(request.POST or None, record)
    if form.is_valid():
        corrections.correct(record, form.corrections)
        messages.success(request, "The record is saved. Later runs leave your corrections as they are.")
        return _back_to_the_list(request, crawler_id)
    context = {"crawler": record.crawler, "record": record, "form": form, "under": "crawler"}
    return render(request, kinds.templates_for(record.crawler, "records/correct.html"), context)


@require_POST
def withdraw(request: HttpRequest, crawler_id: int, key: str) -> HttpResponse:
    record = _record(crawler_id, key)
    withdrawn = request.POST.get("withdrawn") == "yes"
    corrections.set_withdrawn(record, withdrawn)
    messages.success(request, "The record is withdrawn." if withdrawn else "The record is published again.")
    return _back_to_the_list(request, crawler_id)
