from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from crawlers import FieldmarkError
from crawlers.search.query import parse_query
from webapp.forms.topics import TopicForm
from webapp.models.topics import Topic
from webapp.services.topics import showing, teaching, texts
from webapp.views.common import page_of, way_back


def topics(request: HttpRequest) -> HttpResponse:
    form = TopicForm(request.POST or None)
    if form.is_valid():
        return redirect("train-topic", teaching.create(**form.cleaned_data).pk)
    return render(request, "topics/list.html", {"topics": showing.with_counts(), "form": form})


def records(request: HttpRequest, topic_id: int) -> HttpResponse:
    topic = get_object_or_404(Topic, pk=topic_id)
    page = page_of(request, showing.filed(topic))
    cards = showing.cards(topic, [filing.row_id for filing in page])
    context = {"topic": topic, "page": page, "cards": cards, "said": request.session.pop("topic-said", None)}
    return render(request, "topics/records.html", context)


def settings(request: HttpRequest, topic_id: int) -> HttpResponse:
    topic = get_object_or_404(Topic, pk=topic_id)
    form = TopicForm(request.POST or None, topic)
    if form.is_valid():
        teaching.edit(topic, **form.cleaned_data)
        messages.success(request, "Saved.")
        return redirect(topic)
    return render(request, "topics/settings.html", {"topic": topic, "form": form})


def remove(request: HttpRequest, topic_id: int) -> HttpResponse:
    topic = get_object_or_404(Topic, pk=topic_id)
    if request.method == "POST":
        topic.delete()
        messages.success(request, f"Removed “{topic.name}”.")
        return redirect("topics")
    return render(request, "topics/remove.html", {"topic": topic, "ticks": topic.ticks.exclude(is_in=None).count()})


FOUND_A_PAGE = 20
MAX_QUERY_LENGTH = 200
UNDO_STEPS = 20
SAYINGS = {"in": "Ticked as in.", "out": "Ticked as out.", "skip": "Skipped.", "forget": "The tick is taken away."}


@never_cache
def teach(request: HttpRequest, topic_id: int) -> HttpResponse:
    topic = get_object_or_404(Topic, pk=topic_id)
    query = request.GET.get("q", "").strip()[:MAX_QUERY_LENGTH]
    context = {"query": query, **_common(request, topic)}
    if not query and (row := request.session.pop(f"topic-again-{topic.pk}", None) or teaching.question(topic)):
        return render(request, "topics/train.html", context | {"cards": showing.cards(topic, [row]), "asks": True})
    below = request.GET.get("below", "")
    start = int(below[:18]) if below.isdecimal() else texts.beyond_last_row()
    try:
        rows, older = texts.search([parse_query(query)], start, FOUND_A_PAGE)
    except FieldmarkError as error:
        messages.error(request, str(error))
        rows, older = [], None
    return render(request, "topics/train.html", context | {"cards": showing.cards(topic, rows), "older": older})


@never_cache
def ticks(request: HttpRequest, topic_id: int) -> HttpResponse:
    topic = get_object_or_404(Topic, pk=topic_id)
    shown = topic.ticks.filter(row__record__withdrawn=False, row__crawler__is_removed=False)
    page = page_of(request, shown.order_by("-pk"), FOUND_A_PAGE)
    cards = showing.cards(topic, [tick.row_id for tick in page])
    return render(request, "topics/ticks.html", {"page": page, "cards": cards, **_common(request, topic)})


def _common(request: HttpRequest, topic: Topic) -> dict[str, Any]:
    return {
        "topic": topic,
        "said": request.session.pop("topic-said", None),
        "can_undo": bool(request.session.get(_undo_key(topic))),
        "count": showing.filed(topic).count(),
        "ticked_in": topic.ticks.filter(is_in=True).count(),
        "ticked_out": topic.ticks.filter(is_in=False).count(),
    }


@require_POST
def answer(request: HttpRequest, topic_id: int, row: int) -> HttpResponse:
    topic, given = get_object_or_404(Topic, pk=topic_id), request.POST.get("answer", "")
    try:
        step = [row, teaching.answer(topic, row, given), "asked" in request.POST]
        request.session[_undo_key(topic)] = [*request.session.get(_undo_key(topic), []), step][-UNDO_STEPS:]
        request.session["topic-said"] = SAYINGS[given]
    except FieldmarkError as error:
        messages.error(request, str(error))
    return _back(request, topic)


@require_POST
def undo(request: HttpRequest, topic_id: int) -> HttpResponse:
    topic = get_object_or_404(Topic, pk=topic_id)
    if steps := request.session.get(_undo_key(topic)):
        *request.session[_undo_key(topic)], (row, earlier, was_asked) = steps
        try:
            teaching.answer(topic, row, earlier)
            messages.success(request, "The answer is taken back.")
            request.session[f"topic-again-{topic.pk}"] = row if was_asked else None
        except FieldmarkError as error:
            messages.error(request, str(error))
    return _back(request, topic)


def _undo_key(topic: Topic) -> str:
    return f"topic-undo-{topic.pk}"


def _back(request: HttpRequest, topic: Topic) -> HttpResponse:
    return redirect(way_back(request, reverse("train-topic", args=[topic.pk])))
