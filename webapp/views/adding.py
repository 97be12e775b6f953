"""Adding one source or many, the example venue, and the queue of sources that wait to be marked."""

from django.contrib import messages
from django.db.models import Case, When
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from crawlers import FieldmarkError
from crawlers.definition_file import MAX_BYTES
from crawlers.sources import Source
from crawlers.sources.sign_in.account import SignInError, SignInNeeded
from webapp.forms.crawlers import AddressForm, ImportForm
from webapp.forms.fields import parse_ids
from webapp.models import Crawler
from webapp.models.crawlers import QueuedSource
from webapp.services.crawlers import access, crawlers
from webapp.services.crawlers.importing import ImportReport, import_file
from webapp.services.marking import drafts, queue
from webapp.services.sites import sites
from webapp.services.sources import example, sessions
from webapp.views.access import account_of
from webapp.views.common import page_of
from webapp.wording import counted

PAGE_SIZE = 100


def add(request: HttpRequest) -> HttpResponse:
    form = AddressForm(request.POST or None)
    may_be_excepted = False
    followers = []
    if form.is_valid():
        source = form.source
        followers = crawlers.find_followers(source)
        if followers and not form.is_for_site and request.POST.get("again") != source.shown_url:
            return render(request, "adding/add.html", {"form": form, "followers": followers})
        try:
            if form.is_for_site:
                return redirect(sites.add_address(source.url))
            if "excepted_url" in request.POST:
                source = access.with_robots_exception(source, account_of(request), request.POST["excepted_url"])
            if form.cleaned_data["sign_in_password"]:
                sessions.allow_new_try(source)
            draft = drafts.start(source, may_be_sign_in_page="without_sign_in" in request.POST)
        except FieldmarkError as error:
            _show_refusal(form, error)
            may_be_excepted = not form.is_for_site and access.could_be_excepted(source, error)
        else:
            page_draft_id = request.POST.get("instead_of")
            if page_draft_id:
                queue.hand_over(page_draft_id, draft)
                drafts.discard_if_untouched(page_draft_id)
            return redirect(draft)
    context = {"form": form, "may_be_excepted": may_be_excepted, "followers": followers}
    return render(request, "adding/add.html", context)


def _show_refusal(form: AddressForm, error: FieldmarkError) -> None:
    if isinstance(error, SignInNeeded) and form.is_for_site:
        form.add_error("url", f"{error.site} shows this only after signing in, which Fieldmark does only for a list.")
    elif isinstance(error, SignInNeeded):
        form.ask_for_sign_in(error)
    elif isinstance(error, SignInError):
        form.refuse_sign_in(error)
    else:
        form.add_error("url", str(error))


@require_POST
def try_example(request: HttpRequest) -> HttpResponse:
    return redirect(drafts.start(Source(example.URL)))


@require_POST
def announce(request: HttpRequest, crawler_id: int) -> HttpResponse:
    crawler = get_object_or_404(Crawler, pk=crawler_id, url=example.URL)
    example.announce_more()
    crawlers.run_soon(crawler)
    messages.success(
        request, "The venue has announced two more shows. The next run is brought forward: watch them arrive."
    )
    return redirect(crawler)


def add_many(request: HttpRequest) -> HttpResponse:
    form = ImportForm(request.POST or None, request.FILES or None, account_of(request))
    report = ImportReport()
    if form.is_valid():
        for file in form.chosen_files():
            import_file(file.read(MAX_BYTES + 1), file.name or "", form.choices(), report)
        pasted = form.cleaned_data["pasted"]
        if pasted.strip():
            # With the mark that says it is UTF-8.
            import_file(pasted.encode("utf-8-sig"), "", form.choices(), report)
        for warning in report.warnings:
            messages.warning(request, warning)
        if not report.problems:
            return _report_import(request, report)
    return render(request, "adding/add_many.html", {"form": form, "report": report})


def _report_import(request: HttpRequest, report: ImportReport) -> HttpResponse:
    for added in report.added:
        messages.success(request, f"Added {added.crawler.name}: {added.message}")
    if report.sites:
        messages.success(request, f"Added {counted(report.sites, 'news site')}. Crawling starts now.")
    if report.queued:
        messages.success(request, f"Put {counted(report.queued, 'source')} in the queue.")
        return redirect("queue")
    if len(report.added) == 1:
        return redirect(report.added[0].crawler)
    return redirect("home")


def list_queue(request: HttpRequest) -> HttpResponse:
    entries = QueuedSource.objects.order_by("is_saving", Case(When(error="", then=0), default=1), "pk")
    page = page_of(request, entries, PAGE_SIZE)
    return render(request, "adding/queue.html", {"page": page, "queue": queue.counts()})


@require_POST
def change_queue(request: HttpRequest) -> HttpResponse:
    entries = QueuedSource.objects.all()
    chosen = entries
    if "all" not in request.POST:
        chosen = entries.filter(pk__in=parse_ids(request.POST.getlist("ids")))
    match request.POST.get("action"):
        case "retry":
            queue.save_unmarked(entries.exclude(error=""))
        case _ if not chosen.exists():
            messages.info(request, "Tick one or more sources first.")
        case "save":
            left = chosen.count() - queue.save_unmarked(chosen)
            if left:
                messages.info(request, f"Left {counted(left, 'source')} waiting, since marking has begun there.")
        case "remove":
            count = queue.remove(chosen)
            messages.success(request, f"Removed {counted(count, 'source')} from the queue.")
    return redirect("queue")


@require_POST
def mark_queued(request: HttpRequest, entry_id: int) -> HttpResponse:
    entry = QueuedSource.objects.filter(pk=entry_id).first()
    if entry is None:
        messages.info(request, "That source has been saved or removed already.")
        return redirect("queue")
    return open_queued(request, entry)


def open_queued(request: HttpRequest, entry: QueuedSource) -> HttpResponse:
    try:
        return redirect(queue.open_for_marking(entry))
    except FieldmarkError as error:
        messages.error(request, f"{entry.name or entry.shown_url} could not be opened. {error}")
        return redirect("queue")
