"""The names of Kafka topics and groups, and the creation of missing topics."""

import time
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from confluent_kafka import KafkaError, KafkaException, TopicCollection
from confluent_kafka.admin import AdminClient, ConfigResource  # type: ignore[attr-defined]
from confluent_kafka.cimpl import NewTopic

from newsloom.errors import SettingsError
from newsloom.settings.service import Service
from newsloom.streaming.clients import KafkaFailure, kafka_errors

# An envelope fits Kafka's default limit. Where its topic allows, it is larger: large steps cost a shard less.
_ENVELOPE_BYTES, _LARGE_ENVELOPE_BYTES = 1_000_000, 4_000_000
_FRAMING_BYTES = 64 * 1024
# What a dead letter's own headers may add to the original record.
DEAD_LETTER_MARGIN = 16 * 1024

_FEATURES = {"cleanup.policy": "delete", "max.message.bytes": str(_LARGE_ENVELOPE_BYTES + _FRAMING_BYTES)}
_CHANGELOG = {
    "max.message.bytes": "2000000",
    "cleanup.policy": "compact",
    # Most records are soon deleted, and only closed segments are compacted.
    "segment.bytes": str(32 << 20),
    "segment.ms": "3600000",
    "min.cleanable.dirty.ratio": "0.2",
    "min.compaction.lag.ms": "0",
    # A table that misses a deletion sweeps the record itself.
    "delete.retention.ms": "60000",
}


class TopicInfo(NamedTuple):
    """A topic that is deleted and made again has another `id`."""

    id: str
    partitions: int


def internal_name(service: Service, part: str) -> str:
    """A topic, group or transactional id that belongs to one generation."""
    return f"{service.application}-g{service.generation}-{part}"


def features_topic(service: Service) -> str:
    return internal_name(service, "features")


def changelog_topic(service: Service) -> str:
    return internal_name(service, "changelog")


def manifest_topic(service: Service) -> str:
    return internal_name(service, "manifest")


def create_input_topics(admin: AdminClient, service: Service) -> dict[str, TopicInfo]:
    return _create(admin, service, dict.fromkeys(service.input_topics, (service.input_partitions, {})))


def create_topics(admin: AdminClient, service: Service) -> dict[str, TopicInfo]:
    """Creates whichever of the worker's topics are missing, and describes them all."""
    inputs = create_input_topics(admin, service)
    largest_input = max(record_limit(admin, service, topic) for topic in inputs)
    dead_letter_limit = min(largest_input + 2 * DEAD_LETTER_MARGIN, 2**31 - 1)
    wanted = {
        service.dead_letter_topic: (1, {"max.message.bytes": str(dead_letter_limit)}),
        service.events_topic: (service.shards, {"cleanup.policy": "delete"}),
        service.topics_topic: (service.shards, {"cleanup.policy": "delete"}),
        features_topic(service): (service.shards, _FEATURES),
        changelog_topic(service): (service.shards, _CHANGELOG),
        manifest_topic(service): (
            1,
            {"cleanup.policy": "delete", "retention.ms": "-1", "retention.bytes": "-1"},
        ),
    }
    found = _create(admin, service, wanted)
    for topic, policy in ((features_topic(service), "delete"), (changelog_topic(service), "compact")):
        if _setting(admin, service, topic, "cleanup.policy") != policy:
            raise SettingsError(
                f"topic {topic} would lose state as it is; set its cleanup.policy to {policy}"
            )
    return inputs | found


def describe(admin: AdminClient, topics: Iterable[str], seconds: float) -> dict[str, TopicInfo]:
    """Those of the topics that exist."""
    found = {}
    for topic, future in admin.describe_topics(
        TopicCollection(list(topics)), request_timeout=seconds
    ).items():
        if description := _result(future, f"look up topic {topic}", KafkaError.UNKNOWN_TOPIC_OR_PART):
            found[topic] = TopicInfo(_hex(description.topic_id), len(description.partitions))
    return found


def envelope_limit(admin: AdminClient, service: Service) -> int:
    room = record_limit(admin, service, features_topic(service)) - _FRAMING_BYTES
    return min(max(room, _ENVELOPE_BYTES), _LARGE_ENVELOPE_BYTES)


def record_limit(admin: AdminClient, service: Service, topic: str) -> int:
    return int(_setting(admin, service, topic, "max.message.bytes"))


def _create(
    admin: AdminClient, service: Service, wanted: Mapping[str, tuple[int, dict[str, str]]]
) -> dict[str, TopicInfo]:
    seconds = service.delivery_seconds
    found = describe(admin, wanted, seconds)
    missing = [
        NewTopic(topic, partitions, service.replication or -1, config=config)
        for topic, (partitions, config) in wanted.items()
        if topic not in found
    ]
    if missing:
        for topic, future in admin.create_topics(missing, request_timeout=seconds).items():
            _result(future, f"create topic {topic}", KafkaError.TOPIC_ALREADY_EXISTS)
    # Brokers hear of a new topic a moment after the controller has made it.
    deadline = time.monotonic() + seconds
    while len(found) < len(wanted):
        if time.monotonic() > deadline:
            raise KafkaFailure(f"topic {min(wanted.keys() - found.keys())} was created but has not appeared")
        time.sleep(0.05)
        found = describe(admin, wanted, seconds)
    return found


def _setting(admin: AdminClient, service: Service, topic: str, name: str) -> str:
    resource = ConfigResource("topic", topic)
    (future,) = admin.describe_configs([resource], request_timeout=service.delivery_seconds).values()
    with kafka_errors(f"read the settings of topic {topic}"):
        return str(future.result()[name].value)


def _result(future: Any, action: str, tolerated: int) -> Any:
    with kafka_errors(action):
        try:
            return future.result()
        except KafkaException as exception:
            if exception.args[0].code() != tolerated:
                raise
    return None


def _hex(topic_id: Any) -> str:
    halves = topic_id.get_most_significant_bits(), topic_id.get_least_significant_bits()
    return "".join(half.to_bytes(8, signed=True).hex() for half in halves)
