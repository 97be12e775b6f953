"""The marking screen, worked as its script does."""

from django.urls import resolve

from webapp.models import Draft


def start_clean(editor, address):
    """Puts aside the suggestion of a new crawler's draft, unless marking has begun there."""
    if Draft.objects.filter(pk=resolve(address).kwargs["draft_id"], crawler=None, history=[]).exists():
        editor.post(f"{address}/state", {"action": "clean"}, content_type="application/json")


class Screen:
    def __init__(self, editor, address, keeps_suggestion=False):
        self.editor, self.address = editor, address.partition("?")[0]
        if not keeps_suggestion:
            start_clean(editor, self.address)
        self.sample = editor.get(address).context["data"]["sample"]
        self.query = f"?copy={self.sample['copy']}" if "copy" in self.sample else ""

    @classmethod
    def of(cls, editor, crawler, **asked):
        return cls(editor, editor.post(f"/crawlers/{crawler.pk}/edit", asked).url)

    @property
    def state(self):
        return self.editor.get(f"{self.address}/state{self.query}").json()

    def send(self, **change):
        return self.editor.post(f"{self.address}/state{self.query}", change, content_type="application/json").json()

    def mark(self, row, part="title", **texts):
        """Marks texts in a row of a feed, one by one."""
        whole = dict(self.sample["rows"][row])[part]
        for field, text in texts.items():
            start = whole.index(text)
            mark = {"field": field, "part": part, "start": start, "end": start + len(text)}
            state = self.send(action="mark", row=row, marks=[mark], guesses=self.state["rows"][row]["guesses"])
        return state

    def mark_on_page(self, after="", **texts):
        """Marks the first of each text that comes after the beginning of `after`."""
        whole, copy = self.sample["text"], self.sample["copy"]
        for field, text in texts.items():
            start = whole.index(text, whole.index(after))
            row = next((row for row in self.state["rows"] if row["place"][0] <= start < row["place"][1]), {})
            mark = {"field": field, "part": self.sample["part"], "start": start, "end": start + len(text)}
            state = self.send(
                action="mark", copy=copy, place=row.get("place"), marks=[mark], guesses=row.get("guesses", [])
            )
        return state

    def save(self, **form):
        self.editor.get(f"{self.address}/save")
        self.editor.post(f"{self.address}/save", form)
        assert not Draft.objects.exists()
