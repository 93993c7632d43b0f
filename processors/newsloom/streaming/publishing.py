"""Sends articles to the input topic."""

from collections.abc import Callable, Iterable

from newsloom.articles import Article, Rejected, Retraction
from newsloom.errors import NewsloomError
from newsloom.readers import encode_record
from newsloom.settings.service import Service
from newsloom.streaming.clients import KafkaFailure, Sender, connect
from newsloom.streaming.topics import create_input_topics, record_limit

# What Kafka's framing adds to a lone record.
_FRAMING_BYTES = 128


def publish(
    service: Service,
    items: Iterable[Article | Retraction | Rejected],
    on_rejected: Callable[[Rejected], None],
) -> int:
    """Returns how many were sent, once the broker has them all. Raises `KafkaFailure`.

    They go to the first input topic, which is created if missing. The id is the key, so an article's
    versions stay in order. Whatever was read before an error in `items` is still delivered.
    """
    admin = connect(service)
    topic = service.input_topics[0]
    create_input_topics(admin, service)
    limit = record_limit(admin, service, topic)
    sender = Sender(service, **{"delivery.report.only.error": True, "batch.size": min(limit, 1 << 20) // 2})
    sent = 0
    try:
        for item in items:
            if isinstance(item, Rejected):
                on_rejected(item)
                continue
            key, value = item.id.encode(), encode_record(item)
            if len(key) + len(value) + _FRAMING_BYTES > limit:
                message = f"it takes {len(value):,} bytes, and max.message.bytes of {topic} is {limit:,}"
                on_rejected(Rejected(item.origin, "size", message))
                continue
            sender.send(topic, value, key=key)
            sender.poll()
            sent += 1
    except KafkaFailure:
        raise
    except NewsloomError:
        sender.deliver()
        raise
    sender.deliver()
    return sent
