"""Adding one source or many, and the example venue."""

from collections.abc import Iterator

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from crawlers import FieldmarkError
from crawlers.definition_file import MAX_BYTES
from crawlers.source_lists import addresses_in
from crawlers.sources import Source
from crawlers.sources.sign_in.account import SignInError, SignInNeeded
from webapp.forms.crawlers import AddressForm, ImportForm
from webapp.models import Crawler
from webapp.services.crawlers import access, crawlers
from webapp.services.crawlers.importing import ImportReport, import_files
from webapp.services.marking import drafts, queue
from webapp.services.sites import sites
from webapp.services.sources import example, sessions
from webapp.views.access import account_of
from webapp.wording import counted


def add(request: HttpRequest) -> HttpResponse:
    addresses = addresses_in(request.POST.get("url", ""))
    if len(addresses) > 1:
        many = ImportForm(None, None, account_of(request))
        many.initial["pasted"] = "\n".join(addresses)
        return render(request, "adding/add_many.html", {"form": many})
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
        report = import_files(_given_files(form), form.choices())
        for warning in report.warnings:
            messages.warning(request, warning)
        if not report.problems:
            return _report_import(request, report)
    return render(request, "adding/add_many.html", {"form": form, "report": report})


def _given_files(form: ImportForm) -> Iterator[tuple[str, bytes]]:
    for file in form.chosen_files():
        yield file.name or "", file.read(MAX_BYTES + 1)
    pasted = form.cleaned_data["pasted"]
    if pasted.strip():
        # With the mark that says it is UTF-8.
        yield "", pasted.encode("utf-8-sig")


def _report_import(request: HttpRequest, report: ImportReport) -> HttpResponse:
    for added in report.added:
        messages.success(request, f"Added {added.crawler.name}: {added.message}")
    for collection in report.collections:
        messages.success(request, f"Added the collection {collection.name}. It is private until you publish it.")
    if report.sites:
        messages.success(request, f"Added {counted(report.sites, 'news site')}. Crawling starts now.")
    if report.queued:
        messages.success(request, f"Put {counted(report.queued, 'source')} in the queue.")
        return redirect("queue")
    if len(report.collections) == 1:
        return redirect(report.collections[0])
    if len(report.added) == 1:
        return redirect(report.added[0].crawler)
    return redirect("home")
