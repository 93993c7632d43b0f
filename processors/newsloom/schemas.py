"""Generates the JSON Schemas and the AsyncAPI document from the types: `make schemas`."""

import json
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Any, get_args

import msgspec

from newsloom.messages import MAX_MESSAGE_BYTES, Message, TopicMessage
from newsloom.readers import CAUSES, ArticleRecord
from newsloom.settings.service import Service
from newsloom.streaming import dead_letters

Json = dict[str, Any]

_MESSAGES = {kind.__struct_config__.tag: kind for kind in get_args(Message)}

_ORDER = f"""\
Read with `isolation.level=read_committed` to see each message exactly once. A shard writes to one \
partition, so all that can merge or split together is in order there; the events and topics channels \
have no mutual order. Each message is under {MAX_MESSAGE_BYTES // 1024} KiB, and consumers should \
ignore fields that they do not know.

Membership travels as changes. Within a step, merges come first, then splits, then removals, then \
additions. A member that moves between two existing clusters is `removed` from one and then `added` \
to the other. A long list continues in further `-updated` messages (a long split as `removed` and \
`added`). Every message carries the summary as it stands after its step, so its counts can be ahead \
of the changes seen so far.

Ids are never reused. In a merge the larger side's id survives (the older, on a tie), and the other \
ids get no further message; in a split the larger part keeps the id."""


def documents() -> dict[str, str]:
    """The content of every file in schemas/, by name."""
    schemas = {"article": _json_schema(ArticleRecord)} | {
        name: _json_schema(kind) for name, kind in _MESSAGES.items()
    }
    schemas["message"] = _json_schema(*_MESSAGES.values())
    files = {f"{name}.schema.json": schema for name, schema in schemas.items()}
    files["asyncapi.json"] = _asyncapi()
    return {name: json.dumps(content, indent=2, ensure_ascii=False) + "\n" for name, content in files.items()}


def _components(kinds: tuple[type, ...], place: str) -> tuple[list[Json], Json]:
    references, components = msgspec.json.schema_components(kinds, ref_template=f"#/{place}/{{name}}")
    if article := components.get(ArticleRecord.__name__):
        # A type cannot say "one of these fields".
        retraction = _having("status") | {"anyOf": [{"required": ["id"]}, {"required": ["url"]}]}
        article["anyOf"] = [_having("title"), _having("text"), retraction]
    return list(references), components


def _having(field: str) -> Json:
    return {"required": [field], "properties": {field: {"type": "string", "minLength": 1}}}


def _json_schema(*kinds: type) -> Json:
    """Complete in itself, so that no validator has to find a second file."""
    references, components = _components(kinds, "$defs")
    if len(kinds) == 1:
        root = components.pop(kinds[0].__name__)
    else:
        root = {"title": "Message", "description": "Any output message.", "oneOf": references}
    definitions = {"$defs": components} if components else {}
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **root, **definitions}


def _asyncapi() -> Json:
    service = Service()
    topics = [name for name, kind in _MESSAGES.items() if issubclass(kind, TopicMessage)]
    events = [name for name in _MESSAGES if name not in topics]
    channels = {
        "articles": _channel(
            service.input_topics[0],
            "Articles, revisions and retractions. Keyed by id, an article's versions stay in order.",
            ["article", "tombstone"],
        ),
        "events": _channel(
            service.events_topic,
            f"Events and their articles. An emptied event is updated and then closed.\n\n{_ORDER}",
            events,
        ),
        "topics": _channel(
            service.topics_topic,
            "Topics and their events, under the rules of the events channel. Topics lag events until the "
            "next rebuild, so follow `merged_ids` to resolve the event ids in them. A topic left with "
            "fewer than two events has them removed and is closed.",
            topics,
        ),
        "deadLetters": _channel(
            service.dead_letter_topic, "Input records that were turned away, at least once.", ["dead-letter"]
        ),
    }
    messages = {
        **_input_messages(),
        **{name: _output_message(name, "topic" if name in topics else "event") for name in _MESSAGES},
        "dead-letter": _dead_letter(),
    }
    return {
        "asyncapi": "3.0.0",
        "info": {
            "title": "newsloom",
            "version": version("newsloom"),
            "description": "Turns news articles into events and topics. The addresses are the defaults.",
            "license": {"name": "Apache-2.0"},
        },
        "defaultContentType": "application/json",
        "servers": {"kafka": {"host": service.broker, "protocol": "kafka"}},
        "channels": channels,
        "operations": {
            f"{action}{name[0].upper()}{name[1:]}": {"action": action, "channel": _ref(f"channels/{name}")}
            for name in channels
            for action in ["receive" if name == "articles" else "send"]
        },
        "components": {
            "messages": messages,
            "schemas": _components((ArticleRecord, *_MESSAGES.values()), "components/schemas")[1],
        },
    }


def _channel(address: str, description: str, names: list[str]) -> Json:
    messages = {name: _ref(f"components/messages/{name}") for name in names}
    return {"address": address, "description": description, "messages": messages}


def _input_messages() -> Json:
    return {
        "article": {
            "name": "article",
            "summary": "The documented shape. Common news formats are read as well.",
            "payload": _ref(f"components/schemas/{ArticleRecord.__name__}"),
            "bindings": _key("Optional: the article's id."),
        },
        "tombstone": {
            "name": "tombstone",
            "summary": "A record with a null value retracts the article that its key names.",
            "payload": {"type": "null"},
            "bindings": _key("The article's id."),
        },
    }


def _output_message(name: str, noun: str) -> Json:
    headers = {
        "ce_specversion": _text("CloudEvents, in the Kafka binding's binary mode.", const="1.0"),
        "ce_id": _text("Unique within `ce_source`, and the same on a replay."),
        "ce_source": _text("`/APPLICATION/gGENERATION`, from the settings.", format="uri-reference"),
        "ce_type": _text("The payload's `type`.", const=name),
        "ce_subject": _text(f"The {noun}'s id."),
        "ce_time": _text("When the step's input reached the features topic.", format="date-time"),
        "content-type": _text("The payload is UTF-8 JSON.", const="application/json"),
    }
    return {
        "name": name,
        "summary": _MESSAGES[name].__doc__,
        "headers": {"type": "object", "properties": headers, "required": list(headers)},
        "payload": _ref(f"components/schemas/{_MESSAGES[name].__name__}"),
        "bindings": _key(f"The {noun}'s id."),
    }


def _dead_letter() -> Json:
    number = "^[0-9]+$"
    always = {
        dead_letters.TOPIC: _text("The original's topic."),
        dead_letters.PARTITION: _text("Its partition.", pattern=number),
        dead_letters.OFFSET: _text("Its offset.", pattern=number),
        dead_letters.TIMESTAMP: _text("Its timestamp in epoch milliseconds; 0 if unknown.", pattern=number),
        dead_letters.APPLICATION: _text("The `application` setting."),
        dead_letters.STAGE: _text("The agent that turned it away.", enum=["extract", "cluster"]),
        dead_letters.CAUSE: _text("The cause, in a word.", examples=list(CAUSES)),
        dead_letters.MESSAGE: _text("The cause, in full."),
    }
    omitted = _text("Why the letter does not hold the original, if so.", enum=["too-large", "expired"])
    return {
        "name": "dead-letter",
        "summary": "The original record's key, value and headers, with headers added that say why.",
        "contentType": "application/octet-stream",
        "headers": {
            "type": "object",
            "properties": always | {dead_letters.OMITTED: omitted},
            "required": list(always),
        },
        "payload": {"type": ["string", "null"], "format": "binary"},
        "bindings": _key("The original's key."),
    }


def _ref(path: str) -> Json:
    return {"$ref": f"#/{path}"}


def _text(description: str, **constraints: Any) -> Json:
    return {"type": "string", "description": description, **constraints}


def _key(description: str) -> Json:
    return {"kafka": {"key": _text(description), "bindingVersion": "0.5.0"}}


def write_schemas(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in documents().items():
        (folder / name).write_text(content, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    write_schemas(Path(sys.argv[1]))
