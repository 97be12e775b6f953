"""The list of collections, the screen on which one is built, its Alerts tab, and removing one."""

from typing import Any, NamedTuple

from django.contrib import messages
from django.db.models import Count, Q
from django.db.models.functions import Lower
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.timezone import now

from crawlers import FieldmarkError
from crawlers.collections import filtering
from crawlers.date_wording import moment_in_words
from crawlers.values.locales import load_time_zone
from webapp.batching import REQUEST_SECONDS
from webapp.forms.collection_alerts import CollectionAlertsForm
from webapp.forms.collections import CollectionForm
from webapp.models import Crawler, Tag, Workspace
from webapp.models.alerts import CollectionWatch, Receiver
from webapp.models.collections import Collection
from webapp.models.topics import Topic
from webapp.services.alerts import collection_alerts
from webapp.services.collections import browsing, collections, preview, updating
from webapp.services.collections.sources import Coverage
from webapp.services.topics import topics
from webapp.wording import counted

# In the session, since the ids of thousands of crawlers are too long for an address.
TICKED_KEY = "crawlers-to-collect"
LEFT_OUT_WORDS = browsing.LEFT_OUT | {preview.UNDATED: "without a date", filtering.MERGED: "merged"}


class SourceChoice(NamedTuple):
    value: int | str
    name: str
    size: str
    is_ticked: bool


def list_collections(request: HttpRequest) -> HttpResponse:
    found = Collection.objects.annotate(crawler_count=Count("crawlers", filter=Q(crawlers__is_removed=False)))
    found = found.prefetch_related("topics").order_by(Lower("name"))
    return render(request, "collections/list.html", {"collections": found, "has_crawlers": Crawler.objects.exists()})


def build(request: HttpRequest, collection_id: int | None = None) -> HttpResponse:
    collection = None
    if collection_id is not None:
        collection = get_object_or_404(Collection, pk=collection_id)
    if request.method == "POST" and "HX-Request" in request.headers:
        return _show_result(request, collection)
    if request.method == "POST":
        return _save(request, collection)
    if collection:
        return _draw(request, collection, CollectionForm.for_saved(collection))
    chosen = request.GET.copy()
    if "ticked" in chosen:
        chosen.setlist("crawlers", request.session.get(TICKED_KEY, []))
    return _draw(request, None, CollectionForm.for_new(chosen))


def _save(request: HttpRequest, collection: Collection | None) -> HttpResponse:
    form = CollectionForm(request.POST, collection)
    if collection and request.POST.get("revision") != _revision_of(collection):
        return _draw(request, collection, form, is_overtaken=True)
    if not form.has_sources:
        return _draw(request, collection, form, refusals=["Tick at least one source."])
    if form.problems:
        return _draw(request, collection, form, refusals=form.problems)
    try:
        saved = collections.save(form.cleaned_name(), form.coverage, form.view, collection)
    except FieldmarkError as error:
        return _draw(request, collection, form, refusals=[str(error)])
    updating.catch_up(saved, REQUEST_SECONDS)
    messages.success(request, f"Saved “{saved.name}”.")
    return redirect(saved)


def _draw(request: HttpRequest, collection: Collection | None, form: CollectionForm, **context: Any) -> HttpResponse:
    context |= {"collection": collection, "form": form, "source_kinds": _source_kinds(form.coverage)}
    if collection:
        return render(request, "collections/building/edit.html", context | {"revision": _revision_of(collection)})
    return render(request, "collections/building/new.html", context)


def _revision_of(collection: Collection) -> str:
    """Publishing counts as a change, so that nobody saves a public collection believing it to be private."""
    if collection.secret:
        return f"{collection.revision}-public"
    return str(collection.revision)


def _source_kinds(coverage: Coverage) -> list[dict[str, Any]]:
    """List what can be ticked. A ticked tag is there even while no crawler has it."""
    tagged = Tag.objects.annotate(count=Count("crawlers", filter=Q(crawlers__is_removed=False)))
    tag_sizes = dict.fromkeys(coverage.tags, 0) | dict(tagged.values_list("name", "count"))
    tags = [(name, name, counted(count, "crawler")) for name, count in tag_sizes.items()]
    filed = [(topic, topics.filed(topic).count()) for topic in Topic.objects.all()]
    all_topics = [(topic.pk, topic.name, counted(count, "record")) for topic, count in filed]
    sizes = Crawler.objects.values_list("pk", "name", "record_count")
    crawlers = [(pk, name, counted(count, "record")) for pk, name, count in sizes]
    kinds = []
    for name, help, found in (
        ("tags", "also bring crawlers that get them later", tags),
        ("topics", "", all_topics),
        ("crawlers", "", crawlers),
    ):
        ticked = set(getattr(coverage, name))
        choices = [SourceChoice(value, label, size, value in ticked) for value, label, size in found]
        choices.sort(key=lambda choice: (not choice.is_ticked, choice.name.casefold()))
        kinds.append({"name": name, "label": name.capitalize(), "help": help, "choices": choices})
    return kinds


def _show_result(request: HttpRequest, collection: Collection | None) -> HttpResponse:
    """Answer a change on the screen with the live result, and with the inputs if there are other ones now."""
    form = CollectionForm(request.POST, collection)
    context: dict[str, Any] = {"form": form, "is_redrawn": form.shape != request.POST.get("shape")}
    if not form.problems:
        result = preview.preview(form.collection_sources(), collection, now())
        context |= {
            "result": result,
            "left_out": [
                (result.left_out[why], words) for why, words in LEFT_OUT_WORDS.items() if result.left_out[why]
            ],
            "columns": form.columns.chosen_by_key,
        }
    return render(request, "collections/building/result.html", context)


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


def remove(request: HttpRequest, collection_id: int) -> HttpResponse:
    collection = get_object_or_404(Collection, pk=collection_id)
    if request.method == "POST":
        collections.remove(collection)
        messages.success(request, f"Removed “{collection.name}”.")
        return redirect("collections")
    return render(request, "collections/remove.html", {"collection": collection})
