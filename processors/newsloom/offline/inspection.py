"""What the engine would make of each article, for a person to read."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import pairwise

import numpy as np
from msgspec import Struct

from newsloom.articles import Article
from newsloom.clustering.items import Items
from newsloom.engine.weighting import Weigher
from newsloom.extraction import Extractor
from newsloom.settings.method import Method


class Mention(Struct):
    text: str
    first: date
    last: date


class TimeEntity(Struct):
    first: date
    last: date
    count: int


class Inspection(Struct):
    """`terms` is the article's vector, of length 1, as if it were the next original of its stream."""

    article_id: str
    language: str
    title: str
    published_at: str
    terms: dict[str, float]
    mentions: list[Mention]
    time_entities: list[TimeEntity]


class Inspector:
    def __init__(self, method: Method) -> None:
        self._extractor = Extractor(method)
        self._weighers: dict[tuple[str, str | None], Weigher] = defaultdict(lambda: Weigher(method))

    def inspect(self, articles: Sequence[Article]) -> list[Inspection]:
        streams: dict[tuple[str, str | None], dict[int, Article]] = defaultdict(dict)
        for position, article in enumerate(articles):
            streams[article.language, article.stream][position] = article
        found: dict[int, Inspection] = {}
        for stream, members in streams.items():
            found.update(zip(members, self._inspect_stream(stream, list(members.values())), strict=True))
        return [found[position] for position in range(len(articles))]

    def _inspect_stream(
        self, stream: tuple[str, str | None], articles: list[Article]
    ) -> Iterator[Inspection]:
        analyser, weigher, rows = (
            self._extractor.analyser(stream[0]),
            self._weighers[stream],
            np.arange(len(articles)),
        )
        tokens, mentions, entities, features = analyser.read(articles)
        items = weigher.weigh(features, rows, rows + 1, rows >= 0, rows < 0)[0]
        weigher.save(None)

        found: list[list[Mention]] = [[] for _ in articles]
        for text, first, last, start, end in zip(*(column.tolist() for column in mentions), strict=True):
            found[text // 2].append(
                Mention(tokens.utf8[start:end].decode(), *map(date.fromordinal, (first, last)))
            )
        kept = [
            TimeEntity(date.fromordinal(first), date.fromordinal(last), count)
            for first, last, count in zip(*(column.tolist() for column in entities[1:]), strict=True)
        ]
        vectors = _vectors(items, analyser.lexicon.names)
        for article, terms, own, (start, end) in zip(
            articles, vectors, found, pairwise(entities.bounds), strict=True
        ):
            published_at = article.published_at.isoformat()
            yield Inspection(
                article.id, article.language, article.title, published_at, terms, own, kept[start:end]
            )


def _vectors(items: Items, names: dict[int, str]) -> Iterator[dict[str, float]]:
    for squares, start, count in items.records[["squares", "term_start", "term_count"]].tolist():
        terms = items.terms[start : start + count]
        weights = (terms["weight"] / max(1, squares) ** 0.5).round(4)
        yield dict(zip(map(names.__getitem__, terms["key"].tolist()), weights.tolist(), strict=True))
