"""Turns tokens into symbols: one reading for each word, or for each phrase of the vocabulary."""

import numpy as np

from newsloom.compiled import Array, inlined, kernel
from newsloom.dates.roles import ABSENT, EDGE, Role


@kernel
def read_symbols(
    word: Array, bounds: Array, word_reading: Array, readings: Array, phrases: Array
) -> tuple[Array, Array, Array]:
    """Each symbol's reading and first token, and the `EDGE` symbol before each text and after the last.

    The longest phrase wins. A line break that only wraps a line gives no symbol.
    """
    symbols = np.empty(len(word) + len(bounds), np.int32)
    tokens = np.empty(len(symbols), np.int32)
    edges = np.empty(len(bounds), np.int64)
    count = 0
    for text in range(len(bounds)):
        at, limit = bounds[text], bounds[min(text + 1, len(bounds) - 1)]
        edges[text], symbols[count], tokens[count] = count, EDGE, at
        count += 1

        has_prose = has_capital = False
        for token in range(at, limit):
            has_prose |= readings[word_reading[word[token]], Role.PROSE] != ABSENT
            has_capital |= readings[word_reading[word[token]], Role.CAPITAL] != ABSENT
            if has_prose and has_capital:
                break

        while at < limit:
            # Unsigned indices spare numba its check for negative ones.
            reading, end = np.uint32(word_reading[np.uint32(word[np.uint64(at)])]), at + 1
            if readings[reading, Role.NEWLINE] != ABSENT:
                if end < limit and _continues_line(readings, word_reading[word[end]]):
                    at = end
                    continue
            elif readings[reading, Role.PIECE] != ABSENT:
                state, token = phrases[0, readings[reading, Role.PIECE]], end
                while state and token < limit:
                    following = word_reading[word[token]]
                    token += 1
                    if readings[following, Role.PIECE] != ABSENT:
                        state = phrases[state, readings[following, Role.PIECE]]
                        if state and phrases[state, 0]:
                            reading, end = np.uint32(phrases[state, 0]), token
                    elif readings[following, Role.NEWLINE] == ABSENT:
                        break
            symbols[count] = (
                reading if has_prose and has_capital else readings[reading, Role.CASELESS_READING]
            )
            tokens[count] = at
            count += 1
            at = end
    return symbols[:count], tokens[:count], edges


@inlined
def _continues_line(readings: Array, reading: int) -> bool:
    return bool(
        readings[reading, Role.LOWER] != ABSENT
        or readings[reading, Role.NUMBER] != ABSENT
        or readings[reading, Role.WEEKDAY] != ABSENT
        or readings[reading, Role.LEADS_DAY] != ABSENT
    )
