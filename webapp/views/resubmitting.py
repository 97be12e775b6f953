"""For forms that answer with a secret. They cannot redirect without storing it, so a reload sends them again."""

from django.http import HttpRequest

_SESSION_KEY = "used_form_ids"
_MOST_REMEMBERED = 50


def is_repeat(request: HttpRequest) -> bool:
    return request.POST.get("form_id") in request.session.get(_SESSION_KEY, [])


def note_used(request: HttpRequest, form_id: str) -> None:
    if form_id:
        request.session[_SESSION_KEY] = [*request.session.get(_SESSION_KEY, []), form_id][-_MOST_REMEMBERED:]
