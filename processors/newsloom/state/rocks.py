"""A RocksDB database as a journal's store, for the worker's table and `run --state` alike."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import cast

from rocksdict import Rdict, WriteBatch, WriteOptions

from newsloom.errors import StateError
from newsloom.state.journal import DamagedJournal, Records

# Records are written once and deleted in order, so small files give their space back soonest.
WRITE_BUFFER_BYTES = 16 << 20


class RocksStore:
    """The database must be in raw mode. Every method raises `StateError` if RocksDB fails."""

    def __init__(self, database: Rdict) -> None:
        self._database = database

    def keys(self) -> list[bytes]:
        # Rdict.keys() ends without a word at a corrupt block.
        keys = []
        with rocks_errors():
            cursor = self._database.iter()
            cursor.seek_to_first()
            while cursor.valid():
                keys.append(cursor.key())
                cursor.next()
            cursor.status()
        return keys

    def get(self, key: bytes, /) -> bytes | None:
        with rocks_errors():
            return cast(bytes | None, self._database.get(key))

    def write(self, records: Records, *, sync: bool = False) -> None:
        """All or nothing. With `sync` they also survive a power cut."""
        batch = WriteBatch(raw_mode=True)
        for key, value in records:
            if value is None:
                batch.delete(key)
            else:
                batch.put(key, value)
        options = WriteOptions()
        options.sync = sync
        with rocks_errors():
            self._database.write(batch, options)


@contextmanager
def rocks_errors() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # rocksdict raises nothing narrower.
        kind = DamagedJournal if str(error).startswith("Corruption") else StateError
        raise kind(f"RocksDB: {error}") from None
