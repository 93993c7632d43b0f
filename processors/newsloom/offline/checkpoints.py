"""What `run --state` stores beside the engine's rows, so that a rerun neither loses nor repeats."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
from xxhash import xxh3_64_intdigest

from newsloom.assignments import Closings
from newsloom.engine.envelope import Entry, Envelope
from newsloom.engine.rows import StoredRows
from newsloom.offline.output import Output

if TYPE_CHECKING:
    from newsloom.state.local import LocalState

_OWN, _OUTBOX, _BATCH, _CLOSINGS = b"run:", b"run:outbox", b"run:batch:", b"run:closings:"


class _Outbox(msgspec.Struct, array_like=True):
    """The last commit's messages, and where they were bound: they are written only after it."""

    lines: bytes
    path: bytes | None
    offset: int


class Checkpoints:
    """Loads the state, keeping its own rows and leaving the others in `engine_rows`."""

    def __init__(self, state: "LocalState") -> None:
        self._state = state
        self._stored: dict[bytes, bytes] = {}
        self.engine_rows = StoredRows(self._load())
        self.is_fresh = not (self._stored or self.engine_rows)
        self._rows: dict[bytes, bytes | None] = {}
        self._batches = self._digest = self._closings = 0

    def _load(self) -> Iterator[tuple[bytes, bytes]]:
        for key, value in self._state.load():
            if key.startswith(_OWN):
                self._stored[key] = value
            else:
                yield key, value

    def stored_closings(self) -> Iterator[Closings]:
        while row := self._stored.pop(_CLOSINGS + b"%d" % self._closings, None):
            self._closings += 1
            yield msgspec.msgpack.decode(row, type=Closings)

    def send_outbox(self, output: Output | None) -> None:
        """Writes what a killed run had committed and not yet written."""
        if _OUTBOX not in self._stored:
            return
        outbox = msgspec.msgpack.decode(self._stored.pop(_OUTBOX), type=_Outbox)
        path = Path(os.fsdecode(outbox.path)) if outbox.path else None
        if path and path.is_file() and (written := path.stat().st_size - outbox.offset) >= 0:
            with Output(str(path), append=True) as earlier:
                earlier.write(outbox.lines[written:], sync=True)
        elif output:
            output.write(outbox.lines, sync=True)
        self._state.commit({_OUTBOX: None})

    def was_done(self, envelope: Envelope) -> bool:
        """Whether the last run's input was the same up to the end of this batch. Call it for each.

        The engine ignores resent articles too, but only for as long as it remembers them.
        """
        versions = [
            (entry.id, entry.stream, entry.language, entry.digest, entry.updated_at)
            if isinstance(entry, Entry)
            else (entry.id, entry.stream)
            for entry in envelope.entries
        ]
        self._digest = xxh3_64_intdigest(msgspec.msgpack.encode(versions), self._digest)
        key, self._batches = _BATCH + b"%d" % self._batches, self._batches + 1
        if self._stored.get(key) == self._digest.to_bytes(8):
            return True
        self._rows[key] = self._digest.to_bytes(8)
        return False

    def note(self, rows: dict[bytes, bytes | None], closings: Closings | None) -> None:
        self._rows |= rows
        if closings:
            self._rows[_CLOSINGS + b"%d" % self._closings] = msgspec.msgpack.encode(closings)
            self._closings += 1

    def redo_batch(self) -> None:
        """Has a rerun read the current batch again, as some of it was refused."""
        self._rows[_BATCH + b"%d" % (self._batches - 1)] = None

    def commit(self, lines: bytes, output: Output | None) -> None:
        """Stores what was noted, then writes its messages."""
        outbox = msgspec.msgpack.encode(_Outbox(lines, *output.position())) if output and lines else None
        self._state.commit(self._rows | {_OUTBOX: outbox})
        self._rows = {}
        if output:
            output.write(lines, sync=True)
