"""Fills numba's cache by doing, for each profile, every kind of work that a worker does."""

import json
from datetime import UTC, datetime, timedelta

from newsloom.cli.files import EXAMPLE
from newsloom.engine.engine import Engine
from newsloom.engine.envelope import decode_input, encode_input
from newsloom.engine.rows import StoredRows
from newsloom.engine.steps import Tick
from newsloom.extraction import Extractor
from newsloom.readers import Reader
from newsloom.settings import Settings
from newsloom.settings.method import PROFILES

# Enough new words that each table of them has to grow.
_EDITIONS, _NEW_WORDS = 12, 150
_DIGITS_AS_LETTERS = str.maketrans("0123456789", "bakodumise")


def compile_kernels() -> None:
    for method in PROFILES.values():
        settings = Settings(method=method)
        reader, extractor = Reader(settings.input), Extractor(method)
        engine = Engine(method, settings.retention, durable=True)
        rows = {}
        for records in _batches():
            items = [reader.record(record, received=datetime.now(UTC)) for record in records]
            for step_input in (decode_input(encode_input(extractor.extract(items))), Tick()):
                rows |= engine.step(step_input).rows
        stored = StoredRows((key, value) for key, value in rows.items() if value is not None)
        Engine(method, settings.retention, rows=stored, durable=True).step(Tick(end_of_input=True))


def _batches():
    """The example, its reprints, revisions and retractions, and later editions with other words."""
    example = [record for record in map(json.loads, EXAMPLE.read_bytes().splitlines()) if "text" in record]
    yield example[::2]
    yield example[1::2]
    yield [article | {"id": f"reprint-{article['id']}", "source": "another"} for article in example]
    yield [article | {"title": f"Revised: {article['title']}"} for article in example[::3]]
    yield [{"id": article["id"], "status": "retracted"} for article in example[1::3]]
    for edition in range(1, _EDITIONS):
        yield [_later(article, edition, edition * len(example) + n) for n, article in enumerate(example)]


def _later(article, edition, serial):
    published = datetime.fromisoformat(article["published_at"]) + timedelta(days=20 * edition)
    words = " ".join(map(str, range(serial * _NEW_WORDS, (serial + 1) * _NEW_WORDS)))
    return article | {
        "id": f"later-{serial}",
        "published_at": published.isoformat(),
        "text": f"{article['text']} {words.translate(_DIGITS_AS_LETTERS)}",
    }


if __name__ == "__main__":
    compile_kernels()
