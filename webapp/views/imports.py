"""Adding many sources, or definitions, at once."""

from dataclasses import dataclass, field

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize

from crawlers import FieldmarkError
from crawlers.definition import MAX_BYTES, parse_definition
from crawlers.source_lists import is_definition, read_list
from webapp.forms.bulk import ImportForm
from webapp.services.managing import defined, queue

# Each definition fetches its source while the person waits.
MOST_FILES = 20


@dataclass(slots=True)
class Report:
    added: list[defined.Added] = field(default_factory=list)
    queued: int = 0
    sites: int = 0
    # Where, and why.
    problems: list[tuple[str, str]] = field(default_factory=list)


def add_many(request: HttpRequest) -> HttpResponse:
    form = ImportForm(request.POST or None, request.FILES or None, label_suffix="")
    files, report = request.FILES.getlist("uploads"), Report()
    if len(files) > MOST_FILES:
        form.add_error("uploads", f"Choose at most {MOST_FILES} files at a time.")
    if form.is_valid():
        for file in files:
            _take_in(file.read(MAX_BYTES + 1), file.name or "", form.choices(), report)
        if (pasted := form.cleaned_data["pasted"]).strip():
            # With the mark that says it is UTF-8.
            _take_in(pasted.encode("utf-8-sig"), "", form.choices(), report)
        if not report.problems:
            return _lead_on(request, report)
    return render(request, "imports/add_many.html", {"form": form, "report": report})


def _take_in(data: bytes, file_name: str, choices: queue.Choices, report: Report) -> None:
    try:
        if is_definition(data, file_name):
            report.added.append(defined.add(parse_definition(data), with_further_pages=False))
            return
        receipt = queue.enqueue(read_list(data, file_name), choices)
    except FieldmarkError as error:
        report.problems.append((file_name or "The pasted text", str(error)))
    else:
        report.queued += len(receipt.queued)
        report.sites += len(receipt.sites)
        place = f"{file_name}, line" if file_name else "Line"
        report.problems += [(f"{place} {unusable.line}", unusable.reason) for unusable in receipt.unusable]


def _lead_on(request: HttpRequest, report: Report) -> HttpResponse:
    for added in report.added:
        messages.success(request, f"Added {added.crawler.name}: {added.message}")
    if report.sites:
        messages.success(request, f"Added {report.sites:,} news site{pluralize(report.sites)}. Crawling starts now.")
    if report.queued:
        messages.success(request, f"Put {report.queued:,} source{pluralize(report.queued)} in the queue.")
        return redirect("queue")
    return redirect(report.added[0].crawler if len(report.added) == 1 else "home")
