"""newsloom and its peers side by side, as whole processes, on the two standard loads.

pip install ".[peers]"
python -m benchmarks.speed DATA_FOLDER
"""

import argparse
import sys
import tempfile
from pathlib import Path

from benchmarks import loads
from benchmarks.measuring import NEWSLOOM, measure, median, print_row

PEERS = [sys.executable, "-m", "benchmarks.peers"]


def compare(name, articles, count, peer, runs, scratch):
    commands = {
        peer: [*PEERS, peer, articles, scratch / "out"],
        "newsloom": [*NEWSLOOM, "run", articles, "--assignments", scratch / "out"],
    }
    rounds = [[measure(*command) for command in commands.values()] for _ in range(runs)]
    costs = [*map(median, zip(*rounds, strict=True))]
    for program, cost in zip(commands, costs, strict=True):
        figures = (f"{cost.seconds:.1f}", f"{cost.cpu_seconds:.1f}", f"{cost.gigabytes:.2f}")
        print_row(
            name, program, f"{count / cost.seconds:,.0f}", *figures, f"{costs[0].seconds / cost.seconds:.1f}×"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--runs", type=int, default=3, help="take the median of this many, taking turns")
    parser.add_argument("--sample", type=int, default=2000, help="articles for TextClust")
    arguments = parser.parse_args()
    measure(*NEWSLOOM, "run", "--example")  # compiles the kernels, if need be
    with tempfile.TemporaryDirectory() as folder:
        scratch, articles = Path(folder), list(loads.business_articles(arguments.data))
        print_row("Load", "Program", "Articles a second", "Seconds", "CPU seconds", "GB", "Speed")
        print_row(*["---"] * 7)
        for name, load, peer, runs in [
            ("sparse", articles, "single-pass", arguments.runs),
            ("dense", list(loads.redated(articles)), "single-pass", arguments.runs),
            (f"first {arguments.sample:,}", articles[: arguments.sample], "textclust", 1),
        ]:
            compare(name, loads.write(scratch / "articles.jsonl", load), len(load), peer, runs, scratch)


if __name__ == "__main__":
    main()
