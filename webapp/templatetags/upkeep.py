from typing import Any

from django import template
from django.utils.timezone import now

from webapp.services.captures import disk, disk_use

register = template.Library()
register.simple_tag(disk.is_full, name="disk_is_full")
register.simple_tag(disk_use.of, name="disk_use_of")


@register.simple_tag(takes_context=True)
def undo_offer(context: template.Context) -> dict[str, object] | None:
    """What `views/undoing.py` has left for this page."""
    request: Any = context.get("request")
    if not hasattr(request, "session") or request.method != "GET":
        return None
    offer: dict[str, Any] | None = request.session.get("undo")
    return offer if offer and offer["path"] == request.path and now().timestamp() < offer["until"] else None
