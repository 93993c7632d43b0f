"""Guesses whether a time expression lies in the past or the future, from the verbs around it."""

from newsloom.compiled import Array, inlined, kernel, wide
from newsloom.dates.roles import ABSENT, EDGE, Role

CERTAIN = 32
_UNKNOWN = -1  # news is a little likelier to be past

# The cheapest verb in the sentence decides, and its cost comes off the certainty. A word to the left costs 1.
_RIGHTWARD_COST = 2
_CLAUSE_COST = 6
_ENDING_COST = 3  # an ending is less sure than a listed verb
_PREPOSITION_COST = 18  # "desde el sábado" is past unless a verb nearer than this says otherwise


@kernel
def tense_around(symbols: Array, readings: Array, start: int, end: int) -> int:
    """From `-CERTAIN` (past) to `CERTAIN` (future). 0 means a sentence in the present, or with no verb."""
    tense, cheapest = 0, CERTAIN
    for at in range(start - 2 if readings[symbols[start - 1], Role.THE] != ABSENT else start - 1, start):
        if readings[symbols[at], Role.GOVERNS] != ABSENT:
            return int(readings[symbols[at], Role.GOVERNS]) * CERTAIN
        if readings[symbols[at], Role.LEANS] != ABSENT:
            tense, cheapest = readings[symbols[at], Role.LEANS], _PREPOSITION_COST
    # In "said Friday's vote will be close", the day goes with the verb that follows.
    is_possessive = readings[symbols[end], Role.APOSTROPHE] != ABSENT and symbols[end + 1] != EDGE
    awaits_participle = False  # the clause began as in "wird am Montag ... vorgestellt"
    # The lack of a past verb says nothing of a noun's day: "las lluvias del domingo".
    is_unknown = is_possessive or readings[symbols[start - 1], Role.OF] != ABSENT
    for step in range(-1, 2, 2):
        at = start - 1 if step < 0 else end + 2 * is_possessive
        cost = 2 * _CLAUSE_COST * is_possessive if step < 0 else _RIGHTWARD_COST
        in_clause = True
        while cost < cheapest and not ends_sentence(symbols, readings, at):
            cost += 1 if step < 0 else _RIGHTWARD_COST
            if readings[symbols[at], Role.CLAUSE] != ABSENT:
                cost += _CLAUSE_COST
                in_clause = False
            found = tense_of(symbols, readings, at)
            is_listed = readings[symbols[at], Role.TENSE] != ABSENT
            price = cost if is_listed else cost + _ENDING_COST
            is_mute = readings[symbols[at], Role.MODAL] != ABSENT or (awaits_participle and not is_listed)
            if found != ABSENT and price <= cheapest and (step < 0 or not is_mute):
                is_participle = readings[symbols[at - 1], Role.TENSE] > 0  # "will be held"
                tense, cheapest = 1 if is_participle else found, price
                awaits_participle = step < 0 and in_clause and is_listed and tense > 0 and not is_possessive
            at += step
        if step < 0:
            is_unknown |= cost >= CERTAIN - _ENDING_COST  # the verb may be further back
            if tense <= 0 and cheapest > _ENDING_COST and _follows_participle(symbols, readings, start):
                tense, cheapest = -1, _ENDING_COST
    certainty = tense * (CERTAIN - cheapest)
    return _UNKNOWN if certainty == 0 and is_unknown else certainty


@kernel
def _follows_participle(symbols: Array, readings: Array, start: int) -> bool:
    """As in "el sospechoso, detenido el jueves, sigue"."""
    at = start - 1
    at -= readings[symbols[at], Role.ON] != ABSENT and readings[symbols[at], Role.OF] == ABSENT
    return bool(
        readings[symbols[at], Role.PARTICIPLE] != ABSENT and readings[symbols[at], Role.CAPITAL] == ABSENT
    )


@inlined
def tense_of(symbols: Array, readings: Array, at: int) -> int:
    """The tense that one word shows, or `ABSENT`. The ending of a name or a German noun shows none."""
    symbol = symbols[at]
    is_name = readings[symbol, Role.CAPITAL] != ABSENT and readings[symbols[at - 1], Role.STOP] == ABSENT
    if is_name or readings[symbol, Role.TENSE] != ABSENT:
        return wide(readings[symbol, Role.TENSE])
    if readings[symbol, Role.PARTICIPLE] != ABSENT and readings[symbols[at - 1], Role.AUXILIARY] != ABSENT:
        return -1  # "è avvenuta"
    return wide(readings[symbol, Role.TENSE_ENDING])


@inlined
def ends_sentence(symbols: Array, readings: Array, at: int) -> bool:
    if readings[symbols[at], Role.DOT] == ABSENT:
        return bool(readings[symbols[at], Role.STOP] != ABSENT)
    before, after = symbols[at - 1], symbols[at + 1]
    is_ordinal = readings[symbols[at], Role.ORDINAL_DOT] != ABSENT and readings[before, Role.DAY] != ABSENT
    return not (
        is_ordinal or readings[before, Role.CLIPPED] != ABSENT or readings[after, Role.LOWER] != ABSENT
    )
