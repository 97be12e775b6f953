"""Asks before an answer in Review, or "Nothing is wrong", changes many records."""

from collections.abc import Mapping
from uuid import UUID

from django.contrib import messages
from django.db.models import Sum
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.timezone import now
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from crawlers import FieldmarkError
from crawlers.patterns.marks import check_field_name
from webapp.forms.crawlers import CrawlerForm
from webapp.forms.fields import parse_ids
from webapp.models import Crawler, Draft, SourceRow
from webapp.models.queue import QueuedSource
from webapp.services import versions as comparing
from webapp.services.crawlers import crawlers, edits
from webapp.services.crawlers.outlook import FEW_RECORDS, Outlook
from webapp.services.marking import drafts, field_names, queue
from webapp.services.marking.fields import colours
from webapp.views import editing
from webapp.views.adding import open_queued
from webapp.views.common import page_of, way_back
from webapp.wording import counted


def outlook_context(request: HttpRequest, outlook: Outlook) -> dict[str, object]:
    """For the templates that show an outlook. It is shown again if what the person agreed to is no longer so."""
    records = [record for shown in outlook.shown for record in (shown.after, shown.before) if record]
    columns = list(dict.fromkeys(name for record in records for name in record.text))
    columns = [name for name in outlook.fields if name in columns] + [n for n in columns if n not in outlook.fields]
    is_shown_again = bool(request.POST.get("seen"))
    return {"outlook": outlook, "columns": columns, "colours": colours(columns), "is_shown_again": is_shown_again}


def make_or_preview(request: HttpRequest, proposal: edits.Proposal) -> edits.Made | Outlook:
    """Make the edit if the person has agreed to what it does. Otherwise give what they have yet to see."""
    if request.method != "POST":
        return edits.preview(proposal)
    try:
        return edits.make(proposal, request.POST.get("seen", ""))
    except edits.NeedsLook as unseen:
        return unseen.outlook


def about_answer(request: HttpRequest, stored: SourceRow, outlook: Outlook) -> HttpResponse:
    """The page's form gives the same answer again."""
    given = [(name, request.POST[name]) for name in ("answer", "field") if name in request.POST]
    context = {
        "crawler": stored.crawler,
        "stored": stored,
        "given": given,
        "back": way_back(request, reverse("review")),
    }
    return render(request, "asking/answer.html", context | outlook_context(request, outlook))


@never_cache
def trust(request: HttpRequest, crawler_id: int) -> HttpResponse:
    crawler = get_object_or_404(Crawler, pk=crawler_id)
    if crawler.is_site:
        raise Http404
    result = make_or_preview(request, edits.Proposal(crawler, version=None))
    if isinstance(result, edits.Made):
        said = f"“{crawler.name}” takes the source as it is."
        return offer_for_edit(request, way_back(request, crawler.get_absolute_url()), said, result)
    return render(request, "asking/trust.html", {"crawler": crawler} | outlook_context(request, result))


# MERGED: Offers to undo what a click has done to many records.


def offer_undo(request: HttpRequest, page: str, said: str, action: str, fields: Mapping[str, str]) -> HttpResponse:
    """Lead to the page, and show there what was done, with a button that posts the fields to `action`.

    Unlike a message it outlives a reload, which a crawler's pages do by themselves after each run.
    """
    until = (now() + edits.TIME_TO_UNDO).timestamp()
    path = page.partition("?")[0]
    request.session["undo"] = {
        "path": path,
        "said": said,
        "action": action,
        "fields": [*fields.items()],
        "until": until,
    }
    return redirect(page)


def offer_for_edit(request: HttpRequest, page: str, said: str, made: edits.Made) -> HttpResponse:
    return offer_undo(request, page, said, reverse("undo-edit", args=[made.edit.crawler_id, made.edit.pk]), {})


def end_undo_offer(request: HttpRequest) -> None:
    request.session.pop("undo", None)


@require_POST
def undo(request: HttpRequest, crawler_id: int, edit_id: int) -> HttpResponse:
    crawler = get_object_or_404(Crawler, pk=crawler_id)
    end_undo_offer(request)
    try:
        edits.undo(crawler.pk, pk=edit_id)
        messages.success(request, "That is undone, and the records are as they were.")
    except FieldmarkError as error:
        messages.error(request, str(error))
    return redirect(way_back(request, crawler.get_absolute_url()))


def versions(request: HttpRequest, crawler_id: int) -> HttpResponse:
    crawler = get_object_or_404(Crawler, pk=crawler_id)
    page = page_of(request, crawler.versions.only("crawler", "number", "origin", "created_at").order_by("-number"))
    return render(request, "crawlers/versions.html", {"crawler": crawler, "page": page})


def compare(request: HttpRequest, crawler_id: int, number: int) -> HttpResponse:
    crawler = get_object_or_404(Crawler, pk=crawler_id)
    older = get_object_or_404(crawler.versions, number=number)
    result = make_or_preview(request, edits.propose_restoring(crawler, older))
    if isinstance(result, edits.Made):
        said = f"Version {number} is in use again, and the stored rows have been read with it."
        return editing.offer_for_edit(request, reverse("versions", args=[crawler_id]), said, result)
    context = {"crawler": crawler, "older": older, "difference": comparing.compare(older, crawler.version)}
    return render(request, "crawlers/version.html", context | outlook_context(request, result) | {"under": "versions"})


def save(request: HttpRequest, draft_id: UUID) -> HttpResponse:
    draft = Draft.objects.filter(pk=draft_id).first()
    if draft is None:
        return redirect("mark", draft_id)
    try:
        return _save_changes(request, draft) if draft.crawler else _save_as_new(request, draft)
    except FieldmarkError as error:
        messages.error(request, str(error))
        return redirect(draft)


def _save_as_new(request: HttpRequest, draft: Draft) -> HttpResponse:
    entry = QueuedSource.objects.filter(draft=draft).first()
    name = crawlers.free_name(entry.name) if entry and entry.name else crawlers.name_for(draft.title, draft.url)
    form, following = CrawlerForm(request.POST or None, draft.url, name=name), entry and queue.next_to_mark(entry)
    if entry:
        form.carry_over(entry)
    has_other_marks = request.POST.get("seen") not in (None, drafts.fingerprint(draft))
    if form.is_valid() and not has_other_marks:
        crawler = queue.save_marked(draft, form.settings())
        if following:
            messages.success(request, f"Saved {crawler.name}. Next is {following.name or following.source}.")
            return open_queued(request, following)
        messages.success(request, f"Saved. From now on it checks the source {crawler.schedule}.")
        return redirect(crawler)
    context = outlook_context(request, drafts.preview_as_new(draft))
    context |= {"draft": draft, "form": form, "following": following, "is_shown_again": has_other_marks}
    context["has_marks"] = draft.training_set.has_list_marks or bool(draft.training_set.sample.fields)
    return render(request, "adding/save_queued.html" if following else "marking/save_new.html", context)


def _save_changes(request: HttpRequest, draft: Draft) -> HttpResponse:
    latest = drafts.catch_up(draft)
    is_as_it_was = (latest.marks, latest.since) == (draft.marks, draft.since)
    if request.method == "POST" and is_as_it_was:
        try:
            made = drafts.save_changes(latest, request.POST.get("seen", ""))
        except edits.NeedsLook as unseen:
            outlook = unseen.outlook
        else:
            page = draft.return_to or made.edit.crawler.get_absolute_url()
            return editing.offer_for_edit(request, page, "The marks are saved.", made)
    else:
        outlook = edits.preview(drafts.as_proposal(latest))
    return render(request, "marking/save_changes.html", {"draft": latest} | outlook_context(request, outlook))


SHOWN_REFUSALS = 5


def fields(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return render(request, "settings/fields.html", {"fields": field_names.list_field_names()})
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
        renamed, refusals = field_names.rename_everywhere(old, new, among=having)
    except FieldmarkError as error:
        messages.error(request, str(error))
        return redirect("fields")
    if refusals:
        reasons = " ".join(refusals[:SHOWN_REFUSALS])
        messages.error(request, f"It keeps its name in {counted(len(refusals), 'crawler')}. {reasons}")
    said = f"“{old}” is now “{new}” in {counted(renamed, 'crawler')}."
    if renamed and is_undoing:
        editing.end_undo_offer(request)
        messages.success(request, said)
    elif renamed:
        back = {"old": new, "new": old, "only": " ".join(map(str, having - _crawlers_with(old)))}
        return editing.offer_undo(request, reverse("fields"), said, reverse("fields"), back)
    return redirect("fields")


def _crawlers_with(name: str) -> set[int]:
    return {pk for field in field_names.list_field_names() if field.name == name for pk in field.crawler_ids}
