"""The cluster agent's work: one engine, and the order in which its results become durable."""

import time
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field

import msgspec
from rocksdict import Rdict
from xxhash import xxh3_64_intdigest

from newsloom.articles import Rejected
from newsloom.engine.engine import Engine
from newsloom.engine.envelope import decode_input
from newsloom.engine.rows import StoredRows
from newsloom.engine.steps import Tick
from newsloom.errors import StateError
from newsloom.messages import TopicMessage, encode_message, subject
from newsloom.settings import Settings
from newsloom.settings.service import Service
from newsloom.state.journal import DamagedJournal
from newsloom.streaming.clients import Record, Sender, read_range
from newsloom.streaming.cloudevents import event_source, event_time, message_headers
from newsloom.streaming.dead_letters import DeadLetters, header_text, origin_of
from newsloom.streaming.extracting import RECEIVED_HEADER
from newsloom.streaming.generation import cluster_afresh
from newsloom.streaming.metrics import Metrics
from newsloom.streaming.outbox import Outbox, Outgoing, Position, sent_group
from newsloom.streaming.table import ShardTable
from newsloom.streaming.topics import changelog_topic, features_topic

# Steps that are already waiting share a commit, until their envelopes add up to this.
_COMMIT_BYTES = 1 << 20


def id_prefix(service: Service, shard: int) -> str:
    return f"{service.generation}-{shard}-"


@dataclass(slots=True)
class _Uncommitted:
    messages: list[Outgoing] = field(default_factory=list)
    rows: dict[bytes, bytes | None] = field(default_factory=dict)
    refused: list[Rejected] = field(default_factory=list)
    received_ms: list[int] = field(default_factory=list)
    input_bytes: int = 0


class Shard:
    """Making one takes the shard over and brings its state level with the messages already sent.

    Everything here blocks. After any exception the shard must not be used again.
    """

    def __init__(
        self, settings: Settings, number: int, database: Rdict, metrics: Metrics, dead_letter_limit: int
    ) -> None:
        self.number = number
        self.changed_since_tick = True
        self._service = service = settings.service
        self._metrics = metrics
        self._sender = Sender(service)
        self._dead_letters = DeadLetters(service, self._sender, dead_letter_limit)
        self._pending = _Uncommitted()
        self._outbox = Outbox(service, number)
        self._table = ShardTable(service, number, database, self._sender)
        rows, stored, self._sent = self._load()
        self.offset, self._digest = stored.offset, stored.digest
        try:
            self._engine = Engine(
                settings.method,
                settings.retention,
                id_prefix=id_prefix(service, number),
                rows=rows,
                durable=True,
            )
        except StateError as error:
            raise StateError(f"shard {number}: {error}") from None
        end = self._sent.offset
        self.process(read_range(service, features_topic(service), number, self.offset, end), end)

    def process(self, records: Iterable[Record], end: int) -> None:
        """Takes the records from `offset` up to `end`, and returns once their results are durable."""
        with ThreadPoolExecutor(1) as committer:
            # On a backlog the next steps go on during a commit. Commits never overlap each other.
            committing: Future[None] | None = None
            for record in records:
                self._step(record)
                if self._pending.input_bytes >= _COMMIT_BYTES:
                    if committing:
                        committing.result()
                    committing = committer.submit(self._commit, *self._take_pending())
        if committing:
            committing.result()
        self._expect(end)
        if self._pending.input_bytes:
            self._commit(*self._take_pending())
        self._report_state()

    def _take_pending(self) -> tuple[_Uncommitted, Position, Position]:
        """The results since the last commit, their position, and that of the messages once they are sent."""
        pending, self._pending = self._pending, _Uncommitted()
        position = Position(self.offset, self._digest, self._table.journal.length + 1)
        if position.offset > self._sent.offset:
            self._sent = position
        return pending, position, self._sent

    def _commit(self, pending: _Uncommitted, position: Position, sent: Position) -> None:
        """A crash before 2 ends leaves no trace. After it, the next owner replays without sending."""
        # 1. Dead letters, at least once.
        letters = self._dead_letters.send_refused(pending.refused)
        self._sender.deliver()
        # 2. The messages with the position, in a transaction. A fenced worker gets no further.
        started = time.perf_counter()
        self._outbox.commit(pending.messages, sent)
        self._metrics.committed(pending.received_ms, time.perf_counter() - started)
        # 3. The journal entry: to the changelog, then to the local table.
        self._table.append(pending.rows, msgspec.msgpack.encode(position))
        for letter in letters:
            self._metrics.dead_letter(letter.cause)

    def _step(self, record: Record) -> None:
        self._expect(record.offset)
        started = time.perf_counter()
        try:
            work = decode_input(record.value or b"")
        except StateError as error:
            raise StateError(
                f"{origin_of(record)}: {error}. Failing that, {cluster_afresh(self._service)}"
            ) from None
        step = self._engine.step(work)
        values = [encode_message(message) for message in step.messages]
        self._digest = xxh3_64_intdigest(b"".join(values), self._digest)
        self.offset += 1
        is_tick = isinstance(work, Tick)
        self.changed_since_tick = not is_tick
        pending = self._pending
        pending.rows |= step.rows
        pending.input_bytes += len(record.value or b"")
        if self.offset <= self._sent.offset:
            self._verify_replay()
            return

        service = self._service
        source, when = event_source(service), event_time(record.timestamp or 0)
        for message, value in zip(step.messages, values, strict=True):
            topic = service.topics_topic if isinstance(message, TopicMessage) else service.events_topic
            pending.messages.append(
                Outgoing(topic, subject(message), value, message_headers(message, source, when))
            )
        pending.refused += step.refused
        if received := header_text(record, RECEIVED_HEADER):
            pending.received_ms.append(int(received))
        self._metrics.step_done(self.number, step, time.perf_counter() - started, is_tick=is_tick)

    def _load(self) -> tuple[StoredRows, Position, Position]:
        """The stored rows, their position, and the position of the messages sent."""
        service = self._service
        try:
            rows = self._table.load(StoredRows)
            sent = self._outbox.committed()
            if sent and self._table.journal.length < sent.entries - 1:
                rows = self._table.load(StoredRows, whole_changelog=True)
        except DamagedJournal as error:
            raise StateError(
                f"the state of shard {self.number} is damaged ({error}). Empty {service.data_dir}, and it is "
                f"restored from {changelog_topic(service)}; if that fails too, {cluster_afresh(service)}"
            ) from None
        note = self._table.journal.note
        stored = msgspec.msgpack.decode(note, type=Position) if note else Position()
        if sent and sent.offset < stored.offset:
            raise StateError(
                f"shard {self.number} has state up to offset {stored.offset} but messages only up to "
                f"{sent.offset}, so Kafka has lost committed data. Delete group {sent_group(service)} to go "
                f"on without those messages, or {cluster_afresh(service)}"
            )
        return rows, stored, sent or stored

    def _expect(self, offset: int) -> None:
        if offset != self.offset:
            raise StateError(
                f"shard {self.number} needs offset {self.offset} of {features_topic(self._service)}, which "
                f"has expired or been deleted; {cluster_afresh(self._service)}"
            )

    def _verify_replay(self) -> None:
        if self.offset == self._sent.offset and self._digest != self._sent.digest:
            raise StateError(
                f"replaying shard {self.number} up to offset {self.offset} gave other messages than were "
                "sent, so the settings or the release changed after a crash. Run the earlier ones until "
                "the worker is ready, stop it cleanly and change them then; "
                f"or {cluster_afresh(self._service)}"
            )

    def _report_state(self) -> None:
        self._metrics.state_changed(self.number, self._engine.stats(), self._table.journal.live_bytes)
