"""Keeps a changing set of rows in a key-value store, one atomic entry at a time.

An entry holds the rows that changed, and names its parent and the oldest entry still needed. Live rows
of the oldest entries are copied forward, so the journal stays within about twice the size of its rows.

A record's key includes the hash of its entry. A stale writer therefore cannot overwrite its successor's
entries, and a damaged or half-written entry is never taken for a whole one.
"""

import struct
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Protocol

import msgspec
from xxhash import xxh3_64_intdigest

from newsloom.errors import StateError

FORMAT = 1
CHUNK_BYTES = 512 * 1024

# A value of None deletes the record.
Records = list[tuple[bytes, bytes | None]]

# After the prefix: the format, the entry's number and hash, the chunk's number and the count of chunks.
_PREFIX = b"journal:"
_KEY = struct.Struct(f">{len(_PREFIX)}sBQQII")
# Recovery pays by the record as well as by the byte, so an entry counts for this much more than its size.
_ENTRY_COST = 4096
_ROW_COST = 8
_SLACK_BYTES = 1 << 20
# An append may read this many old bytes for each byte that it writes or frees.
_CLEANING_RATE = 4
_SIZE_BITS = 32


class DamagedJournal(StateError):
    """An entry that is still needed is missing or altered."""


class Store(Protocol):
    """Where the records are read from. Keys that are not the journal's are left alone."""

    def keys(self) -> Iterable[bytes]: ...
    def get(self, key: bytes, /) -> bytes | None: ...


class _Content(msgspec.Struct, array_like=True):
    parent: int
    oldest: int
    note: bytes
    rows: dict[bytes, bytes | None]


@dataclass(slots=True)
class _Entry:
    keys: list[bytes]
    cost: int
    live_bytes: int


class Journal:
    """Run `load` to its end once, then `append`. It only reads the store: the caller does the writing.

    `length` counts the entries ever appended, and `note` is the latest one's.
    """

    def __init__(self, store: Store) -> None:
        self.length = 0
        self.note = b""
        self.live_bytes = 0
        self.stored_bytes = 0
        self._store = store
        self._head_hash = 0
        self._oldest = 0
        self._entries: dict[int, _Entry] = {}
        # For each live row, its entry's number and its size in one integer: a million rows add up.
        self._places: dict[bytes, int] = {}
        self._unneeded: defaultdict[int, list[bytes]] = defaultdict(list)

    def load(self) -> Iterator[tuple[bytes, bytes]]:
        """Yields the rows as of the latest whole entry. Raises `StateError` if they cannot all be had."""
        chunks = self._list_chunks()
        whole = {name for name, keys in chunks.items() if len(keys) == _KEY.unpack(keys[0])[-1]}
        if whole:
            number, entry_hash = max(whole)
            self.length, self._head_hash = number + 1, entry_hash
            deleted: set[bytes] = set()
            while number >= self._oldest:
                if (number, entry_hash) not in whole:
                    raise DamagedJournal(f"entry {number} of the journal is missing")
                keys = sorted(chunks.pop((number, entry_hash)))
                content, size = self._read(keys)
                if number == self.length - 1:
                    self._oldest, self.note = content.oldest, content.note
                live = {}
                for key, value in content.rows.items():
                    if value is None:
                        deleted.add(key)
                    elif key not in self._places and key not in deleted:
                        live[key] = value
                self._hold(number, keys, size, live)
                yield from live.items()
                number, entry_hash = number - 1, content.parent
        for (number, _), keys in chunks.items():
            self._unneeded[number] += keys

    def append(self, rows: Mapping[bytes, bytes | None], note: bytes = b"") -> Records:
        """The records that make these changes, None deleting a row.

        Write them in order, before the next call. Any part of them leaves either the old state or the
        new. If the writing fails, this object is of no further use.
        """
        # What the parent no longer needs is safe to delete even if a rival appends to the same parent.
        swept = [number for number in sorted(self._unneeded) if number < self._oldest]
        changes: dict[bytes, bytes | None] = {}
        churn = _ENTRY_COST
        for key, value in rows.items():
            freed = self._release(key)
            if value is not None or freed:
                changes[key] = value
                churn += max(freed, len(value or b""))
        changes |= self._clean(_CLEANING_RATE * churn)

        data = msgspec.msgpack.encode(_Content(self._head_hash, self._oldest, note, changes))
        self._head_hash, self.note = xxh3_64_intdigest(data), note
        starts = range(0, len(data), CHUNK_BYTES)
        keys = [
            _KEY.pack(_PREFIX, FORMAT, self.length, self._head_hash, chunk, len(starts))
            for chunk in range(len(starts))
        ]
        self._hold(self.length, keys, len(data), changes)
        self.length += 1
        records: Records = [(key, data[at : at + CHUNK_BYTES]) for key, at in zip(keys, starts, strict=True)]
        # A half-written entry that was then written whole has the same keys, and is swept only once.
        return records + [
            (key, None) for number in swept for key in dict.fromkeys(self._unneeded.pop(number))
        ]

    def _clean(self, budget: int) -> dict[bytes, bytes | None]:
        """Retires the oldest entries while the journal is too large, and returns their live rows."""
        copied: dict[bytes, bytes | None] = {}
        limit = 2 * self.live_bytes + _SLACK_BYTES
        copied_bytes = 0
        while self._oldest < self.length:
            entry = self._entries[self._oldest]
            if entry.live_bytes:
                if self.stored_bytes + copied_bytes <= limit or (copied and entry.cost > budget):
                    break
                budget -= entry.cost
                for key, value in self._read(entry.keys)[0].rows.items():
                    if self._places.get(key, -1) >> _SIZE_BITS == self._oldest:
                        copied_bytes += self._release(key)
                        copied[key] = value
            self.stored_bytes -= entry.cost
            self._unneeded[self._oldest] += self._entries.pop(self._oldest).keys
            self._oldest += 1
        return copied

    def _hold(self, number: int, keys: list[bytes], size: int, rows: Mapping[bytes, bytes | None]) -> None:
        live_bytes = 0
        for key, value in rows.items():
            if value is not None:
                row_bytes = len(key) + len(value) + _ROW_COST
                self._places[key] = number << _SIZE_BITS | row_bytes
                live_bytes += row_bytes
        self._entries[number] = _Entry(keys, size + _ENTRY_COST, live_bytes)
        self.live_bytes += live_bytes
        self.stored_bytes += size + _ENTRY_COST

    def _release(self, key: bytes) -> int:
        place = self._places.pop(key, None)
        if place is None:
            return 0
        number, row_bytes = divmod(place, 1 << _SIZE_BITS)
        self._entries[number].live_bytes -= row_bytes
        self.live_bytes -= row_bytes
        return row_bytes

    def _list_chunks(self) -> dict[tuple[int, int], list[bytes]]:
        chunks = defaultdict(list)
        for key in self._store.keys():  # noqa: SIM118
            if not key.startswith(_PREFIX):
                continue
            if (found := key[len(_PREFIX)]) != FORMAT:
                raise StateError(
                    f"the stored state has format {found}, and this release reads format {FORMAT}; "
                    "run the release that wrote it, or a later one"
                )
            chunks[_KEY.unpack(key)[2:4]].append(key)
        return chunks

    def _read(self, keys: list[bytes]) -> tuple[_Content, int]:
        _, _, number, entry_hash, _, _ = _KEY.unpack(keys[0])
        data = b"".join(self._store.get(key) or b"" for key in keys)
        if xxh3_64_intdigest(data) != entry_hash:
            raise DamagedJournal(f"entry {number} of the journal has been altered")
        return msgspec.msgpack.decode(data, type=_Content), len(data)
