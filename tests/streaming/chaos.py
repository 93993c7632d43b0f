"""Runs workers under traffic while things go wrong, then holds their output against an offline replay."""

import random
import re
import shutil
import signal
import time
from collections import Counter
from contextlib import contextmanager

from newsloom.streaming.clients import KafkaFailure, read_range
from newsloom.streaming.topics import changelog_topic, features_topic
from tests.streaming.deployment import Deployment, wait_for
from tests.streaming.replay import audit
from tests.streaming.traffic import Traffic
from tests.streaming.traps import BEFORE_COMMIT, RECOVERY_POINTS, WORK_POINTS, Traps

SETTINGS = {
    "input_partitions": 3,
    "shards": 3,
    "pinned_streams.en": 0,
    "pinned_streams.en/one-too-many": 0,
    "pinned_streams.es": 1,
    "pinned_streams.en/sport": 2,
    "session_seconds": 3,
    "delivery_seconds": 30,
    "tick_seconds": 0.5,
    # Events and topics close, and articles are forgotten, within a short run.
    "max_streams": 1,
    "hold_articles": 50,
    "sweep_articles": 20,
    "max_remembered_articles": 500,
}
REJECTING = ("features", "events", "changelog", "dead letters")
FAULTS = [
    *(("kill", point) for point in WORK_POINTS + RECOVERY_POINTS),
    *(("freeze", point) for point in WORK_POINTS),
    *(("reject", topic) for topic in REJECTING),
    *((name, None) for name in ("kill_anywhere", "wipe", "join", "leave", "restart_broker", "compact")),
]
# These need a `Cluster`.
NODE_FAULTS = [(name, node) for name in ("kill_node", "freeze_node") for node in ("1", "2", "3")]
# What a worker may end with here. Anything else, such as a complaint about its state, is a finding.
_EXPECTED_ENDS = re.compile(
    r"cannot (write|commit|read|take over|connect|look up|create)|consumer failed|metrics"
)


class Chaos:
    """`broker` is a `Broker`, a `Cluster`, or just an address if it is not to be restarted.

    The seed fixes the faults and the traffic; their timing is the machine's.
    """

    def __init__(self, broker, folder, seed, sabotage=None):
        self.injected = Counter()
        self.ends = Counter()
        self.deployment = Deployment(getattr(broker, "address", broker), folder, **SETTINGS)
        self._broker = broker
        self._seed = seed
        self._chance = random.Random(seed)
        self._traps = Traps(self.deployment.folder, sabotage)
        self._workers = {}
        self._disks = ["a", "b"]
        self._problems = []

    def run(self, faults, on_fault=None):
        """Returns the audit."""
        deployment = self.deployment
        with deployment, self._stacks_on_failure():
            deployment.publish([])
            self._wait(self._all_ready, "the workers to start")
            with Traffic(deployment.service, self._seed) as self.traffic:
                self._settle()
                for number, (name, detail) in enumerate(faults, 1):
                    getattr(self, f"_{name}")(*[detail] * bool(detail))
                    self.injected[name] += 1
                    # Most faults land on the recovery from the last. This shows that none leaves a stall.
                    if number % 5 == 0:
                        self._settle()
                    if on_fault:
                        on_fault(number, name, detail)
            self._settle()
            self._tend()
            for worker in self._workers.values():
                worker.process.send_signal(signal.SIGTERM)
            for worker in self._workers.values():
                worker.process.wait()
        result = audit(deployment)
        result.problems += self._problems
        return result

    @contextmanager
    def _stacks_on_failure(self):
        """Has each worker write where its threads are to its log."""
        try:
            yield
        except AssertionError:
            for worker in self._workers.values():
                worker.process.send_signal(signal.SIGUSR1)
            time.sleep(1)
            raise

    def _kill(self, point):
        if point == "step replayed":
            self._spring("transaction committed")
        elif point in RECOVERY_POINTS:
            self._settle()
            for worker in self._workers.values():
                worker.kill()
                if point == "table half restored":
                    shutil.rmtree(worker.data_dir, ignore_errors=True)
        self._spring(point)

    def _freeze(self, point):
        """Until the others have taken over its work and gone on with it."""
        worker = self._spring(point, signal.SIGSTOP)
        self._settle()
        self._settle()
        worker.process.send_signal(signal.SIGCONT)
        if point in BEFORE_COMMIT:
            # The next fault could kill it before it has said why it ends.
            self._wait(lambda: not worker.running, "a woken worker to be fenced")

    def _reject(self, what):
        service = self.deployment.service
        names = (
            features_topic(service),
            service.events_topic,
            changelog_topic(service),
            service.dead_letter_topic,
        )
        topic = names[REJECTING.index(what)]
        self._settle()
        complaints = self._complaints(topic)
        self.deployment.alter(topic, {"max.message.bytes": "100"})
        self._wait(lambda: self._complaints(topic) > complaints, f"a write to {topic} to be rejected")
        self.deployment.alter(topic, {"max.message.bytes": "2000000"})

    def _kill_anywhere(self):
        self._tend()
        time.sleep(self._chance.uniform(0, 3))
        worker = self._workers[self._chance.choice(self._disks)]
        worker.kill()
        return worker

    def _wipe(self):
        shutil.rmtree(self._kill_anywhere().data_dir, ignore_errors=True)

    def _join(self):
        if len(self._disks) == 4:
            self._leave()
        self._disks.append(min(set("abcd") - set(self._disks)))
        self._wait(self._all_ready, "a worker to join")

    def _leave(self):
        if len(self._disks) == 2:
            self._join()
        self._tend()
        worker = self._workers.pop(self._disks.pop(self._chance.randrange(len(self._disks))))
        worker.process.send_signal(signal.SIGTERM)
        self._wait(lambda: not worker.running, "a worker to leave")
        self._note_end(worker)

    def _restart_broker(self):
        self._tend()
        self._broker.restart()

    def _kill_node(self, number):
        self._do_without(self._broker.killed(int(number)))

    def _freeze_node(self, number):
        self._do_without(self._broker.frozen(int(number)))

    def _do_without(self, outage):
        """The workers must go on through the other nodes before this one comes back."""
        self._settle()
        with outage:
            enough = self.traffic.batches + 10
            self._wait(lambda: self.traffic.batches >= enough, "traffic during the outage")
            self._settle()

    def _compact(self):
        """Has the broker clean the changelog, tombstones included, and then wipes every disk."""
        service = self.deployment.service
        topic = changelog_topic(service)

        def first_offsets():
            return [next(read_range(service, topic, shard)).offset for shard in range(service.shards)]

        self._settle()
        before = first_offsets()
        eager = {"segment.ms": "500", "min.cleanable.dirty.ratio": "0", "delete.retention.ms": "100"}
        self.deployment.alter(topic, eager)
        self._wait(lambda: first_offsets() != before, "the changelog to be compacted")
        self.deployment.alter(topic, {"segment.ms": "3600000", "min.cleanable.dirty.ratio": "1"})
        for worker in self._workers.values():
            worker.kill()
            shutil.rmtree(worker.data_dir, ignore_errors=True)

    def _spring(self, point, number=signal.SIGKILL):
        self._traps.arm(point, number)
        pid = self._wait(self._traps.victim, f"a worker to get to '{point}'")
        return next(worker for worker in reversed(self.deployment.workers) if worker.process.pid == pid)

    def _settle(self):
        def drained():
            try:
                self.deployment.drain(self._tend)
            except KafkaFailure:
                return False
            return True

        wait_for(drained, "the broker")

    def _wait(self, condition, what):
        return wait_for(lambda: self._tend() or condition(), what)

    def _all_ready(self):
        return all(worker.get("/readyz")[0] == 200 for worker in self._workers.values())

    def _tend(self):
        """Does a supervisor's job."""
        for disk in self._disks:
            worker = self._workers.get(disk)
            if worker and worker.running:
                continue
            if worker:
                self._note_end(worker)
            self._workers[disk] = self.deployment.start_worker(disk=disk, prepare=self._traps.install)

    def _note_end(self, worker):
        status = worker.process.poll()
        if status <= 0:
            self.ends["stopped" if status in (0, -signal.SIGTERM) else signal.Signals(-status).name] += 1
            if status not in (0, -signal.SIGTERM, -signal.SIGKILL):
                self._problems.append(f"a worker died of signal {-status}")
            return
        complaint = worker.complaint
        assert status == 2 and _EXPECTED_ENDS.search(complaint), worker.output[-3000:]
        self.ends["fenced" if "fenced" in complaint else "Kafka error"] += 1

    def _complaints(self, topic):
        ended = [worker for worker in self.deployment.workers if not worker.running]
        return sum(f"cannot write to {topic}" in worker.complaint for worker in ended)
