"""Reads each text's matches in order and joins neighbours into mentions.

"Friday, 5 May, at 10:00" is three matches and one mention; "from Monday to Friday" is two and one.
"""

from enum import IntEnum, auto

import numpy as np

from newsloom.compiled import Array, kernel
from newsloom.dates.context import Link, is_dateline, is_wire_copy, link_between
from newsloom.dates.grammar import Kind, Slot
from newsloom.dates.gregorian import LAST_DAY, NO_DAY, month_of, nearest_day
from newsloom.dates.meaning import days_of
from newsloom.dates.roles import ABSENT, Role
from newsloom.dates.tense import tense_around

_LONGEST_RANGE = 366
_DATELINE_DAYS = 3
_NEWS_DAYS = 10
_LEAD_SYMBOLS = 80
_PASSAGE_SYMBOLS = 50


class Row(IntEnum):
    TEXT = 0
    FIRST = auto()
    LAST = auto()
    START = auto()
    END = auto()


_ROWS = len(Row)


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
    """A column of `Row`s for each mention; its span counts symbols."""
    mentions = np.empty((_ROWS, len(matches)), np.int64)
    count = row = 0
    while row < len(matches):
        text = matches[row, Slot.TEXT]
        today, edge, opening = published[text], edges[text], count
        focus, focus_end = NO_DAY, edge  # the day that the text last spoke of, and where
        lead_day = NO_DAY  # the first recent day that it spoke of
        is_essay = True  # so far it has named no recent day, but for a "today" well past the lead
        # The latest mention, kept or not, and the match that gave it its days.
        first, last, start, end, head = NO_DAY, NO_DAY, edge, edge, row
        while row < len(matches) and matches[row, Slot.TEXT] == text:
            match = matches[row]
            kind, begins, ends = match[Slot.KIND], match[Slot.START], match[Slot.END]
            row += 1
            link = link_between(symbols, readings, start, end, begins)
            if link == Link.APART and kind >= Kind.NUMBER:
                continue
            tense = tense_around(symbols, readings, begins, ends) if Kind.WEEKDAY <= kind < Kind.CLOCK else 0
            day, until = days_of(match, today, focus, tense, unmarked, month_first)

            if kind == Kind.NUMBER:
                is_ordinal = readings[symbols[begins], Role.ORDINAL] != ABSENT
                day = until = _numbered_day(match, matches[head], link, first, today, is_ordinal, month_first)
            elif kind == Kind.WEEKDAY and day == today - 6 and match[Slot.SHIFT] == ABSENT:
                # Six days ago is no news: the lead was filed where it is already tomorrow.
                if (
                    focus == NO_DAY
                    and begins - edge <= _LEAD_SYMBOLS
                    and is_wire_copy(symbols, readings, edge)
                ):
                    day = until = today = today + 1
            elif kind == Kind.DATE and day == until and abs(day - today) <= _DATELINE_DAYS:
                today = day if is_dateline(symbols, readings, edge, begins, ends) else today
            if link == Link.RANGE and readings[symbols[ends], Role.APOSTROPHE] != ABSENT:
                link = Link.APART

            joint_first, joint_last = _joined(
                matches[head], first, last, link, match, day, until, month_first
            )
            if joint_first != NO_DAY:
                count -= _is_valid(first, last)
                head = row - 1 if day == joint_first and kind < Kind.CLOCK else head
                first, last = joint_first, joint_last
                is_bare = (
                    kind == matches[head, Slot.KIND] == Kind.WEEKDAY and matches[head, Slot.SHIFT] == ABSENT
                )
                if is_bare and tense < 0 and first <= today < last:  # "it rained from Monday to Friday"
                    first, last = first - 7, last - 7
                if readings[symbols[begins - 1], Role.BRACKET] != ABSENT:
                    ends += readings[symbols[ends], Role.CLOSING_BRACKET] != ABSENT
            elif kind >= Kind.NUMBER and (link != Link.LIST or kind == Kind.FIELDS or day == NO_DAY):
                continue
            else:
                if kind == Kind.CLOCK:
                    is_fresh = focus != NO_DAY and begins - focus_end <= _PASSAGE_SYMBOLS
                    day = until = focus if is_fresh else today if lead_day == NO_DAY else lead_day
                first, last, start, head = day, until, begins, row - 1
            end = ends
            if not _is_valid(first, last):
                continue

            mentions[Row.TEXT, count], mentions[Row.FIRST, count], mentions[Row.LAST, count] = (
                text,
                first,
                last,
            )
            mentions[Row.START, count], mentions[Row.END, count] = start, end
            count += 1
            is_loose = end - start == 1 and readings[symbols[start], Role.NOWADAYS] != ABSENT
            if first == last and abs(first - today) <= _NEWS_DAYS and kind != Kind.ANAPHOR:
                is_essay &= is_loose and start - edge > _LEAD_SYMBOLS
            if first == last and readings[symbols[start - 1], Role.GOVERNS] != -1:
                focus, focus_end = first, end
                lead_day = first if lead_day == NO_DAY and abs(first - today) <= _NEWS_DAYS else lead_day
            elif kind == Kind.MONTH or kind == Kind.YEAR:
                focus = NO_DAY
        if is_essay:
            count = _without_nowadays(mentions, opening, count, symbols, readings)
    return mentions[:, :count]


@kernel
def _is_valid(first: int, last: int) -> bool:
    return 1 <= first <= last <= LAST_DAY


@kernel
def _numbered_day(
    match: Array, head: Array, link: Link, first: int, today: int, is_ordinal: bool, month_first: bool
) -> int:
    """The day that a bare number names after another: "lunes 5", "Monday the 5th", "May 5 and 6"."""
    if link == Link.BESIDE and head[Slot.KIND] in (Kind.RELATIVE, Kind.WEEKDAY):
        # Where the month would come first, a plain number counts things: "on Monday, 12 people".
        if is_ordinal or not month_first:
            return nearest_day(month_of(today), 1, match[Slot.DAY], today, 0)
    elif link != Link.BESIDE and head[Slot.KIND] == Kind.DATE and month_first and first != NO_DAY:
        day = nearest_day(month_of(first), 1, match[Slot.DAY], first + 1, 1)
        return day if day - first <= _NEWS_DAYS else NO_DAY
    return NO_DAY


@kernel
def _joined(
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
    elif link == Link.RANGE and day == until:
        if kind == Kind.WEEKDAY and match[Slot.SHIFT] == ABSENT:
            day = first + (day - first - 1) % 7 + 1
        elif kind == before == Kind.DATE and head[Slot.YEAR] == ABSENT:
            month = month_of(day) // 12 * 12 + head[Slot.MONTH] - 1
            first = nearest_day(month, 12, head[Slot.DAY], day, -1)
        if 0 < day - first <= _LONGEST_RANGE:
            return first, day
    return NO_DAY, NO_DAY


@kernel
def _without_nowadays(mentions: Array, opening: int, count: int, symbols: Array, readings: Array) -> int:
    """Drops each "today" that may mean "nowadays", from `opening` on. Returns the new count."""
    kept = opening
    for mention in range(opening, count):
        if readings[symbols[mentions[Row.START, mention]], Role.NOWADAYS] == ABSENT:
            for row in range(_ROWS):
                mentions[row, kept] = mentions[row, mention]
            kept += 1
    return kept
