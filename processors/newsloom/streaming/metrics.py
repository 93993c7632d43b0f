"""Every metric, and the calls through which the agents report. All calls are quick and thread-safe."""

import collections
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from importlib.metadata import version
from typing import get_args

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    Metric,
    ProcessCollector,
    disable_created_metrics,
)
from prometheus_client.core import GaugeMetricFamily

from newsloom.engine.steps import Outcome, Stats, Step
from newsloom.messages import Message, message_type
from newsloom.readers import CAUSES
from newsloom.settings import Settings
from newsloom.streaming.health import Health

MESSAGE_TYPES = tuple(str(kind.__struct_config__.tag) for kind in get_args(Message))
DEAD_LETTER_CAUSES = (
    *(cause for cause in CAUSES if cause != "file"),
    "too-many-streams",
    "too-many-articles",
)

_WORK_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)
# A backfill's records can be days old.
_LATENCY_BUCKETS = (0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300, 1800, 10_800, 86_400)


class Metrics:
    """No label takes its value from an article. A shard's gauges exist only on the worker that has it."""

    def __init__(self, settings: Settings, roles: Iterable[str]) -> None:
        service = settings.service
        self.health = {role: Health(service.stall_seconds) for role in roles}
        self.registry = registry = CollectorRegistry()
        self._shard_gauges: list[Gauge] = []
        disable_created_metrics()  # type: ignore[no-untyped-call]
        ProcessCollector(registry=registry)
        registry.register(self)

        def counter(name: str, text: str, **label: Sequence[str]) -> Counter:
            made = Counter(name, text, label, namespace="newsloom", registry=registry)
            # Prometheus misses the first rise of a series that does not start at zero.
            for values in label.values():
                for value in values:
                    made.labels(value)
            return made

        def gauge(name: str, text: str, *labels: str) -> Gauge:
            return Gauge(name, text, labels, namespace="newsloom", registry=registry)

        def shard_gauge(name: str, text: str) -> Gauge:
            self._shard_gauges.append(gauge(name, text, "shard"))
            return self._shard_gauges[-1]

        def histogram(name: str, text: str, *labels: str, buckets: Sequence[float]) -> Histogram:
            return Histogram(name, text, labels, namespace="newsloom", registry=registry, buckets=buckets)

        gauge("worker_info", "What the worker runs.", "version", "generation", "profile").labels(
            version("newsloom"), service.generation, settings.method.profile
        ).set(1)
        gauge("shards", "The shards setting: how many shards need an owner.").set(service.shards)
        self._rebalances = counter("rebalances", "Partition assignments received.", role=list(self.health))
        self._lag_measured = gauge(
            "lag_measurement_timestamp_seconds", "When Kafka last said where the partitions end.", "role"
        )
        for role in self.health:
            self.lag_measured(role)

        self._records = counter("input_records", "Records read from the input topics.")
        self._articles = counter("articles", "Articles and retractions.", outcome=get_args(Outcome))
        self._late = counter("late_articles", "Articles that came after their neighbours had closed.")
        self._undated = counter("undated_articles", "Articles dated by their record's timestamp.")
        self._messages = counter("messages", "Output messages.", type=MESSAGE_TYPES)
        self._dead_letters = counter("dead_letters", "Records turned away.", cause=DEAD_LETTER_CAUSES)

        self._extract_seconds = histogram(
            "extract_duration_seconds", "Time to extract and deliver a batch.", buckets=_WORK_BUCKETS
        )
        step_seconds = histogram(
            "step_duration_seconds", "Time that the engine took for a step.", "kind", buckets=_WORK_BUCKETS
        )
        self._envelope_seconds, self._tick_seconds = map(step_seconds.labels, ("envelope", "tick"))
        self._commit_seconds = histogram(
            "commit_duration_seconds", "Time to deliver a shard's messages.", buckets=_WORK_BUCKETS
        )
        self._latency = histogram(
            "latency_seconds", "From an envelope's oldest record to its commit.", buckets=_LATENCY_BUCKETS
        )

        self._streams = shard_gauge("streams", "Streams that have state.")
        self._held = shard_gauge("held_articles", "Articles in open events.")
        self._remembered = shard_gauge("remembered_articles", "Articles of closed events, still known by id.")
        self._events = shard_gauge("open_events", "Events that may still change.")
        self._topics = shard_gauge("open_topics", "Topics that may still change.")
        self._state = shard_gauge("state_bytes", "Size of the live state rows.")
        self._largest = shard_gauge("largest_event_ratio", "The largest event's share of the held articles.")
        self._single = shard_gauge(
            "single_article_events_ratio", "The share of open events with one article."
        )
        self._recovery = shard_gauge("recovery_duration_seconds", "From assignment until state was loaded.")
        self._rebuilt = shard_gauge(
            "topic_rebuild_timestamp_seconds", "When the topics were last rebuilt or loaded."
        )

    def collect(self) -> Iterator[Metric]:
        """The gauges that are worked out at each scrape, so that they move while an agent is stuck."""
        ready = GaugeMetricFamily("newsloom_ready", "1 if the agent's state is loaded.", labels=["role"])
        healthy = GaugeMetricFamily("newsloom_healthy", "0 if the agent is stuck.", labels=["role"])
        lag = GaugeMetricFamily(
            "newsloom_consumer_lag_records",
            "Records not yet worked on.",
            labels=["role", "topic", "partition"],
        )
        for role, health in self.health.items():
            ready.add_metric([role], health.ready)
            healthy.add_metric([role], health.problem() is None)
            for (topic, partition), records in health.lags().items():
                lag.add_metric([role, topic, str(partition)], records)
        yield from (ready, healthy, lag)

    def assigned(self, role: str) -> None:
        self._rebalances.labels(role).inc()

    def lag_measured(self, role: str) -> None:
        self._lag_measured.labels(role).set_to_current_time()

    def batch_extracted(self, records: int, seconds: float) -> None:
        self._records.inc(records)
        self._extract_seconds.observe(seconds)

    def dead_letter(self, cause: str) -> None:
        self._dead_letters.labels(cause).inc()

    def step_done(self, shard: int, step: Step, seconds: float, *, is_tick: bool) -> None:
        """Not called for a replayed step. A tick is a topic rebuild."""
        self.health["cluster"].advanced()
        (self._tick_seconds if is_tick else self._envelope_seconds).observe(seconds)
        if is_tick:
            self._rebuilt.labels(shard).set_to_current_time()
        for outcome, count in step.outcomes.items():
            self._articles.labels(outcome).inc(count)
        self._late.inc(step.late_articles)
        self._undated.inc(step.undated_articles)
        for name, count in collections.Counter(map(message_type, step.messages)).items():
            self._messages.labels(name).inc(count)

    def committed(self, received_ms: Sequence[int], seconds: float) -> None:
        """The messages are readable. `received_ms` has each envelope's oldest input timestamp."""
        self._commit_seconds.observe(seconds)
        for received in received_ms:
            self._latency.observe(max(0, time.time() - received / 1000))

    def state_changed(self, shard: int, stats: Stats, state_bytes: int) -> None:
        self._streams.labels(shard).set(stats.streams)
        self._held.labels(shard).set(stats.held_articles)
        self._remembered.labels(shard).set(stats.remembered_articles)
        self._events.labels(shard).set(stats.open_events)
        self._topics.labels(shard).set(stats.open_topics)
        self._state.labels(shard).set(state_bytes)
        self._largest.labels(shard).set(stats.largest_event_articles / max(stats.held_articles, 1))
        self._single.labels(shard).set(stats.single_article_events / max(stats.open_events, 1))

    def recovered(self, shard: int, seconds: float) -> None:
        self._recovery.labels(shard).set(seconds)
        self._rebuilt.labels(shard).set_to_current_time()

    def shard_lost(self, shard: int) -> None:
        for gauge in self._shard_gauges:
            with suppress(KeyError):
                gauge.remove(shard)
