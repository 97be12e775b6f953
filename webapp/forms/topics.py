from typing import Any

from django import forms

from crawlers.definition import MAX_NAME_LENGTH
from crawlers.topics.seeds import split_words
from webapp.models.topics import Topic


class TopicForm(forms.Form):
    name = forms.CharField(max_length=MAX_NAME_LENGTH)
    words = forms.CharField(
        label="Words to start from",
        required=False,
        max_length=1000,
        help_text="Optional. A few words that such stories use, in their language: flood, dyke, water level",
    )

    def __init__(self, data: Any, topic: Topic | None = None) -> None:
        initial = {"name": topic.name, "words": _written(topic.words)} if topic else None
        super().__init__(data, initial=initial)
        self._others = Topic.objects.exclude(pk=topic.pk if topic else 0)

    def clean_name(self) -> str:
        name = " ".join(self.cleaned_data["name"].split())
        if self._others.filter(name=name).exists():
            raise forms.ValidationError(f"There is already a topic named “{name}”. Choose another name.")
        return name

    def clean_words(self) -> list[str]:
        return split_words(self.cleaned_data["words"])


def _written(words: list[str]) -> str:
    # Without a comma, a lone phrase would be read back as separate words.
    return ", ".join(words) + ("," if len(words) == 1 and " " in words[0] else "")
