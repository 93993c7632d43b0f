"""What a word's spelling alone says: its case, its length, and the tense of its ending."""

from collections.abc import Mapping
from enum import IntEnum, auto
from functools import cache

import numpy as np

from newsloom.compiled import Array, kernel
from newsloom.dates.roles import Role

SEPARATOR = "\0"  # never part of a token
_SHORTEST_STEM = 2
_SHORTEST_PROSE = 4
_LONGEST_CLIPPED = 4
_ALPHABETS_END = 0x2000
_OTHER, _DIGIT, _SMALL, _BIG, _UNCASED = range(5)


class Shape(IntEnum):
    MARK = 0
    NUMBER = auto()
    SHORT_LOWER = auto()
    LONG_LOWER = auto()
    SHORT_CAPITAL = auto()
    LONG_CAPITAL = auto()
    INITIALS = auto()
    OTHER_WORD = auto()


SHAPE_ROLES = {
    Shape.MARK: (),
    Shape.NUMBER: (Role.NUMBER,),
    Shape.SHORT_LOWER: (Role.WORD, Role.LOWER),
    Shape.LONG_LOWER: (Role.WORD, Role.LOWER, Role.PROSE),
    Shape.SHORT_CAPITAL: (Role.WORD, Role.CAPITAL, Role.CLIPPED),
    Shape.LONG_CAPITAL: (Role.WORD, Role.CAPITAL),
    Shape.INITIALS: (Role.WORD, Role.CLIPPED),
    Shape.OTHER_WORD: (Role.WORD,),
}


def ending_table(endings: Mapping[str, int]) -> Array:
    """A row for each ending, longest first: its tense, its length, and its letters from the last."""
    table = np.zeros((len(endings), 2 + max(map(len, endings), default=0)), np.int64)
    for row, ending in zip(table, sorted(endings, key=len, reverse=True), strict=True):
        row[: 2 + len(ending)] = [endings[ending], len(ending), *map(ord, reversed(ending))]
    return table


def spellings(joined: str, count: int, endings: Array) -> tuple[Array, Array]:
    """The `Shape` and the tense (-1, 0, 1) of `count` words, each followed by `SEPARATOR`."""
    return _spellings(np.frombuffer(joined.encode("utf-32-le"), np.uint32), count, _alphabets(), endings)


@cache
def _alphabets() -> Array:
    """Each character's kind and its lower case."""
    rows = []
    for one in map(chr, range(_ALPHABETS_END)):
        case = _SMALL if one.islower() else _BIG if one.isupper() else _UNCASED
        rows.append((case if one.isalpha() else _DIGIT if one.isdigit() else _OTHER, ord(one.lower()[0])))
    return np.array(rows, np.int32)


@kernel
def _spellings(codes: Array, count: int, alphabets: Array, endings: Array) -> tuple[Array, Array]:
    shapes, tenses = np.zeros(count, np.int64), np.zeros(count, np.int64)
    end = -1
    for word in range(count):
        start = end = end + 1
        has_small = has_big = has_dot = False
        while codes[end]:
            if codes[end] < _ALPHABETS_END:
                has_small |= alphabets[codes[end], 0] == _SMALL
                has_big |= alphabets[codes[end], 0] == _BIG
                has_dot |= codes[end] == ord(".")
            end += 1
        kind = alphabets[codes[start], 0] if codes[start] < _ALPHABETS_END else _OTHER
        if kind < _SMALL:
            shapes[word] = Shape.NUMBER if kind == _DIGIT else Shape.MARK
            continue
        if has_dot or (end - start == 1 and has_big):
            shapes[word] = Shape.INITIALS
        elif has_small and kind == _BIG:
            shapes[word] = Shape.SHORT_CAPITAL if end - start <= _LONGEST_CLIPPED else Shape.LONG_CAPITAL
        elif has_small and not has_big:
            shapes[word] = Shape.LONG_LOWER if end - start >= _SHORTEST_PROSE else Shape.SHORT_LOWER
        else:
            shapes[word] = Shape.OTHER_WORD
        for row in range(len(endings)):
            length, matched = endings[row, 1], 0
            while matched < length <= end - start - _SHORTEST_STEM:
                code = codes[end - 1 - matched]
                if code >= _ALPHABETS_END or alphabets[code, 1] != endings[row, 2 + matched]:
                    break
                matched += 1
            if matched == length:
                tenses[word] = endings[row, 0]
                break
    return shapes, tenses
