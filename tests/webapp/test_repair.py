from datetime import datetime

import pytest

from crawlers.repair.relearning import without_strays
from tests.support.crawlers import add_crawler, fresh, records, run
from tests.support.feeds import Feed
from tests.support.programme import EXAMPLES, TYPES, lines, season
from tests.support.venue import CARD, HTML, Venue, page, slug
from webapp.models import Draft
from webapp.services.captures import captures

pytestmark = pytest.mark.django_db

SHOWS = season(16)
TABLE = "<table><tr><th>Hall</th><th>Act</th><th>Day</th><th>Doors</th></tr>{}</table>"
TABLE_ROW = "<tr><td>{hall}</td><td>{title}</td><td>{date}</td><td>{time}</td></tr>"


def stated(crawler):
    return [
        tuple(record["text"][name] for name in ("date", "time", "title", "location")) for record in records(crawler)
    ]


def assert_repaired(crawler, ids):
    done = run(crawler)
    assert (done.status, done.new, fresh(crawler).version.kind) == ("ok", 4, "repaired"), done.message
    assert stated(crawler) == [show[:4] for show in SHOWS]
    assert [record["id"] for record in records(crawler)][:12] == ids
    assert fresh(crawler).held_count == 0


def test_a_repair_may_not_make_records_of_a_rows_own_lines(server):
    acts = [(f"{title} {side}", date) for date, _, title, *_ in SHOWS[:8] for side in ("Trio", "Band")]
    pairs = zip(acts[::2], acts[1::2], strict=True)
    cards = "".join(
        f"<div><p>{date}</p><ul><li>{one}</li><li>{other}</li></ul></div>" for (one, date), (other, _) in pairs
    )
    url = server.serve("/agenda", page(cards), HTML)
    by_night, by_act = (
        add_crawler(
            url, name=str(step), examples=[{"marks": {"title": t, "date": d}} for t, d in acts[: 3 * step : step]]
        )
        for step in (2, 1)
    )
    document = captures.latest_source(by_night).document
    before = by_night.version.extractor.extract(document)
    assert (len(records(by_night)), len(records(by_act))) == (8, 16)
    assert without_strays(by_night.version.training_set, document, document, before)
    assert without_strays(by_act.version.training_set, document, document, before) is None


def ids_of(crawler):
    return [record["id"] for record in records(crawler)]


@pytest.mark.parametrize(
    "layout",
    ["{date} | {time} | {title} | {hall}", "{date} {time} - {hall} - {title}", "{title} ({hall}), {time} on {date}"],
)
def test_a_feed_in_a_new_layout_is_learned_again(server, layout):
    feed = Feed(server, lines(SHOWS[:12]))
    crawler = add_crawler(feed, examples=EXAMPLES, types=TYPES)
    feed.items = lines(SHOWS, layout)
    assert_repaired(crawler, ids_of(crawler))


@pytest.mark.parametrize(
    "design",
    [
        {"card": CARD.replace("show", "gig").replace("when", "meta").replace("where", "room"), "around": "<ol>{}</ol>"},
        {"card": TABLE_ROW, "around": TABLE},
        {"card": CARD.replace("{title}", "{0}").replace("{hall}", "{title}").replace("{0}", "{hall}")},
        {"card": "<p>{title} / {hall} / {date} / {time}</p>", "around": "<div>{}</div>"},
    ],
    ids=["renamed classes and links", "a table without links", "two fields swapped", "lines"],
)
def test_a_redesigned_page_is_learned_again(server, design):
    venue = Venue(server, SHOWS[:12])
    crawler = add_crawler(venue.url, examples=EXAMPLES[:2], types=TYPES)
    venue.show(SHOWS, **design)
    assert_repaired(crawler, ids_of(crawler))


def test_dates_that_are_spelt_anew_are_still_the_same_records(server):
    feed = Feed(server, lines(SHOWS[:12]))
    crawler = add_crawler(feed, examples=EXAMPLES, types=TYPES)
    before = [(record["id"], record["values"]["date"]) for record in records(crawler)]
    respelt = [(f"{datetime.strptime(f'{day} Z', '%a %d %b %Y %z'):%Y-%m-%d}", *rest) for day, *rest in SHOWS[:12]]
    feed.items = lines(respelt, "{title} @ {hall} @ {date} @ {time}")
    assert run(crawler).status == "ok"
    assert [(record["id"], record["values"]["date"]) for record in records(crawler)] == before


def test_a_redesign_keeps_the_later_pages_and_the_records_own(server):
    venue = Venue(server, SHOWS[:12], per_page=8)
    detail = [{"marks": {"price": SHOWS[0][4]}}]
    crawler = add_crawler(venue.url, examples=EXAMPLES[:2], types=TYPES, next=True, detail=detail)
    ids = ids_of(crawler)
    venue.show(
        SHOWS, per_page=8, card=CARD.replace('class="', 'class="x').replace("li", "section"), around="<div>{}</div>"
    )
    for _, _, title, _, price in SHOWS:
        server.serve(f"/show/{slug(title)}", page(f"<h2>{title}</h2><p>Yours for <b>{price}</b></p>"), HTML)
    assert_repaired(crawler, ids)
    assert [record["text"]["price"] for record in records(crawler)] == [show[4] for show in SHOWS]


def test_a_list_that_was_beside_the_records_stays_out_after_a_redesign(server):
    others = [
        (day, time, f"Touring Act {n}", "Elsewhere Club", "") for n, (day, time, *_) in enumerate(season(20)[16:])
    ]
    venue = Venue(server, SHOWS[:12])
    aside = "".join(f"<p>{line}</p>" for line in lines(others))
    venue.show(SHOWS[:12], around=f'<ul class="shows">{{}}</ul><h2>Elsewhere</h2>{aside}')
    crawler = add_crawler(venue.url, examples=EXAMPLES[:2], types=TYPES)
    aside = "".join(lines(others, TABLE_ROW))
    venue.show(
        SHOWS, card=TABLE_ROW, around=f"<h2>Here</h2><table>{{}}</table><h2>Elsewhere</h2><table>{aside}</table>"
    )
    assert_repaired(crawler, ids_of(crawler))


def test_rows_of_the_old_layout_are_not_read_with_later_marks(server, editor):
    feed = Feed(server, lines(SHOWS[:12]))
    crawler = add_crawler(feed, examples=EXAMPLES, types=TYPES)
    feed.items = lines(SHOWS[4:], "{date} {time} - {hall} - {title}")
    run(crawler)
    editor.post(f"{editor.post(f'/crawlers/{crawler.pk}/edit').url}/save")
    assert (stated(crawler), fresh(crawler).held_count) == ([show[:4] for show in SHOWS], 0)


@pytest.mark.parametrize(
    ("shows", "layout", "objection"),
    [
        (SHOWS[10:], "{title} ({hall}), {time} on {date}", "Too few of the earlier records"),
        (SHOWS, "{title}, {time} on {date}", "without their location"),
    ],
    ids=["too few are known", "a field has gone"],
)
def test_a_repair_that_cannot_be_proved_is_put_to_the_person(server, editor, shows, layout, objection):
    feed = Feed(server, lines(SHOWS[:12]))
    crawler = add_crawler(feed, examples=EXAMPLES, types=TYPES)
    ids, feed.items = ids_of(crawler), lines(shows, layout)
    done = run(crawler)
    assert (done.status, ids_of(crawler)) == ("attention", ids)
    assert objection in done.message

    draft = editor.post(f"/crawlers/{crawler.pk}/edit").url
    assert Draft.objects.get().training_set.has_list_marks, "the best try is marked already"
    assert "4 rows will be published for the first time" in editor.get(f"{draft}/save").text
    editor.post(f"{draft}/save")
    assert [record["text"]["title"] for record in records(crawler)] == [show[2] for show in SHOWS]
    assert (ids_of(crawler)[:12], run(crawler).status, fresh(crawler).held_count) == (ids, "ok", 0)


def test_a_version_can_be_compared_and_restored_and_is_then_not_overruled(server, editor):
    feed = Feed(server, lines(SHOWS[:12]))
    crawler = add_crawler(feed, examples=EXAMPLES, types=TYPES)
    feed.items = lines(SHOWS, "{title} ({hall}), {time} on {date}")
    run(crawler)
    assert "Repaired after a change" in editor.get(f"/crawlers/{crawler.pk}/versions").text
    assert "16 records cannot be read" in editor.get(f"/crawlers/{crawler.pk}/versions/1").text
    editor.post(f"/crawlers/{crawler.pk}/versions/1")
    feed.items.reverse()
    assert (run(crawler).status, fresh(crawler).version.origin) == ("attention", "Version 1 was restored.")
    assert stated(crawler) == [show[:4] for show in SHOWS]
