"""A real Apache Kafka for tests, benchmarks and the demo: one KRaft node on loopback.

The jars come from Maven Central, once, into the user's cache folder.
"""

import base64
import fcntl
import os
import shutil
import socket
import subprocess
import tempfile
import time
import uuid
from contextlib import contextmanager
from pathlib import Path

from confluent_kafka import KafkaException
from confluent_kafka.admin import AdminClient

VERSION = "4.4.0"
VARIABLE = "KAFKA_TEST_BROKER"

_POM = f"""<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>newsloom</groupId><artifactId>test-broker</artifactId><version>1</version>
  <dependencies>
    <dependency>
      <groupId>org.apache.kafka</groupId><artifactId>kafka_2.13</artifactId><version>{VERSION}</version>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId><artifactId>slf4j-simple</artifactId><version>1.7.36</version>
    </dependency>
  </dependencies>
</project>"""

_ONE_SMALL_NODE = {
    "process.roles": "broker,controller",
    "node.id": 1,
    "controller.listener.names": "CONTROLLER",
    "inter.broker.listener.name": "PLAINTEXT",
    "auto.create.topics.enable": "false",
    "group.initial.rebalance.delay.ms": 0,
    "group.min.session.timeout.ms": 1000,
    "offsets.topic.num.partitions": 1,
    "offsets.topic.replication.factor": 1,
    "transaction.state.log.num.partitions": 1,
    "transaction.state.log.replication.factor": 1,
    "transaction.state.log.min.isr": 1,
    "transaction.abort.timed.out.transaction.cleanup.interval.ms": 1000,
    "log.cleaner.backoff.ms": 500,
    "log.cleaner.dedupe.buffer.size": 8 << 20,
    "log.index.size.max.bytes": 1 << 20,
    "num.io.threads": 4,
    "num.network.threads": 2,
}


class KafkaUnavailable(Exception):
    """This machine cannot run a broker."""


class Broker:
    """Keeps its data in `folder`, and its port, across restarts.

    `listeners` maps the names of further listeners to their security protocols; `addresses` has them all.
    """

    def __init__(self, folder, *, listeners=None, properties=None, format_arguments=(), heap="384m"):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.log = self.folder / "broker.log"
        self._java = [
            "java",
            f"-Xmx{heap}",
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "-Djava.net.preferIPv4Stack=true",
            "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
            *("-cp", f"{_jars()}/*"),
        ]
        self._process = None
        self._format_arguments = format_arguments
        protocols = {"PLAINTEXT": "PLAINTEXT", "CONTROLLER": "PLAINTEXT"} | (listeners or {})
        self.addresses = {
            name: f"127.0.0.1:{port}"
            for name, port in zip(protocols, free_ports(len(protocols)), strict=True)
        }
        self.address = self.addresses["PLAINTEXT"]
        own = {
            "log.dirs": self.folder / "data",
            "controller.quorum.voters": f"1@{self.addresses['CONTROLLER']}",
            "listeners": ",".join(f"{name}://{address}" for name, address in self.addresses.items()),
            "listener.security.protocol.map": ",".join(map(":".join, protocols.items())),
        }
        self.properties = _ONE_SMALL_NODE | own | (properties or {})
        self._file = self.folder / "server.properties"

    def __enter__(self):
        self.format(new_cluster_id())
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    @property
    def pid(self):
        return self._process.pid

    def format(self, cluster_id):
        self._file.write_text("".join(f"{name}={value}\n" for name, value in self.properties.items()))
        storage = ["kafka.tools.StorageTool", "format", f"--cluster-id={cluster_id}", "-c", self._file]
        with self.log.open("ab") as log:
            subprocess.run(
                [*self._java, *storage, *self._format_arguments], stdout=log, stderr=log, check=True
            )

    def start(self):
        self.launch()
        self.wait_until_up()

    def launch(self):
        with self.log.open("ab") as log:
            self._process = subprocess.Popen([*self._java, "kafka.Kafka", self._file], stdout=log, stderr=log)

    def wait_until_up(self):
        admin = AdminClient(
            {"bootstrap.servers": self.address, "log_level": 0, "reconnect.backoff.max.ms": 200}
        )
        deadline = time.monotonic() + 180
        while self._process.poll() is None and time.monotonic() < deadline:
            try:
                if admin.list_topics(timeout=1).brokers:
                    return
            except KafkaException:
                continue
        self.stop()
        raise RuntimeError(f"Kafka did not start:\n{self.log.read_text()[-3000:]}")

    def stop(self):
        """Kills the broker, as a crash would."""
        if self._process:
            self._process.kill()
            self._process.wait()

    def restart(self):
        self.stop()
        self.start()


@contextmanager
def running_broker():
    """The address of the broker that KAFKA_TEST_BROKER names, or else of a temporary one."""
    if address := os.environ.get(VARIABLE):
        yield address
        return
    with tempfile.TemporaryDirectory(prefix="newsloom-kafka-") as folder, Broker(folder) as broker:
        yield broker.address


def new_cluster_id():
    return base64.urlsafe_b64encode(uuid.uuid4().bytes).decode().rstrip("=")


def free_ports(count):
    sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [each.getsockname()[1] for each in sockets]
    for each in sockets:
        each.close()
    return ports


def _jars():
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "newsloom"
    jars = cache / f"kafka-{VERSION}"
    for program in ["java"] if jars.exists() else ["java", "mvn"]:
        if not shutil.which(program):
            raise KafkaUnavailable(
                f"NO KAFKA: {program} is not installed. "
                f"Install Java 17 or later and Maven, or set {VARIABLE} to a broker's host:port."
            )
    cache.mkdir(parents=True, exist_ok=True)
    with (cache / "kafka.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not jars.exists():
            _download(jars)
    return jars


def _download(jars):
    with tempfile.TemporaryDirectory(dir=jars.parent) as folder:
        Path(folder, "pom.xml").write_text(_POM)
        goal = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"
        maven = subprocess.run(
            ["mvn", "--quiet", "--batch-mode", goal, "-DoutputDirectory=jars"],
            cwd=folder,
            capture_output=True,
            text=True,
        )
        if maven.returncode:
            raise KafkaUnavailable(f"NO KAFKA: Maven could not fetch it.\n{maven.stdout[-2000:]}")
        Path(folder, "jars").rename(jars)
