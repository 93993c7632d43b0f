"""Every metric, and the calls through which the agents report. All calls are quick and thread-safe."""

import collections
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from newsloom.engine.steps import Stats, Step
from newsloom.messages import message_type


class Metrics:
    """`progressed_at` (monotonic seconds) and `ready` are by role, for the health endpoints."""

    def __init__(self, roles: Iterable[str]) -> None:
        self.progressed_at = dict.fromkeys(roles, time.monotonic())
        self.ready = dict.fromkeys(self.progressed_at, False)
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)

        def counter(name: str, text: str, *labels: str) -> Counter:
            return Counter(name, text, labels, namespace="newsloom", registry=registry)

        def gauge(name: str, text: str, *labels: str) -> Gauge:
            return Gauge(name, text, labels, namespace="newsloom", registry=registry)

        def histogram(name: str, text: str, *labels: str) -> Histogram:
            return Histogram(name, text, labels, namespace="newsloom", registry=registry)

        self._records = counter("input_records", "Records read from the input topics.")
        self._articles = counter("articles", "Articles and retractions, by outcome.", "outcome")
        self._late = counter("late_articles", "Articles that came after their neighbours had closed.")
        self._undated = counter("undated_articles", "Articles dated by their record's timestamp.")
        self._messages = counter("messages", "Output messages, by type.", "type")
        self._dead_letters = counter("dead_letters", "Records turned away, by cause.", "cause")
        self._extract_seconds = histogram("extract_duration_seconds", "Time to extract and deliver a batch.")
        self._step_seconds = histogram(
            "step_duration_seconds", "Time that the engine took for a step.", "kind"
        )
        self._latency = histogram("latency_seconds", "From an envelope's oldest record to its commit.")
        self._lag = gauge("consumer_lag_records", "Records not yet worked on.", "role", "topic", "partition")
        self._held = gauge("held_articles", "Articles in open events.", "shard")
        self._events = gauge("open_events", "Events that may still change.", "shard")
        self._topics = gauge("open_topics", "Topics that may still change.", "shard")
        self._state = gauge("state_bytes", "Size of the live state rows.", "shard")
        self._recovery = gauge(
            "recovery_duration_seconds", "From assignment until the state was loaded.", "shard"
        )
        self._partitions: dict[str, set[tuple[str, int]]] = {}

    def batch_extracted(self, records: int, seconds: float) -> None:
        self._records.inc(records)
        self._extract_seconds.observe(seconds)

    def dead_letter(self, cause: str) -> None:
        self._dead_letters.labels(cause).inc()

    def step_done(self, shard: int, step: Step, seconds: float, *, is_tick: bool) -> None:
        """Not called for a replayed step. A tick is a topic rebuild."""
        self._step_seconds.labels("tick" if is_tick else "envelope").observe(seconds)
        for outcome, count in step.outcomes.items():
            self._articles.labels(outcome).inc(count)
        self._late.inc(step.late_articles)
        self._undated.inc(step.undated_articles)
        for name, count in collections.Counter(map(message_type, step.messages)).items():
            self._messages.labels(name).inc(count)

    def committed(self, shard: int, received_ms: Sequence[int]) -> None:
        """The messages are readable. `received_ms` has each envelope's oldest input timestamp."""
        for received in received_ms:
            self._latency.observe(max(0, time.time() - received / 1000))

    def state_changed(self, shard: int, stats: Stats, state_bytes: int) -> None:
        """Called on loading and after each tick."""
        self._held.labels(shard).set(stats.held_articles)
        self._events.labels(shard).set(stats.open_events)
        self._topics.labels(shard).set(stats.open_topics)
        self._state.labels(shard).set(state_bytes)

    def recovered(self, shard: int, seconds: float) -> None:
        self._recovery.labels(shard).set(seconds)

    def shard_lost(self, shard: int) -> None:
        for gauge in (self._held, self._events, self._topics, self._state, self._recovery):
            with suppress(KeyError):
                gauge.remove(shard)

    def rebalancing(self, role: str) -> None:
        self.ready[role] = False

    def assigned(self, role: str, partitions: set[tuple[str, int]]) -> None:
        """`partitions` are all that the role has now, as (topic, partition)."""
        for topic, partition in self._partitions.get(role, set()) - partitions:
            with suppress(KeyError):
                self._lag.remove(role, topic, partition)
        self._partitions[role] = partitions

    def lag_measured(self, role: str, topic: str, partition: int, records: int) -> None:
        self._lag.labels(role, topic, partition).set(records)

    def progressed(self, role: str) -> None:
        """The role has all its partitions loaded, and finished some work or found none to do.

        Comes several times a second when idle; not during a rebalance or a recovery.
        """
        self.progressed_at[role] = time.monotonic()
        self.ready[role] = True
