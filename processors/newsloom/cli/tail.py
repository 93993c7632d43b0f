"""`newsloom tail`."""

import argparse
import json
from collections.abc import Iterator
from typing import TYPE_CHECKING

from newsloom.terminal import printable

if TYPE_CHECKING:
    from newsloom.messages import Message
    from newsloom.settings import Settings
    from newsloom.streaming.clients import Record


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--from-beginning", action="store_true", help="start with what the topics already hold"
    )
    parser.add_argument("--until-end", action="store_true", help="print what the topics hold, then exit")
    parser.add_argument("--json", action="store_true", help="print JSON Lines")
    parser.add_argument("--dead-letters", action="store_true", help="follow the dead-letter topic instead")


def main(arguments: argparse.Namespace, settings: "Settings") -> int:
    for lines in _batches(arguments, settings):
        print("\n".join(map(printable, lines)), flush=True)
    return 0


def _batches(arguments: argparse.Namespace, settings: "Settings") -> Iterator[list[str]]:
    from newsloom.messages import encode_message
    from newsloom.streaming.following import follow, follow_records

    service = settings.service
    span = {
        "from_beginning": arguments.from_beginning or arguments.until_end,
        "until_end": arguments.until_end,
    }
    if arguments.dead_letters:
        for letters in follow_records(service, [service.dead_letter_topic], **span):
            yield [_letter_line(letter, as_json=arguments.json) for letter in letters]
    else:
        for messages in follow(service, **span):
            yield [
                encode_message(each).decode() if arguments.json else message_line(each) for each in messages
            ]


def message_line(message: "Message") -> str:
    """Not yet safe for a terminal."""
    from newsloom.messages import ArticleRetracted, TopicMessage, message_type, subject

    start = f"{message_type(message):<17} {subject(message):<14}"
    if isinstance(message, ArticleRetracted):
        return f"{start} {message.article_id}"
    counts = [(message.article_count, "article"), (message.source_count, "source")]
    if isinstance(message, TopicMessage):
        counts.insert(0, (message.event_count, "event"))
    facts = [f"{count} {noun}{'s' * (count != 1)}" for count, noun in counts]
    if merged_ids := getattr(message, "merged_ids", None):
        facts.append(f"absorbed {' '.join(merged_ids)}")
    if split_from := getattr(message, "split_from", None):
        facts.append(f"left {split_from}")
    title = f"{message.headline.title} " if message.headline else ""
    return f"{start} {title}({', '.join(facts)})"


def _letter_line(letter: "Record", *, as_json: bool) -> str:
    from newsloom.streaming.dead_letters import rejection_of

    rejected = rejection_of(letter)
    if not as_json:
        return f"{rejected.origin} {rejected.cause}: {rejected.message}"
    key, value = (
        None if data is None else data.decode(errors="backslashreplace")
        for data in (letter.key, letter.value)
    )
    facts = {"origin": rejected.origin, "cause": rejected.cause, "message": rejected.message}
    return json.dumps(facts | {"key": key, "value": value}, ensure_ascii=False)
