from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from crawlers import FieldmarkError
from webapp.forms.crawlers import CrawlerForm
from webapp.models import Draft
from webapp.models.queue import QueuedSource
from webapp.services.crawlers import crawlers, edits
from webapp.services.marking import drafts, queue
from webapp.views import undoing
from webapp.views.adding import open_queued
from webapp.views.asking import outlook_context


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
    return render(request, "imports/save_queued.html" if following else "marking/save_new.html", context)


def _save_changes(request: HttpRequest, draft: Draft) -> HttpResponse:
    latest = drafts.catch_up(draft)
    is_as_it_was = (latest.teaching, latest.since) == (draft.teaching, draft.since)
    if request.method == "POST" and is_as_it_was:
        try:
            made = drafts.save_changes(latest, request.POST.get("seen", ""))
        except edits.NeedsLook as unseen:
            outlook = unseen.outlook
        else:
            page = draft.return_to or made.edit.crawler.get_absolute_url()
            return undoing.offer_for_edit(request, page, "The marks are saved.", made)
    else:
        outlook = edits.preview(drafts.as_proposal(latest))
    return render(request, "marking/save_changes.html", {"draft": latest} | outlook_context(request, outlook))
