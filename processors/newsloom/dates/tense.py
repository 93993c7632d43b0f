"""Guesses whether a time expression lies in the past or the future, from the verbs around it."""

from newsloom.compiled import Array, kernel
from newsloom.dates.roles import ABSENT, Role

# The cheapest verb in the sentence decides. A word to the left costs 1.
_REACH = 40
_RIGHTWARD_COST = 3
_CLAUSE_COST = 6
_ENDING_COST = 3  # less sure than a listed verb, so "will be released" is future


@kernel
def tense_around(symbols: Array, readings: Array, start: int, end: int) -> int:
    """-1 for past, 1 for future, 0 if nothing in the sentence tells, for the symbols from `start` to `end`."""
    before = start - 2 if readings[symbols[start - 1], Role.THE] != ABSENT else start - 1
    for at in (before, start - 1):
        if readings[symbols[at], Role.GOVERNS] != ABSENT:
            return int(readings[symbols[at], Role.GOVERNS])
    # In "said Friday's vote will be close", the day goes with the verb that follows.
    is_possessive = readings[symbols[end], Role.APOSTROPHE] != ABSENT
    tense, cheapest = 0, 1 << 30
    for step in (-1, 1):
        at = start - 1 if step < 0 else end
        cost = _CLAUSE_COST if is_possessive and step < 0 else -_RIGHTWARD_COST * 2 if is_possessive else 0
        for _ in range(_REACH):
            if ends_sentence(symbols, readings, at):
                break
            symbol = symbols[at]
            cost += 1 if step < 0 else _RIGHTWARD_COST
            if readings[symbol, Role.CLAUSE] != ABSENT:
                cost += _CLAUSE_COST
            found, price = readings[symbol, Role.TENSE], cost
            if found == ABSENT:
                found, price = readings[symbol, Role.TENSE_ENDING], cost + _ENDING_COST
            if found != ABSENT and found != 0 and price <= cheapest:
                tense, cheapest = found, price
            at += step
    return tense


@kernel
def ends_sentence(symbols: Array, readings: Array, at: int) -> bool:
    if readings[symbols[at], Role.DOT] == ABSENT:
        return bool(readings[symbols[at], Role.STOP] != ABSENT)
    is_ordinal = (
        readings[symbols[at], Role.ORDINAL_DOT] != ABSENT and readings[symbols[at - 1], Role.DAY] != ABSENT
    )
    is_abbreviation = readings[symbols[at - 1], Role.CLIPPED] != ABSENT
    return not (is_ordinal or is_abbreviation or readings[symbols[at + 1], Role.LOWER] != ABSENT)
