"""Every way in that needs no broker, on a small input and a large one.

    python -m benchmarks.interfaces DATA_FOLDER [WORD...]

With words, only the rows whose names hold one of them.
"""

import argparse
import csv
import gzip
import json
import lzma
import shutil
import sys
import tempfile
from pathlib import Path
from xml.sax.saxutils import escape

from benchmarks import loads
from benchmarks.measuring import NEWSLOOM, measure, print_row

API = """
import json, sys, newsloom
clusterer, size = newsloom.Clusterer(), int(sys.argv[2])
articles = [*map(json.loads, open(sys.argv[1]))]
for first in range(0, len(articles), size):
    clusterer.feed(articles[first : first + size])
clusterer.finish()
"""


def read(path):
    with (gzip if path.suffix == ".gz" else lzma).open(path) as lines:
        return [*map(json.loads, lines)]


def write_csv(path, articles):
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, articles[0])
        writer.writeheader()
        writer.writerows(articles)


def write_rss(path, articles):
    items = [
        f"<item><guid>{escape(a['id'])}</guid><title>{escape(a['title'])}</title><pubDate>{a['published_at']}</pubDate>"
        f"<description>{escape('<p>' + escape(a['text']) + '</p>')}</description></item>"
        for a in articles
    ]
    text = f"<rss><channel><language>en</language>{''.join(items)}</channel></rss>"
    path.write_text(text.translate(dict.fromkeys(set(range(32)) - {10})))


def write_array(path, articles):
    path.write_text(json.dumps(articles))


def rows(data, scratch):
    """Name, articles, how to write them, and the command."""
    wire, source, out = read(data / "streams/wire-1987-en.jsonl.xz"), scratch / "in", scratch / "out"
    run, jsonl = [*NEWSLOOM, "run", source], loads.write
    yield "run --assignments", wire, jsonl, [*run, "--assignments", out]
    yield "run --messages", wire, jsonl, [*run, "--messages", out]
    yield "run --messages --state", wire, jsonl, [*run, "--messages", out, "--state", scratch / "state"]
    yield "run --profile paper", wire, jsonl, [*run, "--profile", "paper"]
    yield "inspect", wire, jsonl, [*NEWSLOOM, "inspect", source]
    yield "API, one at a time", wire, jsonl, [sys.executable, "-c", API, source, 1]
    yield "API, 1,000 at a time", wire, jsonl, [sys.executable, "-c", API, source, 1000]
    for name, writer in (("CSV", write_csv), ("RSS with HTML", write_rss), ("a JSON array", write_array)):
        yield f"run on {name}", wire, writer, run
    yield "run, language detected", [article | {"language": None} for article in wire], jsonl, run
    yield "run in Spanish", read(data / "streams/press-2015-es.jsonl.xz"), jsonl, run
    yield "run in Croatian", read(data / "streams/rijeka-hr.jsonl.xz"), jsonl, run
    yield "run in Vietnamese", read(data / "events/portals-vi.jsonl.gz"), jsonl, run
    labelled = read(data / "events/shootings-en.jsonl.gz")
    yield "evaluate", labelled, jsonl, [*NEWSLOOM, "evaluate", source]
    yield "tune", labelled, jsonl, [*NEWSLOOM, "tune", source, "--output", scratch / "tuned.toml"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("words", nargs="*")
    arguments = parser.parse_args()
    measure(*NEWSLOOM, "run", "--example", "--messages", "/dev/null")  # compiles the kernels, if need be
    for command in (["--help"], ["run", "--example"], ["run", "--example", "--messages", "/dev/null"]):
        seconds = sorted(measure(*NEWSLOOM, *command).seconds for _ in range(3))[1]
        print(f"newsloom {' '.join(command)}: {seconds:.2f} s")
    print_row("Interface", "Seconds for 100", "Articles", "Seconds", "Articles a second")
    print_row(*["---"] * 5)
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        for name, articles, write, command in rows(arguments.data, scratch):
            if arguments.words and not any(word in name for word in arguments.words):
                continue
            seconds = []
            for part in (articles[:100], articles):
                shutil.rmtree(scratch / "state", ignore_errors=True)
                write(scratch / "in", part)
                seconds.append(measure(*command).seconds)
            rate = len(articles) / seconds[1]
            print_row(name, f"{seconds[0]:.1f}", f"{len(articles):,}", f"{seconds[1]:.1f}", f"{rate:,.0f}")


if __name__ == "__main__":
    main()
