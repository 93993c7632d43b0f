"""The way in for mappings, Kafka records and files."""

import codecs
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

from newsloom.articles import Article, Rejected, Retraction
from newsloom.errors import BadInput, NewsloomError, SettingsError
from newsloom.readers.building import Arrival, Builder, clean_id, clean_stream, is_retracted
from newsloom.readers.formats import NotArticles, file_records
from newsloom.readers.json_records import decode_json
from newsloom.readers.limits import MAX_RECORD_BYTES, too_large
from newsloom.readers.opening import Source, find_sources, opened
from newsloom.readers.paths import Fields, look_up
from newsloom.settings.input import Input

_MAX_WRAPPERS = 4
# Confluent's framing: a zero and the schema's number, or a one and its GUID.
_FRAME_BYTES = {b"\x00": 5, b"\x01": 17}

# A record with its fields, or why it has none.
_Picked = tuple[Mapping[Any, Any], dict[str, Any]] | BadInput


class Reader:
    """What it makes of a record depends on the settings and that record alone. Raises `SettingsError`."""

    def __init__(self, settings: Input) -> None:
        self._fields = Fields(settings)
        self._build = Builder(settings).build
        self._csv_encoding = settings.csv_encoding
        try:
            "".encode(settings.csv_encoding)
        except LookupError:
            raise SettingsError("csv_encoding must name an encoding, such as cp1252 or utf-16") from None

    def record(
        self, mapping: Mapping[str, Any], *, received: datetime, origin: str = ""
    ) -> Article | Retraction:
        """One article in any known shape. Raises `BadInput`."""
        items = self._items(mapping, Arrival(received), origin)
        if len(items) != 1:
            raise BadInput("type", f"expected one article, but this lists {len(items)}")
        return items[0]

    def payload(
        self,
        value: bytes | None,
        key: bytes | None,
        *,
        received: datetime,
        origin: str,
        stream: str | None = None,
    ) -> list[Article | Retraction]:
        """All that a Kafka record holds, at least one item, or else `BadInput` whatever the bytes.

        No value is a tombstone for the id in `key`. `stream` is for items that name none.
        """
        arrival = Arrival(received)
        items: list[Article | Retraction]
        if value is None:
            items = [Retraction(id=_key_id(key), at=arrival.received, origin=origin)]
        else:
            items = self._items(self._decode(value), arrival, origin)
        if not items:
            raise BadInput("empty", "the record lists no articles")
        if stream:
            stream = clean_stream(stream)
            for item in items:
                item.stream = item.stream or stream
        return items

    def files(
        self,
        paths: Sequence[str],
        *,
        keep: Sequence[str] = (),
        progress: Callable[[int, int | None], None] | None = None,
    ) -> Iterator[Article | Retraction | Rejected]:
        """Reads files, folders and standard input ("-") lazily, in order, going on past bad records.

        `keep` names more fields to copy into the metadata. `progress` gets the stored bytes read so far
        and, unless a pipe is read, their total. Raises `NewsloomError` if a file cannot be opened: for a
        missing one, before anything is read.
        """
        groups = [(path, find_sources([path])) for path in paths]
        sizes = [source.size for _, sources in groups for source in sources]
        total = None if None in sizes else sum(filter(None, sizes))
        done = 0

        def on_read(count: int) -> None:
            nonlocal done
            done += count
            if progress:
                progress(done, total)

        for path, sources in groups:
            passed_over = 0
            for source in sources:
                end = done + (source.size or 0)
                try:
                    yield from self._file(source, keep, on_read)
                except NotArticles:
                    passed_over += 1
                on_read(max(end - done, 0))
            if passed_over == len(sources):
                raise NewsloomError(f"the folder {os.fspath(path)} has no JSON, XML, CSV or TSV files")

    def _file(
        self, source: Source, keep: Sequence[str], on_read: Callable[[int], None]
    ) -> Iterator[Article | Retraction | Rejected]:
        name = source.name
        line = last_line = count = 0
        with opened(source, on_read) as (file, changed):
            arrival = Arrival(changed, datetime.now(UTC))
            try:
                for line, record in file_records(source, file, self._fields, self._csv_encoding):
                    if source.size is None:  # a pipe may stay open for days
                        arrival = Arrival(datetime.now(UTC))
                    found = self._pick(record)
                    if line != last_line:
                        last_line, count = line, 0
                    for picked in found:
                        count += 1
                        place = f"{name}:{line}" if count == len(found) == 1 else f"{name}:{line}#{count}"
                        try:
                            if isinstance(picked, BadInput):
                                raise picked
                            item = self._build(picked[1], arrival, place)
                        except BadInput as error:
                            yield Rejected(place, error.cause, error.message)
                            continue
                        if keep and isinstance(item, Article):
                            _keep(item, picked[0], keep)
                        yield item
            except BadInput as error:
                yield Rejected(f"{name}:{line + 1}", error.cause, error.message)

    def _decode(self, value: bytes) -> Any:
        if len(value) > MAX_RECORD_BYTES:
            raise too_large("the record", MAX_RECORD_BYTES)
        if value.startswith(b"{"):
            return decode_json(value)
        if frame := _FRAME_BYTES.get(value[:1]):
            if not value[frame:].lstrip().startswith((b"{", b"[")):
                raise BadInput("syntax", "a Schema Registry frame must hold JSON, not Avro or Protobuf")
            return decode_json(value[frame:])
        start = value.removeprefix(codecs.BOM_UTF8).lstrip()
        if not start:
            raise BadInput("empty", "the record is empty; a tombstone has a null value")
        if start.startswith(b"<") and start[1:2] != b"\0":
            from newsloom.readers.xml_records import xml_records

            return [record for _, record in xml_records(value, self._fields)]
        return decode_json(value)

    def _items(self, record: Any, arrival: Arrival, origin: str) -> list[Article | Retraction]:
        found, items = self._pick(record), []
        for index, picked in enumerate(found, 1):
            try:
                if isinstance(picked, BadInput):
                    raise picked
                items.append(self._build(picked[1], arrival, origin))
            except BadInput as error:
                if len(found) > 1:
                    raise BadInput(error.cause, f"article {index} of {len(found)}: {error.message}") from None
                raise
        return items

    def _pick(self, record: Any, depth: int = 0) -> list[_Picked]:
        """The articles in a record: itself, or those that it lists or wraps."""
        if type(record) is dict or isinstance(record, Mapping):
            try:
                values = self._fields.pick(record)
            except BadInput as error:
                return [error]
            if "records" in values and depth < _MAX_WRAPPERS:
                inner = self._pick(values["records"], depth + 1)
                if _is_wrapper(values, inner):
                    return inner
            return [(record, values)]
        if isinstance(record, list) and depth < _MAX_WRAPPERS and _lists_objects(record):
            return [picked for entry in record for picked in self._pick(entry, depth + 1)]
        if isinstance(record, BadInput):
            return [record]
        kind = "null" if record is None else type(record).__name__
        return [BadInput("type", f"an article must be a JSON object, not {kind}")]


def _lists_objects(entries: list[Any]) -> bool:
    return not entries or any(isinstance(entry, Mapping) for entry in entries)


def _has_content(values: Mapping[str, Any]) -> bool:
    return "title" in values or "text" in values or "summary" in values


def _is_wrapper(values: Mapping[str, Any], inner: list[_Picked]) -> bool:
    """A feed may have a title of its own, and an article may list related ones."""
    if not _has_content(values):
        return not is_retracted(values.get("status")) and not (not inner and "id" in values)
    if "text" in values or not isinstance(values["records"], list):
        return False
    return any(not isinstance(picked, BadInput) and _has_content(picked[1]) for picked in inner)


def _keep(article: Article, record: Mapping[Any, Any], names: Sequence[str]) -> None:
    if kept := {name: value for name in names if (value := look_up(record, name)) is not None}:
        article.metadata = (article.metadata or {}) | kept


def _key_id(key: bytes | None) -> str:
    """The id in a tombstone's key: plain text, or JSON as Kafka Connect and Schema Registry write it."""
    key = key or b""
    key = key[_FRAME_BYTES.get(key[:1], 0) :]
    try:
        value = decode_json(key) if key.startswith((b'"', b"{")) else key.decode()
    except (BadInput, UnicodeDecodeError):
        value = key.decode(errors="surrogateescape")
    if isinstance(value, dict):
        value = value.get("payload", value)
        value = look_up(value, "id") if isinstance(value, dict) else value
    if value is None or not (article_id := clean_id(value)):
        raise BadInput("id", "a tombstone needs the article's id as its key")
    return article_id
