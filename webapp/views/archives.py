"""Uploading ARC and WARC files, and what became of them."""

import time
from typing import Any

from django.contrib import messages
from django.db.models import Exists, OuterRef
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from crawlers import FieldmarkError
from webapp.forms.archives import UploadForm
from webapp.models.archives import ArchiveFile, Upload
from webapp.services.archives import removal, reports, uploads
from webapp.services.archives.importing import PIECE_BYTES
from webapp.views.common import page_of

PAGE_SIZE = 25
# The crawler application removes the rest.
REMOVING_SECONDS = 1.0


@require_safe
def archives(request: HttpRequest) -> HttpResponse:
    newest_first = ArchiveFile.objects.annotate(is_uploaded=Exists(Upload.objects.filter(archive=OuterRef("pk"))))
    page = page_of(request, newest_first.order_by("-pk"), PAGE_SIZE)
    context = {
        "page": page,
        "imports": [_described(archive) for archive in page],
        "arriving": Upload.objects.filter(archive=None).order_by("-pk")[:PAGE_SIZE],
        "is_busy": any(archive.state != ArchiveFile.State.DONE for archive in page),
        "needs_crawler": any(each.is_uploaded or each.state == ArchiveFile.State.REMOVING for each in page),
        "piece_bytes": PIECE_BYTES,
        "max_gb": uploads.MAX_GB,
    }
    return render(request, "archives/list.html", context)


def _described(archive: ArchiveFile) -> dict[str, Any]:
    has_failed = archive.state == ArchiveFile.State.DONE and not archive.records
    summary = reports.NO_RECORD if has_failed else reports.summary(archive)
    return {"archive": archive, "has_failed": has_failed, "summary": summary, "remarks": reports.remarks(archive)}


@require_POST
def upload_whole(request: HttpRequest) -> HttpResponse:
    """For a browser without JavaScript."""
    if not (files := request.FILES.getlist("files")):
        messages.error(request, "No file arrived. Choose an ARC or WARC file.")
    for file in files:
        try:
            is_known = uploads.receive_whole(file.name or "", file.size or 0, file)
        except FieldmarkError as error:
            messages.error(request, f"{file.name}: {error}")
        else:
            messages.success(request, f"{file.name} {'was here already' if is_known else 'is uploaded'}.")
    return redirect("archives")


@require_POST
def start_upload(request: HttpRequest) -> HttpResponse:
    form = UploadForm(request.POST)
    try:
        if not form.is_valid():
            raise FieldmarkError("The file's name or size did not arrive. Choose it again.")
        return JsonResponse({"id": uploads.start(**form.cleaned_data).pk})
    except FieldmarkError as error:
        return JsonResponse({"error": str(error)}, status=400)


@require_POST
def receive_piece(request: HttpRequest, upload_id: int, number: int) -> HttpResponse:
    try:
        is_known = uploads.receive(upload_id, number, request.read(PIECE_BYTES + 1))
    except FieldmarkError as error:
        return JsonResponse({"error": str(error)}, status=400)
    return JsonResponse({"is_known": is_known})


@require_POST
def cancel_upload(request: HttpRequest, upload_id: int) -> HttpResponse:
    Upload.objects.filter(pk=upload_id, archive=None).delete()
    return redirect("archives")


@require_POST
def remove(request: HttpRequest, archive_id: int) -> HttpResponse:
    archive, deadline = get_object_or_404(ArchiveFile, pk=archive_id), time.monotonic() + REMOVING_SECONDS
    removal.mark(archive.pk)
    while (is_left := removal.remove_some()) and time.monotonic() < deadline:
        pass
    messages.success(request, f"{archive.name} is {'being ' if is_left else ''}removed.")
    return redirect("archives")
