"""What the words between and around matches say: how two are tied, and whether one is a dateline."""

from enum import IntEnum, auto

from newsloom.compiled import Array, kernel
from newsloom.dates.roles import ABSENT, EDGE, Role
from newsloom.dates.tense import ends_sentence

_LONGEST_GAP = 4
_DATELINE_SYMBOLS = 12


class Link(IntEnum):
    APART = 0
    BESIDE = auto()  # "Friday, May 5"
    RANGE = auto()  # "Monday to Friday", "between Monday and Friday"
    NIGHT = auto()  # "von Samstag auf Sonntag"
    LIST = auto()  # "Monday and Friday"


@kernel
def link_between(symbols: Array, readings: Array, start: int, end: int, following: int) -> Link:
    """How the match at `following` is tied to the mention that runs from `start` to `end`."""
    if following - end > _LONGEST_GAP:
        return Link.APART
    link = Link.BESIDE
    for at in range(end, following):
        symbol = symbols[at]
        is_glue = readings[symbol, Role.JOINS] != ABSENT or readings[symbol, Role.THE] != ABSENT
        if readings[symbol, Role.DOT] != ABSENT:
            is_glue = readings[symbols[at - 1], Role.WEEKDAY] == ABSENT and not ends_sentence(
                symbols, readings, at
            )
        if link == Link.BESIDE and (
            readings[symbol, Role.TO] != ABSENT or readings[symbol, Role.DASH] != ABSENT
        ):
            if readings[symbols[at - 1], Role.COMMA] != ABSENT and not _has_comma(
                symbols, readings, start, end
            ):
                return Link.APART  # "its offer, due to expire on Thursday, to May 24"
            link = Link.RANGE
        elif link == Link.BESIDE and readings[symbol, Role.INTO] != ABSENT:
            link = Link.NIGHT
        elif readings[symbol, Role.AND] != ABSENT:
            link = Link.LIST
        elif not is_glue:
            return Link.APART
    for at in range(start - 1, start - 5, -1):
        if link == Link.BESIDE or readings[symbols[at], Role.STOP] != ABSENT:
            break
        if readings[symbols[at], Role.MOVED] != ABSENT:  # "postponed from Monday to Friday"
            return Link.APART
        if readings[symbols[at], Role.BETWEEN] != ABSENT and start - at <= 2:
            link = Link.RANGE
    return link


@kernel
def _has_comma(symbols: Array, readings: Array, start: int, end: int) -> bool:
    """Among the mention's last symbols: "May 5, 2023"."""
    for at in range(max(start, end - _DATELINE_SYMBOLS), end):
        if readings[symbols[at], Role.COMMA] != ABSENT:
            return True
    return False


@kernel
def is_dateline(symbols: Array, readings: Array, edge: int, start: int, end: int) -> bool:
    """Whether the date from `start` to `end` stands as in "LONDON, May 5 (Reuters) -"."""
    if start - edge > _DATELINE_SYMBOLS or readings[symbols[start - 1], Role.COMMA] == ABSENT:
        return False
    for at in range(edge + 1, start):
        if readings[symbols[at], Role.PROSE] != ABSENT or readings[symbols[at], Role.RELATIVE] != ABSENT:
            return False
    after = symbols[end + 1 if readings[symbols[end], Role.DOT] != ABSENT else end]
    return bool(readings[after, Role.BRACKET] != ABSENT or readings[after, Role.DASH] != ABSENT)


@kernel
def is_wire_copy(symbols: Array, readings: Array, edge: int) -> bool:
    """Whether the text after `edge` opens as in "TOKYO (Reuters) -"."""
    for at in range(edge + 1, edge + _DATELINE_SYMBOLS):
        if symbols[at] == EDGE:
            break
        if readings[symbols[at], Role.CLOSING_BRACKET] != ABSENT:
            return bool(readings[symbols[at + 1], Role.DASH] != ABSENT)
    return False
