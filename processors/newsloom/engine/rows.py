"""The engine's state as rows of bytes, and a log for the parts that change all over."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from enum import IntEnum
from typing import Any

import msgspec
import numpy as np

STATE_FORMAT = 1
_MAX_LOG_ROWS = 2000


class Kind(IntEnum):
    ENGINE = 0
    RETRACTION = 1
    STREAM = 2
    HELD_ARTICLE = 3
    REMEMBERED_ARTICLE = 4
    EVENT = 5
    TOPIC = 6
    TOPIC_MEMBER = 7
    CLOSED_EVENT = 8
    RARITY = 9
    PASSAGES = 10
    EVENT_LINKS = 16  # plus the level
    TOPIC_LINKS = 24  # plus the level


class RowWriter:
    """Records one stream's changed rows (stream 0 is the engine's own).

    A key is the stream's number, the row's kind and its number within the kind.
    """

    def __init__(self, rows: dict[bytes, bytes | None], stream: int) -> None:
        self._rows = rows
        self._stream = stream << 56

    def put(self, kind: int, number: int, value: Any) -> None:
        """None deletes the row."""
        key = (self._stream | kind << 48 | number).to_bytes(12)
        self._rows[key] = None if value is None else msgspec.msgpack.encode(value)


class RowReader:
    """One stream's stored rows. Each kind can be read once.

    A kind's values lie end to end: freed, a million separate ones would not go back to the system.
    """

    def __init__(self) -> None:
        self._kinds: dict[int, tuple[array[int], array[int], bytearray]] = defaultdict(
            lambda: (array("q"), array("q", [0]), bytearray())
        )

    def add(self, kind: int, number: int, value: bytes) -> None:
        numbers, bounds, values = self._kinds[kind]
        values += value
        numbers.append(number)
        bounds.append(len(values))

    def each(self, kind: int, value_type: Any) -> Iterator[tuple[int, Any]]:
        """The rows of one kind, by ascending number."""
        if kind in self._kinds:
            numbers, bounds, values = self._kinds.pop(kind)
            decode, view = msgspec.msgpack.Decoder(value_type).decode, memoryview(values)
            for at in np.argsort(numbers).data:
                yield numbers[at], decode(view[bounds[at] : bounds[at + 1]])

    def read(self, kind: int, value_type: Any) -> dict[int, Any]:
        return dict(self.each(kind, value_type))


class StoredRows(dict[int, RowReader]):
    """An engine's rows, by stream. The engine that loads them uses them up."""

    def __init__(self, rows: Iterable[tuple[bytes, bytes]]) -> None:
        for key, value in rows:
            self[int.from_bytes(key[:5])].add(key[5], int.from_bytes(key[6:]), value)

    def __missing__(self, stream: int) -> RowReader:
        return self.setdefault(stream, RowReader())


class Log:
    """An array of records stored as each step's changes, and whole again when those outgrow it.

    A step changes a few scattered links and counts; a row for each would cost more than the step.
    """

    def __init__(self, kind: int) -> None:
        self._kind = kind
        self._rows = self._bytes = 0

    def load(self, reader: RowReader) -> bytes:
        """Every record written, oldest first, so that a later one overrides."""
        parts = reader.read(self._kind, bytes).values()
        self._rows, self._bytes = len(parts), sum(map(len, parts))
        return b"".join(parts)

    def append(self, writer: RowWriter, changes: bytes, live_bytes: int, whole: Callable[[], bytes]) -> None:
        if not changes:
            return
        if self._rows >= _MAX_LOG_ROWS or self._bytes + len(changes) > 3 * live_bytes + 4096:
            self.clear(writer)
            changes = whole()
        writer.put(self._kind, self._rows, changes)
        self._rows += 1
        self._bytes += len(changes)

    def clear(self, writer: RowWriter) -> None:
        for number in range(self._rows):
            writer.put(self._kind, number, None)
        self._rows = self._bytes = 0
