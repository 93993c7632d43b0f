"""Reads a text's matches in order and joins neighbours into mentions.

"Friday, 5 May, at 10:00" is three matches and one mention; so is "from Monday to Friday" with its two.
"""

from enum import IntEnum, auto

import numpy as np

from newsloom.compiled import Array, kernel
from newsloom.dates.grammar import Kind, Slot
from newsloom.dates.gregorian import LAST_DAY, NO_DAY, month_of, nearest_day
from newsloom.dates.meaning import days_of
from newsloom.dates.roles import ABSENT, Role
from newsloom.dates.tense import ends_sentence, tense_around

_LONGEST_GAP = 3
_LONGEST_RANGE = 366
_DATELINE_SYMBOLS = 12
_DATELINE_DAYS = 3
_NEWS_DAYS = 10


class _Link(IntEnum):
    APART = 0
    BESIDE = auto()
    RANGE = auto()
    LIST = auto()


@kernel
def link_matches(
    matches: Array,
    symbols: Array,
    edges: Array,
    readings: Array,
    published: Array,
    unmarked: int,
    month_first: bool,
) -> Array:
    """Five rows, with a column for each mention: text, first day, last day, start symbol, end symbol."""
    mentions = np.empty((5, len(matches)), np.int64)
    count = 0
    # The mention being built, which is always the last in `mentions` unless it names no day.
    text = first = last = start = end = head = -1
    today = focus = NO_DAY
    for row in range(len(matches)):
        match = matches[row]
        kind, begins, ends = match[Slot.KIND], match[Slot.START], match[Slot.END]
        link = _Link.APART
        if match[Slot.TEXT] != text:
            text, first, last, focus = match[Slot.TEXT], NO_DAY, NO_DAY, NO_DAY
            today = published[text]
        elif begins - end <= _LONGEST_GAP and head >= 0:
            link = _link(symbols, readings, start, end, begins)
        if link == _Link.APART and kind >= Kind.NUMBER:
            continue
        before = matches[head, Slot.KIND] if link != _Link.APART else Kind.NOTHING.value
        tense = (
            0
            if kind == Kind.RELATIVE or kind >= Kind.CLOCK
            else tense_around(symbols, readings, begins, ends)
        )
        day, until = days_of(match, today, focus, tense, unmarked, month_first)
        is_one_day = first == last != NO_DAY
        was_kept = link != _Link.APART and 1 <= first <= last <= LAST_DAY
        joined = False

        if kind == Kind.NUMBER:
            day = NO_DAY
            if link == _Link.BESIDE and before <= Kind.WEEKDAY:
                # English counts things there ("on Monday, 12 people"), so it needs "the 12th".
                if not month_first or readings[symbols[begins], Role.ORDINAL] != ABSENT:
                    day = nearest_day(month_of(today), 1, match[Slot.DAY], today, tense)
            elif link != _Link.BESIDE and before == Kind.DATE and is_one_day and month_first:
                day = nearest_day(month_of(first), 1, match[Slot.DAY], first, tense + 1)
                day = day if day - first <= _NEWS_DAYS else NO_DAY
            until = day
            if day == NO_DAY or (link == _Link.BESIDE and (day - first) % 7):
                continue
        elif kind == Kind.FIELDS and (link != _Link.BESIDE or day == NO_DAY or (day - first) % 7):
            continue

        if link == _Link.BESIDE:
            if kind == Kind.CLOCK or kind == Kind.PART:
                joined = first != NO_DAY and (kind == Kind.PART or before != Kind.CLOCK)
            elif day != NO_DAY and (before == Kind.CLOCK or before == Kind.PART):
                joined, first, last, head = True, day, until, row
            elif day != NO_DAY and is_one_day and (day - first) % 7 == 0 and kind != before:
                joined = kind == Kind.WEEKDAY or before == Kind.WEEKDAY or day == until == first
                if joined and kind != Kind.WEEKDAY:
                    first, last, head = day, until, row
            elif before == Kind.WEEKDAY and kind == Kind.DATE and day != NO_DAY and not month_first:
                joined, first, last, head = True, day, until, row
        elif link == _Link.RANGE and is_one_day and day == until != NO_DAY and before != Kind.CLOCK:
            opening = first
            if kind == Kind.WEEKDAY and match[Slot.SHIFT] == ABSENT:
                day = until = first + (day - first - 1) % 7 + 1
                if before == Kind.WEEKDAY and tense < 0 and day > today:
                    opening, day, until = first - 7, day - 7, day - 7
            elif kind == before == Kind.DATE and matches[head, Slot.YEAR] == ABSENT:
                month = month_of(day) // 12 * 12 + matches[head, Slot.MONTH] - 1
                opening = nearest_day(month, 12, matches[head, Slot.DAY], day, tense - tense - 1)
            if 0 < day - opening <= _LONGEST_RANGE and readings[symbols[ends], Role.APOSTROPHE] == ABSENT:
                joined, first, last = True, opening, day

        if joined:
            count -= was_kept
        else:
            if kind == Kind.CLOCK:
                day = until = _day_of_clock(symbols, readings, end, begins, today, focus)
            first, last, start, head = day, until, begins, row
        end = ends
        if 1 <= first <= last <= LAST_DAY:
            mentions[0, count], mentions[1, count], mentions[2, count] = text, first, last
            mentions[3, count], mentions[4, count] = start, end
            count += 1
            if kind == Kind.DATE and first == last and abs(first - today) <= _DATELINE_DAYS:
                is_early = start - edges[text] <= _DATELINE_SYMBOLS
                today = first if is_early and _is_dateline(symbols, readings, start, end) else today
            if first == last and readings[symbols[start - 1], Role.GOVERNS] == ABSENT:
                focus = first
            elif last - first > _NEWS_DAYS and kind != Kind.PERIOD:
                focus = NO_DAY
    return mentions[:, :count]


@kernel
def _link(symbols: Array, readings: Array, start: int, end: int, following: int) -> _Link:
    """How the words from `end` to `following` tie a match to the mention that ends there."""
    link = _Link.BESIDE
    for at in range(end, following):
        symbol = symbols[at]
        is_to = readings[symbol, Role.TO] != ABSENT or readings[symbol, Role.DASH] != ABSENT
        is_glue = readings[symbol, Role.JOINS] != ABSENT or readings[symbol, Role.THE] != ABSENT
        if readings[symbol, Role.DOT] != ABSENT:
            is_glue = readings[symbols[at - 1], Role.OCLOCK] != ABSENT and not ends_sentence(
                symbols, readings, at
            )
        if is_to and link == _Link.BESIDE:
            link = _Link.RANGE
        elif readings[symbol, Role.AND] != ABSENT:
            link = _Link.LIST
        elif not is_glue:
            return _Link.APART
    for at in range(start - 1, start - 5, -1):
        if link == _Link.BESIDE or readings[symbols[at], Role.STOP] != ABSENT:
            break
        if readings[symbols[at], Role.MOVED] != ABSENT:
            return _Link.APART
        if readings[symbols[at], Role.BETWEEN] != ABSENT and start - at <= 2:
            link = _Link.RANGE
    return link


@kernel
def _day_of_clock(symbols: Array, readings: Array, previous: int, start: int, today: int, focus: int) -> int:
    """A bare clock time is on the day last spoken of, unless that was old history in another sentence."""
    if focus == NO_DAY:
        return today
    if abs(focus - today) > _NEWS_DAYS and focus < today:
        for at in range(previous, start):
            if ends_sentence(symbols, readings, at):
                return today
    return focus


@kernel
def _is_dateline(symbols: Array, readings: Array, start: int, end: int) -> bool:
    """As in "LONDON, May 5 (Reuters) -"."""
    end += readings[symbols[end], Role.DOT] != ABSENT
    is_closed = readings[symbols[end], Role.BRACKET] != ABSENT or readings[symbols[end], Role.DASH] != ABSENT
    return bool(is_closed and readings[symbols[start - 1], Role.COMMA] != ABSENT)
