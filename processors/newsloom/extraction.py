"""Turns articles into envelopes: everything that can be worked out from one article alone."""

from collections import defaultdict
from collections.abc import Sequence

import msgspec
import numpy as np
from xxhash import xxh3_64_intdigest, xxh32_intdigest

from newsloom.articles import Article, Retraction
from newsloom.clustering.items import DAY, MENTION, TIME
from newsloom.compiled import Array, kernel, wide
from newsloom.dates import DateFinder, Mentions, TimeEntities, time_entities
from newsloom.engine.envelope import Entry, Envelope, Features, Withdrawal
from newsloom.epoch import EPOCH, as_milliseconds
from newsloom.settings.method import Method
from newsloom.text.headlines import bare_headline
from newsloom.text.lexicon import Lexicon
from newsloom.text.terms import SPELLED, USE, count_terms
from newsloom.text.tokens import Tokeniser, Tokens

MAX_TITLE_LENGTH = 300
_MAX_CACHED_WORDS = 1_000_000


class Analyser:
    """Reads the articles of one language."""

    def __init__(self, language: str, method: Method) -> None:
        self._method = method
        self.tokeniser = Tokeniser()
        self.lexicon = Lexicon(language, lemmas=method.profile == "paper")
        self._dates = DateFinder(language, self.tokeniser)

    def read(self, articles: Sequence[Article]) -> tuple[Tokens, Mentions, TimeEntities, Features]:
        """Each stage's result. Article `i` has texts `2 * i`, its title, and `2 * i + 1`."""
        tokens = self.tokeniser.tokenise(
            [text for article in articles for text in (_headline(article, self._method), article.text)]
        )
        self.lexicon.learn(self.tokeniser.words)
        is_paper = self._method.profile == "paper"
        counts = count_terms(tokens, self.lexicon, plain=is_paper)

        days = np.array([article.published_at.toordinal() for article in articles])
        mentions = self._dates.find(tokens, days.repeat(2))
        used = slice(None if self._method.text_dates else 0)
        entities = time_entities(mentions.text[used] // 2, mentions.first[used], mentions.last[used], days)
        times, shifts = _focus(entities.bounds, entities.first, entities.last, entities.count, days)
        if is_paper:
            moments = (days - EPOCH.toordinal()) * DAY
        else:
            moments = np.array([article.published_at.timestamp() for article in articles], np.int64)
        sources = [xxh32_intdigest((a.source or "").encode(errors="replace")) | 1 for a in articles]

        features = Features(
            moments.tobytes(),
            shifts.astype(np.int32).tobytes(),
            np.array(sources, np.uint32).tobytes(),
            counts.bounds.tobytes(),
            counts.uses.tobytes(),
            counts.vocabulary.tobytes(),
            counts.spellings,
            counts.passage_bounds.tobytes(),
            counts.passages.tobytes(),
            entities.bounds.astype(np.int64).tobytes(),
            times.tobytes(),
        )
        return tokens, mentions, entities, features


class Extractor:
    """An article's features do not depend on what came before it: only bounded caches are kept."""

    def __init__(self, method: Method) -> None:
        self._method = method
        self._analysers: dict[str, Analyser] = {}

    def analyser(self, language: str) -> Analyser:
        if sum(len(analyser.tokeniser.words) for analyser in self._analysers.values()) > _MAX_CACHED_WORDS:
            self._analysers.clear()
        if language not in self._analysers:
            self._analysers[language] = Analyser(language, self._method)
        return self._analysers[language]

    def extract(self, items: Sequence[Article | Retraction]) -> Envelope:
        entries: list[Entry | Withdrawal] = []
        by_language: dict[str, list[Article]] = defaultdict(list)
        for item in items:
            if isinstance(item, Retraction):
                entries.append(Withdrawal(item.id, item.stream, as_milliseconds(item.at)))
            else:
                articles = by_language[item.language]
                entries.append(_entry(item, len(articles)))
                articles.append(item)
        features = {
            language: self.analyser(language).read(articles)[-1] for language, articles in by_language.items()
        }
        if self._method.profile == "paper":
            for entry in entries:
                if isinstance(entry, Entry):
                    entry.fingerprint = _vector_fingerprint(features[entry.language], entry.row)
        return Envelope(entries, features)


def _headline(article: Article, method: Method) -> str:
    return article.title if method.profile == "paper" else bare_headline(article.title, article.source)


def _entry(article: Article, row: int) -> Entry:
    published_at = as_milliseconds(article.published_at)
    metadata = msgspec.json.encode(article.metadata) if article.metadata else None
    # The source plays no part, so that every exact copy has the fingerprint of its original.
    headline = bare_headline(article.title, None)
    fingerprint = xxh3_64_intdigest(f"{headline}\0{article.text}".encode(errors="replace"))
    # An assumed date differs each time that a version is sent, and a link may gain tracking parameters.
    details = (
        article.title.encode(errors="replace"),
        article.source,
        None if article.date_assumed else published_at,
        metadata,
    )
    return Entry(
        article.id,
        article.stream,
        article.language,
        row,
        article.title[:MAX_TITLE_LENGTH] or " ".join(article.text[:120].split()),
        article.url,
        article.source,
        published_at,
        article.date_assumed,
        as_milliseconds(article.updated_at) if article.updated_at else None,
        metadata,
        xxh3_64_intdigest(msgspec.msgpack.encode(details), fingerprint),
        fingerprint,
        article.origin,
    )


def _vector_fingerprint(features: Features, row: int) -> int:
    """Equal for articles that the paper's measures cannot tell apart."""
    start, end = np.frombuffer(features.use_bounds, np.int64)[row : row + 2]
    if start == end:
        return 0
    uses = np.frombuffer(features.uses, USE)[start:end]
    keys = np.frombuffer(features.vocabulary, SPELLED)["key"][uses["spelled"]]
    terms = np.sort(keys.astype(np.uint64) << 32 | uses["count"])
    first, last = np.frombuffer(features.time_bounds, np.int64)[row : row + 2] * TIME.itemsize
    return xxh3_64_intdigest(
        terms.tobytes() + features.times[first:last] + features.moments[8 * row : 8 * row + 8]
    )


@kernel
def _focus(bounds: Array, first: Array, last: Array, count: Array, days: Array) -> tuple[Array, Array]:
    """Marks the paper's FR: the most mentioned entities, and of those the nearest to publication.

    Also returns the seconds from each publication day to the middle of its first such entity.
    """
    times, shifts = np.empty(len(first), TIME), np.zeros(len(days), np.int64)
    for article, day in enumerate(days):
        best = (0, 0)
        for at in range(bounds[article], bounds[article + 1]):
            rank = (wide(count[at]), -max(0, first[at] - day, day - last[at]))
            if rank > best:
                best, shifts[article] = rank, (first[at] + last[at] - 2 * day) * DAY // 2
        for at in range(bounds[article], bounds[article + 1]):
            time = times[at]
            time["first"], time["last"], time["count"] = first[at], last[at], count[at] * MENTION
            time["focal"] = (wide(count[at]), -max(0, first[at] - day, day - last[at])) == best
    return times, shifts
