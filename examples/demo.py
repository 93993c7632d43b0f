"""The bundled example through a local Kafka: a worker, `publish` and `tail`, as a user would run them.

Run it with `make demo`. It starts a broker of its own, unless KAFKA_TEST_BROKER names one.
"""

import sys
import tempfile
import time

from newsloom.cli.files import EXAMPLE
from tests.kafka import KafkaUnavailable, running_broker
from tests.streaming.deployment import Deployment


def demonstrate(broker, folder):
    with Deployment(broker, folder) as deployment:
        print("$ newsloom worker &", flush=True)
        worker = deployment.start_worker(fresh=True).wait_until_ready()
        print("$ newsloom publish -    (a few at a time; the first compiles the kernels)", flush=True)
        lines = EXAMPLE.read_text(encoding="utf-8").splitlines(keepends=True)
        # Sent all at once, the articles would be one step, and no event would be seen to grow or merge.
        for start in range(0, len(lines), 3):
            deployment.command("publish", "-", stdin="".join(lines[start : start + 3])).check_returncode()
            deployment.drain()
        # Topics are rebuilt by the next tick.
        time.sleep(2 * deployment.service.tick_seconds)
        deployment.drain()
        print("$ newsloom tail --until-end", flush=True)
        tail = deployment.command("tail", "--until-end")
        print(tail.stdout + tail.stderr, end="")
        tail.check_returncode()
        worker.stop()


def main():
    print("Starting Apache Kafka (the first time, Maven downloads it)", flush=True)
    try:
        with running_broker() as broker, tempfile.TemporaryDirectory(prefix="newsloom-demo-") as folder:
            demonstrate(broker, folder)
    except KafkaUnavailable as reason:
        sys.exit(str(reason))


if __name__ == "__main__":
    main()
