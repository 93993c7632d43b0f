"""Calendar arithmetic for kernels, on the day numbers of `date.toordinal`.

Months are counted in one run, `12 * year + month - 1`, so that stepping over New Year needs no care.
"""

from newsloom.compiled import kernel, wide

NO_DAY = wide(-(1 << 40))
LAST_DAY = 3_652_059  # 31 December 9999


@kernel
def month_start(month: int) -> int:
    # Years that start in March end on the leap day.
    year, since_march = (month - 2) // 12, (month - 2) % 12
    return 365 * year + year // 4 - year // 100 + year // 400 + (153 * since_march + 2) // 5 - 305


@kernel
def month_of(day: int) -> int:
    month = (day + 365) * 4800 // 146_097 + 1
    while month_start(month) > day:
        month -= 1
    return month


@kernel
def day_in(month: int, number: int) -> int:
    """`NO_DAY` if the month has no such day."""
    day = month_start(month) + number - 1
    return day if number >= 1 and day < month_start(month + 1) else NO_DAY


@kernel
def nearest_day(month: int, step: int, number: int, today: int, direction: int) -> int:
    """The day `number` of `month`, or of `step` months before or after, that is nearest to today.

    A `direction` other than 0 rules out the days on the other side of today. `NO_DAY` if none is left.
    """
    best = NO_DAY
    for turn in range(-1, 2):
        day = day_in(month + turn * step, number)
        if day != NO_DAY and (day - today) * direction >= 0 and abs(day - today) < abs(best - today):
            best = day
    return best
