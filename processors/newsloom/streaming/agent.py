"""What the two Faust agents share: each record is worked on, in order, before its offset is committed."""

import asyncio
import time
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from faust.types import TP

from newsloom.streaming.clients import KafkaFailure, Record, read_range
from newsloom.streaming.metrics import Metrics
from newsloom.streaming.transport import QUEUE_LENGTH, App, AsFetched, Fetch


class Agent(ABC):
    """Subclasses' work runs on a thread, one piece at a time, and never during a rebalance.

    The first exception goes to `on_failure`, and no more work is done: Faust would restart the agent.
    """

    role: str

    def __init__(
        self, app: App, topics: Iterable[str], metrics: Metrics, on_failure: Callable[[BaseException], None]
    ) -> None:
        self.app = app
        self._topics = tuple(topics)
        self._metrics = metrics
        self._health = metrics.health[self.role]
        self._on_failure = on_failure
        self._working = asyncio.Lock()
        # Always the same one, as the allocator keeps back freed memory for each thread.
        self._thread = ThreadPoolExecutor(1, self.role)
        self._assigned: set[TP] = set()
        self._settled = False
        self._halted = False
        self._stream: Any = None
        self._rebalance_stage: object = None
        self._stage_since = time.monotonic()
        self._fetched_earlier: dict[TP, int] = {}
        topic = app.topic(*self._topics, acks=False, schema=AsFetched())
        app.agent(topic, name=self.role)(self._consume)
        app.on_partitions_revoked.connect(self._on_revoked)
        app.on_partitions_assigned.connect(self._on_assigned)
        self._every(0.25, self._look_after)

    @abstractmethod
    def next_offset(self, tp: TP) -> int:
        """The first offset not yet worked on. May block to find out."""

    @abstractmethod
    def work(self, records: dict[TP, Iterator[Record]], ends: dict[TP, int]) -> None:
        """Returns once the results are durable, with `next_offset` at `ends`."""

    @abstractmethod
    def rebalanced(self, partitions: set[TP]) -> None:
        """Lets go of whatever does not belong to these partitions."""

    async def halt(self) -> None:
        """Returns when the work in hand is committed; no more will start."""
        self._halted = True
        async with self._working:
            pass

    @property
    def _active(self) -> bool:
        return self._settled and not self._halted and not self.app.rebalancing

    def _every(self, seconds: float, action: Callable[[], Awaitable[None]]) -> None:
        # Faust's own timer warns of drift whenever the machine is busy.
        async def timer() -> None:
            while not self._halted:
                await asyncio.sleep(seconds)
                await action()

        self.app.task(timer)

    async def _consume(self, stream: Any) -> None:
        self._stream = stream
        waiting = []
        async for fetch in stream:
            waiting.append(fetch)
            if stream.channel.empty() or len(waiting) == QUEUE_LENGTH:
                await self._take(waiting)
                waiting = []

    async def _look_after(self) -> None:
        """Readies new partitions, and makes up for a dropped fetch that no other has followed."""
        consumer = self.app.consumer
        if self._working.locked():
            return
        self._check_rebalance()
        idle = self._stream is not None and self._stream.channel.empty()
        earlier, self._fetched_earlier = self._fetched_earlier if idle else {}, consumer.fetched.copy()
        await self._take([Fetch(tp, earlier.get(tp, 0), earlier.get(tp, 0), []) for tp in self._assigned])

    def _check_rebalance(self) -> None:
        """Faust only logs an error in recovery, and would then wait for ever."""
        stage = self.app.rebalance_stage()
        patience = 3 * self.app.conf.broker_request_timeout
        if stage is None or stage != self._rebalance_stage:
            self._rebalance_stage, self._stage_since = stage, time.monotonic()
        elif time.monotonic() - self._stage_since > patience:
            self._fail(
                KafkaFailure(
                    f"the {self.role} agent's rebalance or recovery has not moved for {patience:.0f} s; "
                    "see the warnings above, and start the worker again"
                )
            )

    async def _take(self, fetches: list[Fetch]) -> None:
        async with self._working:
            if not self._active:
                return
            try:
                own = [fetch for fetch in fetches if fetch.tp in self._assigned]
                ends = await asyncio.wrap_future(self._thread.submit(self._work_on, own))
                if ends:
                    await self.app.consumer.commit_offsets(ends)
                self._report()
            except Exception as error:
                self._fail(error)

    def _fail(self, error: Exception) -> None:
        self._halted = True
        self._on_failure(error)

    def _work_on(self, fetches: list[Fetch]) -> dict[TP, int]:
        # Every partition is readied here, where blocking does no harm.
        by_partition: dict[TP, list[Fetch]] = {tp: [] for tp in self._assigned}
        for fetch in fetches:
            by_partition[fetch.tp].append(fetch)
        records, ends = {}, {}
        for tp, its_fetches in by_partition.items():
            start, end = self.next_offset(tp), max((fetch.end for fetch in its_fetches), default=0)
            if end > start:
                records[tp], ends[tp] = self._in_order(its_fetches, start), end
        if records:
            with self._health.working():
                self.work(records, ends)
        return ends

    def _in_order(self, fetches: list[Fetch], offset: int) -> Iterator[Record]:
        for fetch in fetches:
            yield from read_range(self.app.settings, fetch.tp.topic, fetch.tp.partition, offset, fetch.start)
            yield from (record for record in fetch.records if record.offset >= offset)
            offset = max(offset, fetch.end)

    def _report(self) -> None:
        if self._active:
            consumer = self.app.consumer
            self._health.reached({tp: consumer.skip_gap(tp, self.next_offset(tp)) for tp in self._assigned})

    async def _on_revoked(self, *_: Any, **__: Any) -> None:
        self._settled = False
        self._health.rebalancing()
        async with self._working:
            pass

    async def _on_assigned(self, _: App, assigned: set[TP], **__: Any) -> None:
        async with self._working:
            self._assigned = {tp for tp in assigned if tp.topic in self._topics}
            self._fetched_earlier = {}
            self._health.rebalancing()
            self.rebalanced(self._assigned)
            self._settled = True
        self._metrics.assigned(self.role)
