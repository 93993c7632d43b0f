"""Runs the grammar over symbols."""

import numpy as np

from newsloom.compiled import Array, kernel
from newsloom.dates.grammar import Kind, Slot
from newsloom.dates.patterns import NONE, Node
from newsloom.dates.roles import ABSENT

_SLOTS = len(Slot)


@kernel
def match_patterns(symbols: Array, edges: Array, readings: Array, trie: Array, roots: Array) -> Array:
    """One row of `Slot`s for each match, in order and without overlaps.

    No pattern matches an `EDGE`, so none looks past one; and none repeats, so time is linear.
    """
    winners = np.empty(len(symbols), np.int32)
    starts = np.empty(len(symbols), np.int32)
    count = start = 0
    while start < len(symbols):
        if roots[np.uint32(symbols[np.uint64(start)]), 0] == NONE:  # most words; unsigned indices are quicker
            start += 1
            continue
        best, rank = NONE, 0
        for column in range(roots.shape[1]):
            root = roots[symbols[start], column]
            if root == NONE:
                break
            node = root
            while node < trie[root, Node.ON_FAILURE]:
                symbol = symbols[start + trie[node, Node.OFFSET]]
                if (readings[symbol, trie[node, Node.ROLE]] == ABSENT) != trie[node, Node.NEGATED]:
                    node = trie[node, Node.ON_FAILURE]
                    continue
                if trie[node, Node.RANK] > rank:
                    best, rank = node, trie[node, Node.RANK]
                node += 1
        if best != NONE and trie[best, Node.KIND] != Kind.NOTHING:
            winners[count], starts[count] = best, start
            count += 1
        start += 1 if best == NONE else trie[best, Node.LENGTH]

    matches = np.empty((count, _SLOTS), np.int64)
    text = 0
    for row in range(count):
        node, start = winners[row], starts[row]
        while edges[text + 1] < start:
            text += 1
        for slot in range(_SLOTS):
            matches[row, slot] = ABSENT
        matches[row, Slot.TEXT], matches[row, Slot.KIND] = text, trie[node, Node.KIND]
        matches[row, Slot.START], matches[row, Slot.END] = start, start + trie[node, Node.LENGTH]
        while node != NONE:
            if trie[node, Node.SLOT] != NONE:
                symbol = symbols[start + trie[node, Node.OFFSET]]
                matches[row, trie[node, Node.SLOT]] = readings[symbol, trie[node, Node.ROLE]]
            node = trie[node, Node.PARENT]
    return matches
