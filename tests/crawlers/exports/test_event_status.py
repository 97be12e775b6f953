from datetime import UTC, datetime

import pytest

from tests.support.exports import events, record_of, written

EVENT = {"title": "Quiz", "date": ("date", "2027-01-16")}


def status(fields, **more):
    [event] = events(written("ics", record_of(EVENT | fields, **more)))
    return event["STATUS"]


@pytest.mark.parametrize("name", ["status", "Event status", "Hinweis", "tickets", "whatever"])
@pytest.mark.parametrize(
    "text",
    [
        *("Cancelled", "CANCELED!", "*** Cancelled ***", "EventCancelled", "This show has been cancelled"),
        *("Cancelled due to illness, not rescheduled", "Afgelast", "Gaat niet door", "Fällt aus", "Leider abgesagt"),
        *(
            "Annulé",
            "ANNULEE",
            "Concierto cancelado",
            "Annullato",
            "Inställd",
            "Odwołany",
            "Отменён",
            "公演中止",
            "취소",
        ),
    ],
)
def test_a_field_that_says_cancelled_cancels_the_event(name, text):
    assert status({name: text}) == "CANCELLED"


@pytest.mark.parametrize(
    "fields",
    [
        {"title": "ABGESAGT: Die Zauberflöte"},
        {"title": "Hamlet (cancelled)"},
        {"title": "No Man's Land – CANCELLED due to illness"},
        {"title": "+++ Fällt aus +++ Woyzeck"},
        {"titre": "[Annulé] Phèdre"},
        {"location": "Großes Haus - abgesagt"},
        {"location": "Studio, cancelled"},
        {"genre": "Opera | Cancelled"},
    ],
)
def test_a_notice_that_is_set_apart_from_other_text_cancels_the_event(fields):
    assert status(fields) == "CANCELLED"


def test_a_title_may_say_that_the_event_is_postponed():
    assert status({"title": "Hamlet (postponed)"}) == "TENTATIVE"


def test_a_status_field_may_say_it_anywhere():
    assert status({"status": "Sold out; Friday's matinee cancelled by the band"}) == "CANCELLED"


@pytest.mark.parametrize("text", ["tentative", "postponed", "Verschoben", "Reporté", "Uitgesteld", "Not confirmed"])
def test_a_postponed_or_unconfirmed_event_is_tentative(text):
    assert status({"status": text}) == "TENTATIVE"


@pytest.mark.parametrize(
    "fields",
    [
        {"status": "Sold out"},
        {"status": "rescheduled"},
        {"status": "Not cancelled"},
        {"status": "Findet statt, nicht abgesagt"},
        {"note": "Refunds if cancelled. Free cancellation"},
        {"title": "Cancelled"},
        {"title": "Cancelled!"},
        {"title": "Cancelled Culture"},
        {"title": "Cancelled Culture: A Debate"},
        {"title": "Signed, Sealed, Cancelled"},
        {"title": "Hamlet (not cancelled)"},
        {"title": "Debate: Cancelled?"},
        {"lineup": "Support act: cancelled"},
        {"description": "If it rains - cancelled"},
        {"description": "In bad weather, the event is cancelled."},
        {"support": "Cancelled Plans"},
        {"support": "To be confirmed"},
        {"description": "Last year's edition was cancelled."},
        {"description": "Cancelled? A debate"},
    ],
)
def test_other_words_leave_it_confirmed(fields):
    assert status(fields) == "CONFIRMED"


@pytest.mark.parametrize(
    ("fields", "left_at", "expected"),
    [
        ({}, None, "TENTATIVE"),
        ({"date": ("date", "2026-12-16")}, None, "CONFIRMED"),
        ({}, (15, 22), "TENTATIVE"),
        ({}, (15, 23), "CONFIRMED"),
        ({"time": ("time", "20:00")}, (16, 18), "TENTATIVE"),
        ({"time": ("time", "20:00")}, (16, 19), "CONFIRMED"),
        ({"status": "Cancelled"}, (20, 0), "CANCELLED"),
    ],
)
def test_an_event_that_left_its_source_before_its_start_is_not_confirmed(fields, left_at, expected):
    left_at = left_at and datetime(2027, 1, *left_at, tzinfo=UTC)
    assert status(fields, state="gone", left_at=left_at, timezone="Europe/Amsterdam") == expected
