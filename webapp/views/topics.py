from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from webapp.forms.topics import TopicForm
from webapp.models.topics import Topic
from webapp.services.topics import showing, teaching
from webapp.views.paging import page_of


def topics(request: HttpRequest) -> HttpResponse:
    form = TopicForm(request.POST or None)
    if form.is_valid():
        return redirect("teach-topic", teaching.create(**form.cleaned_data).pk)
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
