from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from webapp.forms.upkeep import ReserveForm
from webapp.models import Crawler
from webapp.models.alerts import Disk
from webapp.services.captures import disk, disk_use, expiry
from webapp.views.access import administrators_only
from webapp.views.paging import page_of

PAGE_SIZE = 100
MEASURING_SECONDS = 0.2


def storage(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        return _set_reserve(request)
    return _page(request, ReserveForm(initial={"reserve_mb": Disk.get().reserve_mb}))


@administrators_only
def _set_reserve(request: HttpRequest) -> HttpResponse:
    form = ReserveForm(request.POST)
    if not form.is_valid():
        return _page(request, form)
    disk.set_reserve(form.cleaned_data["reserve_mb"])
    messages.success(request, "The limit is saved.")
    return redirect("storage")


def _page(request: HttpRequest, form: ReserveForm) -> HttpResponse:
    disk_use.refresh(MEASURING_SECONDS)
    context = {
        "form": form,
        "space": disk.space(),
        "page": page_of(request, disk_use.largest_first(), PAGE_SIZE),
        "unmeasured": Crawler.objects.filter(disk_use=None).count(),
        "days": expiry.LOGS_KEPT_FOR.days,
        "latest_runs": expiry.LATEST_RUNS_KEPT,
    }
    return render(request, "settings/storage.html", context)
