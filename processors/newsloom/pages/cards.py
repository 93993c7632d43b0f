"""What the page is told about each event and topic. `assets/store.js` reads these."""

from collections.abc import Collection, Iterable, Sequence
from datetime import UTC, datetime

from msgspec import Struct

from newsloom.messages import ArticleRef, Period
from newsloom.view import Event, Topic


class Reason(Struct, array_like=True, gc=False):
    """Why an article is in its event. `neighbour` indexes the event's articles; None if it has left."""

    neighbour: int | None
    score: float
    shared_terms: list[str]


class ArticleCard(Struct, array_like=True, gc=False):
    """`original` indexes the event's articles. Times on all cards are epoch seconds."""

    id: str
    title: str
    url: str | None
    source: str | None
    time: int
    is_reprint: bool
    original: int | None
    reason: Reason | None


class EventCard(Struct, array_like=True, gc=False):
    """`articles` is in order of publication, and short of `article_count` if messages were missed."""

    id: str
    former_ids: Sequence[str]
    language: str
    stream: str | None
    closed: bool
    headline_id: str
    title: str
    url: str | None
    source: str | None
    article_count: int
    source_count: int
    first: int
    last: int
    occurred: Period | None
    keywords: list[str]
    articles: list[ArticleCard]


class TopicCard(Struct, array_like=True, gc=False):
    """Topics lag events, so the page takes a topic's title and counts from the events it resolves."""

    id: str
    former_ids: Sequence[str]
    closed: bool
    headline_id: str | None
    keywords: list[str]
    terms: list[tuple[str, float]]
    event_ids: list[str]


def event_card(event: Event, former_ids: Sequence[str], retracted: Collection[str]) -> EventCard | None:
    """None if nothing is left to show. `retracted` has the articles withdrawn since the last summary."""
    summary = event.summary
    members = sorted(event.members.values(), key=lambda article: _seconds(article.published_at))
    headline = summary.headline if summary.headline and summary.headline.id not in retracted else None
    lead = headline or next(iter(members), None)
    article_count = summary.article_count - len(retracted)
    if lead is None or article_count <= 0 or not (summary.first_published_at and summary.last_published_at):
        return None
    source_count, first, last = summary.source_count, summary.first_published_at, summary.last_published_at
    if retracted and len(members) == article_count:
        source_count = len({article.source for article in members if article.source})
        first, last = members[0].published_at, members[-1].published_at
    return EventCard(
        event.id,
        former_ids,
        summary.language,
        summary.stream,
        event.closed,
        lead.id,
        lead.title,
        lead.url,
        lead.source,
        article_count,
        source_count,
        _seconds(first),
        _seconds(last),
        summary.occurred,
        summary.keywords,
        _article_cards(members),
    )


def topic_card(topic: Topic, former_ids: Sequence[str]) -> TopicCard:
    summary = topic.summary
    return TopicCard(
        topic.id,
        former_ids,
        topic.closed,
        summary.headline.id if summary.headline else None,
        summary.keywords,
        [(term.term, round(term.weight, 3)) for term in summary.terms],
        list(topic.members),
    )


def _article_cards(members: list[ArticleRef]) -> list[ArticleCard]:
    positions = {article.id: position for position, article in enumerate(members)}
    reasons = _reasons(members, positions)
    return [
        ArticleCard(
            article.id,
            article.title,
            article.url,
            article.source,
            _seconds(article.published_at),
            article.reprint_of is not None,
            positions.get(article.reprint_of or ""),
            reasons.get(article.id),
        )
        for article in members
    ]


def _reasons(members: Iterable[ArticleRef], positions: dict[str, int]) -> dict[str, Reason]:
    """Each article's own nearest member or, if it has none here, the closest member that names it."""
    own: dict[str, Reason] = {}
    named: dict[str, Reason] = {}
    for position, article in enumerate(members):
        if (nearest := article.nearest) is None:
            continue
        score = round(nearest.score, 3)
        own[article.id] = Reason(positions.get(nearest.article_id), score, nearest.shared_terms)
        best = named.get(nearest.article_id)
        # A copy of an article says nothing about why that article is here.
        if article.reprint_of != nearest.article_id and (best is None or score > best.score):
            named[nearest.article_id] = Reason(position, score, nearest.shared_terms)
    return own | named | {name: reason for name, reason in own.items() if reason.neighbour is not None}


def _seconds(time: datetime) -> int:
    return int((time if time.tzinfo else time.replace(tzinfo=UTC)).timestamp())
