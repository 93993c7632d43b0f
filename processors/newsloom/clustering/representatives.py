"""The representative of a cluster (Pons-Porrata, Berlanga and Ruiz-Shulcloper 2002, section 4.2).

Sums are of integers, so a representative does not depend on the order of its members.
"""

from typing import Any, NamedTuple

import numpy as np

from newsloom.clustering.items import (
    ITEM,
    MIXED_SOURCES,
    TERM,
    TIME,
    Items,
    quantise,
    read_ahead,
    terms_of,
    times_of,
)
from newsloom.compiled import Array, inlined, kernel
from newsloom.hashing import find_row, rows_for
from newsloom.settings.method import Levels, Method

_UNIT = float(1 << 30)


class Recipe(NamedTuple):
    mean: bool
    max_terms: int
    cut_at_tenth: bool


def recipe_for(method: Method, levels: Levels) -> Recipe:
    is_paper = method.profile == "paper"
    return Recipe(levels.representative == "mean", 1 << 30 if is_paper else method.max_terms, is_paper)


@inlined
def _merge_facts(record: Any, records: Array, members: Array) -> int:
    """Fills in all but the vectors, and returns the number of members, copies included."""
    moments = lags = count = articles = leaves = 0
    for slot in members:
        member = records[slot]
        count += member["copies"]
        leaves += member["leaves"]
        articles += member["articles"] * member["copies"]
        moments += member["moment"] * member["articles"] * member["copies"]
        lags += member["lag"] * member["articles"] * member["copies"]
        if member["source"] != record["source"]:
            record["source"] = MIXED_SOURCES
        record["earliest"] = min(record["earliest"], member["earliest"])
        record["latest"] = max(record["latest"], member["latest"])
        record["first_arrival"] = min(record["first_arrival"], member["first_arrival"])
        record["last_arrival"] = max(record["last_arrival"], member["last_arrival"])
    record["moment"], record["lag"], record["articles"] = moments // articles, lags // articles, articles
    record["leaves"], record["copies"] = leaves, 1
    return count


@inlined
def _sum_terms(
    items: Items, slots: Array, start: int, end: int, table: Array, keys: Array, kinds: Array, values: Array
) -> int:
    count = 0
    for at in range(start, end):
        read_ahead(items.records, items.terms, slots, at)
        member = items.records[slots[at]]
        unit, copies = member["scale"] * _UNIT, member["copies"]
        for term in terms_of(items.terms, member):
            row = find_row(table, term["key"])
            # Without a branch, as a term is about as often new as not. The place at `count` is spare.
            is_new = table[row, 0] == 0
            place = np.uint32(table[row, 1] + count * is_new)
            keys[count], kinds[count], values[count] = term["key"], 0, 0
            count += is_new
            table[row, 0], table[row, 1] = term["key"], place
            kinds[place] = max(kinds[place], term["kind"])
            values[place] += int(term["weight"] * unit + 0.5) * copies
    return count


@inlined
def _sum_times(items: Items, members: Array, divisor: int, times: Array) -> int:
    """Merges the members' entities into the start of `times`, cut at a tenth of the commonest."""
    count = largest = 0
    for slot in members:
        for entity in times_of(items.times, items.records[slot]):
            span = (entity["first"], entity["last"])
            at = 0
            while at < count and (times[at]["first"], times[at]["last"]) < span:
                at += 1
            if at == count or (times[at]["first"], times[at]["last"]) != span:
                for later in range(count, at, -1):
                    times[later] = times[later - 1]
                times[at] = entity
                times[at]["count"] = 0
                count += 1
            times[at]["count"] += entity["count"] * items.records[slot]["copies"]
            largest = max(largest, times[at]["count"])
    kept = 0
    for at in range(count):
        total = times[at]["count"]
        if 10 * total >= largest:
            times[kept] = times[at]
            times[kept]["focal"], times[kept]["count"] = total == largest, max(1, total // divisor)
            kept += 1
    return kept


@kernel
def represent(items: Items, bounds: Array, slots: Array, recipe: Recipe) -> Items:
    """One item for each cluster `slots[bounds[i] : bounds[i + 1]]`, with its first member's key."""
    term_bounds = np.zeros(len(slots) + 1, np.int64)
    time_total = 0
    for index, slot in enumerate(slots):
        term_bounds[index + 1] = term_bounds[index] + items.records[slot]["term_count"]
        time_total += items.records[slot]["time_count"]
    records = np.empty(len(bounds) - 1, ITEM)
    terms, times = np.empty(term_bounds[-1], TERM), np.empty(time_total, TIME)
    keys, values = np.empty(len(terms), np.uint32), np.empty(len(terms), np.int64)
    kinds = np.empty(len(terms), np.uint16)

    term_at = time_at = 0
    for cluster in range(len(records)):
        members = slots[bounds[cluster] : bounds[cluster + 1]]
        records[cluster] = items.records[members[0]]
        record = records[cluster]
        member_count = _merge_facts(record, items.records, members)
        divisor = member_count if recipe.mean else 1

        most_terms = term_bounds[bounds[cluster + 1]] - term_bounds[bounds[cluster]]
        table = np.zeros((2 * rows_for(most_terms), 2), np.uint32)
        count = _sum_terms(items, slots, bounds[cluster], bounds[cluster + 1], table, keys, kinds, values)
        if recipe.cut_at_tenth:
            largest = 0
            for index in range(count):
                largest = max(largest, values[index])
            # The slack keeps a term at exactly a tenth, whichever way its sum was rounded.
            for index in range(count):
                values[index] *= 10 * (values[index] + member_count) >= largest
        record["term_start"], record["time_start"] = term_at, time_at
        quantise(keys[:count], kinds, values[:count], recipe.max_terms, record, terms)
        record["scale"] /= _UNIT * divisor
        record["time_count"] = _sum_times(items, members, divisor, times[time_at:])
        term_at += record["term_count"]
        time_at += record["time_count"]
    return Items(records, terms[:term_at], times[:time_at])
