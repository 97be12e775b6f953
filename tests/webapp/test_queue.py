import json
from datetime import timedelta

import pytest
from django.utils.timezone import now

from tests.support.crawlers import titles
from tests.support.feeds import AGENDA, Feed
from tests.support.venue import Venue
from webapp.models import Crawler, Draft
from webapp.models.crawlers import QueuedSource
from webapp.services.marking import queue_work

pytestmark = pytest.mark.django_db(transaction=True)


def paste(editor, *lines, **fields):
    return editor.post("/add/many", {"pasted": "\r\n".join(lines), "every": "1h", **fields}, follow=True)


def test_feeds_become_crawlers_by_themselves_while_pages_and_failures_wait(editor, server, feed):
    twin, page, gone = Feed(server, AGENDA, "/twin").url, Venue(server).url, server.url("/gone")
    paste(editor, feed.url, twin, page, gone, tags="Jazz", every="daily", at="08:00")
    assert server.requests == []
    queue_work.finish()
    saved = Crawler.objects.order_by("name")
    assert [(c.name, str(c.schedule), c.tags.get().name, titles(c)) for c in saved] == [
        (name, "daily at 08:00", "jazz", list(AGENDA)) for name in ("Agenda", "Agenda 2")
    ]
    waiting = QueuedSource.objects.order_by("pk")
    assert [(entry.url, bool(entry.draft), bool(entry.error)) for entry in waiting] == [
        (page, True, False),
        (gone, False, True),
    ]
    Feed(server, AGENDA, "/gone")
    editor.post("/queue/change", {"action": "retry"})
    queue_work.finish()
    assert (Crawler.objects.count(), QueuedSource.objects.get().url) == (3, page)


def test_each_line_that_cannot_be_used_is_reported_as_text(editor, crawler, server):
    one, two = server.url("/one"), server.url("/two")
    page = paste(editor, "address,name", crawler.url, one, one, f"{two},agenda", "<b>soon</b>").text
    for words in (
        "Line 2</strong>: The crawler “agenda” follows",
        "Line 4</strong>: The same address is on line 3",
        "Line 5</strong>: The name “agenda” is in use",
        "Line 6</strong>: “&lt;b&gt;soon",
    ):
        assert words in page
    assert QueuedSource.objects.get().url == one


@pytest.mark.database
def test_a_mended_list_replaces_what_waits_instead_of_adding_it_twice(editor, feed):
    for schedule in ("1h", "2d"):
        paste(editor, f"{feed.url},Club,list,{schedule}", wanted="title")
        queue_work.finish()
    assert (QueuedSource.objects.get().every, Draft.objects.count()) == ("2d", 1)


def test_saving_carries_a_lines_settings_over_and_leads_on_past_a_dead_source(editor, server, feed):
    other = Feed(server, AGENDA, "/other")
    paste(editor, f"{feed.url},Club,list,2d,jazz", server.url("/gone"), other.url, marks_feeds="on")
    queue_work.finish()
    marking = editor.post(f"/queue/{QueuedSource.objects.get(name='Club').pk}/mark").url
    form = editor.get(f"{marking}/save").context["form"]
    response = editor.post(f"{marking}/save", {name: form[name].value() for name in ("name", "every", "tags")})
    crawler = Crawler.objects.get()
    assert (crawler.name, crawler.every, crawler.tags.get().name) == ("Club", "2d", "jazz")
    assert editor.get(response.url).context["entry"].url == other.url


def test_a_page_that_is_swapped_for_its_feed_keeps_its_place_in_the_queue(editor, server, feed):
    paste(editor, Venue(server).url, marks_feeds="on")
    editor.post(f"/queue/{QueuedSource.objects.get().pk}/mark")
    editor.post("/add", {"url": feed.url, "instead_of": Draft.objects.get().pk})
    assert QueuedSource.objects.get().draft == Draft.objects.get(url=feed.url)


def test_saving_all_without_marks_spares_one_whose_marking_has_begun(editor, server, feed):
    paste(editor, feed.url, Feed(server, AGENDA, "/other").url, marks_feeds="on")
    for entry in QueuedSource.objects.all():
        editor.post(f"/queue/{entry.pk}/mark")
    begun = Draft.objects.filter(url=feed.url)
    begun.update(history=[begun.get().marks])
    editor.post("/queue/change", {"action": "save", "all": "on"})
    queue_work.finish()
    assert (Crawler.objects.count(), QueuedSource.objects.get().draft) == (1, Draft.objects.get())


def test_a_source_that_is_removed_while_it_is_fetched_is_not_saved(editor, feed):
    def answer(exchange):
        editor.post("/queue/change", {"action": "remove", "all": "on"})
        feed.respond(exchange)

    feed.answer, later = answer, Feed(feed.server, AGENDA, "/later")
    paste(editor, feed.url)
    queue_work.finish()
    # One host's sources are taken in turn, so this one is saved only after the first is done with.
    paste(editor, later.url)
    queue_work.finish()
    assert Crawler.objects.get().url == later.url


def test_a_source_that_a_killed_process_held_is_taken_up_again(editor, feed):
    paste(editor, feed.url)
    QueuedSource.objects.update(leased_until=now() - timedelta(seconds=1))
    queue_work.finish()
    assert Crawler.objects.get().url == feed.url


def test_the_command_finishes_a_list_by_itself(installation, server, feed):
    path = installation.folder / "venues.csv"
    path.write_text(f"address;name\n{feed.url};Café\n{Venue(server).url};Hall\nsoon;\n{server.url('/gone')};", "cp1252")
    done = installation.run("add", path)
    assert [line.partition(":")[0] for line in done.stdout.splitlines()] == ["Added Café", "Queued Hall"]
    assert [line.partition(": ")[0] for line in done.stderr.splitlines()] == [f"{path}, line 4", f"{path}, line 5"]
    assert done.returncode == 1
    assert len(json.loads(installation.output("export", "Café", "--format", "json"))["records"]) == len(AGENDA)
