"""Review: the rows that wait for a person, and the answers to them."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from crawlers import FieldmarkError
from crawlers.identity.known import ABOUT_AN_EVENT, CANCELLED, MOVED
from webapp.batching import REQUEST_SECONDS
from webapp.models import Crawler, SourceRow
from webapp.models.edits import Edit
from webapp.services.collections import updating
from webapp.services.crawlers import edits
from webapp.services.review import answers, events, inbox, pairs, stories
from webapp.views import editing
from webapp.views.common import page_of, way_back
from webapp.wording import counted

CRAWLERS_A_PAGE = 10
GROUPS_A_CRAWLER = 5
FIRST_PAIRS = 5
OTHER_QUESTION = "That row has another question now, so nothing was done. Look again."

# By question and answer: what it does, and what is said afterwards.
ANSWERS_ABOUT_EVENTS = {
    (CANCELLED, "cancelled"): (
        events.withdraw_as_cancelled,
        "The record is withdrawn, and calendars show it as cancelled. It comes back if the source lists it again.",
    ),
    (CANCELLED, "keep"): (events.keep, "The record stays published."),
    (MOVED, "moved"): (events.take_as_moved, "The record has its new date."),
    (MOVED, "another"): (events.take_as_another, "It has a record of its own."),
}


@never_cache
def review(request: HttpRequest) -> HttpResponse:
    page = page_of(request, inbox.crawlers_in_need(), CRAWLERS_A_PAGE)
    sections = [(crawler, *inbox.groups_of(crawler, GROUPS_A_CRAWLER)) for crawler in page]
    context = {"page": page, "sections": sections, "troubled": inbox.count_other_troubles()}
    if page.number == 1:
        updating.catch_up_all(REQUEST_SECONDS)
        context["cards"] = pairs.cards_of(pairs.list_waiting()[:FIRST_PAIRS])
        context["pair_count"] = pairs.count_waiting()
        context["collections"] = pairs.collections_in_doubt()
    return render(request, "review/inbox.html", context)


@never_cache
def of_crawler(request: HttpRequest, crawler_id: int) -> HttpResponse:
    crawler = get_object_or_404(Crawler, pk=crawler_id)
    groups, _ = inbox.groups_of(crawler)
    return render(request, "crawlers/held.html", {"crawler": crawler, "groups": groups})


@require_safe
def row_cutout(request: HttpRequest, crawler_id: int, key: str) -> HttpResponse:
    crawler = get_object_or_404(Crawler.objects.defer("order"), pk=crawler_id)
    return JsonResponse(inbox.cutout_of(get_object_or_404(crawler.rows, key=key)))


@require_POST
@editing.shows_progress
def answer(request: HttpRequest, crawler_id: int, key: str, version: int) -> HttpResponse:
    back = way_back(request, reverse("review"))
    # An earlier answer may be about to settle this row too.
    edits.await_earlier_edit(crawler_id)
    stored = (
        get_object_or_404(Crawler.objects.defer("order"), pk=crawler_id).rows.filter(key=key).exclude(cause="").first()
    )
    if stored is None:
        messages.info(request, "That row has been settled already.")
        return redirect(back)
    try:
        if stored.cause in ABOUT_AN_EVENT:
            edit, said = _answer_about_event(request, stored)
        elif stories.is_doubted_story(stored.crawler, stored):
            edit, said = _answer_about_stories(request, stored)
        else:
            edit, said = _answer_about_reading(request, stored, version)
    except edits.NeedsLook as unseen:
        given = [(name, request.POST[name]) for name in ("answer", "field") if name in request.POST]
        context = {"crawler": stored.crawler, "stored": stored, "given": given, "back": back}
        return render(request, "editing/answer.html", context | editing.outlook_context(request, unseen.outlook))
    except FieldmarkError as error:
        messages.error(request, str(error))
        return redirect(back)
    return editing.offer_for_edit(request, back, said, edit, is_answer=True)


def _answer_about_reading(request: HttpRequest, stored: SourceRow, version: int) -> tuple[Edit, str]:
    given = request.POST.get("answer", "")
    seen = request.POST.get("seen", "")
    if given == "accept":
        edit = answers.accept(stored, version, seen)
    elif given == "dismiss":
        edit = answers.dismiss(stored, version, seen)
    else:
        edit = answers.choose(stored, version, request.POST.get("field", ""), given, seen)
    settled = counted(edits.count_released(edit), "row")
    if edit.is_finished:
        return edit, f"Learned. That settled {settled}."
    return edit, f"Learned. That settled {settled} at once, and the others are read after them."


def _answer_about_stories(request: HttpRequest, stored: SourceRow) -> tuple[Edit, str]:
    given = request.POST.get("answer", "")
    keys = [stored.key, *request.POST.get("alike", "").split()[: inbox.NEWEST_ROWS]]
    if given == "paste":
        return stories.publish_with_text(stored, request.POST.get("text", "")), "It is published with your text."
    if given == "publish":
        return stories.publish(stored, keys), "Published."
    if given == "leave":
        return stories.leave_out(stored, keys), "Left out."
    raise FieldmarkError(OTHER_QUESTION)


def _answer_about_event(request: HttpRequest, stored: SourceRow) -> tuple[Edit, str]:
    given = stored.cause, request.POST.get("answer", "")
    if given not in ANSWERS_ABOUT_EVENTS:
        raise FieldmarkError(OTHER_QUESTION)
    carry_out, said = ANSWERS_ABOUT_EVENTS[given]
    return carry_out(stored), said
