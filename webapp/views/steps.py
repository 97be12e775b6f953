"""The screen on which a person points at what to press, fill in or scroll before a page is read."""

import json
from base64 import b64encode
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from crawlers import FieldmarkError
from crawlers.source_definition import describe_steps
from crawlers.sources.steps import Picture, Step
from webapp.forms.steps import changed_steps, control_value
from webapp.models import Draft
from webapp.services.marking import steps
from webapp.services.marking.rows import PageRows, rows_to_show
from webapp.views.middleware import POLICY


def edit_steps(request: HttpRequest, draft_id: UUID) -> HttpResponse:
    draft = get_object_or_404(Draft, pk=draft_id)
    if request.method != "POST":
        return redirect(draft)
    chosen = changed_steps(request.POST, draft.source.steps)
    try:
        if "use" in request.POST:
            steps.use(draft, chosen)
            return redirect(draft)
        shown = _shown(steps.picture_after(draft, chosen))
    except FieldmarkError as error:
        shown = {"error": str(error)}
    response = render(request, "marking/steps.html", {"draft": draft, **_listed(chosen), **shown})
    # The picture is part of the page, so that it need not be stored.
    response["Content-Security-Policy"] = POLICY.replace("img-src 'self'", "img-src 'self' data:")
    return response


@require_POST
def show_in_browser(request: HttpRequest, draft_id: UUID) -> HttpResponse:
    draft = get_object_or_404(Draft, pk=draft_id)
    shown = rows_to_show(draft.training_set, request.POST.get("copy"))
    try:
        if isinstance(shown, PageRows):
            return redirect(steps.show_in_browser(draft, shown.snapshot))
    except FieldmarkError as error:
        messages.error(request, str(error))
    return redirect(draft)


def _listed(chosen: tuple[Step, ...]) -> dict[str, Any]:
    return {"steps": chosen, "written": json.dumps(describe_steps(chosen))}


def _shown(picture: Picture) -> dict[str, Any]:
    # What lies over the page is drawn last, and so gets the click.
    controls = sorted(picture.controls, key=lambda shown: shown.floats)
    return {
        "picture": picture,
        "image": b64encode(picture.jpeg).decode(),
        "controls": [(shown, control_value(shown.control, shown.floats)) for shown in controls],
        "choices": [shown.choices for shown in controls],
    }
