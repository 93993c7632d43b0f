"""The long chaos run: python -m benchmarks.chaos [--faults 200] [--seed 1] [--replicated]"""

import argparse
import random
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

from tests.kafka import Broker
from tests.kafka_cluster import Cluster
from tests.streaming.chaos import FAULTS, NODE_FAULTS, Chaos


def schedule(faults, seed, minutes):
    """Shuffled rounds, each with every fault once."""
    chance = random.Random(seed)
    deadline = time.monotonic() + 60 * minutes
    while True:
        for fault in chance.sample(faults, len(faults)):
            if time.monotonic() > deadline:
                return
            yield fault


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--minutes", type=float, default=float("inf"), help="inject no fault after this long")
    parser.add_argument("--folder", type=Path, help="a new folder in which to keep the logs and data")
    parser.add_argument("--replicated", action="store_true", help="use three brokers, and fail each in turn")
    arguments = parser.parse_args()
    kafka, faults = (Cluster, FAULTS + NODE_FAULTS) if arguments.replicated else (Broker, FAULTS)
    with tempfile.TemporaryDirectory(prefix="newsloom-chaos-") as temporary:
        folder = arguments.folder or Path(temporary)
        with kafka(folder / "kafka") as broker:
            chaos = Chaos(broker, folder, arguments.seed)
            result = chaos.run(
                islice(schedule(faults, arguments.seed, arguments.minutes), arguments.faults),
                lambda number, name, detail: print(number, name, detail or "", file=sys.stderr),
            )
    print(f"faults: {chaos.injected.total()} {dict(chaos.injected)}")
    print(f"workers ended: {dict(chaos.ends)}")
    print(f"input records: {result.inputs}, and {chaos.traffic.aborted} in aborted transactions")
    print(f"outcomes: {dict(result.outcomes)}; dead letters: {result.dead_letters}")
    print(f"steps: {result.steps}; messages: {result.messages}")
    print("\n".join(result.problems) or "nothing lost, repeated, reordered or contradictory")
    return bool(result.problems)


if __name__ == "__main__":
    sys.exit(main())
