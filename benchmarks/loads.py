"""The loads that the benchmarks run, made from DATA_FOLDER/streams/business-en.jsonl.xz.

To write one to a file: python -m benchmarks.loads DATA_FOLDER {sparse,dense,million} FILE
"""

import argparse
import lzma
import random
import re
from datetime import UTC, datetime, timedelta
from itertools import islice
from pathlib import Path

import msgspec

START = datetime(2013, 1, 1, tzinfo=UTC)
SPACING = timedelta(seconds=8.64)
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{3,}")


def business_articles(data, count=100_000):
    with lzma.open(data / "streams" / "business-en.jsonl.xz") as lines:
        yield from map(msgspec.json.decode, islice(lines, count))


def redated(articles, spacing=SPACING):
    for number, article in enumerate(articles):
        yield article | {"published_at": (START + number * spacing).isoformat()}


def editions(articles, count):
    """`count` distinct articles: the real ones again and again, each time with other names and fewer words.

    An edition after the first adds two letters of its own to every word that an article capitalises inside
    a sentence, and drops a random fifth of the body's words. Its stories have the shape of the real ones.
    """
    rng = random.Random(0)
    for number in range(count):
        edition, position = divmod(number, len(articles))
        article = articles[position]
        if edition:
            suffix, names = "x" + "bcdfghjkmnpqrtvwz"[edition], set(_NAME.findall(article["text"]))
            title, text = (
                " ".join([word + suffix if word in names else word for word in words])
                for words in (
                    article["title"].split(),
                    [word for word in article["text"].split() if rng.random() > 0.2],
                )
            )
            article = article | {"id": f"{edition}/{article['id']}", "title": title, "text": text}
        yield article


def rewrites(articles, count):
    """One story: the first article less a random two fifths of its words, plus 30 of another's."""
    rng, story = random.Random(0), articles[0]
    for number in range(count):
        words = [word for word in story["text"].split() if rng.random() > 0.4]
        text = " ".join([*words, *rng.choice(articles)["text"].split()[:30]])
        yield story | {"id": f"story/{number}", "text": text, "source": f"source{number % 500}"}


def write(path, articles):
    with path.open("wb") as file:
        for article in articles:
            file.write(msgspec.json.encode(article) + b"\n")
    return path


def main():
    # The first two go on past 100,000, so that some articles are left for timing a live feed.
    loads = {
        "sparse": lambda data: business_articles(data, None),
        "dense": lambda data: redated(business_articles(data, None)),
        "million": lambda data: redated(editions(list(business_articles(data)), 1_000_000)),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("load", choices=loads)
    parser.add_argument("file", type=Path)
    arguments = parser.parse_args()
    write(arguments.file, loads[arguments.load](arguments.data))


if __name__ == "__main__":
    main()
