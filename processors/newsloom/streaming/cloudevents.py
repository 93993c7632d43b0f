"""The CloudEvents attributes of an output message, as Kafka headers in binary mode."""

from datetime import UTC, datetime

from newsloom.messages import Message, message_id, message_type, subject
from newsloom.settings.service import Service


def event_source(service: Service) -> str:
    return f"/{service.application}/g{service.generation}"


def event_time(epoch_ms: int) -> str:
    return datetime.fromtimestamp(epoch_ms / 1000, UTC).isoformat(timespec="milliseconds")


def message_headers(message: Message, source: str, time: str) -> list[tuple[str, str]]:
    """`source` and `time` come from the two functions above, and are the same for a whole step."""
    return [
        ("ce_specversion", "1.0"),
        ("ce_id", message_id(message)),
        ("ce_source", source),
        ("ce_type", message_type(message)),
        ("ce_subject", subject(message)),
        ("ce_time", time),
        ("content-type", "application/json"),
    ]
