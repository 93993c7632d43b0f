"""Asks Kafka where the agents' partitions end.

An agent's own consumer cannot be the source: when it stops fetching, it also stops hearing of new records.
"""

import asyncio
from contextlib import suppress

from confluent_kafka import IsolationLevel, KafkaException, TopicPartition
from confluent_kafka.admin import AdminClient, OffsetSpec  # type: ignore[attr-defined]

from newsloom.settings.service import Service
from newsloom.streaming.metrics import Metrics

_PAUSE_SECONDS = 2


async def watch_lag(admin: AdminClient, service: Service, metrics: Metrics) -> None:
    while True:
        await asyncio.sleep(_PAUSE_SECONDS)
        for role in metrics.health:
            await asyncio.to_thread(_measure, admin, service, metrics, role)


def _measure(admin: AdminClient, service: Service, metrics: Metrics, role: str) -> None:
    health = metrics.health[role]
    latest = OffsetSpec.latest()  # type: ignore[no-untyped-call]
    wanted = {TopicPartition(*partition): latest for partition in health.partitions()}
    # Records behind an open transaction cannot be read yet, so they are not waiting for the agent.
    answers = wanted and admin.list_offsets(
        wanted, isolation_level=IsolationLevel.READ_COMMITTED, request_timeout=service.connect_seconds
    )
    ends = []
    for asked, answer in answers.items():
        with suppress(KafkaException):
            ends.append(((asked.topic, asked.partition), answer.result().offset))
    health.ends_found(ends)
    if len(ends) == len(wanted):
        metrics.lag_measured(role)
