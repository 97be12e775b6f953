"""The queue: one source's table at a time, to be accepted, skipped or corrected, and the list of all that wait."""

from contextlib import suppress
from dataclasses import asdict
from datetime import datetime
from typing import Any

from django.contrib import messages
from django.core.exceptions import ObjectDoesNotExist, ValidationError
from django.db.models import Case, QuerySet, When
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.timezone import now
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from crawlers import FieldmarkError
from webapp.forms.fields import FieldNamesField, parse_ids
from webapp.models import Draft
from webapp.models.crawlers import QueuedSource
from webapp.models.edits import TIME_TO_UNDO
from webapp.services.marking import queue, queue_work, queued_tables
from webapp.services.marking.fields import colours
from webapp.views.common import page_of
from webapp.wording import counted

PAGE_SIZE = 100
# So many acceptances can be taken back, one after another.
UNDO_STEPS = 20
# While a person looks at one table, so many of the next catch up with what people have marked.
TABLES_AHEAD = 2


def address_from(entry_id: int) -> str:
    """Give the address of an entry's table, or of the next one if it has none."""
    return f"{reverse('queue')}?from={entry_id}"


@never_cache
def show_table(request: HttpRequest) -> HttpResponse:
    """Show a waiting source's table, and the list for as long as none has one."""
    entry = queue.waiting_from(next(iter(parse_ids(request.GET.getlist("from"))), 0))
    if entry is None:
        return list_all(request)
    if "HX-Request" in request.headers:
        return HttpResponseClientRefresh()
    try:
        table = queued_tables.current_table(entry)
    except (FieldmarkError, ObjectDoesNotExist):
        # Another tab has just saved or removed it.
        return redirect("queue-list")
    columns = list(table.filled)
    context = {"entry": entry, "draft": entry.draft, "table": table, "columns": columns, "colours": colours(columns)}
    return render(request, "adding/queue_table.html", context | _shared_context(request))


@never_cache
def list_all(request: HttpRequest) -> HttpResponse:
    entries = QueuedSource.objects.filter(is_accepted=False).order_by(Case(When(error="", then=0), default=1), "pk")
    page = page_of(request, entries, PAGE_SIZE)
    return render(request, "adding/queue.html", {"page": page} | _shared_context(request))


def _shared_context(request: HttpRequest) -> dict[str, Any]:
    return {"queue": queue.counts(), "accepted": next(iter(_acceptances(request)), None)}


@require_POST
def look_ahead(request: HttpRequest, entry_id: int) -> HttpResponse:
    for entry in QueuedSource.objects.filter(queue.IS_WAITING, pk__gt=entry_id).order_by("pk")[:TABLES_AHEAD]:
        with suppress(FieldmarkError, ObjectDoesNotExist):
            queued_tables.current_table(entry)
    return HttpResponse(status=204)


@require_POST
def answer(request: HttpRequest, entry_id: int, number: int) -> HttpResponse:
    # Another tab may have saved or removed it.
    with suppress(FieldmarkError, ObjectDoesNotExist):
        entry = QueuedSource.objects.get(queue.IS_WAITING, pk=entry_id)
        queued_tables.answer(entry, request.POST.get("seen", ""), number)
    return redirect(address_from(entry_id))


@require_POST
def accept(request: HttpRequest, entry_id: int) -> HttpResponse:
    entry = QueuedSource.objects.filter(queue.IS_WAITING, pk=entry_id).first()
    if entry is None:
        return redirect(address_from(entry_id))
    acceptance = queue.Acceptance.of(entry)
    if queue.accept(entry, request.POST.get("seen", "")):
        if entry.draft and entry.draft.history:
            # The very next source may be like it, and should start from these corrections.
            queue_work.save_accepted()
        return go_on_after(request, acceptance)
    messages.warning(request, "Nothing was accepted, because this table has changed since you looked at it.")
    return redirect(address_from(entry_id))


def go_on_after(request: HttpRequest, acceptance: queue.Acceptance) -> HttpResponse:
    """Lead to the next table, which offers to take the acceptance back. A source that cannot be read has none."""
    request.session["accepted"] = [asdict(acceptance), *_acceptances(request)][:UNDO_STEPS]
    return redirect(address_from(acceptance.entry_id))


def _acceptances(request: HttpRequest) -> list[dict[str, Any]]:
    """Give those that can still be taken back, the last one first."""
    kept = request.session.get("accepted", [])
    return [one for one in kept if now() - datetime.fromisoformat(one["accepted_at"]) < TIME_TO_UNDO]


@require_POST
def take_back(request: HttpRequest, entry_id: int) -> HttpResponse:
    acceptances = _acceptances(request)
    request.session["accepted"] = [one for one in acceptances if one["entry_id"] != entry_id]
    found = next((one for one in acceptances if one["entry_id"] == entry_id), None)
    try:
        if found:
            queue.take_back(queue.Acceptance(**found))
            messages.success(request, f"Taken back: nothing of “{found['name']}” is published.")
    except FieldmarkError as error:
        messages.error(request, str(error))
    return redirect(address_from(entry_id))


@require_POST
def mark(request: HttpRequest, entry_id: int) -> HttpResponse:
    entry = QueuedSource.objects.filter(pk=entry_id).first()
    if entry is None:
        messages.info(request, "That source has been saved or removed already.")
        return redirect(address_from(entry_id))
    try:
        draft = queue.open_for_marking(entry)
    except FieldmarkError as error:
        messages.error(request, f"{entry.title} could not be opened. {error}")
        return redirect("queue-list")
    Draft.objects.filter(pk=draft.pk).update(return_to=address_from(entry_id))
    return redirect(draft)


@require_POST
def change_many(request: HttpRequest) -> HttpResponse:
    chosen = QueuedSource.objects.filter(is_accepted=False)
    if "all" not in request.POST:
        chosen = chosen.filter(pk__in=parse_ids(request.POST.getlist("ids")))
    match request.POST.get("action"):
        case "retry":
            queue.retry_failed()
        case _ if not chosen.exists():
            messages.info(request, "Tick one or more sources first.")
        case "save":
            _report_spared(request, chosen.count() - queue.save_unmarked(chosen))
        case "fields":
            _choose_fields(request, chosen)
        case "remove":
            count = queue.remove(chosen)
            messages.success(request, f"Removed {counted(count, 'source')} from the queue.")
    shown = parse_ids(request.POST.getlist("from"))
    return redirect(address_from(shown[0]) if shown else reverse("queue-list"))


def _choose_fields(request: HttpRequest, chosen: QuerySet[QueuedSource]) -> None:
    try:
        names = FieldNamesField(required=False).clean(request.POST.get("wanted", ""))
    except ValidationError as error:
        messages.error(request, error.messages[0])
    else:
        _report_spared(request, chosen.count() - queue.choose_fields(chosen, names))


def _report_spared(request: HttpRequest, count: int) -> None:
    if count:
        messages.info(request, f"Left {counted(count, 'source')} as before, since marking has begun there.")
