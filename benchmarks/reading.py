"""Scores language detection on articles whose language is known, and times the reader.

    python benchmarks/reading.py DATA_FOLDER

It reads the first 5,000 articles of each DATA_FOLDER/*/*.jsonl.* file, and times the largest file's.
"""

import argparse
import tempfile
import time
from collections import Counter, defaultdict, deque
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path

from newsloom.articles import Article
from newsloom.readers import Reader, encode_record
from newsloom.settings.input import Input
from newsloom.text.languages import detect_language

PER_FILE = 5000
TIMED_RUNS = 15


def articles(path):
    items = Reader(Input()).files([str(path)])
    return [item for item in islice(items, PER_FILE) if isinstance(item, Article)]


def score_detection(name, cases):
    found = defaultdict(Counter)
    began = time.process_time()
    for language, title, text in cases:
        found[language][detect_language(title, text)] += 1
    print(f"{name}: {(time.process_time() - began) / len(cases) * 1e6:.0f} µs of CPU each")
    for language, counts in sorted(found.items(), key=lambda entry: -entry[1].total()):
        total = counts.total()
        right = counts.pop(language, 0)
        print(f"  {language}: {right / total:.1%} of {total}; else {dict(counts.most_common(3))}")


def time_reading(sample):
    reader, now = Reader(Input()), datetime.now(UTC)
    records = [encode_record(article).replace(b',"plain_text":true', b"") for article in sample]
    with tempfile.NamedTemporaryFile(suffix=".jsonl") as file:
        file.write(b"\n".join(records))
        file.flush()
        ways = {
            "file": lambda: reader.files([file.name]),
            "payload": lambda: (reader.payload(record, None, received=now, origin="") for record in records),
        }
        for name, items in ways.items():
            seconds = []
            for _ in range(TIMED_RUNS):
                began = time.process_time()
                deque(items(), maxlen=0)
                seconds.append(time.process_time() - began)
            print(
                f"{name}: {min(seconds) / len(records) * 1e6:.1f} µs of CPU an article, best of {TIMED_RUNS}"
            )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, metavar="DATA_FOLDER")
    paths = sorted(parser.parse_args().data.glob("*/*.jsonl.*"), key=lambda path: path.stat().st_size)
    if not paths:
        parser.error("no */*.jsonl.* files in that folder")
    sets = [articles(path) for path in paths]
    time_reading(sets[-1])
    everything = [article for articles_of_set in sets for article in articles_of_set]
    score_detection("titles", [(item.language, item.title, "") for item in everything if item.title])
    score_detection("whole articles", [(item.language, item.title, item.text) for item in everything])


if __name__ == "__main__":
    main()
