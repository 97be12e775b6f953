"""The whole installation: its time zone, storage and alerts, and the addresses that monitor it."""

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.db.models import Count, Q
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.crypto import constant_time_compare
from django.views.decorators.http import require_POST

from webapp.database import lock_and_delete
from webapp.forms.installation import ReceiverForm, ReserveForm, WorkspaceForm
from webapp.models import Crawler, Workspace
from webapp.models.alerts import Alert, Receiver
from webapp.models.workspace import Disk
from webapp.services.alerts import alerts, incidents, notifier
from webapp.services.captures import disk, retention
from webapp.services.crawlers import crawlers
from webapp.time_zones import find_zones
from webapp.views.access import administrators_only, bearer_token, endpoint, failure
from webapp.views.common import page_of

METRICS_TYPE = "text/plain; version=0.0.4; charset=utf-8"
PAGE_SIZE = 100
MEASURING_SECONDS = 0.2
RECENT_ALERTS = 20
MOST_ZONES = 40


def workspace_settings(request: HttpRequest) -> HttpResponse:
    form = WorkspaceForm(request.POST or None, initial={"timezone": Workspace.get().timezone})
    if form.is_valid():
        crawlers.set_workspace_time_zone(form.cleaned_data["timezone"])
        messages.success(request, "The settings are saved.")
        return redirect("settings")
    return render(request, "installation/general.html", {"form": form})


def time_zones(request: HttpRequest) -> HttpResponse:
    found = find_zones(request.GET.get("typed", ""))
    return render(request, "parts/time_zone_options.html", {"zones": found[:MOST_ZONES]})


def storage(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        return _set_reserve(request)
    return _storage_page(request, ReserveForm(initial={"reserve_mb": Disk.get().reserve_mb}))


@administrators_only
def _set_reserve(request: HttpRequest) -> HttpResponse:
    form = ReserveForm(request.POST)
    if not form.is_valid():
        return _storage_page(request, form)
    disk.set_reserve(form.cleaned_data["reserve_mb"])
    messages.success(request, "The limit is saved.")
    return redirect("storage")


def _storage_page(request: HttpRequest, form: ReserveForm) -> HttpResponse:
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


@administrators_only
def list_receivers(request: HttpRequest) -> HttpResponse:
    form = ReceiverForm(request.POST or None)
    if form.is_valid():
        incidents.add_receiver(form.receiver)
        messages.success(request, f"“{form.receiver.name}” is added. Send a test to see that alerts arrive.")
        return redirect("alerts")
    listed = Receiver.objects.defer("address").annotate(waiting=Count("alerts", filter=Q(alerts__state="waiting")))
    recent = Alert.objects.order_by("-pk").values("title", "state", "created_at", "receiver__name")[:RECENT_ALERTS]
    return render(
        request, "installation/alerts.html", {"form": form, "receivers": listed.order_by("pk"), "recent": recent}
    )


@require_POST
@administrators_only
def send_test_alert(request: HttpRequest, receiver_id: int) -> HttpResponse:
    receiver = get_object_or_404(Receiver, pk=receiver_id)
    try:
        alerts.send_test(receiver)
    except notifier.NotSent as error:
        messages.error(request, f"The test to “{receiver.name}” was not sent. {error}")
    else:
        messages.success(request, f"The test to “{receiver.name}” was sent and accepted. Check that it has arrived.")
    return redirect("alerts")


@require_POST
@administrators_only
def remove_receiver(request: HttpRequest, receiver_id: int) -> HttpResponse:
    receiver = get_object_or_404(Receiver, pk=receiver_id)
    lock_and_delete(Receiver.objects.filter(pk=receiver.pk))
    messages.success(request, f"“{receiver.name}” gets no more alerts.")
    return redirect("alerts")


@login_not_required
def health(request: HttpRequest) -> HttpResponse:
    return HttpResponse("ok\n", content_type="text/plain")


@endpoint("GET", "HEAD", needs_token=False)
def metrics_page(request: HttpRequest) -> HttpResponse:
    """Give metrics for a token of their own, since an API token would let the scraper read records and start runs."""
    if not settings.METRICS_TOKEN:
        raise Http404("Metrics are off. To turn them on, set FIELDMARK_METRICS_TOKEN.")
    if not constant_time_compare(bearer_token(request) or "", settings.METRICS_TOKEN):
        advice = "Send the value of FIELDMARK_METRICS_TOKEN in the header “Authorization: Bearer TOKEN”."
        return failure(401, advice, {"WWW-Authenticate": "Bearer"})
    from webapp.services.installation import metrics  # Most installations never need its library.

    return HttpResponse(metrics.exposition(), METRICS_TYPE)
