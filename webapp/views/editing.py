"""Saving marks, restoring versions and renaming fields: each with its preview, its progress and its Undo."""

from collections.abc import Mapping
from dataclasses import replace
from functools import wraps
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.db.models import Sum
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.timezone import now
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect, HttpResponseClientRefresh

from crawlers import FieldmarkError
from crawlers.patterns.marks import check_field_name
from webapp.forms.crawlers import CrawlerForm
from webapp.forms.fields import parse_ids
from webapp.models import Crawler, Draft
from webapp.models.crawlers import QueuedSource
from webapp.models.edits import TIME_TO_UNDO, Edit
from webapp.services import versions as comparing
from webapp.services.crawlers import edits
from webapp.services.crawlers.outlook import FEW_RECORDS, Outlook
from webapp.services.marking import drafts, field_names, queue, saving
from webapp.services.marking.fields import colours, list_field_names
from webapp.views.access import View
from webapp.views.common import page_of, way_back
from webapp.views.queue import go_on_after
from webapp.wording import counted

SHOWN_REFUSALS = 5


def shows_progress(view: View) -> View:
    """Answer a request that could not finish its work with a page that shows how far it is, and sends it again."""

    @wraps(view)
    def repeating(request: HttpRequest, **arguments: Any) -> HttpResponse:
        try:
            response = view(request, **arguments)
        except edits.NotYet as not_yet:
            method = "post" if request.method == "POST" else "get"
            context = {"progress": not_yet.progress, "method": method, "given": request.POST.items()}
            return render(request, "editing/not_yet.html", context)
        if "HX-Request" in request.headers and isinstance(response, HttpResponseRedirect):
            return HttpResponseClientRedirect(response.url)
        return response

    return repeating


@never_cache
def progress(request: HttpRequest) -> HttpResponse:
    """Show how far the edits of one crawler, or of all, have been written. A page that lists records asks to reload."""
    crawler_id = next(iter(parse_ids(request.GET.getlist("crawler"))), None)
    progresses = edits.list_progress(crawler_id)
    if not progresses and "reload" in request.GET:
        return HttpResponseClientRefresh()
    context = {"progresses": progresses, "query": request.GET.urlencode(), "names_crawler": crawler_id is None}
    return render(request, "editing/progress.html", context | {"has_ended": True})


def outlook_context(request: HttpRequest, outlook: Outlook) -> dict[str, object]:
    """Give what the templates need to show an outlook. It is shown again if what was agreed to is no longer so."""
    names: dict[str, str] = {}
    for difference in outlook.shown:
        for record in filter(None, (difference.after, difference.before)):
            names |= record.text
    columns = [name for name in outlook.fields if name in names]
    columns += [name for name in names if name not in outlook.fields]
    is_shown_again = bool(request.POST.get("seen"))
    return {"outlook": outlook, "columns": columns, "colours": colours(columns), "is_shown_again": is_shown_again}


def _make_or_preview(request: HttpRequest, proposal: edits.Proposal, may_make: bool = True) -> Edit | Outlook:
    """Make the edit if the person has agreed to what it does. Otherwise give what they have yet to see."""
    if request.method != "POST" or not may_make:
        return edits.preview(proposal)
    try:
        return edits.make(proposal, request.POST.get("seen", ""))
    except edits.NeedsLook as unseen:
        return unseen.outlook


def offer_undo(
    request: HttpRequest,
    page: str,
    said: str,
    action: str,
    fields: Mapping[str, str],
    crawler_id: int | None = None,
    is_answer: bool = False,
) -> HttpResponse:
    """Lead to the page, and show there what was done, with a button that posts the fields to `action`.

    Unlike a message it outlives a reload, which a crawler's pages do by themselves after each run. It takes the place
    of the earlier offer for that crawler, or for a change to all of them.
    """
    end_undo_offer(request, crawler_id)
    offer = {
        "crawler": crawler_id,
        "path": page.partition("?")[0],
        "said": said,
        "action": action,
        "fields": list(fields.items()),
        "is_answer": is_answer,
        "until": (now() + TIME_TO_UNDO).timestamp(),
    }
    request.session["undo_offers"] = [offer, *request.session["undo_offers"]]
    return redirect(page)


def offer_for_edit(request: HttpRequest, page: str, said: str, edit: Edit, is_answer: bool = False) -> HttpResponse:
    action = reverse("undo-edit", args=[edit.crawler_id, edit.pk])
    return offer_undo(request, page, said, action, {}, edit.crawler_id, is_answer)


def end_undo_offer(request: HttpRequest, crawler_id: int | None = None) -> dict[str, Any]:
    """Take back the offer for a crawler, and return it. Those that have expired go too."""
    offers = [offer for offer in request.session.get("undo_offers", []) if now().timestamp() < offer["until"]]
    request.session["undo_offers"] = [offer for offer in offers if offer["crawler"] != crawler_id]
    return next((offer for offer in offers if offer["crawler"] == crawler_id), {})


@require_POST
def undo(request: HttpRequest, crawler_id: int, edit_id: int) -> HttpResponse:
    crawler = get_object_or_404(Crawler, pk=crawler_id)
    is_answer = end_undo_offer(request, crawler_id).get("is_answer")
    try:
        edit = edits.undo(crawler.pk, edit_id)
    except FieldmarkError as error:
        messages.error(request, str(error))
    else:
        if is_answer:
            messages.success(request, "The answer is taken back.")
        elif edit.is_finished:
            messages.success(request, "That is undone, and the records are as they were.")
        else:
            messages.success(request, "That is undone, and the records are being put back.")
    return redirect(way_back(request, crawler.get_absolute_url()))


@never_cache
@shows_progress
def trust(request: HttpRequest, crawler_id: int) -> HttpResponse:
    crawler = get_object_or_404(Crawler, pk=crawler_id)
    if crawler.is_site:
        raise Http404
    result = _make_or_preview(request, edits.Proposal(crawler, version=None))
    if isinstance(result, Edit):
        said = f"“{crawler.name}” takes the source as it is."
        return offer_for_edit(request, way_back(request, crawler.get_absolute_url()), said, result)
    return render(request, "editing/trust.html", {"crawler": crawler} | outlook_context(request, result))


def versions(request: HttpRequest, crawler_id: int) -> HttpResponse:
    crawler = get_object_or_404(Crawler, pk=crawler_id)
    page = page_of(request, crawler.versions.only("crawler", "number", "origin", "created_at").order_by("-number"))
    return render(request, "editing/versions.html", {"crawler": crawler, "page": page})


@shows_progress
def compare(request: HttpRequest, crawler_id: int, number: int) -> HttpResponse:
    crawler = get_object_or_404(Crawler, pk=crawler_id)
    older = get_object_or_404(crawler.versions, number=number)
    result = _make_or_preview(request, edits.propose_restoring(crawler, older))
    if isinstance(result, Edit):
        said = f"Version {number} is in use again."
        if result.is_finished:
            said = f"Version {number} is in use again, and the stored rows have been read with it."
        return offer_for_edit(request, reverse("versions", args=[crawler_id]), said, result)
    context = {"crawler": crawler, "older": older, "difference": comparing.compare(older, crawler.version)}
    return render(request, "editing/version.html", context | outlook_context(request, result) | {"under": "versions"})


@shows_progress
def save(request: HttpRequest, draft_id: UUID) -> HttpResponse:
    draft = Draft.objects.filter(pk=draft_id).first()
    if draft is None:
        return redirect("mark", draft_id)
    try:
        if draft.crawler:
            return _save_changes(request, draft)
        return _save_as_new(request, draft)
    except FieldmarkError as error:
        messages.error(request, str(error))
        return redirect(draft)


def _save_as_new(request: HttpRequest, draft: Draft) -> HttpResponse:
    entry = QueuedSource.objects.filter(draft=draft).first()
    proposed = saving.proposed_settings(draft)
    is_as_proposed = "as_proposed" in request.POST
    answers = None
    if request.POST and not is_as_proposed:
        answers = request.POST
    form = CrawlerForm(answers, draft.source, name=proposed.name)
    if entry:
        form.carry_over(entry)
    has_other_marks = request.POST.get("seen") not in (None, saving.fingerprint(draft))
    if (is_as_proposed or form.is_valid()) and not has_other_marks:
        acceptance = entry and queue.Acceptance.of(entry)
        crawler = saving.save_as_new(draft, proposed if is_as_proposed else form.settings())
        if acceptance:
            return go_on_after(request, replace(acceptance, name=crawler.name))
        messages.success(request, f"Saved. From now on it checks the source {crawler.schedule}.")
        return redirect(crawler)
    context = outlook_context(request, saving.preview_as_new(draft))
    context |= {"draft": draft, "form": form, "is_shown_again": has_other_marks}
    context["has_marks"] = draft.training_set.has_list_marks or bool(draft.training_set.sample.fields)
    return render(request, "editing/save_new.html", context)


def _save_changes(request: HttpRequest, draft: Draft) -> HttpResponse:
    latest = drafts.catch_up(draft)
    is_as_it_was = latest.marks == draft.marks and latest.since == draft.since
    proposal = saving.as_proposal(latest)
    result = _make_or_preview(request, proposal, may_make=is_as_it_was)
    if isinstance(result, Edit):
        page = draft.return_to or proposal.crawler.get_absolute_url()
        return offer_for_edit(request, page, "The marks are saved.", result)
    return render(request, "editing/save_changes.html", {"draft": latest} | outlook_context(request, result))


def fields(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return render(request, "editing/fields.html", {"fields": list_field_names()})
    old = request.POST.get("old", "")
    new = request.POST.get("new", "").strip()
    having = _crawlers_with(old)
    is_undoing = "only" in request.POST
    if is_undoing:
        having &= set(parse_ids(request.POST["only"].split()))
    records = Crawler.objects.filter(pk__in=having).aggregate(count=Sum("record_count", default=0))["count"]
    try:
        check_field_name(new)
        if records > FEW_RECORDS and "asks_first" in request.POST:
            context = {"old": old, "new": new, "records": records, "crawlers": len(having)}
            return render(request, "editing/rename.html", context)
        renamed, refusals = field_names.rename_everywhere(old, new, among=having)
    except FieldmarkError as error:
        messages.error(request, str(error))
        return redirect("fields")
    if refusals:
        reasons = " ".join(refusals[:SHOWN_REFUSALS])
        messages.error(request, f"It keeps its name in {counted(len(refusals), 'crawler')}. {reasons}")
    said = f"“{old}” is now “{new}” in {counted(renamed, 'crawler')}."
    if renamed and is_undoing:
        end_undo_offer(request)
        messages.success(request, said)
    elif renamed:
        back = {"old": new, "new": old, "only": " ".join(map(str, having - _crawlers_with(old)))}
        return offer_undo(request, reverse("fields"), said, reverse("fields"), back)
    return redirect("fields")


def _crawlers_with(name: str) -> set[int]:
    return {pk for field in list_field_names() if field.name == name for pk in field.crawler_ids}
