"""What pages say of the work that waits: rows in Review, unsaved marks, and what saving those would change."""

import pytest
from lxml import html

from tests.support.crawlers import add_crawler, fresh, run
from tests.support.feeds import AGENDA, NOTICE, Feed
from tests.support.review import cases
from tests.support.saving import Marking
from tests.support.venue import EXAMPLE, SHOWS, Venue
from webapp.models import Crawler, Draft

pytestmark = pytest.mark.django_db


def page_at(editor, address):
    return html.fromstring(editor.get(address).text)


def words_of(element):
    return " ".join(element.text_content().split())


@pytest.mark.database
def test_the_navigation_counts_waiting_rows_and_an_alarm_once(crawler, server, editor):
    def link():
        return words_of(page_at(editor, "/topics").find(".//nav/a[@href='/review']"))

    assert link() == "Review"
    other = add_crawler(Feed(server, [*AGENDA, NOTICE, "Closed today"], "/other"), name="other")
    assert link() == "Review 2"
    Crawler.objects.filter(pk=crawler.pk).update(is_suspended=True, held_count=40)
    assert link() == "Review 3"
    Crawler.objects.filter(pk=other.pk).update(is_removed=True)
    assert link() == "Review 1"


def test_a_card_has_its_own_row_of_the_page_or_else_its_text(server, editor):
    venue = Venue(server)
    crawler = add_crawler(venue.url, examples=[EXAMPLE], types={"date": "date"})
    venue.show([*SHOWS, ("Mon 13 Feb 2027", "20:00", "Late Addition", "Cellar", "€5")])
    run(crawler)
    [case] = cases(editor)
    [address] = case.xpath(".//@data-cutout")
    text = "".join(node.get("text", "") for node in editor.get(address).json()["nodes"])
    assert text == "Late AdditionMon 13 Feb 2027, doors 20:00Cellar"
    crawler.rows.update(capture=None)
    assert editor.get(address).json() == {"nodes": []}
    assert "Late Addition" in words_of(cases(editor)[0].find(".//figure"))


@pytest.mark.database
def test_unsaved_marks_are_shown_until_they_are_discarded(crawler, editor):
    pages = ("/", f"/crawlers/{crawler.pk}", f"/crawlers/{crawler.pk}/runs")
    marking = Marking(editor, crawler)
    assert not any("nsaved marks" in editor.get(address).text for address in pages)
    marking.act("rename", field="location", name="hall")
    assert all("nsaved marks" in editor.get(address).text for address in pages)
    go_on, discard = [
        form for form in page_at(editor, "/").forms if form.action and form.action[-4:] in ("edit", "card")
    ]
    assert editor.post(go_on.action).url == marking.url
    assert editor.post(discard.action, dict(discard.form_values())).url == "/"
    assert not Draft.objects.exists()
    assert "saved or discarded already" in editor.post(discard.action, follow=True).text
    assert "location" in dict(fresh(crawler).version.fields)


def test_the_preview_names_what_becomes_of_fields(crawler, editor):
    marking = Marking(editor, crawler)
    marking.act("rename", field="location", name="hall")
    renamed = html.fromstring(marking.preview().text)
    assert "“location” will be renamed “hall”" in words_of(renamed)
    assert renamed.xpath("//del | //ins") == []
    marking.act("rename", field="time", name="doors")
    marking.act("type", field="doors", type="text")
    marking.act("drop", field="date")
    said = words_of(html.fromstring(marking.preview().text))
    assert "The type of “doors” will change from time to text" in said
    assert "“date” will be removed" in said
    assert "will be added" not in said
