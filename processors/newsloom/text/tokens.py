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

from newsloom.compiled import Array, inlined, kernel, offsets, wide
from newsloom.hashing import find_row, resized

_SPACE, _OTHER, _UNSPACED, _LETTER, _DIGIT, _NEEDS_A_LOOK = range(6)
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
_HASH_FACTOR = np.uint64(0xD6E8FEB86659FD93)
_ONE, _EIGHT = np.uint64(1), np.uint64(8)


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
        utf8 = b"".join([*encoded, bytes(8)])
        text_bounds = offsets([len(text) for text in encoded]).astype(np.uint64)
        bounds, start, end = _cut(np.frombuffer(utf8, np.uint8), text_bounds, *_character_classes())
        eights = np.ndarray(len(utf8) - 7, "<u8", utf8, strides=(1,))  # the eight bytes from each offset
        word = np.empty(len(start), np.int32)
        done = 0
        while True:
            done, firsts = _number(eights, start, end, done, self._table, len(self.words), word)
            spans = zip(start[firsts].tolist(), end[firsts].tolist(), strict=True)
            self.words += [utf8[first:last].decode() for first, last in spans]
            if done == len(word):
                return Tokens(utf8, bounds, word, start)
            self._table = resized(self._table, 2 * len(self._table))


@cache
def _character_classes() -> tuple[Array, Array]:
    """The class of each byte that settles it alone, and of each character of the Basic Multilingual Plane."""
    by_category = {"Z": _SPACE, "C": _SPACE, "L": _LETTER, "M": _LETTER, "Nd": _DIGIT}
    classes = np.full(0x10000, _LETTER, np.uint8)  # the long runs of Han and Hangul need no look-up
    for first, stop in ((0, 0x3400), (0xA000, 0xAC00), (0xF900, 0x10000)):
        categories = map(unicodedata.category, map(chr, range(first, stop)))
        classes[first:stop] = [by_category.get(name[0], by_category.get(name, _OTHER)) for name in categories]
    classes[0xD800:0xF900] = _SPACE
    for first, last in _UNSPACED_SCRIPTS:
        script = classes[first : last + 1]
        script[script == _LETTER] = _UNSPACED
    classes[list(_INVISIBLE_IN_WORDS)] = _LETTER
    classes[[ord("\n"), 0x02BC]] = _OTHER
    byte_classes = classes[:0x100].copy()
    byte_classes[[*b".,:/", *range(0x80, 0x100)]] = _NEEDS_A_LOOK
    return byte_classes, classes


@kernel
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


@kernel
def _joins(utf8: Array, first: int, at: int, limit: int, classes: Array) -> bool:
    """Whether the punctuation at `at` belongs inside the word that starts at `first`."""
    mark = utf8[at]
    if mark >= 0x80 or at + 1 >= limit:
        return False
    before, after = utf8[at - 1], utf8[at + 1]
    if before >= 0x80 or after >= 0x80 or classes[before] != classes[after]:
        return False
    if classes[after] == _DIGIT:
        return True
    is_initial = at - first == 1 or utf8[at - 2] == ord(".")
    is_followed_by_one = at + 2 >= limit or _character(utf8, at + 2, classes)[0] < _LETTER
    return bool(mark == ord(".") and is_initial and is_followed_by_one)


@kernel
def _cut(utf8: Array, text_bounds: Array, byte_classes: Array, classes: Array) -> tuple[Array, Array, Array]:
    """Word ends cannot be predicted, so ordinary bytes take no branch: each writes, and few advance."""
    bounds = np.zeros(len(text_bounds), np.int64)
    start, end = np.empty(len(utf8), np.uint32), np.empty(len(utf8), np.uint32)
    count = np.uint64(0)
    for text in range(len(text_bounds) - 1):
        at, limit = text_bounds[text], text_bounds[text + 1]
        in_word, paired_until = False, 0
        while at < limit:
            kind, following = byte_classes[utf8[at]], at + _ONE
            if kind == _NEEDS_A_LOOK:
                kind, width = _character(utf8, wide(at), classes)
                following = at + np.uint64(width)
                if in_word and _joins(utf8, wide(start[count - _ONE]), wide(at), wide(limit), classes):
                    kind = np.uint8(_LETTER)
                elif kind == _UNSPACED:
                    last = wide(following)
                    next_kind, width = _character(utf8, last, classes)
                    last += width if next_kind == _UNSPACED and following < limit else 0
                    start[count], end[count] = at, last
                    count += np.uint64(last != paired_until)
                    kind, paired_until = np.uint8(_SPACE), last
            start[count] = at
            count += np.uint64((kind != _SPACE) & ~(in_word & (kind >= _LETTER)))
            end[count - np.uint64(kind != _SPACE)] = following
            at, in_word = following, kind >= _LETTER
        bounds[text + 1] = count
    return bounds, start[:count], end[:count]


@inlined
def _mixed(digest: np.uint64, part: np.uint64) -> np.uint64:
    digest = (digest ^ part) * _HASH_FACTOR
    return digest ^ digest >> np.uint64(32)


@kernel
def _number(
    eights: Array, start: Array, end: Array, done: int, table: Array, known: int, word: Array
) -> tuple[int, Array]:
    """Numbers tokens until the table is half full; returns how far it got and each new word's token."""
    firsts = np.empty(min(len(table) // 2 - known, len(word)), np.int64)
    new = 0
    for token in range(np.uint64(done), np.uint64(len(word))):
        at, size = np.uint64(start[token]), np.uint64(end[token] - start[token])
        digest = np.uint64(0)
        while size > _EIGHT:
            digest = _mixed(_mixed(digest, eights[at]), size)
            at, size = at + _EIGHT, size - _EIGHT
        digest = _mixed(digest, eights[at] << _EIGHT * (_EIGHT - size)) or _ONE
        place = find_row(table, digest)
        if table[place, 0] == 0:
            if new == len(firsts):
                return wide(token), firsts
            table[place, 0], table[place, 1] = digest, known + new
            firsts[new] = token
            new += 1
        word[token] = table[place, 1]
    return len(word), firsts[:new]
