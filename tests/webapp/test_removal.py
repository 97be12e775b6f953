"""A crawler that is too large to delete in the request."""

import gzip

import pytest
from django.test import Client

from tests.support.crawlers import add_crawler
from tests.support.feeds import Feed
from webapp.models import Capture, Content, Crawler, Record, Run, SourceRow, Tag
from webapp.models.search import EntryText, SavedSearch
from webapp.services.accounts import credentials
from webapp.services.crawlers import removal
from webapp.services.marking import field_names
from webapp.services.marking.fields import list_field_names
from webapp.services.runs import leases, run, store
from webapp.services.search import index
from webapp.services.topics import topics
from webapp.worker import jobs

pytestmark = [pytest.mark.database, pytest.mark.django_db]
ACTS = ("Copper", "Harbour")


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(removal, "BATCH", 1)


def remove(editor, crawler):
    editor.post(f"/crawlers/{crawler.pk}/remove", follow=True)
    assert Record.objects.filter(crawler=crawler).count() == 3


def finish():
    assert removal.purge_removed_crawlers in dict(jobs.PERIODIC)
    while Crawler.removed.exists():
        removal.purge_removed_crawlers()


def text_of(answer):
    body = answer.getvalue()
    return (gzip.decompress(body) if answer["Content-Type"] == "application/gzip" else body).decode()


def test_it_is_gone_at_once_from_all_that_read_across_crawlers(editor, feed, django_user_model):
    crawler, topic = add_crawler(feed, name="Tram Shed", tags=["music"]), topics.create("Gigs", [])
    for record in crawler.records.all():
        topics.answer(topic, record.pk, "in")
    tag, saved = Tag.objects.get(), SavedSearch.objects.create(name="All", parameters="q=")
    token = {"Authorization": f"Bearer {credentials.create_token(django_user_model.objects.get(), 'script')}"}
    assert index.catch_up()
    paths = [
        *("/", "/search?q=", "/settings/storage", "/api/crawlers", f"/tags/{tag.pk}"),
        *(f"/topics/{topic.pk}{tab}" for tab in ("", "/teach", "/ticks", "/records.warc")),
        *(f"/out/{secret}.json" for secret in (tag.secret, topic.secret)),
        f"/out/search/{saved.secret}.rss",
    ]

    def telling():
        texts = {path: text_of(editor.get(path, headers=token)) for path in paths}
        return [path for path, text in texts.items() if any(word in text for word in ("Tram Shed", *ACTS))]

    assert telling() == paths
    remove(editor, crawler)
    assert telling() == []
    assert [each.count for each in editor.get("/topics").context["topics"]] == [0]


def test_it_is_neither_run_nor_renamed_in_by_what_began_before(editor, crawler):
    remove(editor, crawler)
    assert leases.take(crawler.pk) is None
    assert list_field_names() == []
    assert field_names.rename_everywhere("title", "act") == (0, [])


def test_its_own_addresses_answer_no_more(editor, crawler):
    editor.post(f"/crawlers/{crawler.pk}/edit")
    draft, capture = crawler.draft, crawler.captures.get().get_absolute_url()
    remove(editor, crawler)
    own, key = f"/crawlers/{crawler.pk}", crawler.rows.first().key
    for path in (own, f"{own}/records.xml", f"{own}/records/{key}", f"{own}/captures", capture):
        assert editor.get(path).status_code == 404
    assert Client().get(f"/out/{crawler.secret}.xml").status_code == 404
    assert editor.get(draft.get_absolute_url()).url == "/"


def test_its_name_is_free_and_its_successor_loses_nothing(editor, crawler, feed):
    remove(editor, crawler)
    successor = add_crawler(feed, name=crawler.name)
    finish()
    assert list(SourceRow.objects.values_list("crawler", flat=True)) == [successor.pk] * 4
    assert editor.get(Capture.objects.get().get_absolute_url()).status_code == 200
    assert editor.get("/search?q=").context["page"].paginator.count == 4


def test_a_run_under_way_stores_nothing_and_none_is_due(editor, crawler):
    lease = leases.take(crawler.pk)
    remove(editor, crawler)
    with pytest.raises(store.LeaseLost):
        run.run_crawler(lease)
    assert leases.take(crawler.pk, only_if_due=True) is None


def test_the_crawler_application_deletes_all_that_several_kept(editor, crawler, server):
    other = add_crawler(Feed(server, ["Something else"], "/other"), name="other", examples=[], types={})
    assert index.catch_up()
    editor.post("/crawlers/change", {"action": "remove", "confirmed": "yes", "ids": f"{crawler.pk} {other.pk}"})
    assert (Crawler.objects.count(), Crawler.removed.count()) == (0, 2)
    finish()
    assert [model.objects.count() for model in (SourceRow, Capture, Content, EntryText, Run)] == [0] * 5
