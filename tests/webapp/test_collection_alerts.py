import json
import threading
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
import time_machine
from django.core.management import call_command
from django.db import connection

from crawlers import FieldmarkError
from crawlers.collections.definition import parse_collection
from crawlers.collections.view import CollectionView
from tests.support import receivers
from tests.support.collections import ShowFeed, add_collection, collected, part_record
from tests.support.crawlers import make_due, run
from webapp.models import Workspace
from webapp.models.alerts import Alert, CollectionWatch
from webapp.services.alerts import alert_texts, alerts, collection_alerts
from webapp.services.collections import collections, definitions, updating
from webapp.services.collections.sources import Coverage, sources_of

pytestmark = pytest.mark.django_db(transaction=True)

LANTERNS = "16 Jan 2037 20:30 - The Lanterns - Main Hall"
BLOOM = "17 Jan 2037 21:00 - Static Bloom - Attic"
FERRY = "18 Jan 2037 19:00 - Night Ferry - Cellar"


@pytest.fixture
def venue(server):
    venue = ShowFeed(server, "venue", [LANTERNS])
    run(venue.crawler)
    return venue


@pytest.fixture
def guide(venue):
    guide = add_collection()
    collection_alerts.switch_on(guide)
    return guide


def publish(feed, *shows):
    feed.show([*feed.shows, *shows])
    run(feed.crawler)
    updating.catch_up_all()


def told(hook):
    """The titles in each message so far."""
    alerts.send_collected()
    alerts.send_all()
    bullets = [[line for line in sent["message"].splitlines() if line.startswith("•")] for sent in hook.messages]
    return [[line[2:].split(" – ")[0] for line in lines] for lines in bullets]


def utc(*parts):
    return datetime(*parts, tzinfo=UTC)


def test_the_commands_send_each_new_record_once(hook, venue, guide):
    venue.show([LANTERNS, BLOOM])
    call_command("run", "venue")
    venue.show([LANTERNS, BLOOM.replace("21:00", "22:00"), FERRY])
    make_due(venue.crawler, seconds=1)
    call_command("crawler", "--once")
    assert hook.titles == ["“guide” has 1 new record"] * 2
    link = venue.server.url("/venue/1")
    assert hook.messages[0]["message"].splitlines() == ["• Static Bloom – 17 Jan 2037, 21:00 – Attic", f"  {link}"]
    assert told(hook) == [["Static Bloom"], ["Night Ferry"]]


def test_a_second_source_and_a_parting_are_no_news(hook, server, guide):
    run(ShowFeed(server, "listings", [LANTERNS]).crawler)
    [merged] = collected(guide)
    part_record(merged.sources[0].id, [merged.sources[1].id])
    assert len(collected(guide)) == 2
    assert told(hook) == []


def test_what_an_edit_lets_in_is_no_news_but_what_came_just_before_it_is(hook, venue, guide):
    venue.show([LANTERNS, BLOOM, "5 May 2021 20:00 - Long Over - Attic"])
    run(venue.crawler)
    guide = collections.save("guide", Coverage(tags=("town",)), CollectionView(), guide)
    assert "Long Over" in [record.text["title"] for record in collected(guide)]
    assert told(hook) == [["Static Bloom"]]


def test_only_chosen_columns_are_sent_and_text_stays_text(hook, venue, guide):
    view = sources_of(guide).view
    columns = tuple(replace(column, is_chosen=column.name == "title") for column in view.columns)
    guide = collections.save("guide", Coverage(tags=("town",)), replace(view, columns=columns, shows_link=False), guide)
    updating.catch_up(guide)
    publish(venue, "17 Jan 2037 21:00 - @everyone [free](beer) - Attic")
    told(hook)
    assert hook.messages[0]["message"] == "• @\u200beveryone [free]\u200b(beer)"


def test_a_long_list_is_cut_and_counted(hook, venue, guide, monkeypatch):
    monkeypatch.setattr(alert_texts, "RECORDS_LISTED", 1)
    publish(venue, FERRY, BLOOM)
    assert told(hook) == [["Static Bloom"]]
    assert hook.titles == ["“guide” has 2 new records"]
    assert "And 1 more" in hook.messages[0]["message"]


def test_a_message_keeps_a_descending_order(hook, venue):
    collection_alerts.switch_on(add_collection(is_descending=True))
    publish(venue, BLOOM, FERRY)
    assert told(hook) == [["Night Ferry", "Static Bloom"]]


def test_a_digest_goes_once_a_day_by_the_workspaces_clock_and_never_empty(hook, venue, guide):
    Workspace.objects.update(timezone="Europe/Amsterdam")
    # The next night, half past two comes twice.
    with time_machine.travel(utc(2036, 10, 25, 12), tick=False) as clock:
        collection_alerts.switch_on(guide, "02:30")
        publish(venue, BLOOM)
        clock.move_to(utc(2036, 10, 26, 0, 29))
        assert told(hook) == []
        clock.move_to(utc(2036, 10, 26, 0, 30))
        assert told(hook) == [["Static Bloom"]]
        publish(venue, FERRY)
        clock.move_to(utc(2036, 10, 26, 1, 30))
        assert len(told(hook)) == 1
        # After days of downtime.
        clock.move_to(utc(2036, 10, 30, 12))
        assert told(hook)[1:] == [["Night Ferry"]]
        clock.move_to(utc(2036, 10, 31, 12))
        told(hook)
        publish(venue, "19 Jan 2037 19:00 - Tomorrow’s News - Cellar")
        told(hook)
    assert hook.titles == ["Daily digest: “guide” has 1 new record"] * 2


def test_a_clock_that_was_far_ahead_does_not_hold_up_the_digest(hook, venue, guide):
    collection_alerts.switch_on(guide, "07:00")
    CollectionWatch.objects.update(told_at=utc(2099, 1, 1))
    publish(venue, BLOOM)
    assert told(hook) == [["Static Bloom"]]


def test_what_waits_for_a_digest_is_sent_after_a_switch_but_not_after_a_pause(hook, venue, guide):
    collection_alerts.switch_on(guide, "07:00")
    publish(venue, BLOOM)
    collection_alerts.switch_on(guide)
    assert told(hook) == [["Static Bloom"]]
    collection_alerts.switch_off(guide)
    publish(venue, FERRY)
    collection_alerts.switch_on(guide)
    assert len(told(hook)) == 1


def test_messages_that_have_piled_up_are_each_sent_whole(hook, venue, guide):
    hook.status = 503
    for day in range(1, 6):
        publish(venue, f"{day} Feb 2037 19:00 - Act {day} - Cellar")
        told(hook)
    hook.status = 200
    assert told(hook) == [[f"Act {day}"] for day in range(1, 6)]


def test_a_busy_collection_gathers_its_records(hook, venue, guide, monkeypatch):
    monkeypatch.setattr(collection_alerts, "BUSY_MESSAGES_AN_HOUR", 1)
    for day in range(1, 4):
        publish(venue, f"{day} Feb 2037 19:00 - Act {day} - Cellar")
        told(hook)
    monkeypatch.setattr(collection_alerts, "BUSY_WAIT", timedelta(0))
    assert told(hook) == [["Act 1"], ["Act 2", "Act 3"]]


def test_a_failure_while_queueing_loses_and_doubles_nothing(hook, venue, guide, monkeypatch):
    publish(venue, BLOOM)
    with monkeypatch.context() as patched:
        patched.setattr(CollectionWatch, "save", lambda watch: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            collection_alerts.queue_due()
    assert told(hook) == [["Static Bloom"]]


@pytest.mark.database
def test_several_processes_queue_one_message(hook, venue, guide):
    publish(venue, BLOOM)
    together = threading.Barrier(3)

    def queue():
        together.wait()
        collection_alerts.queue_due()
        connection.close()

    threads = [threading.Thread(target=queue) for _ in range(together.parties)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert Alert.objects.count() == 1


@pytest.mark.parametrize(("setting", "sent"), [(True, [["Static Bloom"]]), ("07:00", [])])
def test_a_definition_asks_for_alerts(hook, venue, setting, sent):
    given = {"name": "guide", "kind": "collection", "tags": ["town"]}
    guide = definitions.add_collection(parse_collection(json.dumps(given | {"alerts": setting}).encode()))
    updating.catch_up(guide)
    publish(venue, BLOOM)
    assert told(hook) == sent
    assert json.loads(definitions.definition_json(guide))["alerts"] == setting
    with pytest.raises(FieldmarkError, match="time of a daily digest"):
        parse_collection(json.dumps(given | {"alerts": "25:00"}).encode())


def test_the_tab_sets_it_and_says_what_to_do_without_a_receiver(venue, admin_client, editor):
    address = f"/collections/{add_collection().pk}/alerts"
    assert "Add a receiver" in admin_client.get(address).text
    assert "Ask an administrator" in editor.get(address).text
    assert "Give the time of day" in editor.post(address, {"when": "daily", "at": ""}).text
    assert "The next digest is due" in editor.post(address, {"when": "daily", "at": "18:45"}, follow=True).text
    assert CollectionWatch.objects.get().daily_at == "18:45"
    editor.post(address, {"when": "never"})
    assert not CollectionWatch.objects.exists()


def test_the_tab_names_receivers_but_not_their_addresses(hook, guide, editor):
    page = editor.get(f"/collections/{guide.pk}/alerts").text
    assert "Desk" in page
    assert receivers.SECRET not in page
