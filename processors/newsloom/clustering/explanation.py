"""What a reader wants to know of a cluster: its centre, its terms, and why a member is in it."""

import numpy as np

from newsloom.clustering.items import Items, read_ahead, terms_of, times_of
from newsloom.clustering.similarity import (
    PLACE,
    WEIGHT,
    Measure,
    dot_product,
    pair_score,
    score_ceiling,
    term_similarity,
    term_table,
)
from newsloom.compiled import Array, inlined, kernel, wide
from newsloom.hashing import find_row

# Spellings are kept for this many of an item's heaviest terms.
SPELLED_TERMS = 32
SHARED_TERMS = 5
_NEW_LINE = ord("\n")


@inlined
def _spelled_place(table: Array, row: np.uint64) -> int:
    """A term's rank from 1, or 0 if it is absent or has no spelling."""
    return wide(table[row, PLACE] * (table[row, PLACE] <= SPELLED_TERMS))


@kernel
def centres(items: Items, bounds: Array, slots: Array, representatives: Items) -> tuple[Array, ...]:
    """For each cluster, the key of the member nearest its representative, and who spells its terms.

    Each of its heaviest terms is spelled by the member that ranks it highest. The other results are the
    keys of all such members, and for each cluster and term a position among those keys, and that rank.
    """
    records, terms, _ = items
    central = np.zeros(len(bounds) - 1, np.int64)
    spellers = np.zeros((len(central), 1 + SPELLED_TERMS), np.int64)
    ranks = np.full((len(central), 1 + SPELLED_TERMS), SPELLED_TERMS, np.uint8)
    for cluster, representative in enumerate(representatives.records):
        table = term_table(representatives.terms, representative)
        nearest, ranks[cluster, 0] = -1.0, 0
        for at in range(bounds[cluster], bounds[cluster + 1]):
            read_ahead(records, terms, slots, at)
            record, dot = records[slots[at]], 0
            for rank in range(record["term_count"]):
                term = terms[np.uint64(record["term_start"] + rank)]
                row = find_row(table, term["key"])
                dot += table[row, WEIGHT] * term["weight"]
                place = _spelled_place(table, row)
                if rank < ranks[cluster, place]:
                    spellers[cluster, place], ranks[cluster, place] = at, rank
            cosine = term_similarity(dot, record, representative)
            if cosine > nearest:
                nearest, central[cluster] = cosine, record["key"]

    keys, listed_at = np.empty(len(slots), np.int64), np.zeros(len(slots), np.int64)
    count = 0
    for cluster in range(len(central)):
        for place in range(1, 1 + SPELLED_TERMS):
            if ranks[cluster, place] < SPELLED_TERMS:
                at = spellers[cluster, place]
                if not listed_at[at]:
                    keys[count] = records[slots[at]]["key"]
                    listed_at[at] = count = count + 1
                spellers[cluster, place] = listed_at[at] - 1
    return central, keys[:count], spellers, ranks


@kernel
def focal_periods(items: Items) -> Array:
    """The first and last day of each item's focal time entities."""
    periods = np.empty((len(items.records), 2), np.int64)
    for index, record in enumerate(items.records):
        first, last = 1 << 30, 0
        for entity in times_of(items.times, record):
            if entity["focal"]:
                first, last = min(first, entity["first"]), max(last, entity["last"])
        periods[index, 0], periods[index, 1] = first, last
    return periods


@kernel
def pick_lines(text: Array, starts: Array, spellers: Array, ranks: Array) -> Array:
    """For each cluster of `centres`, a line for each term, empty if it has no speller, and a zero byte.

    The lines of speller `i` begin at `starts[i]` in `text`.
    """
    picked = np.empty(len(text) + ranks.size, np.uint8)  # no line is picked twice
    end = 0
    for row in range(len(ranks)):
        for column in range(1, 1 + SPELLED_TERMS):
            if ranks[row, column] < SPELLED_TERMS:
                at, lines_left = np.uint64(starts[spellers[row, column]]), wide(ranks[row, column])
                while lines_left:
                    lines_left -= text[at] == _NEW_LINE
                    at += np.uint64(1)
                while text[at] != _NEW_LINE:
                    picked[end] = text[at]
                    at, end = at + np.uint64(1), end + 1
            picked[end] = _NEW_LINE
            end += 1
        picked[end] = 0
        end += 1
    return picked[:end]


@kernel
def neighbours(items: Items, measure: Measure, queries: Array, spans: Array, slots: Array) -> Array:
    """For each slot in `queries`, the most similar other one in its span (start, end) of `slots`.

    A row of the result has that member's key (0 if there is none), their score, and the ranks in the
    query of the terms that add most to it, padded with -1.
    """
    records, terms, times = items
    result = np.full((len(queries), 2 + SHARED_TERMS), -1, np.int64)
    for query in range(len(queries)):
        own = queries[query]
        table = term_table(terms, records[own])
        best, nearest = -1, 0
        for at in range(spans[query, 0], spans[query, 1]):
            read_ahead(records, terms, slots, at)
            slot = slots[at]
            dot = dot_product(table, terms, records[slot])
            cosine = term_similarity(dot, records[own], records[slot])
            if slot != own and score_ceiling(measure, cosine, records[own], records[slot]) > best:
                score = pair_score(measure, dot, records[own], records[slot], terms, times)
                if score > best:
                    best, nearest = score, slot
        result[query, 0], result[query, 1] = records[nearest]["key"] if best >= 0 else 0, best

        products = np.zeros(1 + SPELLED_TERMS, np.int64)
        for term in terms_of(terms, records[nearest]):
            row = find_row(table, term["key"])
            products[_spelled_place(table, row)] = table[row, WEIGHT] * term["weight"]
        products[0] = 0
        for column in range(2, 2 + SHARED_TERMS):
            place = np.argmax(products)
            result[query, column], products[place] = place - 1, 0
    return result
