"""Reads what the workers write, outside any group."""

import logging
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing

import msgspec
from confluent_kafka import OFFSET_BEGINNING, OFFSET_END, KafkaError, KafkaException, TopicPartition

from newsloom.messages import Message, decode_message
from newsloom.settings.service import Service
from newsloom.streaming.clients import KafkaFailure, Record, connect, kafka_errors, open_consumer, to_record
from newsloom.streaming.topics import describe

_BATCH = 2000
_WAIT_SECONDS = 0.2

logger = logging.getLogger(__name__)


def follow(
    service: Service, *, from_beginning: bool, stop: threading.Event | None = None, until_end: bool = False
) -> Iterator[list[Message]]:
    """Batches of committed messages from both output topics, each shard's in order. None is empty.

    Waits for the topics to exist, and goes on until `stop` is set or, with `until_end`, until every
    partition has been read to its end. Raises `KafkaFailure`.
    """
    topics = [service.events_topic, service.topics_topic]
    for records in follow_records(
        service, topics, from_beginning=from_beginning, stop=stop, until_end=until_end
    ):
        messages = []
        for record in records:
            try:
                messages.append(decode_message(record.value or b""))
            except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
                logger.warning("%s:%d:%d is not a newsloom message", *record[:3])
        if messages:
            yield messages


def follow_records(
    service: Service,
    topics: Sequence[str],
    *,
    from_beginning: bool,
    stop: threading.Event | None = None,
    until_end: bool = False,
) -> Iterator[list[Record]]:
    """As `follow`, for the undecoded records of any topics."""
    stop = stop or threading.Event()
    admin = connect(service)
    existing = found = describe(admin, topics, service.delivery_seconds)
    for topic in topics:
        if topic not in found and until_end:
            raise KafkaFailure(f"topic {topic} does not exist; a worker creates it")
        if topic not in found:
            logger.warning("waiting for a worker to create topic %s", topic)
        while topic not in found:
            if stop.wait(0.5):
                return
            found = describe(admin, topics, service.delivery_seconds)
    partitions = [
        TopicPartition(
            topic, number, OFFSET_END if topic in existing and not from_beginning else OFFSET_BEGINNING
        )
        for topic, info in found.items()
        for number in range(info.partitions)
    ]
    unfinished = {(each.topic, each.partition) for each in partitions}
    with closing(open_consumer(service, report_ends=until_end)) as consumer:
        consumer.assign(partitions)
        while unfinished and not stop.is_set():
            # consume() alone would wait out its whole timeout for a full batch.
            first = consumer.poll(_WAIT_SECONDS)
            records = []
            for message in [] if first is None else [first, *consumer.consume(_BATCH, 0)]:
                error = message.error()
                if error is None:
                    records.append(to_record(message))
                elif error.code() == KafkaError._PARTITION_EOF:
                    unfinished -= {(message.topic(), message.partition())}
                else:
                    with kafka_errors(f"read {message.topic() or 'from Kafka'}"):
                        raise KafkaException(error)
            if records:
                yield records
