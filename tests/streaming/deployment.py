"""Real worker processes on topics of their own, for tests and benchmarks."""

import json
import os
import signal
import subprocess
import sys
import time
import urllib.error
import urllib.request
import uuid
from contextlib import closing, suppress
from pathlib import Path

from confluent_kafka import TopicPartition
from confluent_kafka.admin import AlterConfigOpType, ConfigEntry, ConfigResource
from prometheus_client.parser import text_string_to_metric_families

from newsloom.settings import load_settings
from newsloom.streaming.clients import (
    KafkaFailure,
    Sender,
    committed_offset,
    connect,
    open_consumer,
    read_range,
    watermarks,
)
from newsloom.streaming.following import follow
from newsloom.streaming.outbox import sent_group
from newsloom.streaming.topics import create_input_topics, describe, features_topic, internal_name
from tests.kafka import free_ports
from tests.streaming.launcher import Forked

# Only a failing test waits this long. It allows for compiling the kernels on a busy machine.
PATIENCE = float(os.environ.get("KAFKA_TEST_PATIENCE", 300))


def wait_for(condition, what, seconds=PATIENCE):
    """Returns the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.1)
    return result


class Worker:
    def __init__(self, arguments, environment, log, *, prepare, fresh):
        self.port = int(environment["NEWSLOOM_METRICS_PORT"])
        self.data_dir = Path(environment["NEWSLOOM_DATA_DIR"])
        self._log = log
        with log.open("wb") as output:
            if fresh:
                command = [sys.executable, "-m", "newsloom", *arguments]
                self.process = subprocess.Popen(command, env=environment, stdout=output, stderr=output)
            else:
                self.process = Forked(arguments, environment, log, prepare)

    @property
    def running(self):
        return self.process.poll() is None

    @property
    def output(self):
        return self._log.read_text(errors="replace")

    @property
    def complaint(self):
        """The message that it ended with."""
        return "".join(line for line in self.output.splitlines() if line.startswith("newsloom: "))

    def get(self, path):
        """The status and body of one of its pages; no status if it is not listening."""
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            with opener.open(f"http://127.0.0.1:{self.port}{path}", timeout=30) as response:
                return response.status, response.read().decode()
        except urllib.error.HTTPError as error:
            return error.code, error.read().decode()
        except OSError:
            return None, ""

    def metric(self, name, **labels):
        """The sum of the samples that have these labels."""
        families = text_string_to_metric_families(self.get("/metrics")[1])
        samples = [sample for family in families for sample in family.samples if sample.name == name]
        return sum(sample.value for sample in samples if labels.items() <= sample.labels.items())

    def wait_until_ready(self):
        def ready():
            assert self.running, f"the worker ended:\n{self.output}"
            return self.get("/readyz")[0] == 200

        wait_for(ready, "the worker to be ready")
        return self

    def wait_for_failure(self):
        """Its complaint, once it has ended with one."""
        assert self.process.wait(PATIENCE) == 2, self.output
        return self.complaint

    def stop(self):
        self.process.send_signal(signal.SIGTERM)
        assert self.process.wait(PATIENCE) == 0, self.output

    def kill(self):
        self.process.kill()
        self.process.wait()


class Deployment:
    """A context manager that kills its workers on leaving. `overrides` are settings, by their flat names."""

    def __init__(self, broker, folder, **overrides):
        name = f"test-{uuid.uuid4().hex[:12]}"
        self.folder = Path(folder)
        self.workers = []
        self.overrides = {
            "broker": broker,
            "application": name,
            "input_topics": f"{name}.articles",
            "dead_letter_topic": f"{name}.dead-letter",
            "events_topic": f"{name}.events",
            "topics_topic": f"{name}.topics",
            "connect_seconds": 60,
        } | overrides

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for worker in self.workers:
            worker.kill()

    @property
    def settings(self):
        return load_settings(self.overrides, environment={})

    @property
    def service(self):
        return self.settings.service

    def environment(self, **overrides):
        """The settings as variables, for any newsloom command."""
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("NEWSLOOM_")}
        return inherited | {
            f"NEWSLOOM_{name.upper().replace('.', '__')}": str(value)
            for name, value in (self.overrides | overrides).items()
        }

    def command(self, *arguments, stdin="", **overrides):
        return subprocess.run(
            [sys.executable, "-m", "newsloom", *map(str, arguments)],
            env=self.environment(**overrides),
            input=stdin,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
        )

    def start_worker(self, role="all", *, disk="data", prepare=None, fresh=False, **overrides):
        """Does not wait. Workers that run at the same time need different `disk` names.

        A `fresh` one has a new interpreter. Any other is forked, and first calls `prepare`.
        """
        own = {"data_dir": self.folder / disk, "metrics_port": free_ports(1)[0]}
        environment = self.environment(**own | overrides)
        log = self.folder / f"worker-{len(self.workers)}.log"
        self.workers.append(
            Worker(["worker", "--role", role], environment, log, prepare=prepare, fresh=fresh)
        )
        return self.workers[-1]

    def publish(self, records):
        """Each is an article as a dict, or a (key, value) pair of raw bytes."""
        service = self.service
        create_input_topics(connect(service), service)
        sender = Sender(service)
        for record in records:
            key, value = (record["id"], json.dumps(record)) if isinstance(record, dict) else record
            sender.send(service.input_topics[0], value, key=key)
        sender.deliver()

    def alter(self, topic, config):
        entries = [ConfigEntry(*pair, incremental_operation=AlterConfigOpType.SET) for pair in config.items()]
        admin = connect(self.service)
        for future in admin.incremental_alter_configs(
            [ConfigResource("topic", topic, incremental_configs=entries)]
        ).values():
            future.result()
        # Brokers apply a change a moment after the controller has accepted it.
        time.sleep(0.5)

    def drain(self, check=None):
        """Waits until all input so far has been extracted, and its messages committed.

        `check` is called meanwhile; by default it fails if every worker has ended.
        """
        service = self.service

        def reached(group, ends):
            def condition():
                (check or self._check_workers)()
                # An open transaction hides the offset until the shard's next owner has settled it.
                with suppress(KafkaFailure):
                    return all(
                        committed_offset(consumer, *place, 1).offset >= end for place, end in ends.items()
                    )

            with closing(open_consumer(service, group)) as consumer:
                wait_for(condition, f"group {group} to catch up")

        reached(internal_name(service, "extract"), self.ends(*service.input_topics))
        reached(sent_group(service), self.ends(features_topic(service)))

    def ends(self, *topics):
        """The offset after the last committed record, for each (topic, partition) that has any."""
        service = self.service
        ends = {}
        with closing(open_consumer(service)) as consumer:
            for topic, info in describe(connect(service), topics, PATIENCE).items():
                for number in range(info.partitions):
                    first, end = watermarks(consumer, TopicPartition(topic, number), PATIENCE)
                    for record in read_range(service, topic, number, max(first, end - 40)):
                        ends[topic, number] = record.offset + 1
        return ends

    def committed(self, group, topic, partition):
        with closing(open_consumer(self.service, group)) as consumer:
            return committed_offset(consumer, topic, partition, PATIENCE).offset

    def records(self, topic):
        """Everything committed to a topic, partition by partition."""
        service = self.service
        partitions = describe(connect(service), [topic], PATIENCE)[topic].partitions
        return [record for number in range(partitions) for record in read_range(service, topic, number)]

    def messages(self):
        return [each for batch in follow(self.service, from_beginning=True, until_end=True) for each in batch]

    def _check_workers(self):
        assert any(worker.running for worker in self.workers), self.workers[-1].output
