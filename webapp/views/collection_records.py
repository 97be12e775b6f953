"""A collection's records, and what people say about which of them are the same: here, and of pairs in Review."""

from itertools import chain
from typing import cast

from django.contrib import messages
from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.text import Truncator
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from crawlers import FieldmarkError
from crawlers.exports.records import title_of
from webapp.batching import REQUEST_SECONDS
from webapp.models.collections import Collection, MergeDecision, MergedRecord
from webapp.services.collections import answers, browsing, comparing, updating
from webapp.services.collections.sources import coverage_of, covered_crawlers, sources_of
from webapp.services.crawlers import overview
from webapp.services.marking.fields import colours
from webapp.services.review import pairs
from webapp.views import editing
from webapp.views.common import USUAL_PAGE_SIZE, page_of, way_back

SOURCES_A_PAGE = 12
DECISIONS_A_PAGE = 20
PAIRS_A_PAGE = 10
LONGEST_TITLE = 80
# Offers to undo are kept by crawler, and none has this id.
ABOUT_MERGING = 0


@never_cache
def list_records(request: HttpRequest, collection_id: int) -> HttpResponse:
    collection = get_object_or_404(Collection, pk=collection_id)
    is_current = updating.catch_up(collection, REQUEST_SECONDS)
    if "HX-Request" in request.headers:
        # The page asks until the work is done.
        return HttpResponseClientRefresh() if is_current else HttpResponse(status=204)
    words = request.GET.get("q", "").strip()
    part = browsing.choose_part(request.GET.get("show", ""))
    orders = browsing.list_orders(collection)
    order = browsing.choose_order(orders, request.GET.get("order", ""))
    tally = browsing.tally(collection, words)
    paginator = Paginator(browsing.select(collection, part, words, order), USUAL_PAGE_SIZE)
    # It would count them again.
    paginator.count = tally.parts[part]
    page = paginator.get_page(request.GET.get("page"))
    stored = MergedRecord.objects.in_bulk(list(page))
    shown = [stored[key].exported for key in page if key in stored]
    # The stored names are behind until an edit has been followed.
    columns = list(dict.fromkeys(chain(collection.column_names, *(record.text for record in shown))))
    crawlers = covered_crawlers(coverage_of(collection))
    context = {
        "collection": collection,
        "is_current": is_current,
        "words": words,
        "part": part,
        "orders": orders,
        "order": order,
        "parts": [(name, label, tally.parts[name]) for name, (label, _) in browsing.PARTS.items()],
        "left_out": [(name, why, tally.parts[name]) for name, why in browsing.LEFT_OUT.items()],
        "tally": tally,
        "page": page,
        "records": list(zip(shown, browsing.stories_behind(shown), strict=True)),
        "columns": columns,
        "colours": colours(columns),
        "has_pictures": any(record.image for record in shown),
        "source_count": crawlers.count(),
        "troubled": overview.by_need(crawlers.filter(overview.STATES["needs"][1])),
        "has_answers": answers.decisions_in(collection).exists(),
    }
    return render(request, "collections/records.html", context)


@never_cache
def show_record(request: HttpRequest, collection_id: int, key: str) -> HttpResponse:
    collection = get_object_or_404(Collection, pk=collection_id)
    is_current = updating.catch_up(collection, REQUEST_SECONDS)
    stored = browsing.record_at(collection, key)
    if stored is None:
        messages.info(request, "That record is not in this collection, or no longer.")
        return redirect(collection)
    if stored.key != key:
        return redirect(_record_address(request, collection, stored.key))
    merged = stored.exported
    sources = sources_of(collection)
    members = sources.read(stored.members.defer("profile"))
    # As in exports: those that still list it come first. One that was withdrawn is named only here.
    keys = dict.fromkeys([*(source.id for source in merged.sources), *members])
    page = page_of(request, [members[key] for key in keys if key in members], SOURCES_A_PAGE)
    words = request.GET.get("q", "").strip()
    context = {
        "collection": collection,
        "under": "collection",
        "is_current": is_current,
        "record": merged,
        "title": title_of(merged),
        "why_left_out": browsing.why_left_out(stored, sources),
        "page": page,
        "fields": comparing.compare_with_merged(sources, merged, list(page)),
        "colours": colours(collection.column_names),
        "words": words,
    }
    if collection.view.merge:
        offered = browsing.offered_to_join(collection, stored, words)
        decisions = answers.decisions_in(collection, about=list(members))[:DECISIONS_A_PAGE]
        context["offered"] = [other.exported for other in offered]
        context["decisions"] = answers.explain(collection, sources, decisions)
    return render(request, "collections/record.html", context)


@never_cache
def list_decisions(request: HttpRequest, collection_id: int) -> HttpResponse:
    collection = get_object_or_404(Collection, pk=collection_id)
    is_current = updating.catch_up(collection, REQUEST_SECONDS)
    page = page_of(request, answers.decisions_in(collection), DECISIONS_A_PAGE)
    decisions = answers.explain(collection, sources_of(collection), page)
    context = {"collection": collection, "under": "collection", "is_current": is_current, "page": page}
    return render(request, "collections/answers.html", context | {"decisions": decisions})


@require_POST
def join(request: HttpRequest, collection_id: int) -> HttpResponse:
    collection = get_object_or_404(Collection, pk=collection_id)
    back = way_back(request, collection.get_absolute_url())
    try:
        decision = answers.join_merged(collection, request.POST.getlist("ids"), cast(User, request.user))
    except FieldmarkError as error:
        messages.error(request, str(error))
        return redirect(back)
    if "opens_it" in request.POST:
        back = _address_of_member(request, collection, decision.sides[0][0])
    return _offer_undo(request, back, f"The {len(decision.sides)} records are now one.", decision)


@require_POST
def part(request: HttpRequest, collection_id: int, key: str) -> HttpResponse:
    collection = get_object_or_404(Collection, pk=collection_id)
    try:
        decision = answers.part_member(collection, key, request.POST.get("member", ""), cast(User, request.user))
    except FieldmarkError as error:
        messages.error(request, str(error))
        return redirect(_record_address(request, collection, key))
    _, others = decision.sides
    return _offer_undo(
        request, _address_of_member(request, collection, others[0]), "That one is now a record of its own.", decision
    )


@require_POST
def take_back(request: HttpRequest, decision_id: int) -> HttpResponse:
    editing.end_undo_offer(request, ABOUT_MERGING)
    decision = MergeDecision.objects.filter(pk=decision_id).first()
    if decision:
        answers.forget(decision)
        messages.success(request, "The answer is taken back.")
    else:
        messages.info(request, "That answer has been taken back already.")
    return redirect(way_back(request, reverse("review")))


@never_cache
def list_pairs(request: HttpRequest, collection_id: int) -> HttpResponse:
    collection = get_object_or_404(Collection, pk=collection_id)
    updating.catch_up(collection, REQUEST_SECONDS)
    page = page_of(request, pairs.list_waiting(collection), PAIRS_A_PAGE)
    context = {"collection": collection, "page": page, "cards": pairs.cards_of(page)}
    return render(request, "collections/pairs.html", context)


@require_POST
def answer_pair(request: HttpRequest, collection_id: int, key: str) -> HttpResponse:
    back = way_back(request, reverse("review"))
    given = request.POST.get("answer")
    if given not in ("same", "different"):
        raise FieldmarkError("Say whether the two records are the same or different.")
    seen = request.POST.get("seen", "")
    person = cast(User, request.user)
    try:
        card, decision = pairs.answer(collection_id, key, seen, given == "same", person, "for_places" in request.POST)
    except FieldmarkError as error:
        messages.warning(request, str(error))
        return redirect(back)
    title = Truncator(title_of(card.records[0].record)).chars(LONGEST_TITLE)
    said = f"“{title}” and the other record stay apart."
    if decision.is_same:
        said = f"“{title}” is now one record."
    if decision.places:
        said += " That settles these two places for other events too."
        updating.catch_up_all(REQUEST_SECONDS)
    return _offer_undo(request, back, said, decision)


def _address_of_member(request: HttpRequest, collection: Collection, key: str) -> str:
    """Give the address of the record that a member is in after an answer, which may have another id than before."""
    updating.catch_up(collection, REQUEST_SECONDS)
    holder = collection.records.filter(members__key=key).values_list("key", flat=True).first()
    return _record_address(request, collection, holder or key)


def _record_address(request: HttpRequest, collection: Collection, key: str) -> str:
    """It carries on `list`, the query string of the page of records that the person came from."""
    query = {"list": request.GET["list"]} if request.GET.get("list") else None
    return reverse("merged-record", args=[collection.pk, key], query=query)


def _offer_undo(request: HttpRequest, page: str, said: str, decision: MergeDecision) -> HttpResponse:
    action = reverse("take-back-answer", args=[decision.pk])
    return editing.offer_undo(request, page, said, action, {}, ABOUT_MERGING, is_answer=True)
