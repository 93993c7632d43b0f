"""A view of bounded size that can say what has changed since a page last asked."""

import secrets
import threading
from collections import OrderedDict, deque
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any

from msgspec import Struct

from newsloom.messages import ArticleRetracted, EventClosed, Message, TopicClosed, TopicMessage, subject
from newsloom.pages.cards import EventCard, TopicCard, event_card, topic_card
from newsloom.view import Cluster, View

# A page that has missed more removals than this is sent everything again.
_REMEMBERED_REMOVALS = 20_000


class Changes(Struct):
    """If `complete`, these cards replace all that the page has. It asks next time with `cursor`."""

    cursor: str
    complete: bool
    events: list[EventCard]
    topics: list[TopicCard]
    gone: list[str]


@dataclass(slots=True)
class _Entry:
    version: int = 0
    size: int = 0
    former_ids: tuple[str, ...] = ()
    retracted: tuple[str, ...] = ()


@dataclass(slots=True)
class _Shelf:
    """The events or the topics. `entries` is in order of their last change, `active` of their last news."""

    clusters: Mapping[str, Cluster[Any, Any]]
    entries: OrderedDict[str, _Entry] = field(default_factory=OrderedDict)
    active: OrderedDict[str, None] = field(default_factory=OrderedDict)
    size: int = 0

    def changed_after(self, version: int) -> Iterable[tuple[str, _Entry]]:
        return takewhile(lambda item: item[1].version > version, reversed(self.entries.items()))


class Board:
    """Safe to share between threads.

    Past `max_articles` it forgets the events that have gone longest without news, and topics likewise,
    counting their events. Closing is no news: it comes long after the last article.
    """

    def __init__(self, max_articles: int | None = None) -> None:
        self.view = View()
        self._max_articles = max_articles
        self._events = _Shelf(self.view.events)
        self._topics = _Shelf(self.view.topics)
        self._removals: deque[tuple[int, str]] = deque(maxlen=_REMEMBERED_REMOVALS)
        self._version = 0
        self._run = secrets.token_hex(4)
        self._lock = threading.Lock()

    def apply(self, messages: Iterable[Message]) -> None:
        with self._lock:
            for message in messages:
                self._version += 1
                self._apply(self._topics if isinstance(message, TopicMessage) else self._events, message)

    def changes(self, cursor: str = "") -> Changes:
        """What changed after `cursor`, or everything if that is empty, too old or from another board."""
        with self._lock:
            since = self._version_at(cursor)
            removals = takewhile(lambda removal: removal[0] > since, reversed(self._removals))
            gone = [cluster_id for _, cluster_id in removals]
            events = []
            for event_id, entry in self._events.changed_after(since):
                if card := event_card(self.view.events[event_id], entry.former_ids, entry.retracted):
                    events.append(card)
                else:
                    gone.append(event_id)
            topics = [
                topic_card(self.view.topics[topic_id], entry.former_ids)
                for topic_id, entry in self._topics.changed_after(since)
            ]
            return Changes(f"{self._run}.{self._version}", not since, events, topics, gone if since else [])

    def _version_at(self, cursor: str) -> int:
        run, _, version = cursor.partition(".")
        if run != self._run or not version.isdecimal() or float(version) > self._version:
            return 0
        missed_some = len(self._removals) == self._removals.maxlen and self._removals[0][0] > int(version)
        return 0 if missed_some else int(version)

    def _apply(self, shelf: _Shelf, message: Message) -> None:
        cluster_id = subject(message)
        if isinstance(message, ArticleRetracted):
            self._note_retraction(message)
        is_news = not isinstance(message, EventClosed | TopicClosed | ArticleRetracted)
        if self._max_articles and not is_news and cluster_id not in shelf.entries:
            return
        self.view.apply(message)
        cluster = shelf.clusters.get(cluster_id)
        if cluster is None:
            self._forget(shelf, cluster_id)
            return
        if cluster.summary is not message and not isinstance(message, ArticleRetracted):
            return
        entry = shelf.entries.get(cluster_id) or shelf.entries.setdefault(cluster_id, _Entry())
        for merged_id in getattr(message, "merged_ids", ()):
            entry.former_ids += (merged_id, *self._remove(shelf, merged_id).former_ids)
        if (parent_id := getattr(message, "split_from", "")) in shelf.entries:
            self._touch(shelf, parent_id)
        self._touch(shelf, cluster_id)
        shelf.active[cluster_id] = None
        if is_news:
            shelf.active.move_to_end(cluster_id)
        while self._max_articles and shelf.size > self._max_articles and len(shelf.entries) > 1:
            self._forget(shelf, next(iter(shelf.active)))

    def _note_retraction(self, message: ArticleRetracted) -> None:
        """An open event gets a new summary without the article; a closed one's has to be corrected."""
        event = self.view.events.get(message.event_id)
        if event is None or not event.closed:
            return
        entry = self._events.entries[event.id]
        some_unseen = len(event.members) + len(entry.retracted) < event.summary.article_count
        if message.article_id not in entry.retracted and (some_unseen or message.article_id in event.members):
            entry.retracted += (message.article_id,)

    def _touch(self, shelf: _Shelf, cluster_id: str) -> None:
        entry = shelf.entries[cluster_id]
        size = max(1, len(shelf.clusters[cluster_id].members))
        shelf.size += size - entry.size
        entry.size, entry.version = size, self._version
        shelf.entries.move_to_end(cluster_id)

    def _remove(self, shelf: _Shelf, cluster_id: str) -> _Entry:
        entry = shelf.entries.pop(cluster_id, None)
        if entry is None:
            return _Entry()
        shelf.size -= entry.size
        del shelf.active[cluster_id]
        self._removals.append((self._version, cluster_id))
        return entry

    def _forget(self, shelf: _Shelf, cluster_id: str) -> None:
        if cluster_id in shelf.entries:
            self.view.forget(cluster_id, *self._remove(shelf, cluster_id).former_ids)
