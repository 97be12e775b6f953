"""The steps that are taken on a page. They travel in the form until the person settles on them."""

import json
from collections.abc import Mapping
from typing import Any

from crawlers import FieldmarkError
from crawlers.source_definition import describe_steps, parse_steps
from crawlers.sources.steps import Control, Step


def changed_steps(posted: Mapping[str, Any], stored: tuple[Step, ...]) -> tuple[Step, ...]:
    """Give the steps after the change that was posted, or raise FieldmarkError."""
    try:
        written = json.loads(posted["steps"]) if "steps" in posted else describe_steps(stored)
        if "remove" in posted:
            del written[int(posted["remove"])]
        elif "add" in posted:
            written.append(_new_step(posted))
    except (LookupError, TypeError, ValueError, AttributeError):
        raise FieldmarkError("That step was not understood. Point at a button or a field, and try again.") from None
    return parse_steps(written)


def control_value(control: Control, is_optional: bool = False) -> str:
    """Give what a form posts to say that a new step is about this control."""
    hints = {"id": control.id, "name": control.name, "classes": control.classes}
    return json.dumps({"words": control.words, "hints": hints, "optional": is_optional})


def _new_step(posted: Mapping[str, Any]) -> dict[str, Any]:
    if posted["add"] == "scroll":
        return {"scroll": True}
    step: dict[str, Any] = json.loads(posted["control"])
    words = step.pop("words")
    if posted["add"] == "fill":
        return step | {"fill": words, "with": posted["text"], "optional": False}
    return step | {"press": words, "until_gone": posted["add"] == "until_gone"}
