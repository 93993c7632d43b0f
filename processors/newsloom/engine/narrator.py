"""Turns a stream's changes into messages."""

import math
from collections import Counter, OrderedDict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

from newsloom.engine.cards import Card, event_card, outlines, topic_card
from newsloom.engine.events import Events
from newsloom.engine.layer import anchors_of, changed_serials
from newsloom.engine.lifecycle import Change, Group
from newsloom.engine.names import Names
from newsloom.engine.references import article_references
from newsloom.engine.topics import Topics
from newsloom.engine.wording import EVENT_TYPES, TOPIC_TYPES, summary_fields, tell
from newsloom.messages import EventRef, Message, WeightedTerm

_TOPIC_TERMS = 20
_MAX_CACHED_CARDS = 100_000


class Narrator:
    """Call it right after the changes were made, and before closing what they close."""

    def __init__(
        self, events: Events, topics: Topics, names: Names, language: str, stream: str | None
    ) -> None:
        self._events, self._topics, self._names = events, topics, names
        self._stream_fields = {"language": language, "stream": stream}
        self._cards: OrderedDict[int, Card] = OrderedDict()  # the least recently used first

    def event_messages(self, changes: Sequence[Change[str]]) -> list[Message]:
        serials = changed_serials(changes)
        growth = {}
        for change in changes:
            earlier = self._cards.get(change.group.serial)
            is_growth = change.kind == "updated" and not (change.revised or change.removed)
            if earlier and is_growth:
                growth[change.group.serial] = (earlier, change.added)
        for serial, count in Counter(serials).items():
            self._cards.pop(serial, None)
            if count > 1:
                growth.pop(serial, None)
        cards = self._event_cards(serials, growth)
        fields = {
            serial: summary_fields(cards.get(serial))
            | self._stream_fields
            | {"event_id": self._names.event(serial)}
            for serial in set(serials)
        }
        reference = article_references(self._events, changes).__getitem__
        return [
            message
            for change in changes
            for message in tell(change, EVENT_TYPES, fields.__getitem__, self._names.event, str, reference)
        ]

    def _event_cards(
        self, serials: Iterable[int], growth: Mapping[int, tuple[Card, Sequence[str]]]
    ) -> dict[int, Card]:
        """The cards of those that are open, or closed and still in a topic's graph.

        For an event that has only grown, `growth` has its last card and its new articles.
        """
        closed, cached, groups = self._topics.closed_events, self._cards, self._events.layer.lifecycle.groups
        cards, missing = {}, {}
        for serial in serials:
            if card := cached.get(serial):
                cards[serial] = card
                cached.move_to_end(serial)
            elif card := closed.get(serial):
                cards[serial] = card
            elif event := groups.get(serial):
                missing[serial] = event
        if missing:
            made = dict(zip(missing, self._new_cards([*missing.values()], growth), strict=True))
            cards |= made
            cached |= made
            while len(cached) > _MAX_CACHED_CARDS:
                cached.popitem(last=False)
        return cards

    def _new_cards(
        self, events: Sequence[Group[str]], growth: Mapping[int, tuple[Card, Sequence[str]]]
    ) -> Iterator[Card]:
        hierarchy, holdings = self._events.layer.hierarchy, self._events.holdings
        anchors, families = anchors_of(events), holdings.families
        clusters = hierarchy.leaves(anchors)
        shapes = outlines(
            hierarchy.base.items,
            clusters,
            self._topics.representatives(anchors),
            lambda keys: [families[key][0].spellings for key in keys],
        )
        for event, shape, (start, end) in zip(
            events, shapes, pairwise(clusters.bounds.tolist()), strict=True
        ):
            earlier, added = growth.get(event.serial, (None, ()))
            if earlier:
                articles = [*map(holdings.by_id.__getitem__, added)]
            else:
                articles = [held for key in clusters.keys[start:end].tolist() for held in families[key]]
            yield event_card(shape, families[shape.central_key][0].entry, articles, earlier)

    def take_cards(self, serials: Sequence[int]) -> dict[int, Card]:
        """For events that are closing."""
        cards = self._event_cards(serials, {})
        for serial in serials:
            self._cards.pop(serial, None)
        return cards

    def topic_messages(self, changes: Sequence[Change[int]]) -> list[Message]:
        if not changes:
            return []
        layer, names = self._topics.layer, self._names
        serials = set(changed_serials(changes))
        topics = [layer.lifecycle.groups[serial] for serial in serials if serial in layer.lifecycle.groups]
        anchors = anchors_of(topics)
        clusters = layer.hierarchy.leaves(anchors)
        members = clusters.keys.tolist()
        cards = self._event_cards(members, {})
        representatives = layer.hierarchy.representatives(anchors)

        fields: dict[int, dict[str, Any]] = {
            serial: summary_fields(None) | {"event_count": 0, "terms": []}
            for serial in serials - layer.lifecycle.groups.keys()
        }
        shapes = outlines(
            layer.hierarchy.base.items,
            clusters,
            representatives,
            lambda keys: [cards[key].spellings for key in keys],
        )
        weights = representatives.terms["weight"].tolist()
        runs = representatives.records[["squares", "term_start", "term_count"]].tolist()
        spans = pairwise(clusters.bounds.tolist())
        for topic, shape, (squares, start, count), span in zip(topics, shapes, runs, spans, strict=True):
            card = topic_card(shape, cards[shape.central_key], map(cards.__getitem__, members[slice(*span)]))
            spelled = zip(card.spellings.decode().split("\n"), weights[start : start + count], strict=False)
            unit = 1000 / math.sqrt(squares or 1)
            terms = [WeightedTerm(word, round(weight * unit) / 1000) for word, weight in spelled if word]
            fields[topic.serial] = summary_fields(card) | {
                "event_count": topic.size,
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
