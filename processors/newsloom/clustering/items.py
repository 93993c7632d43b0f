"""Items, the things that a level clusters: articles, or representatives of clusters below."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from newsloom.compiled import Array, inlined, kernel, offsets, prefetch

DAY = 86_400
MAX_WEIGHT = 1023
# Two vectors this long still have a dot product that fits 31 bits.
_MAX_NORM = 45_000.0
# One mention, in `TIME.count`, which is an integer so that sums do not depend on their order.
MENTION = 1 << 16

ITEM = np.dtype(
    [
        ("key", "<i8"),  # positive; a representative has its members' smallest
        ("moment", "<i8"),  # epoch seconds; a representative has its articles' mean
        ("earliest", "<i8"),  # the range of its articles' moments
        ("latest", "<i8"),
        ("first_arrival", "<i8"),  # the range of its articles' places in the stream
        ("last_arrival", "<i8"),
        ("scale", "<f8"),  # the true vector is the integer weights times this
        ("squares", "<i4"),  # the sum of the squared weights
        ("articles", "<i4"),
        ("leaves", "<i4"),  # how many items of its hierarchy's first level it stands for
        ("copies", "<i4"),  # more than 1 for a group of identical items
        ("source", "<u4"),  # a hash, or MIXED_SOURCES
        ("lag", "<i4"),  # seconds from `moment` to the time its text is about; a mean likewise
        ("term_start", "<u4"),
        ("term_count", "<i4"),
        ("time_start", "<u4"),
        ("time_count", "<i4"),
    ]
)
MIXED_SOURCES = 0
TERM = np.dtype([("key", "<u4"), ("weight", "<u2"), ("kind", "<u2")])
# Days are ordinals. `focal` marks the paper's set FR.
TIME = np.dtype([("first", "<i4"), ("last", "<i4"), ("count", "<i8"), ("focal", "?")])

_AHEAD, _TERMS_PER_LINE = 4, 64 // TERM.itemsize

PackedItem = tuple[bytes, bytes, bytes]


class Items(NamedTuple):
    """Each record names its runs of `terms` (heaviest first) and `times` (earliest first)."""

    records: Array
    terms: Array
    times: Array


def pack(items: Items) -> list[PackedItem]:
    if not len(items.records):
        return []
    records = items.records.copy()
    records["term_start"] = records["time_start"] = 0
    columns = [_slices(records, range(len(records)), [1] * len(records))]
    for pool, name in ((items.terms, "term"), (items.times, "time")):
        starts, counts = items.records[f"{name}_start"].tolist(), items.records[f"{name}_count"].tolist()
        columns.append(_slices(pool, starts, counts))
    return list(zip(*columns, strict=True))


def _slices(array: Array, starts: Sequence[int], counts: Sequence[int]) -> list[bytes]:
    data, size = array.tobytes(), array.itemsize
    return [data[start * size : (start + count) * size] for start, count in zip(starts, counts, strict=True)]


def unpack(packed: Iterable[PackedItem]) -> Items:
    record_bytes, term_bytes, time_bytes = columns = bytearray(), bytearray(), bytearray()
    for record, its_terms, its_times in packed:
        record_bytes += record
        term_bytes += its_terms
        time_bytes += its_times
    records, terms, times = map(np.frombuffer, columns, (ITEM, TERM, TIME))
    records["term_start"] = offsets(records["term_count"])[:-1]
    records["time_start"] = offsets(records["time_count"])[:-1]
    return Items(records, terms, times)


@kernel
def select(items: Items, positions: Array) -> Items:
    """A compact copy of the items at `positions`."""
    records = np.empty(len(positions), ITEM)
    term_total = time_total = 0
    for index, position in enumerate(positions):
        records[index] = items.records[position]
        term_total += records[index]["term_count"]
        time_total += records[index]["time_count"]
    terms, times = np.empty(term_total, TERM), np.empty(time_total, TIME)
    term_at = time_at = 0
    for record in records:
        for offset in range(record["term_count"]):
            terms[term_at + offset] = items.terms[record["term_start"] + offset]
        for offset in range(record["time_count"]):
            times[time_at + offset] = items.times[record["time_start"] + offset]
        record["term_start"], record["time_start"] = term_at, time_at
        term_at += record["term_count"]
        time_at += record["time_count"]
    return Items(records, terms, times)


@inlined
def terms_of(terms: Array, record: Any) -> Array:
    return terms[record["term_start"] : record["term_start"] + record["term_count"]]


@inlined
def times_of(times: Array, record: Any) -> Array:
    return times[record["time_start"] : record["time_start"] + record["time_count"]]


@inlined
def read_ahead(records: Array, terms: Array, slots: Array, at: int) -> None:
    """In a loop over the vectors of `slots`, fetches those that come a little after `at`."""
    if at + 2 * _AHEAD < len(slots):
        prefetch_record(records, slots[at + 2 * _AHEAD])
    if at + _AHEAD < len(slots):
        record = records[slots[at + _AHEAD]]
        for offset in range(0, record["term_count"], _TERMS_PER_LINE):
            prefetch(terms, record["term_start"] + offset)


@inlined
def prefetch_record(records: Array, slot: int) -> None:
    # A record is longer than a cache line, so its end is fetched with the next one's start.
    prefetch(records, slot)
    prefetch(records, slot + 1)


@kernel
def quantise(keys: Array, kinds: Array, values: Array, limit: int, record: Any, terms: Array) -> Array:
    """Writes the `limit` largest of the integer `values` as the record's terms, from its `term_start`.

    Small values, such as plain counts, keep their exact proportions. Sets `scale` so that the weights
    times it are the values. Returns each kept term's position in `keys`; the earlier wins a tie.
    """
    largest, squares = 1.0, 1.0
    for value in values:
        largest = max(largest, value)
        squares += float(value) * float(value)
    factor = min(MAX_WEIGHT / largest, _MAX_NORM / np.sqrt(squares))
    factor = np.floor(factor) if factor >= 1 else factor

    # A counting sort: weights are few, and comparing them would be mostly mispredicted branches.
    rank = np.zeros(MAX_WEIGHT + 1, np.int32)
    for value in values:
        rank[np.uint32(value * factor + 0.5)] += 1
    heavier = 0
    for weight in range(MAX_WEIGHT, -1, -1):
        rank[weight], heavier = heavier, heavier + rank[weight]
    kept = min(rank[0], limit)
    positions = np.empty(len(values), np.int32)
    for position in range(len(values)):
        bucket = np.uint32(values[position] * factor + 0.5)
        positions[rank[bucket]] = position
        rank[bucket] += 1

    record["term_count"], record["squares"], record["scale"] = kept, 0, 1 / factor
    for index in range(kept):
        term = terms[record["term_start"] + index]
        term["key"], term["weight"] = keys[positions[index]], int(values[positions[index]] * factor + 0.5)
        term["kind"] = kinds[positions[index]]
        record["squares"] += term["weight"] * term["weight"]
    return positions[:kept]
