"""Review's questions about one event: "Cancelled?" and "Moved?"."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from crawlers import FieldmarkError
from webapp.models import SourceRow
from webapp.models.records import CANCELLED, MOVED
from webapp.services.review import events
from webapp.views.common import way_back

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


def answer(request: HttpRequest, stored: SourceRow) -> None:
    given = stored.cause, request.POST.get("answer", "")
    if given not in ANSWERS:
        raise FieldmarkError("That row has another question now, so nothing was done. Look again.")
    carry_out, saying = ANSWERS[given]
    request.session["event_answer"] = carry_out(stored)
    request.session["answered"] = {"saying": saying, "undo": reverse("undo-event", args=[stored.crawler_id])}


@require_POST
def undo(request: HttpRequest, crawler_id: int) -> HttpResponse:
    answered = request.session.pop("event_answer", None)
    try:
        if answered is None or answered["crawler"] != crawler_id:
            raise FieldmarkError("Only your last answer can be taken back.")
        events.undo(answered)
        messages.success(request, "The answer is taken back.")
    except FieldmarkError as error:
        messages.error(request, str(error))
    return redirect(way_back(request, reverse("review")))
