"""Uploading ARC and WARC files, and what became of them."""

from typing import Any

from django.contrib import messages
from django.db.models import Exists, OuterRef
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from crawlers import FieldmarkError
from webapp.batching import work_off
from webapp.forms.captures import UploadForm
from webapp.models.archives import ArchiveFile, Upload
from webapp.services.archives import removal, reports, uploads
from webapp.services.archives.importing import PIECE_BYTES
from webapp.views.access import failure
from webapp.views.common import page_of

PAGE_SIZE = 25
# The crawler application removes the rest.
REMOVING_SECONDS = 1.0


@require_safe
def list_archives(request: HttpRequest) -> HttpResponse:
    newest_first = ArchiveFile.objects.annotate(is_uploaded=Exists(Upload.objects.filter(archive=OuterRef("pk"))))
    page = page_of(request, newest_first.order_by("-pk"), PAGE_SIZE)
    context = {
        "page": page,
        "imports": [_described(archive) for archive in page],
        "arriving": uploads.arriving().order_by("-pk")[:PAGE_SIZE],
        "is_busy": any(archive.state != ArchiveFile.State.DONE for archive in page),
        "needs_crawler": any(each.is_uploaded or each.state == ArchiveFile.State.REMOVING for each in page),
        "piece_bytes": PIECE_BYTES,
        "max_gb": uploads.MAX_GB,
    }
    return render(request, "archives/list.html", context)


def _described(archive: ArchiveFile) -> dict[str, Any]:
    has_failed = archive.state == ArchiveFile.State.DONE and not archive.records
    summary = reports.summary(archive)
    if has_failed:
        summary = reports.NO_RECORD
    return {"archive": archive, "has_failed": has_failed, "summary": summary, "remarks": reports.remarks(archive)}


@require_POST
def upload_whole(request: HttpRequest) -> HttpResponse:
    """Take the files of a browser without JavaScript."""
    files = request.FILES.getlist("files")
    if not files:
        messages.error(request, "No file arrived. Choose an ARC or WARC file.")
    for file in files:
        try:
            is_known = uploads.receive_whole(file.name or "", file.size or 0, file)
        except FieldmarkError as error:
            messages.error(request, f"{file.name}: {error}")
            continue
        if is_known:
            messages.success(request, f"{file.name} was here already.")
        else:
            messages.success(request, f"{file.name} is uploaded.")
    return redirect("archives")


@require_POST
def start_upload(request: HttpRequest) -> HttpResponse:
    form = UploadForm(request.POST)
    if not form.is_valid():
        return failure(400, "The file's name or size did not arrive. Choose it again.")
    try:
        return JsonResponse({"id": uploads.start(**form.cleaned_data).pk})
    except FieldmarkError as error:
        return failure(400, str(error))


@require_POST
def receive_piece(request: HttpRequest, upload_id: int, number: int) -> HttpResponse:
    try:
        is_known = uploads.receive(upload_id, number, request.read(PIECE_BYTES + 1))
    except FieldmarkError as error:
        return failure(400, str(error))
    return JsonResponse({"is_known": is_known})


@require_POST
def cancel_upload(request: HttpRequest, upload_id: int) -> HttpResponse:
    uploads.cancel(upload_id)
    return redirect("archives")


@require_POST
def remove(request: HttpRequest, archive_id: int) -> HttpResponse:
    archive = get_object_or_404(ArchiveFile, pk=archive_id)
    removal.mark(archive.pk)
    work_off(removal.remove_some, REMOVING_SECONDS)
    if ArchiveFile.objects.filter(pk=archive_id).exists():
        messages.success(request, f"{archive.name} is being removed.")
    else:
        messages.success(request, f"{archive.name} is removed.")
    return redirect("archives")
