"""Tells an agent that is stuck from one that is idle, slow or loading."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

Partition = tuple[str, int]


@dataclass(slots=True)
class _Backlog:
    position: int
    # When the position last moved, or nothing was last known to be waiting.
    clear_at: float
    end: int | None = None

    @property
    def records(self) -> int:
        return max(0, (self.end or 0) - self.position)


class Health:
    """What one agent has reported. Every call is quick, and safe from any thread."""

    def __init__(self, stall_seconds: float, clock: Callable[[], float] = time.monotonic) -> None:
        self.ready = False
        self._stall_seconds = stall_seconds
        self._clock = clock
        self._lock = threading.Lock()
        self._working = False
        self._heard_at = self._reported_at = clock()
        self._backlogs: dict[Partition, _Backlog] = {}

    def rebalancing(self) -> None:
        """Until the next `reached`, the agent may be silent for as long as its state takes to load."""
        with self._lock:
            self.ready = False
            self._backlogs = {}

    def reached(self, positions: Mapping[Partition, int]) -> None:
        """The agent has loaded these partitions, has no others, and has worked up to these offsets."""
        with self._lock:
            self.ready = True
            now = self._heard_at = self._reported_at = self._clock()
            self._backlogs = {
                partition: self._backlogs.get(partition) or _Backlog(position, now)
                for partition, position in positions.items()
            }
            for partition, backlog in self._backlogs.items():
                if positions[partition] != backlog.position:
                    backlog.position, backlog.clear_at = positions[partition], now

    def ends_found(self, ends: Iterable[tuple[Partition, int]]) -> None:
        """Where Kafka says that partitions end."""
        with self._lock:
            for partition, end in ends:
                if backlog := self._backlogs.get(partition):
                    if not backlog.records:
                        backlog.clear_at = self._clock()
                    backlog.end = end

    @contextmanager
    def working(self) -> Iterator[None]:
        """Around work on records, which a rebalance does not excuse: it waits for that work."""
        self.advanced()
        self._working = True
        try:
            yield
        finally:
            self.advanced()
            self._working = False

    def advanced(self) -> None:
        """A part of the work in hand is done."""
        self._heard_at = self._clock()

    def partitions(self) -> list[Partition]:
        """None until the agent is ready."""
        with self._lock:
            return list(self._backlogs)

    def lags(self) -> dict[Partition, int]:
        """The records waiting in each partition whose end is known."""
        with self._lock:
            return {place: each.records for place, each in self._backlogs.items() if each.end is not None}

    def problem(self) -> str | None:
        """How the agent is stuck, if it is."""
        with self._lock:
            silence = self._clock() - self._heard_at
            if silence > self._stall_seconds and (self._working or self.ready):
                doing = "has been on one piece of work" if self._working else "has not looked for work"
                return f"{doing} for {silence:.0f} s"
            # Positions stand still while the agent works, so they are judged as of its last report.
            for (topic, number), backlog in self._backlogs.items():
                waited = self._reported_at - backlog.clear_at
                if backlog.records and waited > self._stall_seconds:
                    return f"has left records waiting in {topic}:{number} for {waited:.0f} s"
        return None
