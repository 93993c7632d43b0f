"""Turns a stream's changes into messages."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import msgspec
import numpy as np

from newsloom.clustering.explanation import neighbours
from newsloom.clustering.similarity import FULL_SCORE
from newsloom.engine.cards import Card, event_card, outline, topic_card
from newsloom.engine.events import Events
from newsloom.engine.layer import changed_serials
from newsloom.engine.lifecycle import Change, Group
from newsloom.engine.names import Names
from newsloom.engine.topics import Topics, anchors_of
from newsloom.engine.wording import EVENT_TYPES, TOPIC_TYPES, as_datetime, summary_fields, tell
from newsloom.messages import ArticleRef, EventRef, Message, Neighbour, WeightedTerm

_TOPIC_TERMS = 20
_MAX_CACHED_CARDS = 100_000


class Narrator:
    """Call it right after the changes were made, and before closing what they close."""

    def __init__(
        self, events: Events, topics: Topics, names: Names, language: str, stream: str | None
    ) -> None:
        self._events, self._topics, self._names = events, topics, names
        self._stream_fields = {"language": language, "stream": stream}
        self._cards: dict[int, Card] = {}

    def event_messages(self, changes: Sequence[Change[str]]) -> list[Message]:
        serials = changed_serials(changes)
        for serial in serials:
            self._cards.pop(serial, None)
        cards = self.event_cards(serials)
        fields = {
            serial: summary_fields(cards.get(serial))
            | self._stream_fields
            | {"event_id": self._names.event(serial)}
            for serial in set(serials)
        }
        reference = self._article_references(changes).__getitem__
        return [
            message
            for change in changes
            for message in tell(change, EVENT_TYPES, fields.__getitem__, self._names.event, str, reference)
        ]

    def event_cards(self, serials: Iterable[int]) -> dict[int, Card]:
        """The cards of those that are open, or closed and still in a topic's graph."""
        if len(self._cards) > _MAX_CACHED_CARDS:
            self._cards.clear()
        layer, families = self._events.layer, self._events.holdings.families
        cards, missing = {}, []
        for serial in set(serials):
            if card := self._topics.closed_events.get(serial) or self._cards.get(serial):
                cards[serial] = card
            elif event := layer.lifecycle.groups.get(serial):
                missing.append(event)
        if missing:
            anchors = anchors_of(missing)
            shapes = outline(layer.hierarchy, anchors, self._topics.representatives(anchors))
            for event, shape in zip(missing, shapes, strict=True):
                cards[event.serial] = self._cards[event.serial] = event_card(
                    shape, [families[key] for key in shape.keys]
                )
        return cards

    def take_cards(self, serials: Sequence[int]) -> dict[int, Card]:
        """For events that are closing."""
        cards = self.event_cards(serials)
        for serial in serials:
            self._cards.pop(serial, None)
        return cards

    def _article_references(self, changes: Sequence[Change[str]]) -> dict[str, ArticleRef]:
        holdings, hierarchy = self._events.holdings, self._events.layer.hierarchy
        groups: dict[Group[str], int] = {}
        listed, queries = [], []
        for change in changes:
            for article_id in (*change.added, *change.revised):
                held = holdings.by_id[article_id]
                listed.append(held)
                queries.append(
                    (groups.setdefault(change.group, len(groups)), held.family, held.vector is not None)
                )
        if not listed:
            return {}
        table = np.array(queries, np.int64)
        table[:, 1] = hierarchy.base.slots(table[:, 1].copy())
        found = neighbours(
            hierarchy.base.items, hierarchy.base.measure, *hierarchy.leaves(anchors_of(groups)), table
        )

        references = {}
        for held, (key, score, *ranks) in zip(listed, found.tolist(), strict=True):
            entry, original, nearest = held.entry, holdings.families[held.family][0], None
            if key:
                words = original.spellings.decode().split("\n")
                shared = [words[rank] for rank in ranks if rank >= 0]
                nearest = Neighbour(holdings.families[key][0].entry.id, round(score / FULL_SCORE, 3), shared)
            references[entry.id] = ArticleRef(
                entry.id,
                entry.title,
                entry.url,
                entry.source,
                as_datetime(entry.published_at),
                None if original is held else original.entry.id,
                nearest,
                msgspec.json.decode(entry.metadata) if entry.metadata else None,
            )
        return references

    def topic_messages(self, changes: Sequence[Change[int]]) -> list[Message]:
        if not changes:
            return []
        layer, names = self._topics.layer, self._names
        serials = set(changed_serials(changes))
        topics = [layer.lifecycle.groups[serial] for serial in serials if serial in layer.lifecycle.groups]
        cards = self.event_cards(serial for topic in topics for serial in topic.members)
        anchors = anchors_of(topics)
        representatives = layer.hierarchy.representatives(anchors)

        fields: dict[int, dict[str, Any]] = {
            serial: summary_fields(None) | {"event_count": 0, "terms": []}
            for serial in serials - layer.lifecycle.groups.keys()
        }
        shapes = outline(layer.hierarchy, anchors, representatives)
        weights = representatives.terms["weight"].tolist()
        runs = representatives.records[["squares", "term_start", "term_count"]].tolist()
        for topic, shape, (squares, start, count) in zip(topics, shapes, runs, strict=True):
            card = topic_card(shape, [cards[serial] for serial in shape.keys])
            spelled = zip(card.spellings.decode().split("\n"), weights[start : start + count], strict=False)
            unit = 1000 / math.sqrt(squares or 1)
            terms = [WeightedTerm(word, round(weight * unit) / 1000) for word, weight in spelled if word]
            fields[topic.serial] = summary_fields(card) | {
                "event_count": len(topic.members),
                "terms": terms[:_TOPIC_TERMS],
            }
        for serial, topic_fields in fields.items():
            topic_fields.update(self._stream_fields, topic_id=names.topic(serial))

        def reference(serial: int) -> EventRef:
            return EventRef(names.event(serial), cards[serial].headline.title)

        return [
            message
            for change in changes
            for message in tell(change, TOPIC_TYPES, fields.__getitem__, names.topic, names.event, reference)
        ]
