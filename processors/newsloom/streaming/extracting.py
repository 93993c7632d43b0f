"""The extract agent's work: input records in, envelopes and dead letters out."""

import time
from collections import defaultdict
from collections.abc import Iterable, Sequence

from xxhash import xxh3_64_intdigest

from newsloom.articles import Article, Retraction
from newsloom.engine.envelope import encode_input
from newsloom.epoch import as_datetime
from newsloom.errors import BadInput
from newsloom.extraction import Extractor
from newsloom.readers import Reader
from newsloom.settings import Settings
from newsloom.settings.service import Service
from newsloom.streaming.clients import UNREADABLE_HEADERS, Record, Sender
from newsloom.streaming.dead_letters import DeadLetters, origin_of
from newsloom.streaming.metrics import Metrics
from newsloom.streaming.topics import features_topic

# On an envelope: when the oldest of its records reached the input topic, in epoch milliseconds.
RECEIVED_HEADER = "received"
# Ordinary articles take about two thirds of this, so few envelopes are made twice.
_BYTES_PER_ITEM = 4000

_Item = tuple[Article | Retraction, Record]


def shard_of(service: Service, language: str, stream: str | None) -> int:
    name = language if stream is None else f"{language}/{stream}"
    return service.pinned_streams.get(name, xxh3_64_intdigest(name.encode()) % service.shards)


class Extraction:
    def __init__(
        self, settings: Settings, metrics: Metrics, dead_letter_limit: int, envelope_limit: int
    ) -> None:
        self._envelope_limit = envelope_limit
        self._service = settings.service
        self._metrics = metrics
        self._reader = Reader(settings.input)
        self._extractor = Extractor(settings.method)
        self._sender = Sender(settings.service)
        self._dead_letters = DeadLetters(settings.service, self._sender, dead_letter_limit)

    def process(self, records: Iterable[Record]) -> None:
        """Returns once the broker has every record's features or its dead letter, in their order."""
        started = time.perf_counter()
        waiting: defaultdict[int, list[_Item]] = defaultdict(list)
        count = 0
        for record in records:
            count += 1
            for item in self._read(record):
                for shard in self._shards_of(item):
                    waiting[shard].append((item, record))
                    if len(waiting[shard]) == self._envelope_limit // _BYTES_PER_ITEM:
                        self._send(shard, waiting.pop(shard))
        for shard, items in waiting.items():
            self._send(shard, items)
        self._sender.deliver()
        self._metrics.batch_extracted(count, time.perf_counter() - started)

    def _read(self, record: Record) -> Sequence[Article | Retraction]:
        try:
            return self._reader.payload(
                record.value,
                record.key,
                received=as_datetime(_received_ms(record)),
                origin=origin_of(record),
                stream=_stream_header(record),
            )
        except BadInput as error:
            self._reject(record, error.cause, error.message)
            return ()

    def _shards_of(self, item: Article | Retraction) -> Iterable[int]:
        if isinstance(item, Retraction):
            return range(self._service.shards)
        return (shard_of(self._service, item.language, item.stream),)

    def _send(self, shard: int, items: list[_Item]) -> None:
        envelope = encode_input(self._extractor.extract([item for item, _ in items]))
        if len(envelope) <= self._envelope_limit:
            received = min(_received_ms(record) for _, record in items)
            headers = [(RECEIVED_HEADER, str(received))]
            self._sender.send(features_topic(self._service), envelope, partition=shard, headers=headers)
        elif len(items) == 1:
            self._reject(items[0][1], "size", f"its features take more than {self._envelope_limit:,} bytes")
        else:
            self._send(shard, items[: len(items) // 2])
            self._send(shard, items[len(items) // 2 :])

    def _reject(self, record: Record, cause: str, message: str) -> None:
        self._dead_letters.send(record, cause, message, stage="extract")
        self._metrics.dead_letter(cause)


def _received_ms(record: Record) -> int:
    """The record's timestamp, unless its producer set none or one in the future."""
    now = time.time_ns() // 1_000_000
    return record.timestamp if record.timestamp and 0 < record.timestamp < now else now


def _stream_header(record: Record) -> str | None:
    if record.headers is UNREADABLE_HEADERS:
        raise BadInput("encoding", "a header's name is not UTF-8, so none of the headers could be read")
    value = dict(record.headers).get("stream") if record.headers else None
    try:
        return value.decode() if value else None
    except UnicodeDecodeError:
        raise BadInput("encoding", "the stream header is not UTF-8") from None
