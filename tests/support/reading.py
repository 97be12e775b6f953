"""A study of a topic's stories, and people who answer it through their screens."""

from django.contrib.auth.models import User
from django.test import Client
from lxml import html

from crawlers.serialization import to_data
from crawlers.studies.questions import CHOICE, NUMBER, PASSAGE, YES, YES_OR_NO, StudyQuestion
from tests.support.crawlers import add_crawler
from tests.support.feeds import Feed
from webapp.models import Record
from webapp.models.accounts import ReaderAccount
from webapp.models.studies import Assignment, Study
from webapp.models.topics import Filing, Topic

HURT = StudyQuestion("q1", "hurt", "Was anyone hurt?", YES_OR_NO)
HOW_MANY = StudyQuestion("q2", "injured", "How many were hurt?", NUMBER, depends_on="q1", only_if=(YES,))
CAUSE = StudyQuestion("q3", "cause", "What caused it?", CHOICE, ("Rain", "Tide", "Burst main"))
TOWN = StudyQuestion("q4", "town", "In which town?", PASSAGE)
STORY = "The river 🌊 rose overnight. Two people were hurt in Kelby. The road is &lt;b&gt;closed."


def make_study(server, count, questions=(HURT, HOW_MANY), **settings):
    items = [{"guid": f"flood-{number}", "title": f"Flood {number}", "description": STORY} for number in range(count)]
    crawler = add_crawler(Feed(server, items), name="The Kelby Courier", examples=[], types={}, tags=["Fenland"])
    topic = Topic.objects.create(name="Floods")
    Filing.objects.bulk_create(
        Filing(topic=topic, row_id=row, crawler=crawler, is_in=True, change=1)
        for row in Record.objects.filter(crawler=crawler).values_list("pk", flat=True)
    )
    return Study.objects.create(topic=topic, question_data=to_data(list(questions)), **settings)


class ReaderClient(Client):
    """A signed-in reader. `place` is the assignment whose page they were last led to."""

    def __init__(self, name, study):
        super().__init__()
        self.study = study
        self.account = User.objects.create_user(name)
        ReaderAccount.objects.create(person=self.account)
        study.readers.add(self.account)
        self.force_login(self.account)

    def take(self):
        return self._arrive(self.post(f"/reading/studies/{self.study.pk}", follow=True))

    def finish(self, place=None, **entries):
        form = {"questions": html.fromstring(self.page.text).xpath("//input[@name='questions']/@value")}
        return self._arrive(self.post(self.address(place), form | _named(entries), follow=True))

    def keep(self, place=None, **entries):
        return self.post(f"{self.address(place)}/keep", _named(entries))

    def skip(self, place=None):
        return self._arrive(self.post(f"{self.address(place)}/skip", follow=True))

    def shown_entries(self, place=None):
        form = html.fromstring(self.get(self.address(place)).text).get_element_by_id("answers")
        return {name.removeprefix("answer-"): entry for name, entry in form.form_values() if entry and "-" in name}

    def address(self, place=None):
        return f"/reading/{(place or self.place).pk}"

    def _arrive(self, page):
        """Return the title of the story that is shown, if one is."""
        assert page.status_code == 200
        self.page = page
        self.place = Assignment.objects.filter(pk=page.resolver_match.kwargs.get("assignment_id")).first()
        return self.place and self.place.story.title


def _named(entries):
    return {f"answer-{question_id}": entry for question_id, entry in entries.items()}
