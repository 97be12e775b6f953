import io
import logging
import threading
from datetime import timedelta

import pytest
from django.core.management import call_command
from django.db import connection
from django.db.models import F
from django.utils.timezone import now

from crawlers import FieldmarkError
from crawlers.sources import Source
from tests.support import receivers
from tests.support.crawlers import add_crawler, fresh, make_due, run, titles
from tests.support.feeds import LATER
from tests.support.processes import wait_until
from webapp.models import Crawler, Version
from webapp.models.alerts import Alert, Receiver
from webapp.services.alerts import alerts, incidents, notifier
from webapp.services.captures import disk
from webapp.services.crawlers import crawlers
from webapp.worker import scheduler

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def log():
    """What reaches the product's log. pytest's own capture also takes what is kept from it."""
    logging.root.addHandler(handler := logging.StreamHandler(text := io.StringIO()))
    yield text
    logging.root.removeHandler(handler)


def run_and_send(crawler, times=1):
    for _ in range(times):
        run(crawler)
        alerts.send_all()


def break_down(**which):
    Crawler.objects.filter(**which).update(failures=2, error="The server is on fire.")


def add_many(count):
    Crawler.objects.bulk_create(Crawler(name=f"venue {number}", every="1h") for number in range(count))


def press_test(client):
    return client.post(f"/settings/alerts/{Receiver.objects.latest('pk').pk}/test", follow=True).text


def test_an_outage_gives_one_alert_and_its_end_another(hook, crawler, feed):
    feed.fail(500)
    run_and_send(crawler)
    assert hook.titles == []
    run_and_send(crawler, times=3)
    assert fresh(crawler).error in hook.messages[0]["message"]
    feed.answer = None
    run_and_send(crawler, times=2)
    assert hook.titles == ["“agenda” is down", "“agenda” has recovered"]


def test_a_source_that_no_longer_fits_and_then_goes_down_is_one_incident(hook, crawler, feed):
    Crawler.objects.update(alarm="Nothing fits.")
    alerts.send_all()
    feed.fail(500)
    run_and_send(crawler, times=2)
    assert hook.titles == ["“agenda” needs attention"]


def test_a_new_address_is_no_recovery_until_it_has_been_read(hook, crawler):
    break_down()
    alerts.send_all()
    crawlers.change(crawler.pk, crawlers.Settings("agenda", Source(f"{crawler.url}?new"), crawler.schedule, ""))
    alerts.send_all()
    assert len(hook.titles) == 1
    run_and_send(crawler)
    assert hook.titles[1:] == ["“agenda” has recovered"]


def test_a_repair_is_told_once_and_other_versions_not_at_all(hook, crawler):
    version = crawler.versions.get()
    for kind in (Version.MARKED, Version.REPAIRED):
        version.pk, version.number, version.kind = None, version.number + 1, kind
        version.save()
        alerts.send_all()
    alerts.send_all()
    assert hook.titles == ["“agenda” has repaired itself"]


def test_new_records_are_told_if_asked_for_but_not_those_of_the_first_run(hook, feed):
    asked, unasked = add_crawler(feed), add_crawler(feed, name="unasked")
    Crawler.objects.filter(pk=asked.pk).update(announces_records=True)
    feed.items.append(LATER)
    run(unasked)
    run_and_send(asked, times=2)
    assert [(sent["title"], sent["message"]) for sent in hook.messages] == [
        ("“agenda” has 1 new record", "• Static Bloom")
    ]


def test_three_hundred_failures_are_one_digest(hook):
    add_many(300)
    break_down()
    alerts.send_all()
    alerts.send_all()
    assert hook.titles == ["300 alerts from Fieldmark: 300 broke"]
    assert "And 280 more" in hook.messages[0]["message"]


def test_the_crawler_process_waits_for_other_failing_crawlers_to_end_their_runs(hook, monkeypatch):
    monkeypatch.setattr(alerts, "LULL", timedelta(0))
    add_many(5)
    Crawler.objects.update(failures=1, leased_until=now() + timedelta(hours=1))
    for pk in Crawler.objects.values_list("pk", flat=True):
        Crawler.objects.filter(pk=pk).update(failures=2, leased_until=None)
        alerts.send_due()
    assert hook.titles == ["5 alerts from Fieldmark: 5 broke"]


def test_a_trickle_of_failures_is_gathered_after_a_while(hook):
    add_many(25)
    for number in range(25):
        break_down(name=f"venue {number}")
        alerts.send_all()
    Alert.objects.update(sent_at=F("sent_at") - alerts.LONGEST_WAIT)
    alerts.send_all()
    assert hook.titles[20:] == ["5 alerts from Fieldmark: 5 broke"]


def test_a_receiver_that_was_down_gets_it_later_and_holds_up_no_other(hook, crawler, admin_client, log):
    with receivers.webhook() as other:
        admin_client.post("/settings/alerts", {"address": other.address})
        hook.status = 503
        break_down()
        alerts.send_all()
        page = admin_client.get("/settings/alerts").text
        assert "fault of its own" in page
        assert receivers.SECRET not in page + log.getvalue()
        hook.status = 200
        alerts.send_all()
        assert hook.titles == other.titles == ["“agenda” is down"]


def test_an_alert_is_given_up_after_three_days(hook, crawler, admin_client):
    break_down()
    incidents.queue_new_alerts()
    Alert.objects.update(created_at=now() - timedelta(days=4))
    alerts.send_all()
    assert hook.titles == []
    assert "Given up" in admin_client.get("/settings/alerts").text


def test_what_a_killed_sender_had_claimed_is_sent_once_its_claim_is_over(hook, crawler):
    break_down()
    Receiver.objects.update(claimed_until=now() + timedelta(hours=1))
    alerts.send_all()
    assert hook.titles == []
    Receiver.objects.update(claimed_until=now())
    alerts.send_all()
    assert len(hook.titles) == 1


def test_senders_at_the_same_time_send_it_once(hook, crawler):
    break_down()
    threads = [threading.Thread(target=lambda: (alerts.send_all(), connection.close())) for _ in range(6)]
    for step in (threading.Thread.start, threading.Thread.join):
        list(map(step, threads))
    assert len(hook.titles) == 1


def test_a_slow_receiver_delays_no_run(hook, crawler, feed, monkeypatch):
    monkeypatch.setattr(scheduler, "TICK_SECONDS", 0.05)
    monkeypatch.setattr(alerts, "LULL", timedelta(0))
    Receiver.objects.update(address=f"{hook.address}?rto=60")
    hook.answering.clear()
    break_down()
    worker = threading.Thread(target=scheduler.run_until, args=[stopped := threading.Event()])
    worker.start()
    try:
        wait_until(hook.asked.is_set)
        feed.items.append(LATER)
        crawlers.run_soon(crawler)
        wait_until(lambda: "Static Bloom" in titles(crawler))
        assert Receiver.objects.get().failures == len(hook.titles) == 0
    finally:
        hook.answering.set()
        stopped.set()
        worker.join()


def test_the_commands_send_before_they_end(hook, crawler, feed):
    feed.fail(500)
    run(crawler)
    with pytest.raises(SystemExit):
        call_command("run", "agenda")
    feed.answer = None
    make_due(crawler, seconds=1)
    call_command("crawler", "--once")
    assert hook.titles == ["“agenda” is down", "“agenda” has recovered"]


@pytest.mark.sqlite
def test_a_nearly_full_disk_pauses_crawling_alerts_once_and_resumes(hook, crawler, admin_client):
    make_due(crawler, seconds=1)
    admin_client.post("/settings/storage", {"reserve_mb": disk.space().total // disk.MB * 2})
    for command in (["run", "agenda"], ["crawler", "--once"]):
        with pytest.raises(FieldmarkError, match="nearly full"):
            call_command(*command)
    assert not scheduler.Dispatcher().start_due(by=now())
    assert (crawler.runs.count(), fresh(crawler).is_due) == (1, True)
    assert "crawling is paused" in admin_client.get("/").text
    admin_client.post("/settings/storage", {"reserve_mb": 50})
    call_command("crawler", "--once")
    assert crawler.runs.count() == 2
    assert hook.titles == ["The disk is nearly full", "Crawling has resumed"]


def test_a_new_receiver_hears_what_is_broken_now(crawler, request):
    break_down()
    alerts.send_all()
    hook = request.getfixturevalue("hook")
    alerts.send_all()
    assert hook.titles == ["“agenda” is down"]


def test_source_text_is_neither_markup_nor_a_mention(hook, crawler, admin_client):
    password = "p@ss w+rd&%41/#?"
    with receivers.mailbox(password) as box:
        admin_client.post("/settings/alerts", {"address": box.address, "password": password})
        Crawler.objects.update(name="a\r\nBcc: x@example.org", alarm="<b>Hi</b> @everyone [click](http://x.test)")
        alerts.send_all()
    (mail,) = box.mails
    assert (mail["To"], mail["Bcc"], mail.get_content_type()) == ("desk@example.org", None, "text/plain")
    assert "<b>Hi</b> @\u200beveryone [click]\u200b(" in hook.messages[0]["message"]


@pytest.mark.parametrize(
    ("status", "outcome"), [(200, "sent and accepted"), (403, "refused the password"), (404, "does not know")]
)
def test_the_test_button_says_what_happened(hook, admin_client, status, outcome):
    hook.status = status
    assert outcome in press_test(admin_client)
    assert hook.titles == ["Test from Fieldmark"] * (status == 200)


def test_the_test_button_names_a_wrong_mail_password_and_a_server_that_is_gone(admin_client):
    with receivers.mailbox("right") as box:
        admin_client.post("/settings/alerts", {"address": box.address, "password": "wrong"})
        assert "refused the password" in press_test(admin_client)
    assert "could not be reached" in press_test(admin_client)


def test_the_test_button_gives_up_on_a_receiver_that_never_answers(hook, admin_client, monkeypatch):
    monkeypatch.setattr(notifier, "MOST_SECONDS", 0.05)
    hook.answering.clear()
    assert "did not finish answering" in press_test(admin_client)
    hook.answering.set()


@pytest.mark.parametrize("start", ["", "nosuch://", "gopher://127.0.0.1/", "json://[", "json://127.0.0.1/a json://"])
def test_an_unusable_address_is_refused_and_not_shown_back(admin_client, log, start):
    page = admin_client.post("/settings/alerts", {"address": start + receivers.SECRET}).text
    assert 'role="alert"' in page
    assert receivers.SECRET not in page + log.getvalue()
    assert not Receiver.objects.exists()


def test_only_administrators_manage_alerts(hook, editor, admin_client):
    path = f"/settings/alerts/{Receiver.objects.get().pk}"
    paths = ("/settings/alerts", f"{path}/test", f"{path}/remove", "/settings/storage")
    assert [editor.post(path).status_code for path in paths] == [403] * 4
    admin_client.post(f"{path}/remove")
    assert not Receiver.objects.exists()
