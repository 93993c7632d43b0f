"""Prints one alert for each event that five sources have reported.

    python examples/alert_on_sources.py alerted.txt

The file remembers what has been announced, so a restart repeats nothing. The broker and the topics
come from newsloom's settings, such as NEWSLOOM_BROKER.
"""

import sys
from contextlib import suppress

from newsloom.messages import EventMerged, EventMessage, EventSplit
from newsloom.settings import load_settings
from newsloom.streaming.following import follow
from newsloom.terminal import printable

SOURCES = 5


def alerts(messages, memory):
    """The messages to announce. `memory` is a text file, open to read and append."""
    memory.seek(0)
    alerted = set(memory.read().split())
    for message in messages:
        if not isinstance(message, EventMessage) or message.event_id in alerted:
            continue
        is_big = message.source_count >= SOURCES
        # News that was announced under one id is not news again under another.
        inherited = (isinstance(message, EventMerged) and not alerted.isdisjoint(message.merged_ids)) or (
            isinstance(message, EventSplit) and is_big and message.split_from in alerted
        )
        if is_big and not inherited:
            yield message
        if is_big or inherited:
            alerted.add(message.event_id)
            print(message.event_id, file=memory, flush=True)


def main(path):
    batches = follow(load_settings().service, from_beginning=True)
    with open(path, "a+", encoding="utf-8") as memory:
        for event in alerts((message for batch in batches for message in batch), memory):
            print(
                f"{event.event_id}: {event.source_count} sources: {printable(event.headline.title)}",
                flush=True,
            )


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        main(*sys.argv[1:])
