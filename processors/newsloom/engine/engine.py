"""The engine: envelopes and ticks in, messages and changed state rows out."""

from collections.abc import Iterator
from typing import Any

import msgspec

from newsloom.clustering.items import DAY
from newsloom.engine.clock import Clock
from newsloom.engine.envelope import Entry, Envelope, Features, Withdrawal
from newsloom.engine.memory import Memory, RetractedArticle
from newsloom.engine.names import Names
from newsloom.engine.rows import STATE_FORMAT, Kind, RowReader, RowWriter, StoredRows
from newsloom.engine.steps import EventState, Stats, Step, Tick, TopicState
from newsloom.engine.stream import Stream, StreamRow, refuse
from newsloom.errors import StateError
from newsloom.settings.loading import differences, flatten
from newsloom.settings.method import Method, Retention

_FORMAT_ROW, _METHOD_ROW, _COUNTERS_ROW = range(3)


class _Counters(msgspec.Struct, array_like=True):
    names: Names
    elapsed_milliseconds: int = 0
    last_tick: int | None = None


class Engine:
    """Deterministic: the same inputs give the same messages, also across a reload from `rows`.

    It never blocks and knows no transport or wall clock. After an exception it must not be used again.
    With `durable`, each step returns its changed rows. With neither that nor `narrate`, steps have no
    event or topic messages, which is quicker.
    """

    def __init__(
        self,
        method: Method,
        retention: Retention,
        *,
        id_prefix: str = "",
        rows: StoredRows | None = None,
        durable: bool = False,
        narrate: bool = True,
    ) -> None:
        self._method, self._retention = method, retention
        self._durable, self._narrate = durable, narrate or durable
        self._counters = _Counters(Names(id_prefix))
        self._streams: dict[tuple[str, str | None], Stream] = {}
        self._retracted = Memory(Kind.RETRACTION, RetractedArticle)
        self._is_stored = bool(rows)
        if rows:
            self._load(rows)

    def step(self, step_input: Envelope | Tick) -> Step:
        step = Step()
        if isinstance(step_input, Tick):
            self._tick(step_input, step)
        else:
            for entry in step_input.entries:
                if isinstance(entry, Entry):
                    self._admit(entry, step_input.features[entry.language], step)
                else:
                    self._retract(entry, step)
        for key, stream in list(self._streams.items()):
            if stream.has_changed:
                stream.settle(step)
                writer = RowWriter(step.rows, stream.number) if self._durable else None
                stream.save(writer)
                # Only a tick may drop a stream: where a batch ends must not matter.
                if isinstance(step_input, Tick) and stream.is_empty():
                    del self._streams[key]
                    if writer:
                        stream.erase(writer)
        self._save(RowWriter(step.rows, 0) if self._durable else None)
        return step

    @property
    def _elapsed(self) -> int:
        return self._counters.elapsed_milliseconds // 1000

    def _admit(self, entry: Entry, features: Features, step: Step) -> None:
        stream = self._streams.get((entry.language, entry.stream))
        if self._retracted.records and (retracted := self._retracted.records.get((entry.stream, entry.id))):
            if entry.updated_at is None or entry.updated_at <= retracted.until:
                step.outcomes["repeat"] += 1
                return
            if stream:
                # Consumers must see it leave its event before it comes back.
                stream.settle(step)
        if stream is None:
            if len(self._streams) >= self._retention.max_streams:
                reason = f"its shard already has max_streams ({self._retention.max_streams:,})"
                refuse(entry, "too-many-streams", reason, step)
                return
            row = StreamRow(entry.language, entry.stream, Clock())
            stream = self._open_stream(self._counters.names.next_number(), row)
        stream.admit(entry, features, self._elapsed, step)

    def _retract(self, withdrawal: Withdrawal, step: Step) -> None:
        step.outcomes["retraction"] += 1
        for (_, name), stream in self._streams.items():
            versions = stream.versions_of(withdrawal.id) if name == withdrawal.stream else None
            if versions and (versions.updated_at is None or versions.updated_at <= withdrawal.at):
                stream.retract(withdrawal, step)
        key = (withdrawal.stream, withdrawal.id)
        earlier = self._retracted.records.get(key)
        until = max(withdrawal.at, earlier.until) if earlier else withdrawal.at
        self._retracted.add(RetractedArticle(key, self._counters.names.next_number(), until, self._elapsed))
        if self._counters.names.others % self._retention.sweep_articles == 0:
            self._expire_retractions()

    def _expire_retractions(self) -> None:
        oldest = self._elapsed - self._retention.remember_days * DAY
        self._retracted.expire(self._retention.max_remembered_articles, lambda old: old.elapsed < oldest)

    def _tick(self, tick: Tick, step: Step) -> None:
        counters = self._counters
        if tick.at is not None:
            if counters.last_tick is not None:
                counters.elapsed_milliseconds += max(0, tick.at - counters.last_tick)
            counters.last_tick = tick.at
        for stream in self._streams.values():
            stream.tick(tick, self._elapsed, step)
        self._expire_retractions()

    def _open_stream(self, number: int, row: StreamRow) -> Stream:
        stream = Stream(number, row, self._method, self._retention, self._counters.names, self._narrate)
        self._streams[row.language, row.name] = stream
        return stream

    def open_events(self) -> Iterator[EventState]:
        for stream in self._streams.values():
            yield from stream.event_states([*stream.events.layer.lifecycle.groups.values()])

    def open_topics(self) -> Iterator[TopicState]:
        """As of the last rebuild."""
        for stream in self._streams.values():
            yield from stream.topic_states([*stream.topics.layer.lifecycle.groups.values()])

    def stats(self) -> Stats:
        streams = self._streams.values()
        events = [stream.events.layer.lifecycle for stream in streams]
        return Stats(
            streams=len(streams),
            held_articles=sum(len(stream.events.holdings.by_id) for stream in streams),
            remembered_articles=sum(len(stream.memory.records) for stream in streams),
            open_events=sum(len(lifecycle.groups) for lifecycle in events),
            open_topics=sum(len(stream.topics.layer.lifecycle.groups) for stream in streams),
            single_article_events=sum(lifecycle.sizes.get(1, 0) for lifecycle in events),
            largest_event_articles=max((max(lifecycle.sizes, default=0) for lifecycle in events), default=0),
        )

    def _save(self, writer: RowWriter | None) -> None:
        self._retracted.save(writer)
        if writer:
            writer.put(Kind.ENGINE, _COUNTERS_ROW, self._counters)
            if not self._is_stored:
                writer.put(Kind.ENGINE, _FORMAT_ROW, STATE_FORMAT)
                writer.put(Kind.ENGINE, _METHOD_ROW, self._method)
                self._is_stored = True

    def _load(self, readers: StoredRows) -> None:
        own = readers.pop(0, RowReader())
        rows = own.read(Kind.ENGINE, Any)
        if rows.get(_FORMAT_ROW) != STATE_FORMAT:
            raise StateError(
                f"the stored state has format {rows.get(_FORMAT_ROW)} and this release reads {STATE_FORMAT}: "
                "use the release that wrote it, or a later one"
            )
        stored, current = (
            dict(flatten(each)) for each in (rows[_METHOD_ROW], msgspec.to_builtins(self._method))
        )
        if changed := differences(stored, current):
            raise StateError(
                f"the stored state was made with other settings ({'; '.join(changed)}): restore them, "
                "or cluster afresh, with a worker's `generation` raised or `run` given a new folder"
            )
        self._counters = msgspec.convert(rows[_COUNTERS_ROW], _Counters)
        self._retracted.load(own)
        for number in sorted(readers):
            reader = readers.pop(number)
            self._open_stream(number, reader.read(Kind.STREAM, StreamRow)[0]).load(reader)
