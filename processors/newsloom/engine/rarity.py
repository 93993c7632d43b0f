"""Counts over a stream's recent articles, and the rarity of a term that follows from them."""

import math

import numpy as np

from newsloom.compiled import Array, inlined, kernel
from newsloom.engine.rows import Kind, Log, RowReader, RowWriter
from newsloom.hashing import find_row, resized, with_capacity

# All counts are halved when this many articles have been counted, so old keys leave.
AGEING_ARTICLES = 20_000
# The general frequency of a word weighs as much as this many articles of the stream.
_PRIOR_ARTICLES = 150


class RecentCounts:
    """`table` maps a key to its count. `totals` has the numbers of articles and of keys."""

    def __init__(self, kind: Kind) -> None:
        self.table = np.zeros((16, 2), np.uint32)
        self.totals = np.zeros(2, np.int64)
        self._log = Log(kind)
        self._changed_keys: list[Array] = []
        self._aged = False

    def prepare(self, keys: Array) -> None:
        """Call before counting articles that hold at most these keys, and again at `AGEING_ARTICLES`."""
        if self.totals[0] >= AGEING_ARTICLES:
            entries = self._entries()
            entries[:, 1] //= 2
            self._fill(entries[entries[:, 1] > 0], self.totals[0] // 2)
            self._aged = True
        self.table = with_capacity(self.table, self.totals[1] + len(keys))
        self._changed_keys.append(keys)

    def _entries(self) -> Array:
        return np.asarray(self.table[self.table[:, 0] > 0])

    def _fill(self, entries: Array, articles: int) -> None:
        self.table = resized(entries, 16 << (len(entries) // 8).bit_length())
        self.totals[:] = articles, np.count_nonzero(self.table[:, 0])

    def save(self, writer: RowWriter | None) -> None:
        if writer and self._changed_keys:
            if self._aged:
                self._log.clear(writer)
            changed = (
                self._entries() if self._aged else _entries_of(self.table, np.concatenate(self._changed_keys))
            )
            self._log.append(
                writer, self._encode(changed), 8 * int(self.totals[1]), lambda: self._encode(self._entries())
            )
        self._changed_keys, self._aged = [], False

    def _encode(self, entries: Array) -> bytes:
        """The number of articles goes last, under key 0."""
        in_order = entries[np.argsort(entries[:, 0])]
        return in_order.tobytes() + np.array([0, self.totals[0]], np.uint32).tobytes()

    def load(self, reader: RowReader) -> None:
        entries = np.frombuffer(self._log.load(reader), np.uint32).reshape(-1, 2).copy()
        self._fill(entries, entries[-1, 1] if len(entries) else 0)

    def erase(self, writer: RowWriter) -> None:
        self._log.clear(writer)


@kernel
def _entries_of(table: Array, keys: Array) -> Array:
    entries = np.empty((len(keys), 2), np.uint32)
    count = 0
    for key in keys:
        row = find_row(table, key)
        entries[count, 0], entries[count, 1] = key, table[row, 1]
        count += table[row, 0] != 0
    return entries[:count]


@inlined
def _logarithm(value: float) -> float:
    """ln to six places, from operations that every machine rounds alike, as libm's do not."""
    mantissa, exponent = math.frexp(value)
    ratio = (mantissa - 0.7071067811865476) / (mantissa + 0.7071067811865476)
    square = ratio * ratio
    return (exponent - 0.5) * 0.6931471805599453 + 2 * ratio * (1 + square * (1 / 3 + square * 0.2))


@inlined
def rarity_of(table: Array, totals: Array, key: int, prior: float, count: bool) -> float:
    """The term's rarity before the article at hand, which is then counted towards it if `count`."""
    row = find_row(table, key)
    share = (table[row, 1] + _PRIOR_ARTICLES * prior + 1) / (totals[0] + _PRIOR_ARTICLES + 2)
    if count:
        totals[1] += table[row, 0] == 0
        table[row, 0] = key
        table[row, 1] += 1
    return max(0.0, -_logarithm(share))
