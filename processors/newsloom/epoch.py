"""Times as milliseconds since 1970, the form in which they travel and are stored."""

from datetime import UTC, datetime, timedelta

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)


def as_milliseconds(time: datetime) -> int:
    return (time - EPOCH) // _MILLISECOND


_FIRST, _LAST = (as_milliseconds(limit.replace(tzinfo=UTC)) for limit in (datetime.min, datetime.max))


def as_datetime(milliseconds: int) -> datetime:
    """The nearest that a `datetime` can be, in UTC."""
    return EPOCH + _MILLISECOND * min(max(milliseconds, _FIRST), _LAST)
