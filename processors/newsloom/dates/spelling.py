"""What a word's spelling alone says: its case, its length, and the tense of its ending."""

import unicodedata
from collections.abc import Mapping, Sequence
from enum import IntEnum, auto
from functools import cache
from typing import NamedTuple

import numpy as np

from newsloom.compiled import Array, inlined, kernel, wide
from newsloom.dates.roles import Role

_SHORTEST_STEM = 2
_SHORTEST_PROSE = 4
_LONGEST_CLIPPED = 4
_LONGEST_WORD = 40  # normalising an endless run of accents would take quadratic time
_ALPHABETS_END = 0x2000
_OTHER, _DIGIT, _SMALL, _BIG, _UNCASED = range(5)
_NO_ENDING = 2
_PLAIN = str.maketrans("’ʼ´‐‑", "'''--", "\u00ad\u200c\u200d\u2060")
_HASH_FACTOR = np.uint64(0x9E3779B97F4A7C15)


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


class Spellings(NamedTuple):
    shape: Array
    tense: Array  # of the ending, as in `Vocabulary.endings`
    key: Array  # a hash that ignores case and the variants that `plain` removes
    size: Array  # in bytes of UTF-8


def plain(word: str) -> str:
    """The word without typographic variants, and cut short if it is endless."""
    return word if word.isascii() else unicodedata.normalize("NFKC", word[:_LONGEST_WORD].translate(_PLAIN))


def ending_trie(endings: Mapping[str, int]) -> Array:
    """`trie[state, letter]` is the next state, reading backwards, or 0; column 0 is an ending's tense."""
    states = {"": 0}
    for ending in endings:
        for length in range(1, len(ending) + 1):
            states.setdefault(ending[-length:], len(states))
    trie = np.zeros((len(states), 1 + max(map(ord, "".join(endings)), default=0)), np.int16)
    for tail, state in states.items():
        trie[state, 0] = endings.get(tail, _NO_ENDING)
        if tail:
            trie[states[tail[1:]], ord(tail[0])] = state
    return trie


def spell(words: Sequence[str], endings: Array) -> Spellings:
    """No word may hold a NUL, and no token does."""
    found, has_variant = _spell_as_written(words, endings)
    if len(odd := np.flatnonzero(has_variant)):
        again, _ = _spell_as_written([plain(words[index]) for index in odd.tolist()], endings)
        found.shape[odd], found.tense[odd], found.key[odd] = again.shape, again.tense, again.key
    return found


def _spell_as_written(words: Sequence[str], endings: Array) -> tuple[Spellings, Array]:
    codes = np.frombuffer(("\0".join(words) + "\0").encode("utf-32-le"), np.uint32)
    shape, tense, key, size, has_variant = _spell(codes, len(words), _alphabets(), endings)
    return Spellings(shape, tense, key, size), has_variant


@cache
def _alphabets() -> Array:
    """Each character's kind, its lower case, and whether `plain` may change it."""
    rows = []
    for one in map(chr, range(_ALPHABETS_END)):
        case = _SMALL if one.islower() else _BIG if one.isupper() else _UNCASED
        kind = case if one.isalpha() else _DIGIT if one.isdigit() else _OTHER
        rows.append((kind, ord(one.lower()[0]), plain(one) != one or unicodedata.combining(one) > 0))
    return np.array(rows, np.int32)


@kernel
def _spell(
    codes: Array, count: int, alphabets: Array, endings: Array
) -> tuple[Array, Array, Array, Array, Array]:
    shapes, tenses, sizes = np.zeros(count, np.int32), np.zeros(count, np.int32), np.zeros(count, np.int32)
    keys, has_variant = np.zeros(count, np.uint64), np.zeros(count, np.bool_)
    end = -1
    for word in range(count):
        start = end = end + 1
        has_small = has_big = has_dot = is_odd = False
        key, size = np.uint64(0), 0
        while codes[end]:
            code = wide(codes[end])
            size += 1 + (code >= 0x80) + (code >= 0x800) + (code >= 0x10000)
            if code < _ALPHABETS_END:
                has_small |= alphabets[code, 0] == _SMALL
                has_big |= alphabets[code, 0] == _BIG
                has_dot |= code == ord(".")
                is_odd |= alphabets[code, 2] != 0
                key = (key ^ np.uint64(alphabets[code, 1])) * _HASH_FACTOR
            else:
                is_odd = True
                key = (key ^ np.uint64(code)) * _HASH_FACTOR
            end += 1
        keys[word], sizes[word], has_variant[word] = key, size, is_odd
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
        tenses[word] = _tense_of_ending(codes, start, end, alphabets, endings)
    return shapes, tenses, keys, sizes, has_variant


@inlined
def _tense_of_ending(codes: Array, start: int, end: int, alphabets: Array, endings: Array) -> int:
    """The longest ending decides. It needs a stem before it, unless it is an exception."""
    tense = state = 0
    for at in range(end - 1, start - 1, -1):
        if codes[at] >= _ALPHABETS_END or alphabets[codes[at], 1] >= endings.shape[1]:
            break
        state = endings[state, alphabets[codes[at], 1]]
        if state == 0:
            break
        if endings[state, 0] == 0 or (endings[state, 0] != _NO_ENDING and at - start >= _SHORTEST_STEM):
            tense = endings[state, 0]
    return tense
