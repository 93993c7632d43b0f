"""Guesses whether a time expression lies in the past or the future, from the verbs around it."""

from newsloom.compiled import Array, kernel
from newsloom.dates.roles import ABSENT, EDGE, Role

CERTAIN = 32

# The cheapest verb in the sentence decides, and its cost comes off the certainty. A word to the left costs 1.
_RIGHTWARD_COST = 2
_CLAUSE_COST = 6
_ENDING_COST = 3  # an ending is less sure than a listed verb


@kernel
def tense_around(symbols: Array, readings: Array, start: int, end: int) -> int:
    """From `-CERTAIN` (past) through 0 (nothing tells) to `CERTAIN` (future)."""
    before = start - 2 if readings[symbols[start - 1], Role.THE] != ABSENT else start - 1
    for at in range(before, start):
        if readings[symbols[at], Role.GOVERNS] != ABSENT:
            return int(readings[symbols[at], Role.GOVERNS]) * CERTAIN
    # In "said Friday's vote will be close", the day goes with the verb that follows.
    is_possessive = readings[symbols[end], Role.APOSTROPHE] != ABSENT and symbols[end + 1] != EDGE
    tense, cheapest = 0, CERTAIN
    for step in range(-1, 2, 2):
        at = start - 1 if step < 0 else end + 2 * is_possessive
        cost = 2 * _CLAUSE_COST * is_possessive if step < 0 else _RIGHTWARD_COST
        while cost < cheapest and not ends_sentence(symbols, readings, at):
            symbol = symbols[at]
            cost += 1 if step < 0 else _RIGHTWARD_COST
            if readings[symbol, Role.CLAUSE] != ABSENT:
                cost += _CLAUSE_COST
            found, price = readings[symbol, Role.TENSE], cost
            if found == ABSENT and not _is_name(symbols, readings, at):
                found, price = readings[symbol, Role.TENSE_ENDING], cost + _ENDING_COST
            if found != ABSENT and price <= cheapest:
                is_participle = readings[symbols[at - 1], Role.TENSE] > 0  # "will be held"
                tense, cheapest = 1 if is_participle else found, price
            at += step
    return tense * (CERTAIN - cheapest)


@kernel
def _is_name(symbols: Array, readings: Array, at: int) -> bool:
    """Or a German noun: either way, its ending shows no tense."""
    return bool(
        readings[symbols[at], Role.CAPITAL] != ABSENT and readings[symbols[at - 1], Role.STOP] == ABSENT
    )


@kernel
def ends_sentence(symbols: Array, readings: Array, at: int) -> bool:
    if readings[symbols[at], Role.DOT] == ABSENT:
        return bool(readings[symbols[at], Role.STOP] != ABSENT)
    before, after = symbols[at - 1], symbols[at + 1]
    is_ordinal = readings[symbols[at], Role.ORDINAL_DOT] != ABSENT and readings[before, Role.DAY] != ABSENT
    return not (
        is_ordinal or readings[before, Role.CLIPPED] != ABSENT or readings[after, Role.LOWER] != ABSENT
    )
