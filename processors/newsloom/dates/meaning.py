"""Which days one match names, taken alone."""

from newsloom.compiled import Array, kernel
from newsloom.dates.grammar import Kind, Slot
from newsloom.dates.gregorian import NO_DAY, day_in, month_of, month_start, nearest_day
from newsloom.dates.roles import ABSENT, Unit

_SATURDAY = 5
_NEAR_ANYWAY = 92  # a date this close is meant whatever the tense: "said it expects ... on May 5"
# On the scale of `tense_around`: how much a language's habit counts, and each day's distance from today.
_HABIT = 9
_PER_DAY = 2
_SURE_TENSE = 20


@kernel
def days_of(
    match: Array, today: int, focus: int, tense: int, unmarked: int, month_first: bool
) -> tuple[int, int]:
    """The first and last day, or `NO_DAY` twice. `focus` is the day that the text last spoke of, if any."""
    kind, shift, count, unit = match[Slot.KIND], match[Slot.SHIFT], match[Slot.COUNT], match[Slot.UNIT]
    # A habit of the past yields to a sentence in the present; one of the future needs such a sentence.
    has_habit = (shift == ABSENT and tense != 0) if unmarked < 0 else tense == 0
    leaning = tense + _HABIT * unmarked * has_habit
    direction = 0 if abs(tense) < _SURE_TENSE else 1 if tense > 0 else -1
    day = NO_DAY
    if kind == Kind.RELATIVE:
        day = today + count
    elif kind == Kind.ANAPHOR and focus != NO_DAY:
        day = focus + count
    elif kind == Kind.WEEKDAY and unit == Unit.WEEK:
        day = _period(today, unit, shift)[0] + match[Slot.WEEKDAY]
    elif kind == Kind.WEEKDAY:
        day = _weekly(match[Slot.WEEKDAY], today, shift, leaning)
    elif kind == Kind.PERIOD and unit == Unit.WEEKEND:
        saturday = _weekly(_SATURDAY, today - (today % 7 == 0), shift, leaning)
        return saturday, saturday + 1
    elif kind == Kind.NTH:
        day = nearest_day(month_of(today), 1, match[Slot.DAY], today, direction if shift == ABSENT else shift)
        if match[Slot.UNTIL] != ABSENT and day != NO_DAY:
            return day, nearest_day(month_of(day), 1, match[Slot.UNTIL], day, 1)
    elif kind == Kind.PERIOD and unit != Unit.DAY:
        return _period(today, unit, shift)
    elif kind == Kind.OFFSET:
        return _period(today, unit, shift * max(count, 1))
    elif kind == Kind.WITHIN and direction > 0:
        return _period(today, unit, count)
    elif kind == Kind.LATER and focus != NO_DAY:
        return _period(focus, unit, shift * count)
    elif kind == Kind.YEAR:
        return month_start(12 * match[Slot.YEAR]), month_start(12 * match[Slot.YEAR] + 12) - 1
    elif match[Slot.MONTH] != ABSENT:
        return _date(match, today, direction, month_first)
    return day, day


@kernel
def _weekly(weekday: int, today: int, shift: int, leaning: int) -> int:
    """The last such weekday or the next: by "last" or "next", else by the tense weighed against nearness."""
    ahead = (weekday + 1 - today) % 7
    if shift == 1 or shift == -1:
        return today + (ahead - 7 if shift < 0 else ahead if ahead else 7)
    is_future = ahead == 0 or leaning + _PER_DAY * (7 - 2 * ahead) > 0
    return today + (ahead if is_future else ahead - 7)


@kernel
def _period(today: int, unit: int, steps: int) -> tuple[int, int]:
    """The calendar day, week, weekend, month or year that lies `steps` of them from today's."""
    if unit == Unit.DAY:
        return today + steps, today + steps
    if unit == Unit.WEEK or unit == Unit.WEEKEND:
        monday = today - (today - 1) % 7 + 7 * steps
        return monday + (_SATURDAY if unit == Unit.WEEKEND else 0), monday + 6
    length = 12 if unit == Unit.YEAR else 1
    month = (month_of(today) // length + steps) * length
    return month_start(month), month_start(month + length) - 1


@kernel
def _date(match: Array, today: int, direction: int, month_first: bool) -> tuple[int, int]:
    """A written or numeric date, a run of days in one month, or a month."""
    kind, shift, until = match[Slot.KIND], match[Slot.SHIFT], match[Slot.UNTIL]
    number, month, year = match[Slot.DAY], match[Slot.MONTH], match[Slot.YEAR]
    if (kind == Kind.NUMERIC or kind == Kind.FIELDS) and (month > 12 or (month_first and number <= 12)):
        number, month = month, number
    if not 1 <= month <= 12:
        return NO_DAY, NO_DAY
    this_month = month_of(today)
    this_year = this_month // 12
    if kind == Kind.MONTH:
        number, today = 1, month_start(this_month)
    if match[Slot.UNIT] == Unit.YEAR:
        year = this_year + shift
    elif 0 <= year < 100:
        year = this_year + 20 - (this_year + 20 - year) % 100

    if year != ABSENT:
        day = day_in(12 * year + month - 1, number)
    elif shift != ABSENT:
        day = nearest_day(12 * this_year + month - 1, 12, number, today + shift * (kind == Kind.MONTH), shift)
    else:
        day = nearest_day(12 * this_year + month - 1, 12, number, today, 0)
        if abs(day - today) > _NEAR_ANYWAY:
            day = nearest_day(12 * this_year + month - 1, 12, number, today, direction)
    if day == NO_DAY or (until == ABSENT and kind != Kind.MONTH):
        return day, day
    if kind == Kind.MONTH:
        return day, month_start(month_of(day) + 1) - 1
    last = day_in(month_of(day), until)
    return (day, last) if last >= day else (NO_DAY, NO_DAY)
