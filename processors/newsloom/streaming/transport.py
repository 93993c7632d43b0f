"""A Faust app whose agents receive whole fetches and commit their own offsets.

Faust costs a tenth of a millisecond for each record it carries, and may acknowledge one that it dropped in
a rebalance. A `Fetch` pays that cost once for many records, and says which offsets it covers, so that an
agent can see what was dropped. This relies on internals of the pinned Faust and aiokafka releases.
"""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

import aiokafka
import faust
from aiokafka.coordinator.assignors.roundrobin import RoundRobinPartitionAssignor
from aiokafka.errors import IllegalStateError
from faust.tables import TableManager
from faust.transport.drivers import aiokafka as driver
from faust.types import TP
from faust.types.tuples import ConsumerMessage
from mode.utils.futures import maybe_async, maybe_set_result

from newsloom.settings.service import Service
from newsloom.streaming.clients import KafkaFailure, Record, tls_context

# How many fetches may wait for an agent.
QUEUE_LENGTH = 8
# Each fetch of articles becomes a step, and a step for every few costs far more than one for all.
# So the broker holds the fetch this long, unless it has a backlog.
_GATHERING = {"fetch_max_wait_ms": 50, "fetch_min_bytes": 128 * 1024}
_UNWANTED_SECONDS = 0.02
_PASSED_RECORDS = 10_000
# A subclass of a Faust service would otherwise chatter under newsloom's name.
_FAUST_LOGGER = logging.getLogger("faust")


class Fetch(NamedTuple):
    """`records` are all the committed records of the partition from `start` up to `end`."""

    tp: TP
    start: int
    end: int
    records: list[Record]


class App(faust.App):  # type: ignore[misc]
    """Consumes only: it has no web server, no producer and no topics of its own."""

    logger = _FAUST_LOGGER

    class BootStrategy(faust.App.BootStrategy):  # type: ignore[misc]
        enable_web = False
        enable_kafka_producer = False

    def __init__(self, group: str, service: Service, *, read_committed: bool, **settings: Any) -> None:
        self.settings = service
        self.read_committed = read_committed
        self.leaving = False
        self._crash_cause: asyncio.Future[BaseException] = asyncio.get_running_loop().create_future()
        super().__init__(
            group,
            broker="kafka://",
            web_enabled=False,
            TableManager=_TableManager,
            topic_allow_declare=False,
            topic_disable_leader=True,
            table_standby_replicas=0,
            stream_buffer_maxsize=QUEUE_LENGTH,
            stream_recovery_delay=0,
            stream_wait_empty=False,
            broker_request_timeout=max(service.delivery_seconds, 2 * service.session_seconds),
            **settings,
        )

    async def run_until_crash(self) -> BaseException:
        """Starts the app, and returns whatever brings it down."""
        starting = asyncio.create_task(self.start())
        await asyncio.wait([starting, self._crash_cause], return_when=asyncio.FIRST_COMPLETED)
        if starting.done() and (error := starting.exception()):
            return error
        return await self._crash_cause

    def _crash(self, reason: BaseException) -> None:
        """A crash of any of the app's services comes here, from any thread."""
        self._crash_cause.get_loop().call_soon_threadsafe(maybe_set_result, self._crash_cause, reason)
        super()._crash(reason)

    def rebalance_stage(self) -> tuple[int, int] | None:
        """Changes whenever a rebalance or the recovery after it moves on; None outside one."""
        if not self.rebalancing:
            return None
        return self.rebalancing_count, self.tables.recovery.active_remaining_total()

    async def leave(self) -> None:
        """Leaves the consumer group, if it was joined."""
        self.leaving = True
        thread = self.consumer._thread
        if thread._consumer is not None:
            await thread.call_thread(thread._consumer.stop)

    def _new_transport(self) -> "_Transport":
        return _Transport(self.conf.broker_consumer, self)

    def _create_directories(self) -> None:
        """The table makes its own folder, and an app without one needs none."""


class AsFetched(faust.Schema):  # type: ignore[misc]
    """Decodes nothing."""

    def loads_key(self, app: App, message: ConsumerMessage, **_: Any) -> None:
        return None

    def loads_value(self, app: App, message: ConsumerMessage, **_: Any) -> Any:
        return message.value


class _TableManager(TableManager):  # type: ignore[misc]
    logger = _FAUST_LOGGER

    async def on_start(self) -> None:
        """As Faust's, without first waiting a second for more tables to be declared."""
        await self._update_channels()
        await self.recovery.start()


class _ConsumerThread(driver.AIOKafkaConsumerThread):  # type: ignore[misc]
    logger = _FAUST_LOGGER

    async def call_thread(self, function: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        """Faust runs two calls at a time and cancels none, so two that await a rebalance can deadlock it."""

        async def call() -> Any:
            return await maybe_async(function(*arguments, **options))

        return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(call(), self.thread_loop))

    def _create_worker_consumer(self, transport: Any) -> Any:
        service = self.app.settings
        session_ms = int(service.session_seconds * 1000)
        return aiokafka.AIOKafkaConsumer(
            bootstrap_servers=[address.strip() for address in service.broker.split(",")],
            client_id=service.application,
            group_id=self.app.conf.id,
            partition_assignment_strategy=[
                self.app.assignor if self.app.tables else RoundRobinPartitionAssignor
            ],
            isolation_level="read_committed" if self.app.read_committed else "read_uncommitted",
            enable_auto_commit=False,
            auto_offset_reset="earliest",
            request_timeout_ms=int(self.app.conf.broker_request_timeout * 1000),
            session_timeout_ms=session_ms,
            heartbeat_interval_ms=min(1000, session_ms // 5),
            # A rebalance waits for the step in hand, and the first may have kernels to compile.
            rebalance_timeout_ms=int(self.app.conf.broker_request_timeout * 900),
            max_poll_interval_ms=1_800_000,
            metadata_max_age_ms=30_000,
            security_protocol=service.security_protocol,
            ssl_context=tls_context(service),
            sasl_mechanism=service.sasl_mechanism,
            sasl_plain_username=service.sasl_username,
            sasl_plain_password=service.sasl_password,
            **({} if self.app.tables else _GATHERING),
        )

    async def _fetch_records(
        self, consumer: Any, active_partitions: set[TP], **options: Any
    ) -> dict[TP, Any]:
        # Faust goes round aiokafka's own check, and would never hear that the group has failed.
        consumer._coordinator.check_errors()
        changelogs = self.app.tables.changelog_topics
        wanted = {tp for tp in active_partitions.copy() if tp.topic in changelogs or not self.app.rebalancing}
        if not wanted or self.app.leaving:
            await asyncio.sleep(_UNWANTED_SECONDS)
            return {}
        try:
            found: dict[TP, Any] = await super()._fetch_records(consumer, wanted, **options)
        except UnicodeDecodeError:
            if changelogs:
                raise
            return {tp: [fetch] for tp in wanted if (fetch := self._pass_over(consumer, tp))}
        return {
            tp: records if tp.topic in changelogs else [self._as_fetch(tp, records)]
            for tp, records in found.items()
        }

    def _pass_over(self, consumer: Any, tp: TP) -> Fetch | None:
        """Leaves a stretch for the agent to read by itself, as if Faust had dropped it.

        aiokafka cannot get past a header name that is not UTF-8, and loses all that it fetched with one.
        """
        state = consumer._subscription._assigned_state(tp)
        if not state.has_valid_position or state.lso is None:
            return None
        end = max(state.position, min(state.position + _PASSED_RECORDS, state.lso))
        consumer.seek(aiokafka.TopicPartition(*tp), end)
        self.consumer.fetched[tp] = end
        return Fetch(tp, end, end, [])

    def _as_fetch(self, tp: TP, records: list[Record]) -> Fetch:
        first, end = records[0].offset, records[-1].offset + 1
        # Transactions and compaction leave gaps between one fetch and the next.
        start = min(first, self.consumer.fetched.get(tp, first))
        self.consumer.fetched[tp] = end
        return Fetch(tp, start, end, records)


class _Consumer(driver.Consumer):  # type: ignore[misc]
    logger = _FAUST_LOGGER

    def __init__(self, *arguments: Any, **options: Any) -> None:
        # Where each partition's latest fetch since the last rebalance ended.
        self.fetched: dict[TP, int] = {}
        super().__init__(*arguments, **options)

    async def commit_offsets(self, offsets: dict[TP, int]) -> None:
        """Does nothing for a partition that has moved away."""
        try:
            await asyncio.wait_for(self._commit(offsets), self.app.settings.delivery_seconds)
        except TimeoutError:
            raise KafkaFailure(f"cannot commit the offsets of group {self.app.conf.id}: no answer") from None

    def skip_gap(self, tp: TP, offset: int) -> int:
        """`offset`, moved past what is known to hold no record: markers, aborted and expired records."""
        # aiokafka asserts that it has a position, and a rebalance can begin on its thread at any time.
        with suppress(AssertionError, AttributeError, IllegalStateError):
            position: int = self._thread._consumer._subscription._assigned_state(tp).position
            if offset >= self.fetched.get(tp, 0):
                return max(offset, position)
        return offset

    async def on_partitions_assigned(self, assigned: set[TP], generation_id: int = 0) -> None:
        self.fetched.clear()
        await super().on_partitions_assigned(assigned, generation_id)

    def on_buffer_full(self, tp: TP) -> None:
        """A full queue already blocks the fetcher; pausing the partition too would idle it for a second."""

    def verify_event_path(self, now: float, tp: TP) -> None:
        """Faust would report the agents as stuck, since they never acknowledge."""

    def _new_consumer_thread(self) -> _ConsumerThread:
        return _ConsumerThread(self, loop=self.loop, beacon=self.beacon)

    def _to_message(self, tp: TP, record: Any) -> ConsumerMessage:
        if not isinstance(record, Fetch):
            return super()._to_message(tp, record)
        generation = self.app.consumer_generation_id
        return ConsumerMessage(
            tp.topic,
            tp.partition,
            record.end - 1,
            0.0,
            0,
            None,
            None,
            record,
            None,
            0,
            0,
            tp,
            generation_id=generation,
        )


class _Transport(driver.Transport):  # type: ignore[misc]
    Consumer = _Consumer
