"""An exact inverted index of integer weights.

Items take slots in the order they come, and a term's postings are in slot order. News comes roughly
in time order, so a search reads only the few runs of slots that can lie inside its horizon. Slots are
not reused: the owner builds a new index when many are dead.
"""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from newsloom.clustering.items import (
    ITEM,
    MAX_WEIGHT,
    TERM,
    TIME,
    WEIGHT_BITS,
    Items,
    prefetch_record,
    terms_of,
)
from newsloom.compiled import Array, inlined, kernel, prefetch, wide, with_room
from newsloom.errors import StateError
from newsloom.hashing import find_row, home_row, with_capacity

MAX_SLOTS = (1 << 32 - WEIGHT_BITS) - 1
_BLOCK = 64
# As many blocks as keep the dot products in the processor's second cache.
_RUN_BLOCKS = 1024
# Scanning a gap this short is cheaper than starting a new run after it.
_GAP_BLOCKS = 8
_START, _LENGTH, _SIZE_CLASS = 1, 2, 3
_LISTS, _POSTINGS, _LISTED_SLOTS = range(3)
_SHIFT, _MASK = np.uint32(WEIGHT_BITS), np.uint32(MAX_WEIGHT)


class Postings(NamedTuple):
    """A list starts with a 0, which ends backward walks; slot 0 is never used for that reason."""

    lists: Array  # hash table: term key, start, length, size class
    pool: Array  # slot << WEIGHT_BITS | weight
    free: Array  # for each size class, a chain of outgrown lists
    used: Array
    inverse_norm: Array  # by slot; NaN, which fails every comparison, unless the slot is searchable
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
            np.full(1, np.nan, np.float32),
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
        if blocks * _BLOCK > len(self.postings.inverse_norm) or blocks > len(self.postings.block_moments):
            self.postings = self.postings._replace(
                inverse_norm=with_room(self.postings.inverse_norm, blocks * _BLOCK),
                block_moments=with_room(self.postings.block_moments, blocks),
            )
        _append(self.items, items, *used, self.postings.inverse_norm[: blocks * _BLOCK])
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
def _append(stored: Items, more: Items, slot: int, term_at: int, time_at: int, inverse_norm: Array) -> None:
    for index in range(len(more.records)):
        stored.records[slot + index] = more.records[index]
        stored.records[slot + index]["term_start"] += term_at
        stored.records[slot + index]["time_start"] += time_at
    for index in range(len(more.terms)):
        stored.terms[term_at + index] = more.terms[index]
    for index in range(len(more.times)):
        stored.times[time_at + index] = more.times[index]
    inverse_norm[slot:] = np.nan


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
    lists, pool, free, used, inverse_norm, block_moments = postings
    record = items.records[slot]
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
        pool[lists[row, _START] + length] = slot << WEIGHT_BITS | term["weight"]
        lists[row, _LENGTH] += 1

    inverse_norm[slot] = 1 / np.sqrt(max(1, record["squares"]))
    block, moment = slot // _BLOCK, record["moment"]
    if used[_LISTED_SLOTS] == 1 or (used[_LISTED_SLOTS] - 1) // _BLOCK < block:
        block_moments[block, 0] = block_moments[block, 1] = moment
    block_moments[block, 0] = min(block_moments[block, 0], moment)
    block_moments[block, 1] = max(block_moments[block, 1], moment)
    used[_LISTED_SLOTS] = slot + 1


@inlined
def delist(postings: Postings, slot: int) -> None:
    postings.inverse_norm[slot] = np.nan


@inlined
def is_listed(postings: Postings, slot: int) -> bool:
    return bool(postings.inverse_norm[slot] > 0)


@inlined
def new_scratch(postings: Postings) -> tuple[Array, Array]:
    """The working memory of `search`: zeroed dot products, and room for its results."""
    slots = len(postings.inverse_norm)
    return np.zeros(min(slots, _RUN_BLOCKS * _BLOCK), np.int32), np.empty((slots, 2), np.int32)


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
def _reaching(
    dots: Array, inverse_norm: Array, first: np.uint64, base: np.uint64, bar: np.float32
) -> np.uint64:
    """A bit for each slot of a block whose dot product reaches the bar. Few blocks have any."""
    has_any, bits = np.int32(0), np.uint64(0)
    for offset in range(_BLOCK):
        at = first + np.uint64(offset)
        has_any |= np.int32(np.float32(dots[at]) * inverse_norm[base + at] >= bar)
    if has_any:
        for offset in range(_BLOCK):
            at = first + np.uint64(offset)
            bits |= np.uint64(np.float32(dots[at]) * inverse_norm[base + at] >= bar) << np.uint64(offset)
    return bits


@kernel
def search(
    postings: Postings, items: Items, slot: int, least_cosine: float, horizon: int, dots: Array, found: Array
) -> int:
    """Fills `found` with (slot, dot product) pairs and returns their number.

    They include every searchable item within `horizon` of this one whose cosine with it reaches
    `least_cosine`, itself too, and may include others.
    """
    lists, pool, _, used, inverse_norm, block_moments = postings
    record = items.records[slot]
    walks = np.empty((record["term_count"], 3), np.uint64)
    walk_count = 0
    for term in terms_of(items.terms, record):
        row = find_row(lists, term["key"])
        if lists[row, 0] != 0:
            walks[walk_count, 0] = lists[row, _START]
            walks[walk_count, 1] = lists[row, _START] + lists[row, _LENGTH] - 1
            walks[walk_count, 2] = term["weight"]
            prefetch(pool, walks[walk_count, 0])
            prefetch(pool, walks[walk_count, 1])
            walk_count += 1

    # The margin is far wider than the error of single precision.
    bar = np.float32(least_cosine * np.sqrt(max(1, record["squares"])) * 0.9999)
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
        base = np.uint64(bottom * _BLOCK)
        floor, ceiling = np.uint64(max(1, bottom * _BLOCK)) << _SHIFT, np.uint64((top + 1) * _BLOCK) << _SHIFT

        for walk in range(walk_count):
            start, weight = walks[walk, 0], walks[walk, 2]
            last = _rewind(pool, start, walks[walk, 1], ceiling)
            walks[walk, 1] = before = _rewind(pool, start, last, floor)
            for place in range(before + np.uint64(1), last + np.uint64(1)):
                dots[(pool[place] >> _SHIFT) - base] += np.int32(weight * (pool[place] & _MASK))

        for block in range(top - bottom + 1):
            first = np.uint64(block * _BLOCK)
            hits = _reaching(dots, inverse_norm, first, base, bar)
            while hits:
                at = first + np.uint64(trailing_zeros(hits))
                hits &= hits - np.uint64(1)
                found[count, 0], found[count, 1] = base + at, dots[at]
                prefetch_record(items.records, wide(base + at))
                count += 1
            for offset in range(_BLOCK):
                dots[first + np.uint64(offset)] = 0
        top = bottom - 1
    return count
