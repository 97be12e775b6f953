"""The sentence model: fetching, keeping vectors, and doing without it. The last tests load the real one."""

import math
import operator
import os
import threading

import pytest

from crawlers import TopicModel, learn_topics
from crawlers.topics import sentences
from crawlers.topics.encoder import Encoder
from crawlers.topics.hub import client
from crawlers.topics.sentences import State
from tests.support.proxy import ProxyServer
from tests.support.sentence_model import serve_as_hub, start_afresh, write_tiny_model
from tests.support.subjects import stories

NEWS = [*stories("water", 8), *(story for name in ("football", "council", "music") for story in stories(name, 20))]
NEW = [*stories("water", 10, seed=2), *stories("football", 10, seed=2)]
RIGHT = ["water"] * 10 + [None] * 10


def learn(**options):
    return learn_topics([], NEWS, {"water": ["flood", "dyke", "river", "sluice"]}, **options)


def verdicts(model):
    return [model.classify(story) for story in NEW]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    start_afresh(monkeypatch, tmp_path)
    return write_tiny_model(tmp_path)


@pytest.fixture
def hub(server, tmp_path, monkeypatch):
    serve_as_hub(server, tmp_path, monkeypatch)
    return server


@pytest.fixture
def encoded(monkeypatch):
    """The texts that the model has read."""
    texts = []
    encode = Encoder.encode
    monkeypatch.setattr(Encoder, "encode", lambda self, text: texts.append(text) or encode(self, text))
    return texts


def test_the_model_is_fetched_once_with_a_word_to_the_user(hub, caplog, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_private")
    assert (sentences.state(), learn(fetch=False).uses_sentences, hub.requests) == (State.ABSENT, False, [])
    model = learn()
    assert (sentences.state(), model.uses_sentences, verdicts(model)) == (State.READY, True, RIGHT)
    assert caplog.text.count("Fetching a sentence model") == 1
    assert not any("hf_private" in str(request.headers) for request in hub.requests)
    hub.requests.clear()
    assert (learn(), hub.requests) == (model, [])


def test_a_download_is_seen_while_it_lasts(hub):
    states = []
    send = hub.routes["/model.safetensors"]
    hub.routes["/model.safetensors"] = lambda exchange: (states.append(sentences.state()), send(exchange))
    assert sentences.fetch()
    assert set(states) == {State.FETCHING}


@pytest.mark.parametrize("missing", ["/config.json", "/model.safetensors"])
def test_after_a_failed_download_topics_go_by_words_and_the_hub_is_left_alone(hub, missing):
    send = hub.routes.pop(missing)
    assert verdicts(learn()) == RIGHT
    hub.requests.clear()
    assert (learn().uses_sentences, sentences.state(), hub.requests) == (False, State.FAILED, [])
    # As another process sees it.
    sentences._failures.clear()
    assert sentences.failure().startswith("The sentence model could not be fetched from huggingface.co: ")
    hub.routes[missing] = send
    assert (sentences.fetch(again=True), sentences.failure()) == (True, "")


def test_a_silent_hub_is_asked_only_once(hub, monkeypatch):
    monkeypatch.setattr("crawlers.topics.hub.SECONDS_TO_ANSWER", 0.2)
    hub.routes["/config.json"] = lambda exchange: exchange.pause()
    assert (sentences.fetch(), sentences.fetch()) == (False, False)
    assert len(hub.requests) <= 1


def test_a_download_that_stands_still_is_not_waited_for_and_is_used_when_it_ends(hub, monkeypatch):
    monkeypatch.setattr(sentences, "SECONDS_OF_PATIENCE", 0)
    monkeypatch.setattr(client().constants, "HF_HUB_DOWNLOAD_TIMEOUT", 0.3)
    goes_on = threading.Event()
    send = hub.routes["/config.json"]
    hub.routes["/config.json"] = lambda exchange: (goes_on.wait(5), send(exchange))
    assert (learn().uses_sentences, verdicts(learn())) == (False, RIGHT)
    monkeypatch.setattr(client().constants, "HF_HUB_DOWNLOAD_TIMEOUT", 10)
    goes_on.set()
    sentences._download_thread.join()
    assert (learn().uses_sentences, sentences.failure()) == (True, "")


def test_the_download_goes_through_the_proxy_or_not_at_all(hub, monkeypatch):
    # The client's factory is put back afterwards.
    monkeypatch.setattr("huggingface_hub.utils._http._GLOBAL_CLIENT_FACTORY", None)
    monkeypatch.setattr("huggingface_hub.utils._http._GLOBAL_CLIENT", None)
    monkeypatch.setenv("NO_PROXY", "*")
    with ProxyServer(hub.port, credentials="ann:p@ss") as proxy:
        for refused in (f"http://ann:wrong@{proxy.host}", f"socks5://ann:wrong@{proxy.host}"):
            monkeypatch.setenv("FIELDMARK_PROXY", refused)
            assert (sentences.fetch(again=True), hub.requests) == (False, [])
            assert "wrong" not in sentences.failure()
        proxy.asked.clear()
        monkeypatch.setenv("FIELDMARK_PROXY", f"http://ann:p%40ss@{proxy.host}")
        assert sentences.fetch(again=True)
        assert len(proxy.asked) == len(hub.requests)


def test_a_nearly_full_disk_is_left_alone(hub, monkeypatch):
    monkeypatch.setattr("crawlers.topics.hub.SPARE_MEGABYTES", 10**12)
    assert (verdicts(learn()), hub.requests) == (RIGHT, [])
    assert "MB free" in sentences.failure()


def test_a_cache_that_cannot_be_written_is_done_without(hub, tmp_path):
    (tmp_path / "cache").touch()
    assert (verdicts(learn()), sentences.state(), hub.requests) == (RIGHT, State.FAILED, [])


def test_what_a_killed_download_left_is_removed(hub, tmp_path):
    sentences.fetch()
    weights = next((tmp_path / "cache").rglob("model.safetensors"))
    leftover = weights.parents[2] / "blobs" / "weights.1234.incomplete"
    weights.resolve().rename(leftover)
    assert (sentences.fetch(), leftover.exists()) == (True, False)


def test_a_file_that_was_cut_short_is_fetched_again(hub, tmp_path):
    sentences.fetch()
    os.truncate(next((tmp_path / "cache").rglob("model.safetensors")), 100)
    assert sentences.state() == State.ABSENT
    assert learn().uses_sentences


def test_switched_off_it_is_not_fetched(hub, monkeypatch):
    start_afresh(monkeypatch, "off")
    assert (verdicts(learn()), sentences.state(), hub.requests) == (RIGHT, State.OFF, [])


@pytest.mark.parametrize("name", ["config.json", "tokenizer.json", "model.safetensors"])
@pytest.mark.parametrize("damage", [os.remove, lambda path: os.truncate(path, path.stat().st_size - 9)])
def test_a_damaged_folder_is_named_and_done_without(folder, name, damage):
    damage(folder / name)
    model = learn()
    assert (model.uses_sentences, verdicts(model), sentences.state()) == (False, RIGHT, State.FAILED)
    assert str(folder) in sentences.failure()


def test_a_stored_model_goes_by_words_where_its_sentence_model_is_not(folder, monkeypatch):
    model = learn()
    assert TopicModel.from_json(model.to_json()) == model
    by_sentences = model.least_sure(NEW, 20)
    start_afresh(monkeypatch, "off")
    by_words = learn().least_sure(NEW, 20)
    assert by_sentences != by_words
    other = write_tiny_model(folder / "other")
    (other / "config.json").write_text((other / "config.json").read_text() + "\n")
    for setting in ("off", other):
        start_afresh(monkeypatch, setting)
        assert (verdicts(model), model.least_sure(NEW, 20)) == (RIGHT, by_words)


def test_only_doubtful_stories_are_read_and_each_once(folder, encoded):
    news = [story * 3 for story in (*NEWS, *stories("council", 300, seed=1))]
    model = learn_topics([], news, {"water": ["flood", "dyke"]})
    assert len(set(encoded)) == len(encoded) <= 150
    encoded.clear()
    for story in stories("football", 20, seed=3):
        model.classify(story)
    model.words_behind(NEW[0])
    assert learn_topics([], news, {"water": ["flood", "dyke"]}) == model
    assert encoded == []


def test_the_sentence_model_has_less_say_in_a_topic_with_few_members(folder):
    says = []
    for count in (2, 30):
        news = [story * 3 for story in (*stories("water", count), *stories("music", 40))]
        (topic,) = learn_topics([], news, {"water": ["water"]}).topics
        says.append(topic.second_stage.say)
    assert says[0] < 0.5 < says[1] < 1


def test_headlines_without_the_words_are_found_by_their_meaning(folder, monkeypatch):
    headlines = ["town plan", *(story.partition("\n")[0] for story in NEWS[8:])]
    examples = [("flood dyke", "water"), ("river pumps", "water"), ("sluice rainfall", "water")]
    new = ["sandbags embankment evacuation town", "striker keeper"]
    assert list(map(learn_topics(examples, headlines).classify, new)) == ["water", None]
    start_afresh(monkeypatch, "off")
    assert list(map(learn_topics(examples, headlines).classify, new)) == [None, None]


def test_vectors_in_a_store_are_not_computed_again(folder, monkeypatch, encoded):
    class Store:
        def __init__(self):
            self.vectors = {}
            self.put = self.vectors.update

        def get(self, keys):
            return {key: self.vectors[key] for key in keys if key in self.vectors}

    with sentences.kept_in(Store()):
        model = learn()
        start_afresh(monkeypatch, folder)
        encoded.clear()
        assert (learn(), encoded) == (model, [])


def test_the_process_keeps_a_bounded_number_of_vectors(folder, monkeypatch):
    monkeypatch.setattr(sentences, "CACHED_VECTORS", 5)
    for story in NEW:
        sentences.vectors([story], sentences.fingerprint())
    assert 0 < len(sentences._cached) <= 5


@pytest.fixture
def real_model(monkeypatch):
    start_afresh(monkeypatch, "")
    if not sentences.fetch() and not os.environ.get("CI"):
        pytest.skip(sentences.failure())
    assert sentences.state() == State.READY, sentences.failure()


@pytest.mark.usefixtures("real_model")
def test_the_real_model_knows_a_sentence_in_other_languages():
    floods = [
        "The river burst its banks and flooded the village.",
        "Der Fluss trat über die Ufer und überschwemmte das Dorf.",
        "El río se desbordó e inundó el pueblo.",
        "河水决堤，淹没了村庄。",
    ]
    flood, *others = sentences.vectors([*floods, "The striker scored twice in the cup final."], sentences.fingerprint())
    *translations, football = (math.fsum(map(operator.mul, flood, other)) for other in others)
    assert min(translations) > 0.75
    assert football < 0.2


@pytest.mark.usefixtures("real_model")
@pytest.mark.parametrize(
    ("floods", "others", "new_flood", "new_other"),
    [
        (
            "Hochwasser überflutet die Altstadt|Fluss tritt über die Ufer|Deich bricht nach Starkregen",
            "Stürmer trifft doppelt|Rat beschließt den Haushalt|Orchester spielt Mahler|Bäckerei schließt|"
            "Polizei fasst Einbrecher|Neue Schule eröffnet|Mieten steigen weiter|Zug fällt aus",
            "Lima: Überschwemmung, Wasser steht im Dorf",
            "Lima: Trainer verlässt Verein im Dorf",
        ),
        (
            "La riada inunda el casco antiguo|El río se desborda|Un dique cede tras las lluvias",
            "El delantero marca dos goles|El pleno aprueba el presupuesto|La orquesta toca Mahler|Cierra una panadería|"
            "Detenido un ladrón|Abre una escuela|Suben los alquileres|Cancelado un tren",
            "Lima: el agua de la crecida anega el pueblo",
            "Lima: el entrenador deja el club del pueblo",
        ),
    ],
    ids=["German", "Spanish"],
)
def test_the_real_model_finds_a_headline_that_shares_no_word_with_the_examples(floods, others, new_flood, new_other):
    places = ("Berlin", "Madrid", "Lima")
    unlabelled = [f"{place}: {headline}" for headline in others.split("|") for place in places]
    model = learn_topics([(headline, "floods") for headline in floods.split("|")], unlabelled)
    assert (model.classify(new_flood), model.classify(new_other)) == ("floods", None)
