"""What readers produce and the extractor consumes: checked input, with its defaults filled in."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any, TypeVar

from msgspec import Struct

# These keep every message under 64 KiB. Readers refuse more, and control characters in ids.
MAX_ID_BYTES = 2048
MAX_URL_BYTES = 2048
MAX_SOURCE_BYTES = 256
MAX_STREAM_BYTES = 128
MAX_METADATA_BYTES = 4096

_BATCH_ITEMS, _BATCH_CHARACTERS = 1000, 4_000_000
T = TypeVar("T")


class Article(Struct, kw_only=True, gc=False):
    """One version of an article. Times carry their UTC offset; `origin` says where it was read."""

    id: str
    title: str = ""
    text: str = ""
    published_at: datetime
    language: str
    url: str | None = None
    source: str | None = None
    stream: str | None = None
    updated_at: datetime | None = None
    metadata: dict[str, Any] | None = None
    date_assumed: bool = False
    origin: str = ""


class Retraction(Struct, kw_only=True, gc=False):
    """Withdraws every version of an article up to `at`: its `updated_at`, else when it was received."""

    id: str
    at: datetime
    stream: str | None = None
    origin: str = ""


class Rejected(Struct, gc=False):
    """A record that was turned away, with the `cause` and `message` of a `BadInput`."""

    origin: str
    cause: str
    message: str


def batches(items: Iterable[T]) -> Iterator[list[T]]:
    """Runs large enough to be quick and small enough for memory. The same items are always cut alike."""
    batch: list[T] = []
    characters = 0
    for item in items:
        batch.append(item)
        characters += len(item.text) if isinstance(item, Article) else 0
        if len(batch) == _BATCH_ITEMS or characters >= _BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch
