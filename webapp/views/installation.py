from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.crypto import constant_time_compare

from webapp.forms.installation import ReserveForm, WorkspaceForm
from webapp.models import Crawler, Workspace
from webapp.models.alerts import Disk
from webapp.services.captures import disk, retention
from webapp.services.crawlers import crawlers
from webapp.views.api.endpoints import bearer_token, endpoint, failure
from webapp.views.common import administrators_only, page_of


def workspace_settings(request: HttpRequest) -> HttpResponse:
    form = WorkspaceForm(request.POST or None, initial={"timezone": Workspace.get().timezone})
    if form.is_valid():
        crawlers.set_workspace_time_zone(form.cleaned_data["timezone"])
        messages.success(request, "The settings are saved.")
        return redirect("settings")
    return render(request, "installation/general.html", {"form": form})


@login_not_required
def health(request: HttpRequest) -> HttpResponse:
    return HttpResponse("ok\n", content_type="text/plain")


CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"


# Not an API token, which would let the scraper read every record and start runs.
@endpoint("GET", "HEAD", needs_token=False)
def metrics_page(request: HttpRequest) -> HttpResponse:
    if not settings.METRICS_TOKEN:
        raise Http404("Metrics are off. To turn them on, set FIELDMARK_METRICS_TOKEN.")
    if not constant_time_compare(bearer_token(request) or "", settings.METRICS_TOKEN):
        advice = "Send the value of FIELDMARK_METRICS_TOKEN in the header “Authorization: Bearer TOKEN”."
        return failure(401, advice, {"WWW-Authenticate": "Bearer"})
    from webapp.services.installation import metrics  # Most installations never need its library.

    return HttpResponse(metrics.exposition(), CONTENT_TYPE)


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
    disk.measure_outdated_use(MEASURING_SECONDS)
    context = {
        "form": form,
        "space": disk.space(),
        "page": page_of(request, disk.largest_first(), PAGE_SIZE),
        "unmeasured": Crawler.objects.filter(disk_use=None).count(),
        "days": retention.LOGS_KEPT_FOR.days,
        "latest_runs": retention.LATEST_RUNS_KEPT,
    }
    return render(request, "installation/storage.html", context)
