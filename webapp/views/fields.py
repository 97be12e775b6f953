from django.contrib import messages
from django.db.models import Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from crawlers import FieldmarkError
from crawlers.patterns.marks import check_field_name
from webapp.forms.fields import parse_ids
from webapp.models import Crawler
from webapp.services.crawlers import vocabulary
from webapp.services.crawlers.outlook import FEW_RECORDS
from webapp.views import undoing
from webapp.wording import counted

SHOWN_REFUSALS = 5


def fields(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return render(request, "settings/fields.html", {"fields": vocabulary.field_names()})
    old, new = request.POST.get("old", ""), request.POST.get("new", "").strip()
    having = _crawlers_with(old)
    is_undoing = "only" in request.POST
    if is_undoing:
        having &= set(parse_ids(request.POST["only"].split()))
    records = Crawler.objects.filter(pk__in=having).aggregate(count=Sum("record_count", default=0))["count"]
    try:
        check_field_name(new)
        if records > FEW_RECORDS and "asks_first" in request.POST:
            context = {"old": old, "new": new, "records": records, "crawlers": len(having)}
            return render(request, "asking/rename.html", context)
        renamed, refusals = vocabulary.rename_everywhere(old, new, among=having)
    except FieldmarkError as error:
        messages.error(request, str(error))
        return redirect("fields")
    if refusals:
        reasons = " ".join(refusals[:SHOWN_REFUSALS])
        messages.error(request, f"It keeps its name in {counted(len(refusals), 'crawler')}. {reasons}")
    said = f"“{old}” is now “{new}” in {counted(renamed, 'crawler')}."
    if renamed and is_undoing:
        undoing.end_offer(request)
        messages.success(request, said)
    elif renamed:
        back = {"old": new, "new": old, "only": " ".join(map(str, having - _crawlers_with(old)))}
        return undoing.offer(request, reverse("fields"), said, reverse("fields"), back)
    return redirect("fields")


def _crawlers_with(name: str) -> set[int]:
    return {pk for field in vocabulary.field_names() if field.name == name for pk in field.crawler_ids}
