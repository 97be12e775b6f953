"""Keeping captures, finding them by day, and uploading archives of them."""

from dataclasses import asdict
from datetime import date, datetime, time
from typing import Any

from django import forms
from django.core.validators import MaxValueValidator, MinValueValidator
from django.utils.timezone import make_aware

from crawlers.scope import MOST_DAYS
from webapp.models import Crawler


class UploadForm(forms.Form):
    name = forms.CharField()
    size = forms.IntegerField(min_value=0)


class DayForm(forms.Form):
    until = forms.DateField(
        required=False,
        validators=[MinValueValidator(date(1900, 1, 1)), MaxValueValidator(date(9000, 1, 1))],
        widget=forms.DateInput({"type": "date"}),
    )

    @staticmethod
    def end_of(day: date) -> datetime:
        return make_aware(datetime.combine(day, time.max))


class CaptureSettingsForm(forms.Form):
    keep_assets = forms.BooleanField(
        label="Keep the images and styles of its pages too",
        required=False,
        help_text="Then a captured page looks as it did. They are fetched between runs, and take much more disk space.",
    )
    keep_days = forms.IntegerField(
        label="Remove captures after so many days",
        required=False,
        min_value=1,
        max_value=MOST_DAYS,
        help_text=(
            "Leave it empty to keep them for ever. Older copies of the source and of stories are removed for good, "
            "with their images and styles. Records and marks stay, and so do the latest copy of the source and those "
            "that a row on the list or in review came from."
        ),
    )

    def __init__(self, data: Any, crawler: Crawler) -> None:
        super().__init__(data, initial=asdict(crawler.retention))
