"""The engine's state as rows of bytes, and a log for the parts that change all over."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from enum import IntEnum
from typing import Any

import msgspec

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
    """One stream's stored rows."""

    def __init__(self) -> None:
        self._kinds: dict[int, dict[int, bytes]] = defaultdict(dict)

    @staticmethod
    def by_stream(rows: Mapping[bytes, bytes]) -> dict[int, "RowReader"]:
        readers: dict[int, RowReader] = defaultdict(RowReader)
        for key, value in rows.items():
            readers[int.from_bytes(key[:5])]._kinds[key[5]][int.from_bytes(key[6:])] = value
        return readers

    def read(self, kind: int, value_type: Any) -> dict[int, Any]:
        """The rows of one kind, by ascending number."""
        decode = msgspec.msgpack.Decoder(value_type).decode
        return {number: decode(value) for number, value in sorted(self._kinds[kind].items())}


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
