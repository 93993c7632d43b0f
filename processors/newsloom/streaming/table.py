"""One partition of Faust's RocksDB table, holding a shard's journal.

Faust restores the database from the changelog. Writing is done here, as Faust would write to the
database first and never hear of a rejected changelog record.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import TypeVar

from confluent_kafka import KafkaError, Message
from faust.stores.rocksdb import Store
from rocksdict import Rdict

from newsloom.settings.service import Service
from newsloom.state.journal import DamagedJournal, Journal, Records
from newsloom.state.rocks import RocksStore
from newsloom.streaming.clients import Sender, read_range
from newsloom.streaming.topics import changelog_topic

R = TypeVar("R")


class ShardTable:
    def __init__(self, service: Service, shard: int, database: Rdict, sender: Sender) -> None:
        self._service = service
        self._shard = shard
        self._sender = sender
        self._store = RocksStore(database)
        self.journal = Journal(self._store)

    def load(
        self, collect: Callable[[Iterator[tuple[bytes, bytes]]], R], *, whole_changelog: bool = False
    ) -> R:
        """Collects the rows as of the changelog's present end. Raises `DamagedJournal` if it lacks some."""
        # The previous owner may have written more between Faust's recovery and its own fencing.
        self._catch_up(0 if whole_changelog else self._next_offset())
        self.journal = Journal(self._store)
        try:
            return collect(self.journal.load())
        except DamagedJournal:
            if whole_changelog:
                raise
        # Faust can drop changelog records when one rebalance interrupts another.
        return self.load(collect, whole_changelog=True)

    def append(self, rows: Mapping[bytes, bytes | None], note: bytes) -> None:
        """Returns once the entry is in the changelog and then in the database."""
        records = self.journal.append(rows, note)
        offsets = self._deliver(records)
        start = self._next_offset()
        if offsets == list(range(start, start + len(records))):
            self._keep(records, offsets[-1])
        else:
            self._catch_up(start)

    def _deliver(self, records: Records) -> list[int | None]:
        offsets = []

        def delivered(error: KafkaError | None, message: Message) -> None:
            self._sender.check(error, message)
            offsets.append(message.offset())

        topic = changelog_topic(self._service)
        for key, value in records:
            self._sender.send(topic, value, key=key, partition=self._shard, on_delivery=delivered)
        self._sender.deliver()
        return offsets

    def _catch_up(self, start: int) -> None:
        for record in read_range(self._service, changelog_topic(self._service), self._shard, start):
            self._keep([(record.key or b"", record.value)], record.offset)

    def _keep(self, records: Records, last_offset: int | None) -> None:
        self._store.write([*records, (Store.offset_key, str(last_offset).encode())])

    def _next_offset(self) -> int:
        return int(self._store.get(Store.offset_key) or -1) + 1
