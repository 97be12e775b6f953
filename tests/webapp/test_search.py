import html
import json
import re
from datetime import UTC, date, datetime

import feedparser
import pytest
from django.db import transaction
from django.test import Client
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from crawlers.search.query import plain
from tests.support.archives import page, response, write_archive
from tests.support.crawlers import add_crawler, run
from tests.support.feeds import AGENDA, LATER, MARKS, Feed
from tests.support.news import Newspaper
from webapp.forms.search import SearchForm
from webapp.models import Crawler, Record, Workspace
from webapp.models.search import Entry, EntryText, SavedSearch
from webapp.models.topics import Filing, Topic
from webapp.services.crawlers import corrections, removal
from webapp.services.search import hits, index

pytestmark = [pytest.mark.database, pytest.mark.django_db]
CRAWLED = datetime(2026, 5, 1, 12, tzinfo=UTC)


def keep(title, text="", day=None, type="page", crawled=CRAWLED, language=None):
    with transaction.atomic():
        index.write_imported({title: index.prepare("https://a.example/", type, title, text, day, language, crawled)})


def ranked(q="", start=0, **given):
    assert index.catch_up()
    criteria = SearchForm({"q": q, **{name.rstrip("_"): value for name, value in given.items()}}).criteria()
    return [plain(hit.title) for hit in hits.found(criteria, start)]


def found(q="", **given):
    return sorted(ranked(q, **given))


def total(answer):
    return answer.context["page"].paginator.count


def test_words_are_found_in_any_form_and_phrases_in_their_order():
    keep("A", "The river flooded the town hall.")
    keep("B", "Floods came to the hall of the town, with rain.")
    keep("C", "A dry year.")
    assert found("flooding") == ["A", "B"]
    assert found('"town halls"') == ["A"]
    assert found("flood -rain") == found('hall -"the hall"') == ["A"]
    assert found("-flood") == found("NOT flood") == ["C"]
    assert found("flood NOT rain") == found('flood AND NOT "the hall"') == ["A"]
    assert found("rain OR dry") == ["B", "C"]
    assert found('"town hall" OR dry the') == ["A"]


def test_each_document_is_stemmed_in_its_own_language():
    keep("nl", "De overstromingen van het jaar zijn niet te vergeten. Een mare.")
    keep("en", "The mar of the floods is in the books.")
    keep("ja", "東京都で洪水")
    assert (found("overstroming"), found("flood"), found("洪水"), found("京東")) == (["nl"], ["en"], ["ja"], [])
    assert "nl" not in found("flood -overstroming")


@pytest.mark.parametrize(
    ("language", "forms"),
    [
        ("fr", "inondé inondée inondées inondees inonder"),
        ("pt", "eleição eleições eleicoes"),
        ("pl", "wybory wyborów wyborow"),
        ("cs", "volby volbách volbach"),
        ("ro", "inundație inundații inundatiile"),
        ("tr", "ağaç ağacı agaclar ağaçları"),
        ("tr", "köy köyler koylerde"),
        ("uk", "повінь повінню"),
    ],
)
def test_an_ending_is_stemmed_with_or_without_its_accents(language, forms):
    for form in forms.split():
        keep(form, language=language)
    assert all(found(form) == sorted(forms.split()) for form in forms.split())


def test_a_phrase_is_found_at_the_end_of_a_book():
    keep("Book", "the same old words " * 10_000 + "and the last one")
    assert (found('"the last one"'), found('"the one"')) == (["Book"], [])


def test_a_document_of_nothing_but_different_words_is_indexed():
    keep("Table", " ".join(f"{number}" * 5 for number in range(10_000, 50_000)))
    assert found("10000" * 5) == ["Table"]


def test_a_word_in_the_title_or_said_often_ranks_first():
    filler = " lorem ipsum" * 20
    keep("Dyke", filler)
    keep("Often", "dyke and dyke" + filler)
    keep("Once", "a single dyke" + filler)
    for number in range(5):
        keep(f"Other {number}", filler)
    assert ranked("dyke") == ["Dyke", "Often", "Once"]


def test_a_logo_ranks_below_a_page_on_the_subject():
    keep("Dyke news", "The dyke is mended." + " lorem ipsum" * 100)
    keep("dyke.png", "Dyke", type="image")
    assert ranked("dyke") == ["Dyke news", "dyke.png"]


def test_paging_reaches_every_hit_once_across_rounds_of_ranking(monkeypatch):
    monkeypatch.setattr(hits, "RANKED", 40)
    for number in range(50):
        keep(f"{number:02}", "dyke " * (1 + number % 7), date(2020 - number, 1, 1))
    everything = [f"{number:02}" for number in range(50)]
    assert sorted(title for start in (0, 20, 40) for title in ranked("dyke", start)) == everything
    assert [title for start in (0, 20, 40) for title in ranked("dyke", start, order="newest")] == everything
    assert ranked("dyke", order="oldest")[0] == "49"
    for words in ("dyke", ""):
        assert ranked(words, 30, order="newest") == everything[30:]


def test_a_range_goes_by_the_crawl_the_documents_own_date_or_a_mentioned_one():
    keep("Harbour", "It began on 7 December 1941.", date(2011, 12, 7))
    keep("Month", "That was in December 1941, they say.", crawled=datetime(2011, 12, 7, tzinfo=UTC))
    assert found(from_="2011-12-07", to="2011-12-07") == ["Month"]
    assert found(from_="2011", to="2011", dates="own") == ["Harbour"]
    assert found(from_="1941-12-07", to="1941-12-07", dates="mentioned") == ["Harbour"]
    assert found(to="1941", dates="mentioned") == ["Harbour", "Month"]


def test_a_hit_shows_the_mention_that_it_was_found_by(editor):
    keep("Harbour", "so " * 100 + "it began on 7 December 1941, and ended on 2 September 1945.")
    shown = editor.get("/search?dates=mentioned&to=1944").text
    assert "7 December <mark>1941</mark>" in shown
    assert "Mentions 7 Dec 1941 <" in shown


def test_crawl_dates_are_days_of_the_workspace():
    keep("Late", crawled=datetime(2026, 5, 1, 23, 30, tzinfo=UTC))
    assert found(to="2026-05-01") == ["Late"]
    Workspace.set(timezone="Europe/Amsterdam")
    assert (found(to="2026-05-01"), found(from_="2026-05-02")) == ([], ["Late"])


def test_records_are_found_as_they_are_published_now(crawler, feed):
    assert found("cellar") == ["Copper Wire"]
    feed.items = [*AGENDA[1:], LATER]
    run(crawler)
    assert (found("cellar"), found("lanterns")) == (["Copper Wire", "Static Bloom"], ["The Lanterns"])
    wire = Record.objects.get(text__title="Copper Wire")
    corrections.correct(wire, {"location": ("Attic", None)})
    assert (found("cellar"), found("attic")) == (["Static Bloom"], ["Copper Wire"])
    corrections.set_withdrawn(wire, True)
    assert found("attic") == []
    corrections.set_withdrawn(wire, False)
    assert found("attic") == ["Copper Wire"]
    removal.remove(crawler)
    assert (found("attic"), Entry.objects.count(), EntryText.objects.count()) == ([], 0, 0)


def test_an_event_is_dated_by_its_announcement_and_mentions_its_day(server):
    items = [{"title": title, "pubDate": "Tue, 01 Dec 2026 10:00:00 GMT"} for title in AGENDA]
    add_crawler(Feed(server, items))
    assert len(found(from_="2026-12-01", to="2026-12-01", dates="own")) == 4
    assert found(from_="2027-02", dates="mentioned") == ["Harbour Lights Orchestra"]


def test_a_lists_fields_are_found_whatever_they_are_named(server):
    items = [{"title": title, "pubDate": "Tue, 01 Dec 2026 10:00:00 GMT"} for title in AGENDA]
    marks = {"text" if name == "location" else name: mark for name, mark in MARKS.items()}
    add_crawler(Feed(server, items), examples=[{"marks": marks}])
    assert found(from_="2027-02", dates="mentioned") == ["Harbour Lights Orchestra"]
    assert len(found(from_="2026-12-01", to="2026-12-01", dates="own")) == 4


def test_mentions_follow_a_date_that_is_read_anew_from_the_same_text(server):
    crawler = add_crawler(Feed(server, [{"title": title, "pubDate": "Tue, 01 Dec 2026 10:00 GMT"} for title in AGENDA]))
    assert found(from_="2031", dates="mentioned") == []
    wire = Record.objects.get(crawler=crawler, text__title="Copper Wire")
    corrections.correct(wire, {"date": (wire.text["date"], "2031-01-01")})
    assert found(from_="2031", dates="mentioned") == ["Copper Wire"]


def test_a_first_deep_crawl_is_charted_by_the_stories_own_dates(editor, server):
    paper = Newspaper(server, 12, per_day=2)
    run(add_crawler(paper.url, kind="site"))
    answer = editor.get("/search?q=ward&type=story")
    assert [bar.point.hits for bar in answer.context["chart"].series[0].bars] == [2] * 6
    assert {hit.day for hit in answer.context["hits"]} == set(paper.days)
    assert editor.get(answer.context["hits"][0].address).status_code == 200


def test_hits_are_filtered_by_crawler_tag_topic_and_type(crawler, other_server):
    other = add_crawler(Feed(other_server, [AGENDA[0], LATER]), name="other", tags=["jazz"])
    keep("Cellar plans", type="pdf")
    topic, record = Topic.objects.create(name="Wires"), Record.objects.get(text__title="Copper Wire")
    Filing.objects.create(topic=topic, row=record.row, crawler=crawler, is_in=True, change=1)
    assert len(found("cellar")) == 3
    assert found("cellar", crawler=crawler.pk) == found("cellar", topic=topic.pk) == ["Copper Wire"]
    assert found("cellar", tag=other.tags.get().pk) == ["Static Bloom"]
    assert found("cellar", type="pdf") == ["Cellar plans"]


def test_every_bar_leads_to_as_many_hits_as_it_shows(editor):
    for number in range(30):
        crawled = CRAWLED.replace(year=2025 + number % 2)
        keep(
            f"{number}",
            "flood" if number % 3 else "drought",
            date(2020 + number % 5, 1 + number % 12, 9),
            "page",
            crawled,
        )
    keep("Undated", "flood")
    flood, drought = editor.get("/search?q=flood&compare=drought&from=2026&dates=crawled").context["chart"].series
    bars = [bar for bar in (*flood.bars, *drought.bars) if bar.height]
    assert sum(bar.point.hits for bar in bars) == 15
    assert all(total(editor.get(f"/search{bar.address}")) == bar.point.hits for bar in bars)
    assert flood.undated == total(editor.get(f"/search{flood.undated_address}")) == 1


@pytest.fixture
def floods():
    """All were crawled on one day, long after they were written."""
    for day in (date(2019, 3, 4), date(2020, 11, 2), date(2020, 11, 20), date(2021, 5, 5), None):
        keep(str(day), "flood", day)


def test_the_screens_range_goes_by_own_dates_and_tells_of_the_undated(editor, floods):
    answer = editor.get("/search?q=flood&from=2020-11&to=2020-11")
    assert (total(answer), "1 undated hit" in answer.text, "Dated Nov 2020" in answer.text) == (2, True, True)
    assert total(editor.get("/search?q=flood&from=2020-11&to=2020-11&dates=crawled")) == 0
    assert found("flood", from_="2020-11", to="2020-11") == [], "the command and the API go by crawl dates"


@pytest.mark.parametrize("narrowing", ["written=2020-11", "from=2020", "from=2020&written=2020-11"])
def test_first_seen_does_not_depend_on_the_chosen_dates(editor, floods, narrowing):
    [series] = editor.get(f"/search?q=flood&{narrowing}").context["chart"].series
    assert series.sentence.startswith("is first seen on 4 Mar 2019.")


def test_each_chip_removes_its_own_filter_only(editor, floods):
    chips = editor.get("/search?q=flood&type=page&to=2020&written=2020..2021&order=oldest").context["form"].chips
    assert [chip.label for chip in chips] == ["Type: Web page", "Dated up to 2020", "Dated 2020 – 2021"]
    assert [total(editor.get(f"/search?{chip.without}")) for chip in chips] == [2, 3, 3]
    assert all("order=oldest" in chip.without for chip in chips)


def feed_titles(saved):
    return [
        entry.title for entry in feedparser.parse(Client().get(f"/out/search/{saved.secret}.rss").getvalue()).entries
    ]


@pytest.mark.parametrize("narrowing", ["written=2020-11-01..2020-11-30", "from=2020-11&to=2020-11"])
def test_a_feed_leaves_out_dates_that_end_unless_asked_and_can_do_so_later(editor, floods, narrowing):
    address = f"/search/saved/new?q=flood&{narrowing}"
    assert "narrowed to “Dated Nov 2020”" in editor.get(address).text
    editor.post(address, {"name": "Open"})
    editor.post(address, {"name": "Closed", "dates": "keep"})
    keep("Today", "flood", date(2027, 1, 1))
    opened, closed = SavedSearch.objects.order_by("pk")
    assert (feed_titles(opened)[0], len(feed_titles(closed))) == ("Today", 2)
    assert editor.get("/search/saved").text.count("Dated Nov 2020") == 1
    editor.post(f"/search/saved/{closed.pk}", {"open": ""})
    assert feed_titles(closed)[0] == "Today"


def test_a_saved_range_that_names_no_kind_of_date_stays_one_of_crawl_dates(editor, floods):
    saved = SavedSearch.objects.create(name="Old", parameters=f"q=flood&from={CRAWLED.year}")
    assert len(feed_titles(saved)) == total(editor.get(saved.get_absolute_url())) == 5


def test_rows_in_review_are_not_said_to_wait_for_the_index(editor, crawler):
    assert index.catch_up()
    Crawler.objects.update(held_count=3)
    assert "still being prepared" not in editor.get("/search?q=cellar").text


def test_text_stays_text_in_results(editor):
    keep("<b>Dyke</b>", '<script>alert(1)</script> & a "dyke"')
    shown = editor.get("/search", {"q": "dyke -<i>", "compare": "<u>x"}).text
    assert "&lt;b&gt;<mark>Dyke</mark>&lt;/b&gt;" in shown
    assert not re.search("<(script>|b>|i>|u>)", shown)


@pytest.mark.parametrize(
    ("asked", "told"),
    [
        ("q=***", "needs a letter"),
        ("q=a&from=soon", "“soon” is not a date"),
        ("q=a&from=2020&to=2019", "run backwards"),
        ("q=a&crawler=99999999999999999999999", "no longer there"),
        ("q=a&compare=a,b,c,d,e", "4 more"),
        ("q=a&written=..", "not a date"),
        ("q=nowhere&page=x", "Nothing was found"),
    ],
)
def test_a_search_that_cannot_be_made_says_why(editor, asked, told):
    assert told in html.unescape(editor.get(f"/search?{asked}").text)


_SYNTAX = st.sampled_from([*"\"'-*^:(){}+&|!<>\\%_ \0", "OR", "AND", "NOT", "NEAR", " dyke ", "é", "\u0301", "½", "ำ"])


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow], max_examples=60)
@given(st.lists(_SYNTAX | st.text(max_size=3), max_size=8).map("".join))
def test_any_typed_query_gives_results_or_a_message(editor, typed):
    keep("Dyke", typed.replace("\0", ""))
    answer = editor.get("/search", {"q": typed})
    assert answer.status_code == 200
    assert answer.context["form"].problem or total(answer) in (0, 1)


def test_a_saved_search_is_a_feed_until_its_address_is_replaced(editor, crawler, feed):
    editor.post(f"/search/saved/new?q=cellar&crawler={crawler.pk}&page=3", {"name": "Below"})
    address, reader = editor.get("/search/saved").context["searches"][0][1], Client()
    (first,) = feedparser.parse(reader.get(address).getvalue()).entries
    feed.items.append(LATER)
    run(crawler)
    later = feedparser.parse(reader.get(address).getvalue()).entries
    assert [entry.title for entry in later] == ["Static Bloom", "Copper Wire"]
    assert later[1].id == first.id
    assert "already a saved search" in editor.post("/search/saved/new?q=a", {"name": "Below"}).text
    editor.post(f"/search/saved/{SavedSearch.objects.get().pk}")
    assert reader.get(address).status_code == 404


def test_the_feed_of_a_removed_crawler_does_not_widen_to_all_others(editor, crawler):
    saved = SavedSearch.objects.create(name="Own", parameters=f"q=&crawler={crawler.pk}")
    removal.remove(crawler)
    answer = Client().get(f"/out/search/{saved.secret}.rss")
    assert (answer.status_code, "no longer there" in answer.text) == (400, True)


def test_the_command_finds_records_and_captures_by_each_of_their_crawl_dates(installation, feed):
    installation.add(**feed.definition())
    same = page("Old cellar", "The cellar was flooded.")
    captures = (response("http://a.example/", same, date=f"{year}-03-01T23:59:59Z") for year in (2014, 2017))
    installation.output("archive", write_archive(installation.folder / "old.warc.gz", *captures))

    def searched(*arguments):
        answer = json.loads(installation.output("search", *arguments, "--json"))
        assert answer["total"] == len(answer["hits"])
        return answer["hits"]

    assert {hit["title"] for hit in searched("cellar")} == {"Old cellar", "Copper Wire"}
    assert [hit["title"] for hit in searched("cellar", "-flood")] == ["Copper Wire"]
    (hit,) = searched("cellar", "--from", "2017-03-01", "--to", "2017-03-01")
    assert (hit["url"], hit["crawled"]) == ("http://a.example/", "2017-03-01T23:59:59Z")
    assert "was flooded" in hit["snippet"]
    assert searched("cellar", "--from", "2015", "--to", "2016") == []
    assert installation.output("search", "wire", "--crawler", "agenda").endswith("\n1 hit.\n")
    refused = installation.run("search", "cellar", "--from", "soon")
    assert (refused.returncode, refused.stderr.count("\n")) == (1, 1)
