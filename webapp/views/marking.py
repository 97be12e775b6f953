import json
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from crawlers import FieldmarkError
from crawlers.values import TYPES, languages
from webapp.models import Crawler, Draft, Version
from webapp.services.marking import drafts, field_names, marking, page_marking, trials
from webapp.views.common import way_back


@never_cache
def mark(request: HttpRequest, draft_id: UUID) -> HttpResponse:
    draft = Draft.objects.filter(pk=draft_id).first()
    if draft is None:
        messages.info(request, "Those marks have been saved or discarded already.")
        return redirect("home")
    draft = drafts.catch_up(draft)
    training_set = draft.training_set
    copy = marking.copy_asked(training_set, request.GET.get("copy"))
    data = {"sample": marking.sample(training_set, copy), "state": marking.state(draft, copy), "types": TYPES}
    feeds = page_marking.feeds_of(training_set.snapshots[copy]) if copy is not None and not draft.crawler else []
    context = {
        "draft": draft,
        "training_set": training_set,
        "copy": copy,
        "feeds": feeds,
        "data": data,
        "languages": languages(),
    }
    context |= {"known_fields": field_names.list_field_names(), "is_repair": _is_repair(draft)}
    return render(request, "marking/mark.html", context)


def _is_repair(draft: Draft) -> bool:
    """Whether it began with the marks of a repair, or of a try at one."""
    if draft.crawler is None or draft.crawler.is_site:
        return False
    return draft.crawler.version.kind == Version.REPAIRED or draft.since != draft.crawler.version.since


@never_cache
def state(request: HttpRequest, draft_id: UUID) -> HttpResponse:
    draft = Draft.objects.filter(pk=draft_id).first()
    if draft is None:
        return JsonResponse({"error": "These marks have been saved or discarded in another tab."}, status=404)
    if request.method == "POST":
        try:
            draft = marking.edit(draft, json.loads(request.body))
        except (FieldmarkError, ValueError) as error:
            return JsonResponse({"error": str(error)}, status=400)
    return JsonResponse(marking.state(draft, marking.copy_asked(draft.training_set, request.GET.get("copy"))))


@require_POST
def edit(request: HttpRequest, crawler_id: int) -> HttpResponse:
    """Reopens a crawler's marks, at a stored row or a test run's row if one is given."""
    crawler = get_object_or_404(Crawler, pk=crawler_id)
    draft = drafts.reopen(crawler)
    Draft.objects.filter(pk=draft.pk).update(return_to=way_back(request, ""))
    if "ticket" in request.POST:
        return redirect(drafts.open_at_fetched(draft, *trials.row_of(request.POST["ticket"])))
    if "row" in request.POST:
        return redirect(drafts.open_at_stored(draft, get_object_or_404(crawler.rows, key=request.POST["row"])))
    return redirect(draft)


@require_POST
def mark_row(request: HttpRequest, draft_id: UUID) -> HttpResponse:
    draft = get_object_or_404(Draft, pk=draft_id)
    return redirect(drafts.open_at_fetched(draft, *trials.row_of(request.POST.get("ticket", ""))))


@require_POST
def open_detail(request: HttpRequest, draft_id: UUID) -> HttpResponse:
    draft = get_object_or_404(Draft, pk=draft_id)
    try:
        return redirect(drafts.open_detail(draft, request.POST.get("link", "")))
    except FieldmarkError as error:
        messages.error(request, f"That record's page could not be opened. {error}")
        return redirect(draft)


@require_POST
def discard(request: HttpRequest, draft_id: UUID) -> HttpResponse:
    draft = get_object_or_404(Draft, pk=draft_id)
    drafts.discard(draft)
    return redirect(draft.return_to or draft.crawler or "home")
