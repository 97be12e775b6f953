import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils.timezone import now

from tests.support.crawlers import add_crawler, fresh
from webapp.models import Content, Crawler, Record, Run, Tag
from webapp.services.crawlers import crawlers

pytestmark = [pytest.mark.database, pytest.mark.django_db]


def make(name, tags=(), runs=(), **columns):
    crawler = Crawler.objects.create(name=name, url="https://venue.example/", every="1h", next_run_at=now(), **columns)
    crawlers.set_tags(crawler, tags)
    Run.objects.bulk_create(Run(crawler=crawler, started_at=now(), seconds=0, status=status) for status in runs)
    return crawler


def listed(editor, **query):
    return [crawler.name for crawler in editor.get("/", query).context["page"]]


def change(editor, action, *chosen, query="", **fields):
    return editor.post(f"/crawlers/change{query}", {"action": action, "ids": [c.pk for c in chosen], **fields})


@pytest.fixture
def one_of_each():
    make("a fine")
    make("b retrying", failures=1, error="Timed out.")
    make("c paused", paused=True, failures=3, error="Gone.")
    make("d held", held_count=2)
    make("e attention", alarm="Few rows.")
    make("f failed", failures=2, error="Gone.")


def test_what_needs_a_person_comes_first_and_one_failure_does_not(editor, one_of_each):
    assert listed(editor) == ["f failed", "e attention", "d held", "a fine", "b retrying", "c paused"]
    assert listed(editor, state="needs") == ["f failed", "e attention", "d held"]


@pytest.mark.parametrize("state", ["failed", "attention", "retrying", "ok", "paused"])
def test_the_filter_for_a_state_agrees_with_the_state_that_is_shown(editor, one_of_each, state):
    assert set(listed(editor, state=state)) == {c.name for c in Crawler.objects.all() if c.state == state}


def test_search_takes_words_in_any_case_and_signs_as_they_are(editor):
    make("Théâtre (100%)", tags=["jazz"])
    make("Theatre 1000")
    for words in ("THÉÂTRE", "(100%", "100 JAZZ venue.example"):
        assert listed(editor, q=words) == ["Théâtre (100%)"]
    assert listed(editor, tag=Tag.objects.get().pk) == ["Théâtre (100%)"]
    assert "No crawler matches" in editor.get("/", {"q": ".*"}).text


def test_the_chart_tells_of_the_last_twenty_runs_in_words(editor):
    make("busy", runs=["attention"] * 5 + ["ok"] * 18 + ["failed"] * 2)
    assert "<title>Last 20 runs: 18 read, 2 failed. 0 new or changed records.</title>" in editor.get("/").text


def test_the_number_of_queries_does_not_grow_with_the_crawlers(editor):
    def count_with(numbers):
        for number in numbers:
            make(f"venue {number}", tags=[f"tag {number}"], runs=["ok"] * 25, held_count=1)
        editor.get("/")
        with CaptureQueriesContext(connection) as queries:
            editor.get("/")
        return len(queries)

    assert count_with(range(2)) == count_with(range(2, 120))


def test_all_that_match_reaches_past_the_page_and_no_further(editor):
    Crawler.objects.bulk_create(Crawler(name=f"club {n}", url="https://a.example/", every="1h") for n in range(130))
    other = make("hall")
    assert change(editor, "pause", query="?q=club", all="on").url == "/?q=club"
    assert (Crawler.objects.filter(paused=True, next_run_at=None).count(), fresh(other).paused) == (130, False)
    change(editor, "resume", query="?state=paused", all="on")
    assert not Crawler.objects.filter(next_run_at=None).exists()


def test_a_filter_that_is_not_understood_changes_nothing(editor):
    crawler = make("hall")
    assert change(editor, "pause", query="?state=brokn", all="on").status_code == 400
    assert not fresh(crawler).paused


def test_a_new_schedule_moves_the_next_run_but_wakes_no_paused_crawler(editor):
    active, paused = make("active"), make("paused", paused=True)
    change(editor, "schedule", active, paused, confirmed="yes", every="weekly", on="friday", at="06:30")
    assert f"{fresh(active).next_run_at:%A %H:%M}" == "Friday 06:30"
    assert (str(fresh(paused).schedule), fresh(paused).next_run_at) == ("Fridays at 06:30", None)


def test_tags_are_added_and_taken_away_and_the_others_stay(editor):
    one, two = make("one", tags=["old", "own"]), make("two")
    change(editor, "tag", one, two, confirmed="yes", added="New", removed=["old"])
    assert [{tag.name for tag in crawler.tags.all()} for crawler in (one, two)] == [{"own", "new"}, {"new"}]


def test_removing_asks_first_and_then_takes_only_what_it_showed(editor, feed):
    for name in ("club 1", "club 2"):
        add_crawler(feed, name=name)
    question = change(editor, "remove", query="?q=club", all="on")
    assert "8 records" in question.text
    assert Crawler.objects.count() == 2
    make("club 3")
    change(editor, "remove", query="?q=club", confirmed="yes", ids=" ".join(map(str, question.context["ids"])))
    assert (Crawler.objects.get().name, Record.objects.count(), Content.objects.count()) == ("club 3", 0, 0)
