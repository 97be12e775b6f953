"""A topic's name, and the words that it starts from, requires and excludes."""

from typing import Any

from django import forms

from crawlers.definition import MAX_NAME_LENGTH
from crawlers.topics.learning import split_words
from crawlers.topics.phrases import has_words
from webapp.forms.search import unused_name
from webapp.models.topics import Topic

WORD_FIELDS = ("words", "required", "excluded")
MAX_WORDS_LENGTH = 1000


def _words_field(label: str, help_text: str) -> forms.CharField:
    widget = forms.TextInput({"dir": "auto"})
    return forms.CharField(label=label, help_text=help_text, required=False, max_length=MAX_WORDS_LENGTH, widget=widget)


class TopicForm(forms.Form):
    name = forms.CharField(max_length=MAX_NAME_LENGTH)
    words = _words_field(
        "Words to start from",
        "Optional. A few words that such stories use, in their language: flood, dyke, water level",
    )
    required = _words_field(
        "Only stories with", "Optional. A story must have every one of these. Put commas between them: river, New York"
    )
    excluded = _words_field(
        "No stories with", "Optional. One of these is enough to keep a story out: football, flood of complaints"
    )

    def __init__(self, data: Any, topic: Topic | None = None) -> None:
        super().__init__(data)
        self._other_topics = Topic.objects.all()
        if topic:
            self._other_topics = Topic.objects.exclude(pk=topic.pk)
            self.initial = {
                "name": topic.name,
                "words": _join_words(topic.words),
                "required": ", ".join(topic.required),
                "excluded": ", ".join(topic.excluded),
            }

    def clean_name(self) -> str:
        return unused_name(self.cleaned_data["name"], self._other_topics, "topic")

    def clean_words(self) -> list[str]:
        return split_words(self.cleaned_data["words"])

    def clean_required(self) -> list[str]:
        return _phrases(self.cleaned_data["required"])

    def clean_excluded(self) -> list[str]:
        excluded = _phrases(self.cleaned_data["excluded"])
        wanted = {word.casefold() for kind in ("words", "required") for word in self.cleaned_data.get(kind, ())}
        for word in excluded:
            if word.casefold() in wanted:
                raise forms.ValidationError(f"“{word}” is both wanted and kept out. Take it out of one of the boxes.")
        return excluded


def _phrases(typed: str) -> list[str]:
    """Split at commas only, since excluding “New York” must not exclude “new”."""
    phrases = split_words(f"{typed},")
    for phrase in phrases:
        if not has_words(phrase):
            raise forms.ValidationError(f"“{phrase}” has no letter or digit, so no story can be tested for it.")
    return phrases


def _join_words(words: list[str]) -> str:
    # Without a comma, a lone phrase would be read back as separate words.
    if len(words) == 1 and " " in words[0]:
        return f"{words[0]},"
    return ", ".join(words)
