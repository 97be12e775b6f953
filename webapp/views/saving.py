from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from crawlers import FieldmarkError
from webapp.forms.crawlers import CrawlerForm
from webapp.models import Crawler, Draft
from webapp.models.queue import QueuedSource
from webapp.services.managing import crawlers, queue
from webapp.services.teaching import drafts
from webapp.services.teaching.fields import colours
from webapp.services.upkeep import rereading
from webapp.views.queue import go_marking


def save(request: HttpRequest, draft_id: UUID) -> HttpResponse:
    draft = Draft.objects.filter(pk=draft_id).first()
    if draft is None:
        return redirect("mark", draft_id)
    try:
        return _save_changes(request, draft, draft.crawler) if draft.crawler else _save_as_new(request, draft)
    except FieldmarkError as error:
        messages.error(request, str(error))
        return redirect(draft)


def _save_as_new(request: HttpRequest, draft: Draft) -> HttpResponse:
    entry = QueuedSource.objects.filter(draft=draft).first()
    name = crawlers.free_name(entry.name) if entry and entry.name else crawlers.name_for(draft.title, draft.url)
    form, following = CrawlerForm(request.POST or None, draft.url, name=name), entry and queue.next_to_mark(entry)
    if entry:
        form.carry_over(entry)
    if form.is_valid():
        crawler = queue.save_marked(draft, form.settings())
        if following:
            messages.success(request, f"Saved {crawler.name}. Next is {following.name or following.source}.")
            return go_marking(request, following)
        messages.success(request, f"Saved. From now on it checks the source {crawler.schedule}.")
        return redirect(crawler)
    context = {"draft": draft, "form": form, "result": drafts.first_result(draft), "following": following}
    context["has_marks"] = draft.lesson.has_list_marks or bool(draft.lesson.sample.fields)
    return render(request, "imports/save_queued.html" if following else "marking/save_new.html", context)


def _save_changes(request: HttpRequest, draft: Draft, crawler: Crawler) -> HttpResponse:
    if request.method == "POST":
        drafts.save_changes(draft, crawler)
        messages.success(request, "The marks are saved, and the stored rows have been read again.")
        return redirect(draft.return_to or crawler)
    version = drafts.as_version(draft, crawler)
    names = list({**version.extractor.all_types, **dict(crawler.version.fields)})
    context = {"draft": draft, "outlook": rereading.preview(crawler, version), "columns": names}
    return render(request, "marking/save_changes.html", {**context, "colours": colours([*draft.lesson.types, *names])})
