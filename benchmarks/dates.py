"""Scores the date finder on TimeML corpora, and times it.

    python benchmarks/dates.py DATA_FOLDER

It reads DATA_FOLDER/time/timeml-*.jsonl.gz; docs/dates.md describes the files and the score.
"""

import argparse
import gzip
import json
import time
from collections import Counter
from datetime import date
from pathlib import Path

import numpy as np

from newsloom.dates import DateFinder
from newsloom.dates.entities import MAX_DAYS_AWAY
from newsloom.text.tokens import Tokeniser

TIMED_RUNS = 5


def ordinal(day):
    return date.fromisoformat(day[:10]).toordinal()


def read(documents):
    """The mentions, and the CPU seconds of two passes: with every word new, then with every word known."""
    texts = [document["text"] for document in documents]
    published = np.array([ordinal(document["published_at"]) for document in documents])
    tokeniser = Tokeniser()
    finder = DateFinder(documents[0]["language"], tokeniser)
    seconds = []
    for _ in range(2):
        began = time.process_time()
        found = finder.find(tokeniser.tokenise(texts), published)
        seconds.append(time.process_time() - began)
    return found, seconds


def found_days(documents, found):
    """For each document, the single days found near publication: (day, whether the corpus left it open)."""
    days = [[] for _ in documents]
    encoded = [document["text"].encode(errors="replace") for document in documents]
    starts = np.cumsum([0, *map(len, encoded)])
    for text, first, last, start, end in zip(*(column.tolist() for column in found), strict=True):
        document = documents[text]
        if first == last and abs(first - ordinal(document["published_at"])) <= MAX_DAYS_AWAY:
            left, right = (len(encoded[text][: at - starts[text]].decode()) for at in (start, end))
            # TempEval-2 gives some expressions a function's id, such as TF17, in place of a date.
            is_open = any(
                (timex["value"] or "").startswith("TF") and timex["start"] < right and left < timex["end"]
                for timex in document["timexes"]
            )
            days[text].append((first, is_open))
    return days


def scores(documents, days, *, skip_open=False):
    """Micro precision, recall and F1 between the gold days and the found ones, as multisets per document."""
    agreed = found_count = gold_count = 0
    for document, mentioned in zip(documents, days, strict=True):
        gold = Counter(map(ordinal, document["days"]))
        found = Counter(day for day, is_open in mentioned if not (skip_open and is_open))
        agreed += (gold & found).total()
        found_count += found.total()
        gold_count += gold.total()
    return (
        agreed / max(found_count, 1),
        agreed / max(gold_count, 1),
        2 * agreed / max(found_count + gold_count, 1),
    )


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    folder = parser.parse_args().data / "time"
    paths = sorted(folder.glob("timeml-*.jsonl.gz"))
    if not paths:
        parser.error(f"no timeml-*.jsonl.gz in {folder}")
    columns = (
        "documents",
        "precision",
        "recall",
        "F1",
        "undated",
        "F1 dated",
        "cold doc/s",
        "warm doc/s",
    )
    print(f"{'set':10}" + "".join(f"{column:>12}" for column in columns))
    total_documents, total_seconds = 0, np.zeros(2)
    for path in paths:
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            documents = [json.loads(line) for line in lines]
        days = found_days(documents, read(documents)[0])  # also loads the kernels
        seconds = np.median([read(documents)[1] for _ in range(TIMED_RUNS)], axis=0)
        undated = sum(is_open for mentioned in days for _, is_open in mentioned)
        print(
            f"{path.name.split('.')[0]:10}{len(documents):12}"
            + "".join(f"{figure:12.3f}" for figure in scores(documents, days))
            + f"{undated:12}{scores(documents, days, skip_open=True)[2]:12.3f}"
            + "".join(f"{rate:12,.0f}" for rate in len(documents) / seconds)
        )
        total_documents += len(documents)
        total_seconds += seconds
    cold, warm = total_documents / total_seconds
    print(
        f"Documents per CPU-second, tokenising included: {cold:,.0f} cold, {warm:,.0f} with the words known"
    )


if __name__ == "__main__":
    main()
