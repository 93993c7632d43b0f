"""How long /healthz and /readyz take while a worker clears a backlog, and while it restores a wiped disk.

python -m benchmarks.probes FILE
"""

import argparse
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

from tests.kafka import running_broker
from tests.streaming.deployment import Deployment, wait_for


def probe_during(name, worker, wait):
    wait_for(lambda: worker.get("/healthz")[0], "the worker to listen")
    seconds, unhealthy = [], 0
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(wait)
        while not waiting.done():
            for path in ("/healthz", "/readyz"):
                started = time.perf_counter()
                status, _ = worker.get(path)
                seconds.append(time.perf_counter() - started)
                unhealthy += path == "/healthz" and status != 200
            time.sleep(0.05)
        waiting.result()
    print(
        f"{name}: {len(seconds):,} probes, median {statistics.median(seconds) * 1000:.0f} ms, "
        f"slowest {max(seconds) * 1000:.0f} ms, {unhealthy} unhealthy",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    file = parser.parse_args().file
    with (
        running_broker() as broker,
        tempfile.TemporaryDirectory() as folder,
        Deployment(broker, folder) as deployment,
    ):
        deployment.command("publish", file).check_returncode()
        worker = deployment.start_worker(fresh=True)
        probe_during("backlog", worker, lambda: worker.wait_until_ready() and deployment.drain())
        worker.stop()
        worker = deployment.start_worker(fresh=True, disk="empty")
        probe_during("recovery", worker, worker.wait_until_ready)


if __name__ == "__main__":
    main()
