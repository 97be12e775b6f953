from django.contrib import messages
from django.db.models import Case, When
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from crawlers import FieldmarkError
from webapp.forms.bulk import ids_in
from webapp.models.queue import QueuedSource
from webapp.services.marking import queue
from webapp.views.paging import page_of
from webapp.wording import counted

PAGE_SIZE = 100


def waiting(request: HttpRequest) -> HttpResponse:
    entries = QueuedSource.objects.order_by("is_saving", Case(When(error="", then=0), default=1), "pk")
    page = page_of(request, entries, PAGE_SIZE)
    return render(request, "imports/queue.html", {"page": page, "queue": queue.counts()})


@require_POST
def change(request: HttpRequest) -> HttpResponse:
    entries = QueuedSource.objects.all()
    chosen = entries if "all" in request.POST else entries.filter(pk__in=ids_in(request.POST.getlist("ids")))
    match request.POST.get("action"):
        case "retry":
            queue.save_unmarked(entries.exclude(error=""))
        case _ if not chosen.exists():
            messages.info(request, "Tick one or more sources first.")
        case "save":
            if left := chosen.count() - queue.save_unmarked(chosen):
                messages.info(request, f"Left {counted(left, 'source')} waiting, since marking has begun there.")
        case "remove":
            count = queue.remove(chosen)
            messages.success(request, f"Removed {counted(count, 'source')} from the queue.")
    return redirect("queue")


@require_POST
def mark(request: HttpRequest, entry_id: int) -> HttpResponse:
    entry = QueuedSource.objects.filter(pk=entry_id).first()
    if entry is None:
        messages.info(request, "That source has been saved or removed already.")
        return redirect("queue")
    return go_marking(request, entry)


def go_marking(request: HttpRequest, entry: QueuedSource) -> HttpResponse:
    try:
        return redirect(queue.open_for_marking(entry))
    except FieldmarkError as error:
        messages.error(request, f"{entry.name or entry.source} could not be opened. {error}")
        return redirect("queue")
