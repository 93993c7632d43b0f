"""Hash tables for kernels: 2-D integer arrays with a key in column 0, where 0 marks a free row."""

from typing import Any

import numpy as np

from newsloom.compiled import Array, inlined, kernel


@inlined
def home_row(table: Array, key: Any) -> np.uint64:
    """Where the search for `key` starts."""
    return (np.uint64(key) * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(36) & np.uint64(len(table) - 1)


@inlined
def find_row(table: Array, key: Any) -> np.uint64:
    """The row that holds `key`, or the free row where it belongs. The table must not be full."""
    row, mask = home_row(table, key), np.uint64(len(table) - 1)
    # One test for both ways out: which of the two it will be cannot be predicted.
    while min(np.uint64(table[row, 0]), np.uint64(table[row, 0]) ^ np.uint64(key)):
        row = (row + np.uint64(1)) & mask
    return row


@inlined
def rows_for(keys: int) -> int:
    """A table size, always a power of two, that `keys` keys fill at most half."""
    rows = 16
    while rows < 2 * keys:
        rows *= 2
    return rows


@kernel
def resized(entries: Array, rows: int) -> Array:
    """A table of `rows` rows holding `entries`, which may be a table. Of equal keys, the last wins."""
    table = np.zeros((rows, entries.shape[1]), entries.dtype)
    for entry in range(len(entries)):
        if entries[entry, 0] != 0:
            row = find_row(table, entries[entry, 0])
            for column in range(entries.shape[1]):
                table[row, column] = entries[entry, column]
    return table


def with_capacity(table: Array, keys: int) -> Array:
    """`table`, or a larger copy, that `keys` keys fill at most half."""
    return table if 2 * keys <= len(table) else resized(table, 1 << (2 * int(keys) - 1).bit_length())
