"""Sends a shard's messages exactly once, in transactions that also record how far it has got."""

from collections.abc import Iterable
from contextlib import closing
from typing import NamedTuple

import msgspec
from confluent_kafka import TopicPartition

from newsloom.errors import StateError
from newsloom.settings.service import Service
from newsloom.streaming.clients import (
    KafkaFailure,
    Sender,
    committed_offset,
    kafka_errors,
    open_consumer,
    start_call,
)
from newsloom.streaming.topics import features_topic, internal_name

# librdkafka sends an unanswered commit request again 0.1 s short of the transaction's timeout.
_BEFORE_RESEND_SECONDS = 0.2


class Position(msgspec.Struct, frozen=True, array_like=True):
    """How far a shard has got: its next offset, a digest of all its messages, and its journal's length."""

    offset: int = 0
    digest: int = 0
    entries: int = 0


class Outgoing(NamedTuple):
    topic: str
    key: str
    value: bytes
    headers: list[tuple[str, str]]


def sent_group(service: Service) -> str:
    return internal_name(service, "sent")


class Outbox:
    """Making one fences every earlier outbox of the shard, and settles the transaction it left open."""

    def __init__(self, service: Service, shard: int) -> None:
        self._service = service
        self._shard = shard
        config = {
            "transactional.id": internal_name(service, f"shard-{shard}"),
            "transaction.timeout.ms": int(service.delivery_seconds * 1000),
            "delivery.report.only.error": True,
        }
        self._sender = Sender(service, **config)
        with kafka_errors(f"take over shard {shard}"):
            self._sender.producer.init_transactions(service.delivery_seconds)
        with closing(open_consumer(service, sent_group(service))) as consumer:
            self._group = consumer.consumer_group_metadata()

    def committed(self) -> Position | None:
        """The position of the last transaction, unless there was none or Kafka has let it expire."""
        service = self._service
        with closing(open_consumer(service, sent_group(service))) as consumer:
            found = committed_offset(consumer, features_topic(service), self._shard, service.delivery_seconds)
        if found.offset < 0:
            return None
        try:
            return msgspec.json.decode(found.metadata or "", type=Position)
        except msgspec.DecodeError:
            raise StateError(
                f"the offsets of group {sent_group(service)} were changed by something else; "
                "delete that group, and the worker goes on from its journal"
            ) from None

    def commit(self, messages: Iterable[Outgoing], position: Position) -> None:
        """All or nothing. After a `KafkaFailure` only a new outbox can tell which."""
        producer, seconds = self._sender.producer, self._service.delivery_seconds
        with kafka_errors(f"commit the messages of shard {self._shard}"):
            producer.begin_transaction()
            for topic, key, value, headers in messages:
                self._sender.send(topic, value, key=key, headers=headers, partition=self._shard)
            # A late copy of the last commit request would end this transaction wherever it has got to
            # (KIP-890, which librdkafka lacks). With the position last, that can lose no message.
            self._sender.deliver()
            self._add_position(position)
            producer.commit_transaction(seconds - _BEFORE_RESEND_SECONDS)

    def _add_position(self, position: Position) -> None:
        """On a thread, as librdkafka can wait past its timeout, for ever, for the group's coordinator."""
        producer, seconds = self._sender.producer, self._service.delivery_seconds
        metadata = msgspec.json.encode(position).decode()
        offset = TopicPartition(features_topic(self._service), self._shard, position.offset, metadata)
        adding = start_call(lambda: producer.send_offsets_to_transaction([offset], self._group, seconds))
        try:
            adding.result(seconds)
        except TimeoutError:
            raise KafkaFailure(
                f"cannot commit the messages of shard {self._shard}: the broker that coordinates group "
                f"{sent_group(self._service)} has not answered for {seconds:g} s. Nothing is lost; "
                "start the worker again"
            ) from None
