"""What a reader wants to know of a cluster: its centre, its terms, and why a member is in it."""

from typing import Any

import numpy as np

from newsloom.clustering.items import Items, terms_of
from newsloom.clustering.similarity import Measure, pair_score, term_similarity
from newsloom.compiled import Array, inlined, kernel
from newsloom.hashing import find_row, rows_for

# Spellings are kept for this many of an item's heaviest terms.
SPELLED_TERMS = 32
SHARED_TERMS = 5
_WEIGHT, _RANK = 1, 2


@inlined
def _term_table(terms: Array, record: Any) -> Array:
    table = np.zeros((4 * rows_for(record["term_count"]), 3), np.uint32)
    for rank, term in enumerate(terms_of(terms, record)):
        row = find_row(table, term["key"])
        table[row, 0], table[row, _WEIGHT], table[row, _RANK] = term["key"], term["weight"], rank
    return table


@inlined
def _dot(table: Array, terms: Array, record: Any) -> int:
    dot = 0
    for index in range(record["term_start"], record["term_start"] + record["term_count"]):
        dot += table[find_row(table, terms[index]["key"]), _WEIGHT] * terms[index]["weight"]
    return dot


@kernel
def centres(items: Items, bounds: Array, slots: Array, representatives: Items) -> tuple[Array, Array]:
    """For each cluster, the member nearest its representative, and where to find its terms' spellings.

    A place is `member * SPELLED_TERMS + rank`, or -1; members count from 0 within their cluster.
    """
    central = np.zeros(len(bounds) - 1, np.int64)
    places = np.full((len(central), SPELLED_TERMS), -1, np.int64)
    for cluster, representative in enumerate(representatives.records):
        table = _term_table(representatives.terms, representative)
        nearest = -1.0
        for member, slot in enumerate(slots[bounds[cluster] : bounds[cluster + 1]]):
            record = items.records[slot]
            cosine = term_similarity(_dot(table, items.terms, record), record, representative)
            if cosine > nearest:
                nearest, central[cluster] = cosine, member
            for rank, term in enumerate(terms_of(items.terms, record)[:SPELLED_TERMS]):
                row = find_row(table, term["key"])
                if table[row, 0] and table[row, _RANK] < SPELLED_TERMS:
                    place = places[cluster, table[row, _RANK]]
                    if place < 0 or rank < place % SPELLED_TERMS:
                        places[cluster, table[row, _RANK]] = member * SPELLED_TERMS + rank
    return central, places


@kernel
def neighbours(items: Items, measure: Measure, bounds: Array, slots: Array, queries: Array) -> Array:
    """For each (cluster, slot, whether it may answer for itself), its most similar member.

    A row of the result has that member's key (0 if there is none), their score, and the ranks in the
    query of the terms that add most to it, padded with -1.
    """
    records, terms, times = items
    result = np.full((len(queries), 2 + SHARED_TERMS), -1, np.int64)
    for query in range(len(queries)):
        cluster, own, includes_self = queries[query, 0], queries[query, 1], queries[query, 2]
        table = _term_table(terms, records[own])
        best, nearest = -1, own if includes_self else 0
        for slot in slots[bounds[cluster] : bounds[cluster + 1]]:
            if (slot == own) == bool(includes_self):
                score = pair_score(
                    measure,
                    _dot(table, terms, records[slot]),
                    records[own],
                    records[slot],
                    terms,
                    times,
                    best,
                )
                if score > best:
                    best, nearest = score, slot
        result[query, 0], result[query, 1] = records[nearest]["key"], best

        products = np.zeros(SPELLED_TERMS, np.int64)
        for term in terms_of(terms, records[nearest]):
            row = find_row(table, term["key"])
            if table[row, 0] and table[row, _RANK] < SPELLED_TERMS:
                products[table[row, _RANK]] = table[row, _WEIGHT] * term["weight"]
        for column in range(2, 2 + SHARED_TERMS):
            rank = np.argmax(products)
            if products[rank]:
                result[query, column], products[rank] = rank, 0
    return result
