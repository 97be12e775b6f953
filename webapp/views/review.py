from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from crawlers import FieldmarkError
from crawlers.identity.known import ABOUT_AN_EVENT, CANCELLED, MOVED
from webapp.models import Crawler, SourceRow
from webapp.services.crawlers import edits
from webapp.services.review import answers, events, inbox
from webapp.views import editing
from webapp.views.common import page_of, way_back
from webapp.wording import counted

CRAWLERS_A_PAGE = 10
GROUPS_A_CRAWLER = 5


@never_cache
def review(request: HttpRequest) -> HttpResponse:
    page = page_of(request, inbox.crawlers_in_need(), CRAWLERS_A_PAGE)
    sections = [(crawler, *inbox.groups_of(crawler, GROUPS_A_CRAWLER)) for crawler in page]
    context = {"page": page, "sections": sections, "answered": request.session.pop("answered", None)}
    return render(request, "review/inbox.html", context | {"troubled": inbox.count_other_troubles()})


@never_cache
def of_crawler(request: HttpRequest, crawler_id: int) -> HttpResponse:
    crawler = get_object_or_404(Crawler, pk=crawler_id)
    context = {
        "crawler": crawler,
        "groups": inbox.groups_of(crawler)[0],
        "answered": request.session.pop("answered", None),
    }
    return render(request, "crawlers/held.html", context)


@require_POST
def answer(request: HttpRequest, crawler_id: int, key: str, version: int) -> HttpResponse:
    stored = get_object_or_404(Crawler, pk=crawler_id).rows.filter(key=key).exclude(cause="").first()
    try:
        if stored is None:
            messages.info(request, "That row has been settled already.")
        elif stored.cause in ABOUT_AN_EVENT:
            _answer_about_event(request, stored)
        else:
            answered = _answer(request, stored, version)
            saying = f"Learned. That settled {counted(answered.settled, 'row')}."
            undo_address = reverse("undo-answer", args=[crawler_id, answered.version])
            request.session["answered"] = {"saying": saying, "undo": undo_address}
    except edits.NeedsLook as unseen:
        assert stored
        return editing.about_answer(request, stored, unseen.outlook)
    except FieldmarkError as error:
        messages.error(request, str(error))
    return redirect(way_back(request, reverse("review")))


def _answer(request: HttpRequest, stored: SourceRow, version: int) -> answers.Answered:
    given, seen = request.POST.get("answer", ""), request.POST.get("seen", "")
    if given in ("accept", "dismiss"):
        return (answers.accept if given == "accept" else answers.dismiss)(stored, version, seen)
    return answers.choose(stored, version, request.POST.get("field", ""), "0123456789".find(given or "-"), seen)


@require_POST
def undo(request: HttpRequest, crawler_id: int, version: int) -> HttpResponse:
    try:
        answers.undo(get_object_or_404(Crawler, pk=crawler_id).pk, version)
        messages.success(request, "The answer is taken back.")
    except FieldmarkError as error:
        messages.error(request, str(error))
    return redirect(way_back(request, reverse("review")))


# By question and answer: what it does, and what is said afterwards.
ANSWERS = {
    (CANCELLED, "cancelled"): (
        events.withdraw_as_cancelled,
        "The record is withdrawn, and calendars show it as cancelled. It comes back if the source lists it again.",
    ),
    (CANCELLED, "keep"): (events.keep, "The record stays published."),
    (MOVED, "moved"): (events.take_as_moved, "The record has its new date."),
    (MOVED, "another"): (events.take_as_another, "It has a record of its own."),
}


def _answer_about_event(request: HttpRequest, stored: SourceRow) -> None:
    given = stored.cause, request.POST.get("answer", "")
    if given not in ANSWERS:
        raise FieldmarkError("That row has another question now, so nothing was done. Look again.")
    carry_out, saying = ANSWERS[given]
    request.session["event_answer"] = carry_out(stored)
    request.session["answered"] = {"saying": saying, "undo": reverse("undo-event", args=[stored.crawler_id])}


@require_POST
def undo_event(request: HttpRequest, crawler_id: int) -> HttpResponse:
    answered = request.session.pop("event_answer", None)
    try:
        if answered is None or answered["crawler"] != crawler_id:
            raise FieldmarkError("Only your last answer can be taken back.")
        events.undo(answered)
        messages.success(request, "The answer is taken back.")
    except FieldmarkError as error:
        messages.error(request, str(error))
    return redirect(way_back(request, reverse("review")))
