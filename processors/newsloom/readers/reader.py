"""Reads JSON articles from mappings, payloads and JSON Lines files."""

import gzip
import lzma
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

import msgspec
import xxhash

from newsloom.articles import Article, Rejected, Retraction
from newsloom.errors import BadInput, NewsloomError
from newsloom.settings.input import Input


class Reader:
    def __init__(self, settings: Input) -> None:
        self._settings = settings

    def record(
        self, mapping: Mapping[str, Any], *, received: datetime, origin: str = ""
    ) -> Article | Retraction:
        values = {name: value for name, value in mapping.items() if value is not None}
        values["origin"] = origin
        try:
            if values.get("status") == "retracted":
                return msgspec.convert(values | {"at": values.get("updated_at", received)}, Retraction)
            content = f"{values.get('title', '')}\n{values.get('text', '')}"
            if not content.strip():
                raise BadInput("empty", "the record has neither a title nor a text")
            values["id"] = str(
                values.get("id") or values.get("url") or xxhash.xxh3_128_hexdigest(content.encode())
            )
            values.setdefault("language", self._settings.language or "en")
            if "published_at" not in values:
                values |= {"published_at": received, "date_assumed": True}
            elif isinstance(values["published_at"], str):
                values["published_at"] = datetime.fromisoformat(values["published_at"])
            article = msgspec.convert(values, Article)
        except (msgspec.ValidationError, ValueError) as error:
            raise BadInput("type", str(error)) from None
        if article.published_at.tzinfo is None:
            article.published_at = article.published_at.replace(tzinfo=UTC)
        return article

    def payload(
        self,
        value: bytes | None,
        key: bytes | None,
        *,
        received: datetime,
        origin: str,
        stream: str | None = None,
    ) -> list[Article | Retraction]:
        if value is None:
            if not key:
                raise BadInput("id", "a tombstone needs the article's id as its key")
            return [Retraction(id=key.decode(errors="replace"), at=received, stream=stream, origin=origin)]
        item = self.record(_decode(value), received=received, origin=origin)
        item.stream = item.stream or stream
        return [item]

    def files(
        self,
        paths: Sequence[str],
        *,
        keep: Sequence[str] = (),
        progress: Callable[[int, int | None], None] | None = None,
    ) -> Iterator[Article | Retraction | Rejected]:
        now = datetime.now(UTC)
        for path in paths:
            opener: Any = {"gz": gzip.open, "xz": lzma.open}.get(path.rpartition(".")[2], open)
            try:
                file = sys.stdin.buffer if path == "-" else opener(path, "rb")
            except OSError as error:
                raise NewsloomError(f"cannot read {path}: {error.strerror}") from None
            with file:
                for number, line in enumerate(file, 1):
                    if not line.strip():
                        continue
                    origin = f"{path}:{number}"
                    try:
                        mapping = _decode(line)
                        item = self.record(mapping, received=now, origin=origin)
                    except BadInput as error:
                        yield Rejected(origin, error.cause, error.message)
                        continue
                    if keep and isinstance(item, Article):
                        item.metadata = (item.metadata or {}) | {k: mapping[k] for k in keep if k in mapping}
                    yield item


def _decode(value: bytes) -> dict[str, Any]:
    try:
        return msgspec.json.decode(value, type=dict[str, Any])
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise BadInput("syntax", str(error)) from None


def encode_record(item: Article | Retraction) -> bytes:
    values = msgspec.structs.asdict(item)
    del values["origin"]
    if isinstance(item, Retraction):
        values |= {"status": "retracted", "updated_at": values.pop("at")}
    return msgspec.json.encode({name: value for name, value in values.items() if value is not None})
