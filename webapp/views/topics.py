"""Topics: their records and settings, and training one by ticking records as in or out."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from crawlers import FieldmarkError
from crawlers.search.query import parse_query
from crawlers.topics import hub
from webapp.forms.fields import MOST_ID_DIGITS
from webapp.forms.topics import WORD_FIELDS, TopicForm
from webapp.models.topics import Topic
from webapp.services.topics import cards, filing, sentence_model, texts, topics
from webapp.views.common import page_of, way_back

PAGE_SIZE = 20
MAX_QUERY_LENGTH = 200
UNDO_STEPS = 20
CONFIRMATIONS = {
    "in": "Ticked as in.",
    "out": "Ticked as out.",
    "skip": "Skipped.",
    "forget": "The tick is taken away.",
}
# What the last answer did, to be shown once.
SAID_KEY = "topic-said"


def list_topics(request: HttpRequest) -> HttpResponse:
    form = TopicForm(request.POST or None)
    if "HX-Request" in request.headers:
        return _effect_of_words(request, form)
    if form.is_valid():
        return redirect("train-topic", topics.create(**form.cleaned_data).pk)
    return render(request, "topics/list.html", {"topics": topics.with_counts(), "form": form, **_model_context()})


def records(request: HttpRequest, topic_id: int) -> HttpResponse:
    topic = get_object_or_404(Topic, pk=topic_id)
    order = request.GET.get("order", "")
    page = page_of(request, topics.filed_by_date(topic, order))
    context = {
        "page": page,
        "order": order,
        # After a change of words the list is drawn again by itself. After a tick it must stay under the pointer.
        "reloads": topic.is_stale and SAID_KEY not in request.session,
        "cards": cards.cards(topic, [filing.row_id for filing in page]),
        "said": request.session.pop(SAID_KEY, None),
    }
    return render(request, "topics/records.html", context | _status_context(topic))


@never_cache
def status(request: HttpRequest, topic_id: int) -> HttpResponse:
    """Say how far a topic has come, for a page that asks again while there is work under way."""
    topic = get_object_or_404(Topic, pk=topic_id)
    if "reload" in request.GET and not topic.is_stale:
        return HttpResponseClientRefresh()
    return render(request, "topics/status.html", {"reloads": "reload" in request.GET, **_status_context(topic)})


def _status_context(topic: Topic) -> dict[str, Any]:
    return {
        "topic": topic,
        "count": topics.filed(topic).count(),
        "ticked_in": topic.ticks.filter(is_in=True).count(),
        "ticked_out": topic.ticks.filter(is_in=False).count(),
        "refiled_percent": filing.refiled_percent(topic),
        **_model_context(),
    }


def _model_context() -> dict[str, Any]:
    return {"sentence_model": sentence_model.status(), "megabytes": hub.MEGABYTES, "hub": hub.HOST}


@require_POST
def retry_sentence_model(request: HttpRequest, topic_id: int) -> HttpResponse:
    topic = get_object_or_404(Topic, pk=topic_id)
    sentence_model.ask_for_retry()
    return redirect(topic)


def settings(request: HttpRequest, topic_id: int) -> HttpResponse:
    topic = get_object_or_404(Topic, pk=topic_id)
    form = TopicForm(request.POST or None, topic)
    if "HX-Request" in request.headers:
        return _effect_of_words(request, form)
    if form.is_valid():
        topics.edit(topic, **form.cleaned_data)
        messages.success(request, "Saved.")
        return redirect(topic)
    return render(request, "topics/settings.html", {"topic": topic, "form": form, **_model_context()})


def _effect_of_words(request: HttpRequest, form: TopicForm) -> HttpResponse:
    """Show what the words would do while they are typed, whatever the name is."""
    problem = next((form.errors[kind][0] for kind in WORD_FIELDS if kind in form.errors), "")
    if problem or not form.is_bound:
        return render(request, "topics/effect.html", {"problem": problem})
    draft = Topic(**{kind: form.cleaned_data[kind] for kind in WORD_FIELDS})
    return render(request, "topics/effect.html", {"draft": draft, "effect": cards.effect_of_words(draft)})


def remove(request: HttpRequest, topic_id: int) -> HttpResponse:
    topic = get_object_or_404(Topic, pk=topic_id)
    if request.method == "POST":
        topics.remove(topic)
        messages.success(request, f"Removed “{topic.name}”.")
        return redirect("topics")
    return render(request, "topics/remove.html", {"topic": topic, "ticks": topic.ticks.exclude(is_in=None).count()})


@never_cache
def train(request: HttpRequest, topic_id: int) -> HttpResponse:
    topic = get_object_or_404(Topic, pk=topic_id)
    query = request.GET.get("q", "").strip()[:MAX_QUERY_LENGTH]
    context = {"query": query, **_training_context(request, topic)}
    row = None
    if not query:
        row = request.session.pop(_ask_again_key(topic), None) or topics.question(topic)
    if row:
        context |= {"cards": cards.cards(topic, [row]), "asks": True}
    else:
        context |= _find_records(request, topic, query)
    return render(request, "topics/train.html", context)


def _find_records(request: HttpRequest, topic: Topic, query: str) -> dict[str, Any]:
    below = request.GET.get("below", "")
    start = int(below[:MOST_ID_DIGITS]) if below.isdecimal() else texts.beyond_last_row()
    try:
        rows, older = texts.search(parse_query(query), start, PAGE_SIZE)
    except FieldmarkError as error:
        messages.error(request, str(error))
        return {"cards": [], "older": None}
    return {"cards": cards.cards(topic, rows), "older": older}


@never_cache
def ticks(request: HttpRequest, topic_id: int) -> HttpResponse:
    topic = get_object_or_404(Topic, pk=topic_id)
    shown = topic.ticks.filter(row__record__withdrawn=False, row__crawler__is_removed=False)
    page = page_of(request, shown.order_by("-pk"), PAGE_SIZE)
    context = {"page": page, "cards": cards.cards(topic, [tick.row_id for tick in page])}
    return render(request, "topics/ticks.html", context | _training_context(request, topic))


def _training_context(request: HttpRequest, topic: Topic) -> dict[str, Any]:
    return {
        "said": request.session.pop(SAID_KEY, None),
        "can_undo": bool(request.session.get(_undo_key(topic))),
        **_status_context(topic),
    }


@require_POST
def answer(request: HttpRequest, topic_id: int, row: int) -> HttpResponse:
    topic = get_object_or_404(Topic, pk=topic_id)
    given = request.POST.get("answer", "")
    try:
        earlier = topics.answer(topic, row, given)
    except FieldmarkError as error:
        messages.error(request, str(error))
    else:
        steps = [*request.session.get(_undo_key(topic), []), [row, earlier, "asked" in request.POST]]
        request.session[_undo_key(topic)] = steps[-UNDO_STEPS:]
        request.session[SAID_KEY] = CONFIRMATIONS[given]
    return _back(request, topic)


@require_POST
def undo(request: HttpRequest, topic_id: int) -> HttpResponse:
    topic = get_object_or_404(Topic, pk=topic_id)
    steps = request.session.get(_undo_key(topic))
    if not steps:
        return _back(request, topic)
    row, earlier, was_asked = steps[-1]
    request.session[_undo_key(topic)] = steps[:-1]
    try:
        topics.answer(topic, row, earlier)
    except FieldmarkError as error:
        messages.error(request, str(error))
    else:
        messages.success(request, "The answer is taken back.")
        request.session[_ask_again_key(topic)] = row if was_asked else None
    return _back(request, topic)


def _ask_again_key(topic: Topic) -> str:
    return f"topic-again-{topic.pk}"


def _undo_key(topic: Topic) -> str:
    return f"topic-undo-{topic.pk}"


def _back(request: HttpRequest, topic: Topic) -> HttpResponse:
    return redirect(way_back(request, reverse("train-topic", args=[topic.pk])))
