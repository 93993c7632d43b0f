"""Cuts texts into tokens, once, for both terms and dates.

A token is one of:
- a word: letters, marks and digits, where `.`, `,`, `:` and `/` may join digits (`3.5`, `5/6/2024`,
  `14:30`) and `.` may join initials (`U.S`, `p.m`);
- two neighbouring characters of a script without spaces, overlapping the next pair;
- any other single character but a space, so punctuation and `\\n` are tokens.
"""

import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from newsloom.compiled import Array, inlined, kernel, offsets
from newsloom.hashing import find_row, resized

_SPACE, _OTHER, _UNSPACED, _LETTER, _DIGIT = range(5)
_UNSPACED_SCRIPTS = (
    (0x0E00, 0x0EFF),  # Thai, Lao
    (0x1000, 0x109F),  # Myanmar
    (0x1780, 0x17FF),  # Khmer
    (0x3005, 0x3007),  # ideographic iteration marks
    (0x3040, 0x30FF),  # kana
    (0x3400, 0x9FFF),  # Han
    (0xF900, 0xFAFF),  # Han, compatibility forms
    (0xFF66, 0xFF9F),  # half-width kana
)
_INVISIBLE_IN_WORDS = (0x00AD, 0x200C, 0x200D, 0x2060)
_HASH_START, _HASH_FACTOR = np.uint64(0xCBF29CE484222325), np.uint64(0x100000001B3)


class Tokens(NamedTuple):
    """The tokens of several texts: text `i` has those from `bounds[i]` up to `bounds[i + 1]`."""

    utf8: bytes
    bounds: Array
    word: Array  # each token's index in `Tokeniser.words`
    start: Array  # where each token starts in `utf8`


class Tokeniser:
    """Numbers each distinct spelling, so that callers can work anything out once per word.

    `words` only grows. To bound memory, drop the tokeniser along with all that was cached by number.
    """

    def __init__(self) -> None:
        self.words: list[str] = []
        self._table = np.zeros((1 << 12, 2), np.uint64)

    def tokenise(self, texts: Sequence[str]) -> Tokens:
        encoded = [text.encode(errors="replace") for text in texts]
        utf8 = b"".join(encoded)
        text_bounds = offsets([len(text) for text in encoded])
        bounds, start, end, hashes = _cut(np.frombuffer(utf8, np.uint8), text_bounds, _character_classes())
        word = np.empty(len(start), np.int32)
        done = 0
        while True:
            done, firsts = _number(hashes, done, self._table, len(self.words), word)
            spans = zip(start[firsts].tolist(), end[firsts].tolist(), strict=True)
            self.words += [utf8[first:last].decode() for first, last in spans]
            if done == len(word):
                return Tokens(utf8, bounds, word, start)
            self._table = resized(self._table, 2 * len(self._table))


@cache
def _character_classes() -> Array:
    """The class of each character of the Basic Multilingual Plane."""
    kinds = np.array([unicodedata.category(chr(code)) for code in range(0x3400)] + ["Lo"] * (0xD800 - 0x3400))
    kinds = np.append(kinds, ["Co"] * (0xF900 - 0xD800))
    kinds = np.append(kinds, [unicodedata.category(chr(code)) for code in range(0xF900, 0x10000)])
    major = kinds.astype("U1")
    classes = np.full(0x10000, _OTHER, np.uint8)
    classes[np.isin(major, ["Z", "C"])] = _SPACE
    classes[np.isin(major, ["L", "M"])] = _LETTER
    for first, last in _UNSPACED_SCRIPTS:
        script = classes[first : last + 1]
        script[script == _LETTER] = _UNSPACED
    classes[kinds == "Nd"] = _DIGIT
    classes[list(_INVISIBLE_IN_WORDS)] = _LETTER
    classes[[ord("\n"), 0x02BC]] = _OTHER
    return classes


@inlined
def _character(utf8: Array, at: int, classes: Array) -> tuple[int, int]:
    """The class and the length in bytes of the character at `at`."""
    lead = utf8[at]
    if lead < 0x80:
        return classes[lead], 1
    if lead < 0xE0:
        return classes[(lead & 0x1F) << 6 | utf8[at + 1] & 0x3F], 2
    if lead < 0xF0:
        return classes[(lead & 0x0F) << 12 | (utf8[at + 1] & 0x3F) << 6 | utf8[at + 2] & 0x3F], 3
    is_han = lead == 0xF0 and utf8[at + 1] >= 0xA0
    return classes[0x4E00 if is_han else ord("*")], 4


@inlined
def _joins(utf8: Array, first: int, at: int, limit: int, classes: Array) -> bool:
    """Whether the punctuation at `at` belongs inside the word that starts at `first`."""
    mark = utf8[at]
    if not (44 <= mark <= 47 or mark == 58) or mark == 45 or at + 1 >= limit:
        return False
    before, after = utf8[at - 1], utf8[at + 1]
    if before >= 0x80 or after >= 0x80 or classes[before] != classes[after]:
        return False
    if classes[after] == _DIGIT:
        return True
    is_initial = at - first == 1 or utf8[at - 2] == 46
    is_followed_by_one = at + 2 >= limit or _character(utf8, at + 2, classes)[0] < _LETTER
    return bool(mark == 46 and is_initial and is_followed_by_one)


@kernel
def _cut(utf8: Array, text_bounds: Array, classes: Array) -> tuple[Array, Array, Array, Array]:
    bounds = np.zeros(len(text_bounds), np.int64)
    start, end = np.empty(len(utf8), np.uint32), np.empty(len(utf8), np.uint32)
    hashes = np.empty(len(utf8), np.uint64)
    count = 0
    for text in range(len(text_bounds) - 1):
        at, limit = text_bounds[text], text_bounds[text + 1]
        paired_until = at
        while at < limit:
            first = at
            kind, width = _character(utf8, at, classes)
            at += width
            if kind == _SPACE:
                continue
            last = at
            if kind >= _LETTER:
                while at < limit:
                    kind, width = _character(utf8, at, classes)
                    if kind < _LETTER and not _joins(utf8, first, at, limit, classes):
                        break
                    at += width
                last = at
            elif kind == _UNSPACED:
                if at < limit:
                    kind, width = _character(utf8, at, classes)
                    last += width if kind == _UNSPACED else 0
                if last == paired_until:
                    continue
                paired_until = last
            digest = _HASH_START
            for position in range(first, last):
                digest = (digest ^ np.uint64(utf8[position])) * _HASH_FACTOR
            start[count], end[count], hashes[count] = first, last, digest | np.uint64(1 << 63)
            count += 1
        bounds[text + 1] = count
    return bounds, start[:count], end[:count], hashes[:count]


@kernel
def _number(hashes: Array, done: int, table: Array, known: int, word: Array) -> tuple[int, Array]:
    """Numbers tokens until the table is half full; returns how far it got and each new word's token."""
    firsts = np.empty(min(len(table) // 2 - known, len(hashes)), np.int64)
    new = 0
    for token in range(done, len(hashes)):
        place = find_row(table, hashes[token])
        if table[place, 0] == 0:
            if new == len(firsts):
                return token, firsts
            table[place, 0], table[place, 1] = hashes[token], known + new
            firsts[new] = token
            new += 1
        word[token] = table[place, 1]
    return len(hashes), firsts[:new]
