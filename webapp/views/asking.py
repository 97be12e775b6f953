"""The buttons that change how a source is asked for: letting its dates move, and exceptions to robots.txt."""

from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from crawlers import FieldmarkError
from crawlers.sources.dates import MOST_MONTHS
from webapp.models import Crawler, Draft
from webapp.services.crawlers import access
from webapp.views.access import account_of, administrators_only


class MonthsForm(forms.Form):
    months = forms.IntegerField(min_value=1, max_value=MOST_MONTHS)


@require_POST
def move_dates_of_draft(request: HttpRequest, draft_id: UUID) -> HttpResponse:
    draft = get_object_or_404(Draft, pk=draft_id)
    _move_dates(request, draft)
    if "saving" in request.GET:
        return redirect("save-draft", draft_id)
    return redirect(draft)


@require_POST
def move_dates(request: HttpRequest, crawler_id: int) -> HttpResponse:
    _move_dates(request, get_object_or_404(Crawler, pk=crawler_id))
    return redirect("crawler-settings", crawler_id)


def _move_dates(request: HttpRequest, holder: Crawler | Draft) -> None:
    form = MonthsForm(request.POST)
    months = form.cleaned_data["months"] if form.is_valid() else 1
    access.accept_date_offer(holder, months)
    reach = f", and {months} months are read" if months > 1 else ""
    messages.success(request, f"From now on the date moves with the calendar{reach}.")


@require_POST
@administrators_only
def make_robots_exception(request: HttpRequest, crawler_id: int) -> HttpResponse:
    crawler = get_object_or_404(Crawler, pk=crawler_id)
    try:
        access.make_robots_exception(crawler, account_of(request), request.POST.get("excepted_url", ""))
    except FieldmarkError as error:
        messages.error(request, str(error))
    return redirect(crawler)


@require_POST
@administrators_only
def revoke_robots_exception(request: HttpRequest, crawler_id: int) -> HttpResponse:
    crawler = get_object_or_404(Crawler, pk=crawler_id)
    access.revoke_robots_exception(crawler, account_of(request))
    messages.success(request, "The exception is revoked, so robots.txt is obeyed again.")
    return redirect(crawler)
