"""What a reader wants to know of a cluster: its centre, its terms, and why a member is in it."""

from typing import Any

import numpy as np

from newsloom.clustering.items import Items, terms_of
from newsloom.clustering.similarity import Measure, pair_score, term_similarity
from newsloom.compiled import Array, inlined, kernel, wide
from newsloom.hashing import find_row, rows_for

# Spellings are kept for this many of an item's heaviest terms.
SPELLED_TERMS = 32
SHARED_TERMS = 5
_WEIGHT, _RANK = 1, 2
_NEW_LINE = ord("\n")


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
def centres(items: Items, bounds: Array, slots: Array, representatives: Items) -> tuple[Array, Array, Array]:
    """For each cluster, the key of the member nearest its representative, and where to find the spelling
    of each of its heaviest terms: the key of the member that ranks it highest (or 0), and that rank."""
    records, terms, _ = items
    central = np.zeros(len(bounds) - 1, np.int64)
    spellers = np.zeros((len(central), SPELLED_TERMS), np.int64)
    ranks = np.full((len(central), SPELLED_TERMS), SPELLED_TERMS, np.uint8)
    for cluster, representative in enumerate(representatives.records):
        table = _term_table(representatives.terms, representative)
        nearest = -1.0
        for slot in slots[bounds[cluster] : bounds[cluster + 1]]:
            record, dot = records[slot], 0
            for rank in range(record["term_count"]):
                term = terms[record["term_start"] + rank]
                row = find_row(table, term["key"])
                dot += table[row, _WEIGHT] * term["weight"]
                place = table[row, _RANK]
                if table[row, 0] and place < SPELLED_TERMS and rank < ranks[cluster, place]:
                    spellers[cluster, place], ranks[cluster, place] = record["key"], rank
            cosine = term_similarity(dot, record, representative)
            if cosine > nearest:
                nearest, central[cluster] = cosine, record["key"]
    return central, spellers, ranks


@kernel
def pick_lines(text: Array, starts: Array, ranks: Array) -> Array:
    """For each row, line `ranks[i]` counted from offset `starts[i]` of `text`, for every i, and a zero byte.

    A rank of `SPELLED_TERMS` gives an empty line.
    """
    picked = np.empty(len(text) + starts.size + len(starts), np.uint8)  # no line is picked twice
    end = 0
    for row in range(len(starts)):
        for column in range(SPELLED_TERMS):
            if ranks[row, column] < SPELLED_TERMS:
                at, lines_left = np.uint64(starts[row, column]), wide(ranks[row, column])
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
def neighbours(items: Items, measure: Measure, bounds: Array, slots: Array, queries: Array) -> Array:
    """For each (cluster, slot), the most similar other member of that cluster.

    A row of the result has that member's key (0 if there is none), their score, and the ranks in the
    query of the terms that add most to it, padded with -1.
    """
    records, terms, times = items
    result = np.full((len(queries), 2 + SHARED_TERMS), -1, np.int64)
    for query in range(len(queries)):
        cluster, own = queries[query, 0], queries[query, 1]
        table = _term_table(terms, records[own])
        best, nearest = -1, 0
        for slot in slots[bounds[cluster] : bounds[cluster + 1]]:
            if slot != own:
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
        result[query, 0], result[query, 1] = records[nearest]["key"] if best >= 0 else 0, best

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
