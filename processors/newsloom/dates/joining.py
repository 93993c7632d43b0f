"""Which days two neighbouring matches name together."""

from newsloom.compiled import Array, kernel
from newsloom.dates.context import Link
from newsloom.dates.grammar import Kind, Slot
from newsloom.dates.gregorian import NO_DAY, month_of, nearest_day
from newsloom.dates.roles import ABSENT

_LONGEST_RANGE = 366
_LONGEST_STEP = 10  # from one day of a list to the next


@kernel
def numbered_day(
    match: Array, head: Array, link: Link, first: int, today: int, is_ordinal: bool, month_first: bool
) -> int:
    """The day that a bare number names after another: "lunes 5", "Monday the 5th", "May 5 and 6"."""
    if link == Link.BESIDE and head[Slot.KIND] in (Kind.RELATIVE, Kind.WEEKDAY):
        # Where the month would come first, a plain number counts things: "on Monday, 12 people".
        if is_ordinal or not month_first:
            return nearest_day(month_of(today), 1, match[Slot.DAY], today, 0)
    elif link in (Link.RANGE, Link.LIST) and head[Slot.KIND] == Kind.DATE and month_first and first != NO_DAY:
        day = nearest_day(month_of(first), 1, match[Slot.DAY], first + 1, 1)
        return day if day - first <= _LONGEST_STEP else NO_DAY
    return NO_DAY


@kernel
def joined_days(
    head: Array, first: int, last: int, link: Link, match: Array, day: int, until: int, month_first: bool
) -> tuple[int, int]:
    """The days that a mention and the next match name together, or `NO_DAY` twice if they are two things."""
    before, kind = head[Slot.KIND], match[Slot.KIND]
    if kind == Kind.CLOCK or kind == Kind.PART:
        # French "à" is both "to" and "at".
        if link == Link.BESIDE or (link == Link.RANGE and before != Kind.CLOCK):
            return first, last
    elif day == NO_DAY:
        pass
    elif before == Kind.CLOCK or before == Kind.PART:
        if link == Link.BESIDE and kind < Kind.NUMBER:
            return day, until
    elif first == NO_DAY or first != last:
        if link == Link.BESIDE and kind == Kind.DATE and first != NO_DAY and day == until == last:
            return first, last  # "from Monday to Friday, May 5"
    elif link == Link.BESIDE and kind != before:
        agrees = (day - first) % 7 == 0
        if kind == Kind.WEEKDAY and agrees:
            return first, last
        if before == Kind.WEEKDAY and (agrees or (kind == Kind.DATE and not month_first)):
            return day, until
        if day == until == first:
            return day, until
    elif link == Link.NIGHT:
        if kind == before == Kind.WEEKDAY and (day - first) % 7 == 1:
            return first, first + 1
    elif link == Link.RANGE and day == until:
        # "From April 2 to Thursday" ends on this week's; "from Monday to Thursday" on the one that follows.
        if kind == Kind.WEEKDAY and match[Slot.SHIFT] == ABSENT and (before != Kind.DATE or day <= first):
            day = first + (day - first - 1) % 7 + 1
        elif kind == before == Kind.DATE and head[Slot.YEAR] == ABSENT:
            month = month_of(day) // 12 * 12 + head[Slot.MONTH] - 1
            first = nearest_day(month, 12, head[Slot.DAY], day, -1)
        if 0 < day - first <= _LONGEST_RANGE:
            return first, day
    return NO_DAY, NO_DAY
