"""The bundled example through a local Kafka: a worker, `publish` and `tail`, as a user would run them.

Run it with `make demo`. It starts a broker of its own, unless KAFKA_TEST_BROKER names one.
"""

import sys
import tempfile
import time

from tests.kafka import KafkaUnavailable, running_broker
from tests.streaming.deployment import Deployment


def demonstrate(broker, folder):
    with Deployment(broker, folder) as deployment:
        print("$ newsloom worker &", flush=True)
        worker = deployment.start_worker(fresh=True).wait_until_ready()
        show(deployment, "publish", "--example")
        print("(waiting for the worker; its first run compiles the kernels)", flush=True)
        deployment.drain()
        # Topics are rebuilt by the next tick.
        time.sleep(2 * deployment.service.tick_seconds)
        deployment.drain()
        show(deployment, "tail", "--until-end")
        worker.stop()


def show(deployment, *arguments):
    print("$ newsloom", *arguments, flush=True)
    result = deployment.command(*arguments)
    print(result.stdout + result.stderr, end="", flush=True)
    result.check_returncode()


def main():
    print("Starting Apache Kafka (the first time, Maven downloads it)", flush=True)
    try:
        with running_broker() as broker, tempfile.TemporaryDirectory(prefix="newsloom-demo-") as folder:
            demonstrate(broker, folder)
    except KafkaUnavailable as reason:
        sys.exit(str(reason))


if __name__ == "__main__":
    main()
