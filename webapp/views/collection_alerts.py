"""A collection's Alerts tab."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from crawlers.date_wording import moment_in_words
from crawlers.values.locales import load_time_zone
from webapp.forms.collection_alerts import CollectionAlertsForm
from webapp.models import Workspace
from webapp.models.alerts import CollectionWatch, Receiver
from webapp.models.collections import Collection
from webapp.services.alerts import collection_alerts


def set_alerts(request: HttpRequest, collection_id: int) -> HttpResponse:
    collection = get_object_or_404(Collection, pk=collection_id)
    watch = CollectionWatch.objects.filter(pk=collection.pk).first()
    zone_name = Workspace.get().timezone
    receivers = Receiver.objects.order_by("pk").values("name", "problem")
    form = CollectionAlertsForm(request.POST or None, watch, zone_name)
    if form.is_valid():
        if form.is_on:
            collection_alerts.switch_on(collection, form.daily_at)
            if receivers:
                messages.success(request, "Saved. Records that enter this collection will be sent.")
            else:
                messages.warning(request, "Saved, but nobody gets alerts yet. Nothing is sent until someone does.")
        else:
            collection_alerts.switch_off(collection)
            messages.success(request, "Saved. This collection sends no alerts.")
        return redirect("collection-alerts", collection.pk)
    context = {"collection": collection, "form": form, "receivers": receivers}
    if watch and watch.daily_at:
        due = collection_alerts.next_digest(watch).astimezone(load_time_zone(zone_name))
        context |= {"next_digest": moment_in_words(due), "untold": collection_alerts.untold_records(watch).count()}
    return render(request, "collections/alerts.html", context)
