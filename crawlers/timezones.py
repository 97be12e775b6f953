from zoneinfo import ZoneInfo

from crawlers.errors import FieldmarkError


def time_zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (ValueError, LookupError, OSError, TypeError, RecursionError):
        raise FieldmarkError(f"{name!r} is not a time zone. Use a name such as Europe/Amsterdam or UTC.") from None
