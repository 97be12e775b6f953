"""Reads the settled answers of a topic's or a collection's study, as fields."""

from collections.abc import Collection

from crawlers.studies.fields import AnswerFields, answer_fields, by_field_name
from webapp.batching import batches
from webapp.models.studies import Study

_COLUMNS = ("row", "settled", "text", "change", "changed_at")


class SettledAnswers:
    """Those of one study, or none. `taken` has the names of the records' own fields."""

    def __init__(self, study: Study | None, taken: Collection[str]) -> None:
        self.study = study
        self.questions = by_field_name(study.questions if study else (), taken)

    def of_rows(self, rows: Collection[int]) -> dict[int, AnswerFields]:
        if self.study is None:
            return {}
        found = {}
        for some in batches(list(rows)):
            stories = self.study.stories.filter(row__in=some, change__gt=0)
            for row, settled, text, change, changed_at in stories.values_list(*_COLUMNS):
                assert row is not None
                assert changed_at is not None
                found[row] = answer_fields(self.questions, settled, text, change, changed_at)
        return found
