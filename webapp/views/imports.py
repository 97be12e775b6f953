"""Adding many sources, or definitions, at once."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from crawlers.definition import MAX_BYTES
from webapp.forms.bulk import ImportForm
from webapp.services.crawlers.importing import Report, take_in
from webapp.wording import counted

# Each definition fetches its source while the person waits.
MOST_FILES = 20


def add_many(request: HttpRequest) -> HttpResponse:
    form = ImportForm(request.POST or None, request.FILES or None)
    files, report = request.FILES.getlist("uploads"), Report()
    if len(files) > MOST_FILES:
        form.add_error("uploads", f"Choose at most {MOST_FILES} files at a time.")
    if form.is_valid():
        for file in files:
            take_in(file.read(MAX_BYTES + 1), file.name or "", form.choices(), report)
        if (pasted := form.cleaned_data["pasted"]).strip():
            # With the mark that says it is UTF-8.
            take_in(pasted.encode("utf-8-sig"), "", form.choices(), report)
        for warning in report.warnings:
            messages.warning(request, warning)
        if not report.problems:
            return _lead_on(request, report)
    return render(request, "imports/add_many.html", {"form": form, "report": report})


def _lead_on(request: HttpRequest, report: Report) -> HttpResponse:
    for added in report.added:
        messages.success(request, f"Added {added.crawler.name}: {added.message}")
    if report.sites:
        messages.success(request, f"Added {counted(report.sites, 'news site')}. Crawling starts now.")
    if report.queued:
        messages.success(request, f"Put {counted(report.queued, 'source')} in the queue.")
        return redirect("queue")
    return redirect(report.added[0].crawler if len(report.added) == 1 else "home")
