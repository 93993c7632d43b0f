"""Three Kafka nodes on loopback, replicating as docs/failures.md advises for production."""

import os
import signal
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from confluent_kafka import KafkaException
from confluent_kafka.admin import AdminClient

from tests.kafka import Broker, new_cluster_id
from tests.streaming.deployment import wait_for

_REPLICATED = {
    "default.replication.factor": 3,
    "min.insync.replicas": 2,
    # Several partitions, so that every node coordinates some groups and transactions.
    "offsets.topic.num.partitions": 6,
    "offsets.topic.replication.factor": 3,
    "transaction.state.log.num.partitions": 6,
    "transaction.state.log.replication.factor": 3,
    "transaction.state.log.min.isr": 2,
    # A lost node is soon noticed, and soon leads again once it is back.
    "broker.heartbeat.interval.ms": 500,
    "broker.session.timeout.ms": 4000,
    "leader.imbalance.check.interval.seconds": 2,
}


class Cluster:
    """Stands in for a `Broker`. Its nodes are numbered from 1."""

    def __init__(self, folder):
        self._nodes = {
            number: Broker(Path(folder, str(number)), properties=_REPLICATED | {"node.id": number})
            for number in (1, 2, 3)
        }
        voters = ",".join(f"{number}@{node.addresses['CONTROLLER']}" for number, node in self._nodes.items())
        for node in self._nodes.values():
            node.properties["controller.quorum.voters"] = voters
        self.address = ",".join(node.address for node in self._nodes.values())

    def __enter__(self):
        cluster_id = new_cluster_id()
        with ExitStack() as on_failure:
            on_failure.push(self)
            for node in self._nodes.values():
                node.format(cluster_id)
            self._start()
            on_failure.pop_all()
        return self

    def __exit__(self, *_):
        self._stop()

    def restart(self):
        self._stop()
        self._start()

    @contextmanager
    def killed(self, number):
        """Its connections are refused."""
        self._nodes[number].stop()
        self._wait_until_replaced(number)
        yield
        self._nodes[number].start()
        self._wait_until_whole()

    @contextmanager
    def frozen(self, number):
        """Its connections stay open and silent, as when its machine or network has gone."""
        os.kill(self._nodes[number].pid, signal.SIGSTOP)
        self._wait_until_replaced(number)
        yield
        os.kill(self._nodes[number].pid, signal.SIGCONT)
        self._wait_until_whole()

    def _start(self):
        # None answers until there is a quorum.
        for node in self._nodes.values():
            node.launch()
        for node in self._nodes.values():
            node.wait_until_up()
        self._wait_until_whole()

    def _stop(self):
        for node in self._nodes.values():
            node.stop()

    def _wait_until_replaced(self, number):
        others = self._nodes.keys() - {number}
        self._wait_for(others, lambda partition: partition.leader in others, "new leaders")

    def _wait_until_whole(self):
        def whole(partition):
            return len(partition.isrs) == len(self._nodes) and partition.leader == partition.replicas[0]

        self._wait_for(self._nodes.keys(), whole, "every replica to catch up")

    def _wait_for(self, live, condition, what):
        """Until just the `live` nodes are listed, and every partition meets the condition."""

        def met():
            admin = AdminClient({"bootstrap.servers": self._nodes[min(live)].address, "log_level": 0})
            with suppress(KafkaException):
                found = admin.list_topics(timeout=2)
                partitions = [each for topic in found.topics.values() for each in topic.partitions.values()]
                return found.brokers.keys() == live and all(map(condition, partitions))

        wait_for(met, what)
