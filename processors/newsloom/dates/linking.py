"""Reads each text's matches in order and joins neighbours into mentions.

"Friday, 5 May, at 10:00" is three matches and one mention; "from Monday to Friday" is two and one.
"""

from enum import IntEnum, auto

import numpy as np

from newsloom.compiled import Array, kernel, wide
from newsloom.dates.context import Link, is_dateline, is_wire_copy, link_between
from newsloom.dates.grammar import Kind, Slot
from newsloom.dates.gregorian import LAST_DAY, NO_DAY
from newsloom.dates.joining import joined_days, numbered_day
from newsloom.dates.meaning import days_of
from newsloom.dates.nowadays import means_nowadays
from newsloom.dates.roles import ABSENT, Role
from newsloom.dates.tense import tense_around

_DATELINE_DAYS = 3
_NEWS_DAYS = 10
_DAILY_NEWS_DAYS = 2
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
    count = row = wide(0)
    while row < len(matches):
        text = matches[row, Slot.TEXT]
        today, edge = published[text], edges[text]
        focus, focus_end = NO_DAY, edge  # the day that the text last spoke of, and where
        lead_day = NO_DAY  # the day that it is about
        news_until = edge + _LEAD_SYMBOLS  # how far "today" is likely to be meant literally
        # The latest mention, kept or not, and the match that gave it its days.
        first, last, start, end, head = NO_DAY, NO_DAY, edge, edge, row
        while row < len(matches) and matches[row, Slot.TEXT] == text:
            match = matches[row]
            kind, begins, ends = match[Slot.KIND], match[Slot.START], match[Slot.END]
            row += 1
            link = link_between(symbols, readings, start, end, begins)
            needs_neighbour = kind == Kind.NUMBER or kind == Kind.FIELDS
            if link == Link.APART and needs_neighbour:
                continue
            is_loose = readings[symbols[begins], Role.NOWADAYS] != ABSENT and link == Link.APART
            if is_loose and means_nowadays(symbols, readings, begins, begins > news_until):
                continue
            before = matches[head, Slot.KIND]
            # What governs "until 9 a.m. Tuesday" or "on Monday and Tuesday" stands before the whole.
            is_timed = link == Link.BESIDE and before in (Kind.CLOCK, Kind.PART)
            is_listed = link == Link.LIST and kind == before == Kind.WEEKDAY and begins - end == 1
            opens = start if is_timed or is_listed else begins
            tense = tense_around(symbols, readings, opens, ends) if Kind.WEEKDAY <= kind < Kind.CLOCK else 0
            day, until = days_of(match, today, focus, tense, unmarked, month_first)

            if kind == Kind.NUMBER:
                is_ordinal = readings[symbols[begins], Role.ORDINAL] != ABSENT
                day = until = numbered_day(match, matches[head], link, first, today, is_ordinal, month_first)
            writers_day = _writers_day(match, day, today, focus == NO_DAY, symbols, readings, edge)
            if writers_day != today:
                day = until = today = writers_day
            if link == Link.RANGE and readings[symbols[ends], Role.APOSTROPHE] != ABSENT:
                link = Link.APART

            joint = joined_days(matches[head], first, last, link, match, day, until, month_first)
            if joint[0] != NO_DAY:
                count -= _is_valid(first, last)
                head = row - 1 if day == joint[0] and kind < Kind.CLOCK else head
                first, last = joint
                is_bare = matches[head, Slot.KIND] == Kind.WEEKDAY and matches[head, Slot.SHIFT] == ABSENT
                if is_bare and kind == Kind.WEEKDAY and tense < 0 and first <= today < last:
                    first, last = first - 7, last - 7  # "it rained from Monday to Friday"
                if readings[symbols[begins - 1], Role.BRACKET] != ABSENT:
                    ends += readings[symbols[ends], Role.CLOSING_BRACKET] != ABSENT
            elif needs_neighbour and (link != Link.LIST or kind == Kind.FIELDS or day == NO_DAY):
                continue
            else:
                if kind == Kind.CLOCK:
                    is_fresh = focus != NO_DAY and begins - focus_end <= _PASSAGE_SYMBOLS
                    day = until = focus if is_fresh else today if lead_day == NO_DAY else lead_day
                first, last, start, head = day, until, begins, row - 1
            end = ends
            if not _is_valid(first, last):
                continue

            mentions[Row.TEXT, count] = text
            mentions[Row.FIRST, count], mentions[Row.LAST, count] = first, last
            mentions[Row.START, count], mentions[Row.END, count] = start, end
            count += 1
            is_recent = first == last and abs(first - today) <= _NEWS_DAYS
            in_lead = start - edge <= _LEAD_SYMBOLS
            if is_recent and kind != Kind.ANAPHOR:
                is_daily_news = in_lead and abs(first - today) <= _DAILY_NEWS_DAYS
                news_until = len(symbols) if is_daily_news else max(news_until, end + _PASSAGE_SYMBOLS)
            if first == last and readings[symbols[start - 1], Role.GOVERNS] != -1:
                # A report dwells on its day, but a list of coming events soon moves on from each.
                is_listing = first > today and matches[head, Slot.KIND] == Kind.CLOCK
                focus, focus_end = first, focus_end if is_listing else end
                if lead_day == NO_DAY and is_recent and (in_lead or first <= today):
                    lead_day = first
            elif kind == Kind.MONTH or kind == Kind.YEAR:
                focus = NO_DAY
    return mentions[:, :count]


@kernel
def _is_valid(first: int, last: int) -> bool:
    return 1 <= first <= last <= LAST_DAY


@kernel
def _writers_day(
    match: Array, day: int, today: int, is_first: bool, symbols: Array, readings: Array, edge: int
) -> int:
    """The writer's own today, which a dateline or a wire story's lead can show to differ from publication."""
    kind, start = match[Slot.KIND], match[Slot.START]
    if kind == Kind.DATE and match[Slot.UNTIL] == ABSENT and abs(day - today) <= _DATELINE_DAYS:
        return day if is_dateline(symbols, readings, edge, start, match[Slot.END]) else today
    is_lead = is_first and start - edge <= _LEAD_SYMBOLS
    if kind == Kind.WEEKDAY and is_lead and day == today - 6 and match[Slot.SHIFT] == ABSENT:
        # Six days ago is no news: the story was filed where it is already tomorrow.
        return today + is_wire_copy(symbols, readings, edge)
    return today
