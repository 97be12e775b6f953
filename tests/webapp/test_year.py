"""A year in the life of a source. `python -m benchmarks.year` does the same with many seeds and more runs."""

import pytest

from tests.support.year.sources import FORMS, Source
from tests.support.year.trial import Untrue, follow_for_a_year

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.mark.parametrize(("seed", "form"), list(enumerate(FORMS)))
def test_every_show_is_published_once_and_right_or_waits_in_review(server, form, seed):
    counts = follow_for_a_year(server, form, seed, longest_gap=13)
    assert counts["shows"] > 100
    # Without a link or a guid of its own, a show that moves waits for an answer.
    most_waiting = 0.01 if FORMS[form][1] in ("guid", "link") else 0.3
    assert counts["waiting"] < most_waiting * counts["checked"]


@pytest.mark.parametrize(
    ("served", "complaint"),
    [
        (lambda shows: shows[:-1], "neither published nor in Review"),
        (lambda shows: [*shows, shows[-1]], "has 2 records"),
    ],
)
def test_the_audit_finds_a_lost_or_doubled_show(server, monkeypatch, served, complaint):
    monkeypatch.setattr(Source, "shows", property(lambda source: served(source.venue.listed)))
    with pytest.raises(Untrue, match=complaint):
        follow_for_a_year(server, "bare feed", 0, longest_gap=13)
