"""An inverted index that finds every item whose cosine with a query can reach a bar.

It adds up coarse weights that are all rounded up, so a sum is a ceiling on the cosine, and fits 16 bits.

Items take slots in the order they come, and a term's postings are in slot order. News comes roughly
in time order, so a search reads only the few runs of slots that can lie inside its horizon. Slots are
not reused: the owner builds a new index when many are dead.
"""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from newsloom.clustering.items import ITEM, TERM, TIME, Items, prefetch_record, terms_of
from newsloom.compiled import Array, inlined, kernel, prefetch, wide, with_room
from newsloom.errors import StateError
from newsloom.hashing import find_row, home_row, with_capacity

_SHIFT = np.uint32(8)
MAX_SLOTS = (1 << 24) - 1
# A vector's length in the postings, so that no weight, rounded up, takes more than a byte.
_LENGTH_UNITS = 254
_MAX_SUM = 0xFFFF
_BLOCK = 64
# A run's sums are kept by the low 16 bits of the slot, which suits the processor's second cache.
_RUN_BLOCKS = (1 << 16) // _BLOCK
# Scanning a gap this short is cheaper than starting a new run after it.
_GAP_BLOCKS = 8
_START, _LENGTH, _SIZE_CLASS = 1, 2, 3
_LISTS, _POSTINGS, _LISTED_SLOTS = range(3)


class Postings(NamedTuple):
    """A list starts with a 0, which ends backward walks; slot 0 is never used for that reason."""

    lists: Array  # hash table: term key, start, length, size class
    pool: Array  # slot << _SHIFT | coarse weight
    free: Array  # for each size class, a chain of outgrown lists
    used: Array
    listed: Array  # by slot, whether it is searchable
    block_moments: Array  # the earliest and latest in each block of slots


class Index:
    """Stores items, and has kernels to make them searchable and to search."""

    def __init__(self) -> None:
        self.slots = 1
        self._terms_used = self._times_used = 0
        self.items = Items(np.zeros(1, ITEM), np.zeros(0, TERM), np.zeros(0, TIME))
        self.postings = Postings(
            np.zeros((16, 4), np.uint32),
            np.zeros(16, np.uint32),
            np.zeros(32, np.int64),
            np.array([0, 1, 1]),
            np.zeros(1, np.bool_),
            np.zeros((1, 2), np.int64),
        )

    def store(self, items: Items) -> Array:
        """Gives the items slots, and returns those. They are not searchable until `enlist`ed, in order."""
        first, self.slots = self.slots, self.slots + len(items.records)
        if self.slots > MAX_SLOTS:
            raise StateError(f"a level cannot hold more than {MAX_SLOTS:,} items")
        used = (first, self._terms_used, self._times_used)
        self._terms_used += len(items.terms)
        self._times_used += len(items.times)
        self.items = Items(*map(with_room, self.items, (self.slots, self._terms_used, self._times_used)))
        blocks = self.slots // _BLOCK + 1
        listed, block_moments = self.postings.listed, self.postings.block_moments
        if blocks * _BLOCK > len(listed) or blocks > len(block_moments):
            self.postings = self.postings._replace(
                listed=with_room(listed, blocks * _BLOCK), block_moments=with_room(block_moments, blocks)
            )
        _append(self.items, items, *used)
        return np.arange(first, self.slots)

    def reserve(self, terms: int, postings: int) -> None:
        """Makes room for this many more distinct terms and postings."""
        lists, pool, _, used, _, _ = self.postings
        self.postings = self.postings._replace(
            lists=with_capacity(lists, used[_LISTS] + terms), pool=with_room(pool, used[_POSTINGS] + postings)
        )

    def make_room(self, slot: int) -> None:
        """Grows the arrays so that `has_room` holds for this slot."""
        record = self.items.records[slot]
        terms = self.items.terms[record["term_start"] :][: record["term_count"]]
        self.reserve(len(terms), _most_growth(self.postings, terms))


@kernel
def _append(stored: Items, more: Items, slot: int, term_at: int, time_at: int) -> None:
    for index in range(len(more.records)):
        stored.records[slot + index] = more.records[index]
        stored.records[slot + index]["term_start"] += term_at
        stored.records[slot + index]["time_start"] += time_at
    for index in range(len(more.terms)):
        stored.terms[term_at + index] = more.terms[index]
    for index in range(len(more.times)):
        stored.times[time_at + index] = more.times[index]


@inlined
def prefetch_lists(postings: Postings, terms: Array) -> None:
    for term in terms:
        prefetch(postings.lists, home_row(postings.lists, term["key"]))


@kernel
def _most_growth(postings: Postings, terms: Array) -> int:
    lists = postings.lists
    growth = 0
    for term in terms:
        row = find_row(lists, term["key"])
        if lists[row, 0] == 0 or lists[row, _LENGTH] == 1 << lists[row, _SIZE_CLASS]:
            growth += max(4, 2 * lists[row, _LENGTH])
    return growth


@kernel
def has_room(postings: Postings, terms: Array) -> bool:
    if 2 * (postings.used[_LISTS] + len(terms)) > len(postings.lists):
        return False
    return bool(postings.used[_POSTINGS] + _most_growth(postings, terms) <= len(postings.pool))


@kernel
def enlist(postings: Postings, items: Items, slot: int) -> None:
    """Makes a stored item searchable."""
    lists, pool, free, used, listed, block_moments = postings
    record = items.records[slot]
    scale = _LENGTH_UNITS / np.sqrt(max(1, record["squares"]))
    for term in terms_of(items.terms, record):
        row = find_row(lists, term["key"])
        if lists[row, 0] == 0:
            lists[row, 0], lists[row, _LENGTH] = term["key"], 1
            used[_LISTS] += 1
        start, length, size_class = lists[row, _START], lists[row, _LENGTH], lists[row, _SIZE_CLASS]
        if length == 1 << size_class:
            larger = max(2, size_class + 1)
            moved = free[larger]
            if moved:
                free[larger] = pool[moved]
            else:
                moved = used[_POSTINGS]
                used[_POSTINGS] += 1 << larger
            for offset in range(length):
                pool[moved + offset] = pool[start + offset]
            if size_class:
                pool[start], free[size_class] = free[size_class], start
            lists[row, _START], lists[row, _SIZE_CLASS] = moved, larger
        pool[lists[row, _START] + length] = slot << _SHIFT | int(term["weight"] * scale) + 1
        lists[row, _LENGTH] += 1

    listed[slot] = True
    block, moment = slot // _BLOCK, record["moment"]
    if used[_LISTED_SLOTS] == 1 or (used[_LISTED_SLOTS] - 1) // _BLOCK < block:
        block_moments[block, 0] = block_moments[block, 1] = moment
    block_moments[block, 0] = min(block_moments[block, 0], moment)
    block_moments[block, 1] = max(block_moments[block, 1], moment)
    used[_LISTED_SLOTS] = slot + 1


@inlined
def delist(postings: Postings, slot: int) -> None:
    postings.listed[slot] = False


@inlined
def is_listed(postings: Postings, slot: int) -> bool:
    return bool(postings.listed[slot])


@inlined
def new_scratch(postings: Postings) -> tuple[Array, Array]:
    """The working memory of `search`: zeroed sums, and room for its results."""
    slots = len(postings.listed)
    return np.zeros(min(slots, _RUN_BLOCKS * _BLOCK), np.uint16), np.empty((slots, 2), np.int32)


@inlined
def _rewind(pool: Array, start: np.uint64, at: np.uint64, limit: np.uint64) -> np.uint64:
    """The last position, from `at` back to `start`, whose posting is below `limit`."""
    if at > start and pool[start + np.uint64(1)] >= limit:
        return start
    step = np.uint64(1)
    while pool[at] >= limit:
        if at - start > step and pool[at - step] >= limit:
            at -= step
            step += step
        else:
            at -= np.uint64(1)
            step = np.uint64(1)
    return at


@inlined
def _reaching(sums: Array, first: np.uint64, bar: np.uint16) -> np.uint64:
    """A bit for each slot of a block whose sum reaches the bar. Few blocks have any."""
    has_any, bits = np.uint16(0), np.uint64(0)
    for offset in range(_BLOCK):
        has_any = np.uint16(has_any | np.uint16(sums[first + np.uint64(offset)] >= bar))
    if has_any:
        for offset in range(_BLOCK):
            bits |= np.uint64(sums[first + np.uint64(offset)] >= bar) << np.uint64(offset)
    return bits


@inlined
def _query_units(term_count: int) -> int:
    """The greatest length of a query at which no sum overflows. At 0, every item is found."""
    rounding = np.sqrt(term_count) + 1  # the most that rounding up can add to a vector's length
    return max(0, int(_MAX_SUM / (_LENGTH_UNITS + rounding) - rounding))


@kernel
def search(
    postings: Postings, items: Items, slot: int, least_cosine: float, horizon: int, sums: Array, found: Array
) -> tuple[int, float]:
    """Fills `found` with pairs of a slot and a ceiling on its cosine. Returns their number and that unit.

    They include every searchable item within `horizon` of this one whose cosine with it reaches
    `least_cosine`, itself too, and may include others.
    """
    lists, pool, _, used, listed, block_moments = postings
    record = items.records[slot]
    units = _query_units(record["term_count"])
    scale = units / np.sqrt(max(1, record["squares"]))
    walks = np.empty((record["term_count"], 3), np.uint64)
    walk_count = 0
    for term in terms_of(items.terms, record):
        row = find_row(lists, term["key"])
        if lists[row, 0] != 0:
            walks[walk_count, 0] = lists[row, _START]
            walks[walk_count, 1] = lists[row, _START] + lists[row, _LENGTH] - 1
            walks[walk_count, 2] = int(term["weight"] * scale) + 1
            prefetch(pool, walks[walk_count, 0])
            prefetch(pool, walks[walk_count, 1])
            walk_count += 1

    bar = np.uint16(max(0.0, least_cosine) * units * _LENGTH_UNITS)
    earliest, latest = record["moment"] - horizon, record["moment"] + horizon
    count = 0
    top = (used[_LISTED_SLOTS] - 1) // _BLOCK
    while top >= 0:
        if block_moments[top, 1] < earliest or block_moments[top, 0] > latest:
            top -= 1
            continue
        bottom = block = top
        while block >= 0 and top - block < _RUN_BLOCKS and bottom - block <= _GAP_BLOCKS:
            if block_moments[block, 1] >= earliest and block_moments[block, 0] <= latest:
                bottom = block
            block -= 1
        floor, ceiling = np.uint64(max(1, bottom * _BLOCK)) << _SHIFT, np.uint64((top + 1) * _BLOCK) << _SHIFT

        for walk in range(walk_count):
            start, weight = walks[walk, 0], walks[walk, 2]
            last = _rewind(pool, start, walks[walk, 1], ceiling)
            walks[walk, 1] = before = _rewind(pool, start, last, floor)
            for at in range(before + np.uint64(1), last + np.uint64(1)):
                sums[np.uint16(pool[at] >> _SHIFT)] += np.uint16(weight * np.uint8(pool[at]))

        for block in range(bottom, top + 1):
            first = np.uint64(block % _RUN_BLOCKS * _BLOCK)
            hits = _reaching(sums, first, bar)
            while hits:
                other = block * _BLOCK + wide(trailing_zeros(hits))
                hits &= hits - np.uint64(1)
                found[count, 0], found[count, 1] = other, sums[np.uint16(other)] + 1
                prefetch_record(items.records, other)
                count += listed[other]
            for offset in range(_BLOCK):
                sums[first + np.uint64(offset)] = 0
        top = bottom - 1
    return count, 1 / max(1, units * _LENGTH_UNITS)
