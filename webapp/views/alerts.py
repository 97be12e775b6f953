from django.contrib import messages
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from webapp.forms.alerts import ReceiverForm
from webapp.models.alerts import Alert, Receiver
from webapp.services.alerts import alerts, incidents, notifier
from webapp.views.common import administrators_only

RECENT = 20


@administrators_only
def receivers(request: HttpRequest) -> HttpResponse:
    form = ReceiverForm(request.POST or None)
    if form.is_valid():
        incidents.add_receiver(form.receiver)
        messages.success(request, f"“{form.receiver.name}” is added. Send a test to see that alerts arrive.")
        return redirect("alerts")
    listed = Receiver.objects.defer("address").annotate(waiting=Count("alerts", filter=Q(alerts__state="waiting")))
    recent = Alert.objects.order_by("-pk").values("title", "state", "created_at", "receiver__name")[:RECENT]
    return render(
        request, "installation/alerts.html", {"form": form, "receivers": listed.order_by("pk"), "recent": recent}
    )


@require_POST
@administrators_only
def send_test(request: HttpRequest, receiver_id: int) -> HttpResponse:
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
def remove(request: HttpRequest, receiver_id: int) -> HttpResponse:
    receiver = get_object_or_404(Receiver, pk=receiver_id)
    receiver.delete()
    messages.success(request, f"“{receiver.name}” gets no more alerts.")
    return redirect("alerts")
