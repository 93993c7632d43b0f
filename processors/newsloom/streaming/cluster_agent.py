"""The Faust agent that runs the shards, with their table and the timer that has their topics rebuilt."""

import asyncio
import gc
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from faust.types import TP

from newsloom.engine.envelope import encode_input
from newsloom.engine.steps import Tick
from newsloom.settings import Settings
from newsloom.state.rocks import WRITE_BUFFER_BYTES
from newsloom.streaming.agent import Agent
from newsloom.streaming.clients import Record, Sender
from newsloom.streaming.metrics import Metrics
from newsloom.streaming.shard import Shard
from newsloom.streaming.topics import changelog_topic, features_topic, internal_name
from newsloom.streaming.transport import App


class ClusterAgent(Agent):
    role = "cluster"

    def __init__(
        self,
        settings: Settings,
        metrics: Metrics,
        dead_letter_limit: int,
        on_failure: Callable[[BaseException], None],
        folder: Path,
    ) -> None:
        self._settings = settings
        self._dead_letter_limit = dead_letter_limit
        self._shards: dict[int, Shard] = {}
        self._assigned_at: dict[int, float] = {}
        self._ticked_at: dict[int, float] = {}
        service = settings.service
        self._ticks = Sender(service)
        app = App(
            internal_name(service, self.role),
            service,
            read_committed=False,
            store="rocksdb://",
            tabledir=folder,
        )
        self._table = app.Table(
            "journal",
            partitions=service.shards,
            changelog_topic=app.topic(
                changelog_topic(service),
                key_serializer="raw",
                value_serializer="raw",
                acks=False,
                allow_empty=True,
            ),
            key_type=bytes,
            value_type=bytes,
            recovery_buffer_size=64,
            options={"block_cache_size": 8 << 20, "write_buffer_size": WRITE_BUFFER_BYTES},
        )
        super().__init__(app, [features_topic(service)], metrics, on_failure)
        self._every(service.tick_seconds, self._topic_agent)

    def next_offset(self, tp: TP) -> int:
        number = tp.partition
        if number not in self._shards:
            database = self._table.data._db_for_partition(number)
            self._shards[number] = Shard(
                self._settings, number, database, self._metrics, self._dead_letter_limit
            )
            self._metrics.recovered(number, time.monotonic() - self._assigned_at[number])
        return self._shards[number].offset

    def work(self, records: dict[TP, Iterator[Record]], ends: dict[TP, int]) -> None:
        for tp, its_records in records.items():
            self._shards[tp.partition].process(its_records, ends[tp])

    def rebalanced(self, partitions: set[TP]) -> None:
        self._assigned_at = {tp.partition: time.monotonic() for tp in partitions}
        for number in self._shards.keys() - self._assigned_at.keys():
            del self._shards[number]
            self._metrics.shard_lost(number)
            # An engine's parts refer to each other, and the worker seldom collects by itself.
            gc.collect()

    async def _topic_agent(self) -> None:
        """Only sends ticks: their place in the features topic makes each rebuild part of the replay."""
        service, now = self._settings.service, time.monotonic()
        due = [
            number
            for number, shard in self._shards.copy().items()
            if shard.changed_since_tick or now - self._ticked_at.get(number, 0) >= service.idle_tick_seconds
        ]
        if due:
            self._ticked_at |= dict.fromkeys(due, now)
            try:
                await asyncio.to_thread(self._send_ticks, due)
            except Exception as error:
                self._fail(error)

    def _send_ticks(self, shards: list[int]) -> None:
        tick = encode_input(Tick(at=time.time_ns() // 1_000_000))
        for number in shards:
            self._ticks.send(features_topic(self._settings.service), tick, partition=number)
        self._ticks.deliver()
