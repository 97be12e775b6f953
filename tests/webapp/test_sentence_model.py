from datetime import timedelta

import pytest
from django.utils.timezone import now

from crawlers.topics import sentences
from crawlers.topics.sentences import State
from tests.support.crawlers import add_crawler
from tests.support.feeds import Feed
from tests.support.processes import wait_until
from tests.support.sentence_model import serve_as_hub, start_afresh, write_tiny_model
from tests.support.subjects import news
from webapp.models import Workspace
from webapp.models.topics import SentenceVector, Topic
from webapp.services.topics import filing, learning, sentence_model, topics

pytestmark = pytest.mark.database

WORDS = ["water", "flood", "dyke", "river"]


@pytest.fixture
def paper(db, server):
    return add_crawler(Feed(server, news()).url)


@pytest.fixture
def hub(server, paper, tmp_path, monkeypatch):
    serve_as_hub(server, tmp_path, monkeypatch)
    server.requests.clear()
    return server


@pytest.fixture
def tiny_model(paper, tmp_path, monkeypatch):
    start_afresh(monkeypatch, write_tiny_model(tmp_path / "model"))


def page_with_crawler_process(editor, topic):
    Workspace.set(heartbeat_at=now())
    return editor.get(topic.get_absolute_url()).text


def fetch_until(state):
    sentence_model.start_fetching()
    wait_until(lambda: not sentences._download_thread.is_alive() and sentences.state() is state)
    sentence_model.start_fetching()


def test_it_is_fetched_in_the_background_for_the_first_topic_which_then_learns_again(editor, hub):
    sentence_model.start_fetching()
    assert "MB from huggingface.co" in editor.get("/topics").text
    editor.post("/topics", {"name": "Floods", "words": ", ".join(WORDS)})
    topic = Topic.objects.get()
    assert topics.filed(topic).count() == 6
    assert "is downloading a sentence model" in page_with_crawler_process(editor, topic)
    assert hub.requests == []

    fetch_until(State.READY)
    filing.catch_up()
    assert learning.model_of(topic).uses_sentences
    assert topics.filed(topic).count() == 6
    assert "sentence model" not in page_with_crawler_process(editor, topic)


def test_a_failed_download_is_explained_and_tried_again_only_on_request(editor, hub):
    working = dict(hub.routes)
    hub.routes.clear()
    topic = topics.create("Floods", WORDS)
    fetch_until(State.FAILED)
    assert "could not be fetched from huggingface.co" in page_with_crawler_process(editor, topic)
    hub.routes.update(working)
    fetch_until(State.FAILED)

    assert "is downloading" in editor.post(f"/topics/{topic.pk}/retry-model", follow=True).text
    fetch_until(State.READY)
    assert "sentence model" not in page_with_crawler_process(editor, topic)


def test_a_crawler_process_that_runs_once_waits_for_it(hub):
    topics.create("Floods", WORDS)
    sentence_model.fetch_and_wait()
    assert sentences.state() is State.READY


def test_the_screens_go_by_what_the_crawler_process_says(editor, tiny_model, monkeypatch):
    topic = topics.create("Floods", WORDS)
    sentence_model.start_fetching()
    start_afresh(monkeypatch, "/not/on/this/machine")
    assert "words alone" not in page_with_crawler_process(editor, topic)


def test_a_text_is_read_once_for_all_topics_and_processes(tiny_model, monkeypatch):
    first = topics.create("Floods", WORDS)
    monkeypatch.setattr(sentences, "_cached", {})
    monkeypatch.setattr(sentences, "_encoder", None)
    second = topics.create("Dykes", WORDS)
    assert learning.model_of(first).uses_sentences
    assert learning.model_of(second) == learning.model_of(first)


def test_topics_learn_again_when_it_is_switched_off(tiny_model, monkeypatch):
    topic = topics.create("Floods", WORDS)
    start_afresh(monkeypatch, "off")
    filing.catch_up()
    assert not learning.model_of(topic).uses_sentences
    assert topics.filed(topic).count() == 6


def test_only_vectors_that_are_no_longer_used_expire(db):
    store = sentence_model.StoredVectors()
    store.put({"used": b"\x01", "unused": b"\x02"})
    store.put({"used": b"\x01"})
    SentenceVector.objects.update(used_on=now().date() - timedelta(days=200))
    assert store.get(["used", "unknown"]) == {"used": b"\x01"}
    sentence_model.remove_unused_vectors()
    assert list(SentenceVector.objects.values_list("key", flat=True)) == ["used"]
