from datetime import date, datetime, time

from django import forms
from django.core.validators import MaxValueValidator, MinValueValidator
from django.utils.timezone import make_aware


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
