"""Writes a change as messages that each fit the size limit. Serves events and topics alike."""

from collections.abc import Callable, Iterator, Mapping
from datetime import date
from typing import Any

import msgspec

from newsloom import messages
from newsloom.engine.cards import Card
from newsloom.engine.lifecycle import Change
from newsloom.epoch import as_datetime
from newsloom.messages import Message, Period

KEYWORDS = 8
# Leaves room for the largest summary that the limits on an article allow.
_LIST_BYTES = 36 * 1024
# So few members cannot pass `_LIST_BYTES`, so there is no need to measure them.
_FEW = 1

EVENT_TYPES: Mapping[str, Callable[..., Message]] = {
    "created": messages.EventCreated,
    "updated": messages.EventUpdated,
    "merged": messages.EventMerged,
    "split": messages.EventSplit,
    "closed": messages.EventClosed,
}
TOPIC_TYPES: Mapping[str, Callable[..., Message]] = {
    "created": messages.TopicCreated,
    "updated": messages.TopicUpdated,
    "merged": messages.TopicMerged,
    "split": messages.TopicSplit,
    "closed": messages.TopicClosed,
}


def summary_fields(card: Card | None) -> dict[str, Any]:
    """A group that has lost all its members has no card."""
    return {
        "headline": card and card.headline,
        "article_count": card.articles if card else 0,
        "reprint_count": card.reprints if card else 0,
        "source_count": len(card.sources) if card else 0,
        "first_published_at": card and as_datetime(card.first_published_at),
        "last_published_at": card and as_datetime(card.last_published_at),
        "occurred": card and Period(*map(date.fromordinal, card.occurred)),
        "keywords": card.spellings.decode().split(maxsplit=KEYWORDS)[:KEYWORDS] if card else [],
    }


def tell(
    change: Change[Any],
    types: Mapping[str, Callable[..., Message]],
    fields_of: Callable[[int], dict[str, Any]],
    group_id: Callable[[int], str],
    member_id: Callable[[Any], str],
    reference: Callable[[Any], Any],
) -> Iterator[Message]:
    """`fields_of` gives a group's summary, and `reference` what a message lists for a member."""

    def message(kind: str, group: Any = change.group, **fields: Any) -> Message:
        group.revision += 1
        if kind == "updated":
            fields = {"added": [], "revised": [], "removed": []} | fields
        return types[kind](revision=group.revision, **fields_of(group.serial), **fields)

    added, revised = _parts([*map(reference, change.added)]), _parts([*map(reference, change.revised)])
    if change.kind == "created":
        yield message("created", added=added.pop(0))
    elif change.kind == "split":
        source = change.others[0]
        yield message("split", split_from=group_id(source.serial), added=added.pop(0))
        for part in added:
            yield message("updated", source, removed=[member.id for member in part])
    elif change.kind == "merged":
        for part in _parts([group_id(other.serial) for other in change.others]):
            yield message("merged", merged_ids=part)
    elif change.kind == "closed" or not (added or revised or change.removed):
        yield message(change.kind)
    for name, parts in (
        ("removed", _parts([*map(member_id, change.removed)])),
        ("added", added),
        ("revised", revised),
    ):
        for part in parts:
            yield message("updated", **{name: part})


def _parts(members: list[Any]) -> list[list[Any]]:
    if len(members) <= _FEW or len(msgspec.json.encode(members)) <= _LIST_BYTES:
        return [members] if members else []
    parts: list[list[Any]] = []
    room = 0
    for member in members:
        size = len(msgspec.json.encode(member)) + 1
        if size > room:
            parts.append([])
            room = _LIST_BYTES
        parts[-1].append(member)
        room -= size
    return parts
