"""Writes an annotated corpus as the JSON Lines that `evaluate` reads."""

import msgspec

from newsloom.errors import NewsloomError
from newsloom.evaluation.gold.annotation import Annotation
from newsloom.readers import encode_record
from newsloom.terminal import printable


def export(annotation: Annotation, event_field: str, topic_field: str) -> bytes:
    """Every article is written; one that has no event or topic yet has null in that field."""
    lines = []
    for position, article in enumerate(annotation.corpus.articles):
        record = msgspec.json.decode(encode_record(article))
        for field, level in zip((event_field, topic_field), annotation.corpus.labels, strict=True):
            if field in record:
                raise NewsloomError(f"the articles already have a field named {field}; choose another")
            record.get("metadata", {}).pop(field, None)
            record[field] = annotation.label(level, position)
        lines.append(f"{printable(msgspec.json.encode(record).decode())}\n".encode())
    return b"".join(lines)
