from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from crawlers import FieldmarkError
from webapp.services.teaching import vocabulary
from webapp.wording import counted

SHOWN_REFUSALS = 5


def fields(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return render(request, "settings/fields.html", {"fields": vocabulary.field_names()})
    old, new = request.POST.get("old", ""), request.POST.get("new", "").strip()
    try:
        renamed, refusals = vocabulary.rename_everywhere(old, new)
    except FieldmarkError as error:
        messages.error(request, str(error))
        return redirect("fields")
    if renamed:
        messages.success(request, f"“{old}” is now “{new}” in {counted(renamed, 'crawler')}.")
    if refusals:
        reasons = " ".join(refusals[:SHOWN_REFUSALS])
        messages.error(request, f"It keeps its name in {counted(len(refusals), 'crawler')}. {reasons}")
    return redirect("fields")
