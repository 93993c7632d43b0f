"""Clients that were using one broker of three when it died."""

from contextlib import suppress
from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from newsloom.streaming.clients import KafkaFailure, connect, start_call
from newsloom.streaming.outbox import Outbox, Outgoing, Position, sent_group
from newsloom.streaming.topics import create_topics, describe
from tests.kafka_cluster import Cluster
from tests.streaming.deployment import PATIENCE, Deployment, wait_for


@pytest.fixture(scope="module")
def outage(own_broker, tmp_path_factory):
    """The dead broker coordinated an outbox's group, and was the controller for an admin client.

    `own_broker` is there to skip where no broker can be started.
    """
    folder = tmp_path_factory.mktemp("replicated")
    with Cluster(folder) as cluster:
        deployment = Deployment(cluster.address, folder)
        service = deployment.service
        admin = connect(service)
        create_topics(admin, service)
        # The first use of transactions and of a group is slow.
        assert Outbox(service, 0).committed() is None
        outbox = Outbox(replace(service, delivery_seconds=10), 0)
        outbox.commit([Outgoing(service.events_topic, "key", b"first", [])], Position(1))
        (group,) = admin.describe_consumer_groups([sent_group(service)]).values()
        node = group.result().coordinator.id
        # Each answer names a broker at random as the controller.
        wait_for(lambda: admin.list_topics(timeout=PATIENCE).controller_id == node, "that controller")
        with cluster.killed(node):
            yield SimpleNamespace(deployment=deployment, service=service, admin=admin, outbox=outbox)


def test_an_admin_client_turns_to_another_broker(outage):
    topic = outage.service.events_topic
    assert topic in describe(outage.admin, [topic], 120)


def test_a_commit_does_not_wait_for_ever_and_the_next_owner_goes_on(outage):
    service = outage.service
    # The client hears that the broker has left.
    outage.outbox._sender.producer.list_topics(timeout=PATIENCE)
    second = [Outgoing(service.events_topic, "key", b"second", [])]
    with suppress(KafkaFailure):
        start_call(lambda: outage.outbox.commit(second, Position(2))).result(120)

    successor = Outbox(service, 0)
    if successor.committed() == Position(1):
        successor.commit(second, Position(2))
    assert [each.value for each in outage.deployment.records(service.events_topic)] == [b"first", b"second"]
