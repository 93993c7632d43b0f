"""A commit request that the client has resent can reach Kafka again in the next transaction, and end it."""

import asyncio
import json
from contextlib import suppress
from functools import partial

import pytest
from aiokafka.conn import create_conn
from aiokafka.protocol.transaction import EndTxnRequest

from newsloom.streaming import outbox
from newsloom.streaming.clients import KafkaFailure, Sender, connect
from newsloom.streaming.outbox import Outbox, Outgoing, Position
from newsloom.streaming.topics import create_topics, internal_name
from tests.streaming.deployment import Deployment, wait_for
from tests.streaming.traps import Interrupted


async def request_commit(service, producer_id, epoch):
    host, port = service.broker.split(":")
    connection = await create_conn(host, int(port))
    try:
        request = EndTxnRequest(internal_name(service, "shard-0"), producer_id, epoch, True)
        return (await connection.send(request)).error_code
    finally:
        await connection.close()


@pytest.mark.parametrize("after", ["produce", "flush", "send_offsets_to_transaction"])
def test_a_late_commit_request_never_moves_the_position_past_a_message(
    own_broker, tmp_path, monkeypatch, after
):
    deployment = Deployment(own_broker.address, tmp_path)
    service = deployment.service
    create_topics(connect(service), service)
    identity = {}
    config = {
        # Messages then leave only when they are waited for, as they would for a slow leader.
        "linger.ms": 20_000,
        "statistics.interval.ms": 50,
        "stats_cb": lambda report: identity.update(json.loads(report)["eos"]),
    }
    monkeypatch.setattr(outbox, "Sender", partial(Sender, **config))
    first, second = (Outgoing(service.events_topic, "key", value, []) for value in (b"first", b"second"))
    box = Outbox(service, 0)
    assert box.committed() is None
    box.commit([first], Position(1))
    sender = box._sender
    wait_for(lambda: sender.poll() or identity.get("producer_id", -1) >= 0, "the producer's id")

    answers = []

    def commit_again():
        request = partial(request_commit, service, identity["producer_id"], identity["producer_epoch"])
        # Kafka turns it away for a moment while the last transaction is still ending.
        answers.append(wait_for(lambda: asyncio.run(request()) == 0, "the request to be accepted", 30))

    sender.producer = Interrupted(sender.producer, after, commit_again)
    with suppress(KafkaFailure):
        box.commit([second], Position(2))
    assert answers

    position = Outbox(service, 0).committed()
    assert len(deployment.records(service.events_topic)) >= position.offset >= 1
