"""Tells "today" the day from "today" the age: "sie lebt heute in Wien"."""

from newsloom.compiled import Array, inlined, kernel
from newsloom.dates.roles import ABSENT, EDGE, Role
from newsloom.dates.tense import ends_sentence, tense_of

_LONGEST_CLAUSE = 16  # on each side
_NEAR = 3
_CONTRAST_SYMBOLS = 30


@kernel
def means_nowadays(symbols: Array, readings: Array, at: int, is_far_from_news: bool) -> bool:
    """Whether the word at `at` is figurative. Any sign of an event in its clause says that it is not."""
    before = symbols[at - 1]
    if readings[before, Role.GOVERNS] != ABSENT or readings[before, Role.LEANS] != ABSENT:
        return False  # "ab heute"
    if readings[symbols[at + 1], Role.APOSTROPHE] != ABSENT:
        return False  # "today's announcement"
    opens_clause = _ends_clause(symbols, readings, at - 1)
    is_lasting = False
    for step in range(-1, 2, 2):
        for distance in range(1, _LONGEST_CLAUSE):
            other = at + step * distance
            is_pause = opens_clause and 0 < other - at <= 2  # "Today, he resigned"
            if (
                ends_sentence(symbols, readings, other)
                if is_pause
                else _ends_clause(symbols, readings, other)
            ):
                break
            if _shows_event(symbols, readings, other):
                return False
            is_lasting |= distance <= _NEAR and readings[symbols[other], Role.LASTING] != ABSENT
    if is_lasting or (is_far_from_news and readings[symbols[at], Role.MOSTLY_NOWADAYS] != ABSENT):
        return True
    return opens_clause and _answers_the_past(symbols, readings, at)


@inlined
def _ends_clause(symbols: Array, readings: Array, at: int) -> bool:
    return bool(readings[symbols[at], Role.CLAUSE] != ABSENT or ends_sentence(symbols, readings, at))


@kernel
def _shows_event(symbols: Array, readings: Array, at: int) -> bool:
    symbol = symbols[at]
    if readings[symbol, Role.AUXILIARY] != ABSENT or readings[symbol, Role.LASTING] != ABSENT:
        return False
    for role in (Role.OCLOCK, Role.HOURS, Role.SURE_TIME, Role.TIME, Role.PART, Role.WEEKDAY, Role.RELATIVE):
        if readings[symbol, role] != ABSENT:
            return True
    return tense_of(symbols, readings, at) != ABSENT


@kernel
def _answers_the_past(symbols: Array, readings: Array, at: int) -> bool:
    """As in "Früher fuhren hier Züge, heute wachsen Birken"."""
    for other in range(at - 1, at - _CONTRAST_SYMBOLS, -1):
        if symbols[other] == EDGE:
            break
        if readings[symbols[other], Role.FORMERLY] != ABSENT:
            return True
    return False
