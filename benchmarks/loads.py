"""The loads that the benchmarks run, made from DATA_FOLDER/streams/business-en.jsonl.xz."""

import lzma
import random
import re
from datetime import UTC, datetime, timedelta
from itertools import islice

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


def endless_story(rng, count):
    """Rewrites of one report: 60 of its 100 words, and 5 of each writer's own."""
    pool = ["".join(rng.choices("bdfgklmnprtvzaiou", k=8)) for _ in range(50_000)]
    for number in range(count):
        words = [*rng.sample(pool[:100], 60), *rng.sample(pool, 5)]
        fields = {"title": " ".join(words[:6]), "text": " ".join(words), "source": f"source{number % 500}"}
        yield {"id": f"story/{number}", "language": "en", **fields}


def write(path, articles):
    with path.open("wb") as file:
        for article in articles:
            file.write(msgspec.json.encode(article) + b"\n")
    return path
