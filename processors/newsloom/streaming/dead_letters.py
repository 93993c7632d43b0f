"""Keeps the records that were turned away, and sends them in again on request."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing

from confluent_kafka import TopicPartition

from newsloom.articles import Rejected
from newsloom.settings.service import Service
from newsloom.streaming.clients import (
    Record,
    Sender,
    committed_offset,
    connect,
    kafka_errors,
    open_consumer,
    read_range,
)
from newsloom.streaming.topics import DEAD_LETTER_MARGIN, create_input_topics, describe

# Kafka Connect's names, which existing tools for dead letters understand.
_CONNECT = "__connect.errors."
TOPIC = _CONNECT + "topic"
PARTITION = _CONNECT + "partition"
OFFSET = _CONNECT + "offset"
APPLICATION = _CONNECT + "connector.name"
STAGE = _CONNECT + "stage"
CAUSE = _CONNECT + "exception.class.name"
MESSAGE = _CONNECT + "exception.message"
_OWN = "__newsloom.errors."
TIMESTAMP = _OWN + "timestamp"
# Present when the letter does not hold the original: "too-large" or "expired".
OMITTED = _OWN + "omitted"

_MAX_MESSAGE_CHARACTERS = 2000


def origin_of(record: Record) -> str:
    return f"{record.topic}:{record.partition}:{record.offset}"


def header_text(record: Record, name: str) -> str | None:
    value = dict(record.headers).get(name)
    return None if value is None else value.decode(errors="replace")


def rejection_of(letter: Record) -> Rejected:
    topic, partition, offset, cause, message = (
        header_text(letter, name) or "?" for name in (TOPIC, PARTITION, OFFSET, CAUSE, MESSAGE)
    )
    return Rejected(f"{topic}:{partition}:{offset}", cause, message)


class DeadLetters:
    """Queues letters on `sender`, for the caller to deliver. `limit` is the topic's largest record."""

    def __init__(self, service: Service, sender: Sender, limit: int) -> None:
        self._service = service
        self._sender = sender
        self._room = limit - DEAD_LETTER_MARGIN

    def send(self, record: Record, cause: str, message: str, *, stage: str, omitted: str = "") -> None:
        key, value = record.key, record.value
        kept = [header for header in record.headers if not header[0].startswith((_CONNECT, _OWN))]
        header_bytes = sum(len(name.encode()) + len(text or b"") + 10 for name, text in kept)
        if len(key or b"") + len(value or b"") + header_bytes > self._room:
            key, value, kept, omitted = None, None, [], "too-large"
        facts = {
            TOPIC: record.topic,
            PARTITION: record.partition,
            OFFSET: record.offset,
            APPLICATION: self._service.application,
            STAGE: stage,
            CAUSE: cause,
            MESSAGE: message[:_MAX_MESSAGE_CHARACTERS],
            TIMESTAMP: max(record.timestamp or 0, 0),
        } | ({OMITTED: omitted} if omitted else {})
        kept += [(name, str(fact).encode(errors="replace")) for name, fact in facts.items()]
        self._sender.send(self._service.dead_letter_topic, value, key=key, headers=kept)

    def send_refused(self, refused: Iterable[Rejected]) -> list[Rejected]:
        """Fetches the originals of articles that an engine refused; returns one refusal for each letter."""
        wanted: defaultdict[tuple[str, int], dict[int, Rejected]] = defaultdict(dict)
        for rejected in refused:
            topic, partition, offset = rejected.origin.split(":")
            wanted[topic, int(partition)].setdefault(int(offset), rejected)
        letters = [rejected for by_offset in wanted.values() for rejected in by_offset.values()]
        for place, by_offset in wanted.items():
            for record in self._originals(*place, min(by_offset), max(by_offset) + 1):
                if found := by_offset.pop(record.offset, None):
                    self.send(record, found.cause, found.message, stage="cluster")
            for number, rejected in by_offset.items():
                gone = Record(*place, number, None, None, None, ())
                self.send(gone, rejected.cause, rejected.message, stage="cluster", omitted="expired")
        return letters

    def _originals(self, topic: str, partition: int, start: int, end: int) -> Iterator[Record]:
        # Reading to the present end, not to `end`, cannot hang on a topic that was since made again.
        if topic in self._service.input_topics:
            for record in read_range(self._service, topic, partition, start):
                yield record
                if record.offset + 1 >= end:
                    return


def republish(service: Service, on_rejected: Callable[[Rejected], None]) -> int:
    """Sends the letters not sent before back to their input topics, at least once.

    Returns how many went. A letter that does not hold its original goes to `on_rejected`.
    """
    admin = connect(service)
    create_input_topics(admin, service)
    topic = service.dead_letter_topic
    found = describe(admin, [topic], service.delivery_seconds)
    sender = Sender(service)
    sent = 0
    with closing(open_consumer(service, f"{service.application}-republish")) as group:
        for partition in range(found[topic].partitions if found else 0):
            start = committed_offset(group, topic, partition, service.delivery_seconds).offset
            letter = None
            for letter in read_range(service, topic, partition, start):
                if omitted := header_text(letter, OMITTED):
                    why = f"its dead letter does not hold the original ({omitted})"
                    on_rejected(Rejected(rejection_of(letter).origin, "size", why))
                else:
                    _send_back(service, sender, letter)
                    sent += 1
            sender.deliver()
            if letter:
                with kafka_errors("record which dead letters were sent"):
                    group.commit(
                        offsets=[TopicPartition(topic, partition, letter.offset + 1)], asynchronous=False
                    )
    return sent


def _send_back(service: Service, sender: Sender, letter: Record) -> None:
    topic = header_text(letter, TOPIC)
    timestamp = header_text(letter, TIMESTAMP) or ""
    sender.send(
        topic if topic in service.input_topics else service.input_topics[0],
        letter.value,
        key=letter.key,
        headers=[header for header in letter.headers if not header[0].startswith((_CONNECT, _OWN))],
        # An undated article takes its date from this; 0 means now.
        timestamp=int(timestamp) if timestamp.isdecimal() else 0,
    )
