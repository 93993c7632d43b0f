"""Makes sure that every worker of a generation agrees with the first on what its state depends on."""

import logging
from collections.abc import Mapping
from typing import Any

import msgspec
from confluent_kafka.admin import AdminClient

from newsloom.errors import SettingsError, StateError
from newsloom.settings import Settings
from newsloom.settings.loading import differences, flatten
from newsloom.settings.service import Service
from newsloom.streaming.clients import KafkaFailure, Sender, read_range
from newsloom.streaming.topics import (
    TopicInfo,
    changelog_topic,
    create_topics,
    describe,
    features_topic,
    manifest_topic,
)

FORMAT = 1

logger = logging.getLogger(__name__)


class _Manifest(msgspec.Struct):
    format: int
    features_topic_id: str = ""
    settings: dict[str, Any] = {}


def cluster_afresh(service: Service) -> str:
    """The advice that ends every message about state that cannot be continued."""
    return f"cluster afresh by setting generation to {service.generation + 1} on every worker"


def join_generation(admin: AdminClient, settings: Settings) -> dict[str, TopicInfo]:
    """Creates what is missing and returns the worker's topics, or raises an error that says what to do."""
    service = settings.service
    topics = create_topics(admin, service)
    features = features_topic(service)
    layout = {"shards": service.shards, "pinned_streams": service.pinned_streams}
    mine = _Manifest(
        FORMAT, topics[features].id, layout | dict(flatten(msgspec.to_builtins(settings.method)))
    )
    first = _read_manifest(service)
    if first:
        _compare(service, first, mine)
    for topic in (features, changelog_topic(service)):
        if topics[topic].partitions != service.shards:
            raise StateError(
                f"topic {topic} has {topics[topic].partitions} partitions but shards is {service.shards}, "
                f"and streams cannot move between shards; {cluster_afresh(service)}"
            )
    for topic in (service.events_topic, service.topics_topic):
        if topics[topic].partitions < service.shards:
            raise SettingsError(
                f"topic {topic} has fewer partitions than there are shards; "
                f"raise its partition count to {service.shards}, or name another topic"
            )
    if not first:
        # Of workers that start together, the one whose record is first decides.
        sender = Sender(service)
        sender.send(manifest_topic(service), msgspec.json.encode(mine), partition=0)
        sender.deliver()
        _compare(service, _read_manifest(service) or mine, mine)
    return topics


def check_unchanged(admin: AdminClient, service: Service, topics: Mapping[str, TopicInfo]) -> None:
    """Raises `StateError` if a topic that the worker reads has been replaced or an internal one resized."""
    internal = [features_topic(service), changelog_topic(service)]
    try:
        now = describe(admin, [*internal, *service.input_topics], service.connect_seconds)
    except KafkaFailure as failure:
        logger.warning("%s", failure)
        return
    # A restarted broker may briefly know no topics, so a missing one proves nothing.
    for topic, info in now.items():
        if info.id != topics[topic].id or (topic in internal and info != topics[topic]):
            raise StateError(
                f"topic {topic} was recreated or given more partitions while the worker ran; "
                "start the worker again, and it will go on or say what to do"
            )


def _read_manifest(service: Service) -> _Manifest | None:
    topic = manifest_topic(service)
    for record in read_range(service, topic, 0):
        try:
            return msgspec.json.decode(record.value or b"", type=_Manifest)
        except msgspec.DecodeError:
            raise StateError(
                f"topic {topic} was written by something else; {cluster_afresh(service)}"
            ) from None
    return None


def _compare(service: Service, first: _Manifest, mine: _Manifest) -> None:
    if first.format != FORMAT:
        raise StateError(
            f"generation {service.generation} has format {first.format}, and this release reads format "
            f"{FORMAT}; run the release that began it, or {cluster_afresh(service)}"
        )
    if first.features_topic_id != mine.features_topic_id:
        raise StateError(
            f"topic {features_topic(service)} was deleted and made again, so its offsets no longer "
            f"match the stored state; {cluster_afresh(service)}"
        )
    if changes := differences(first.settings, mine.settings):
        raise StateError(
            f"the stored state cannot follow a change of settings: {', '.join(changes)}. "
            f"Put the settings back, or {cluster_afresh(service)}"
        )
