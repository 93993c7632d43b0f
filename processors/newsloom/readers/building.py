"""Checks a record's fields and fills in the defaults. Every format ends here."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from numbers import Integral
from typing import Any
from unicodedata import is_normalized, normalize

import msgspec
import xxhash

from newsloom.articles import (
    MAX_ID_BYTES,
    MAX_METADATA_BYTES,
    MAX_SOURCE_BYTES,
    MAX_STREAM_BYTES,
    MAX_URL_BYTES,
    Article,
    Retraction,
)
from newsloom.errors import BadInput, SettingsError
from newsloom.readers import urls
from newsloom.readers.fields import RETRACTED_STATUSES
from newsloom.readers.limits import MAX_ARTICLE_CHARACTERS, MAX_METADATA_DEPTH, MAX_RECORD_BYTES, quoted
from newsloom.readers.markup import may_have_markup, one_line, to_text
from newsloom.readers.paths import fold
from newsloom.readers.timestamps import Timestamps
from newsloom.settings.input import Input
from newsloom.text.languages import detect_language, language_code

# Wrong time zones and embargoes put honest dates a little ahead of the record's timestamp.
_LEEWAY = timedelta(days=2)
_NOT_IN_IDS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")
_SURROGATE = re.compile("[\ud800-\udfff]")
_CUT_SHORT = re.compile(r"\[\+?\d+ chars\]$")


class Arrival:
    """When a record came: the time that stands in for its date, and the latest date to believe."""

    __slots__ = ("_latest", "_safe_day", "received")

    def __init__(self, received: datetime, now: datetime | None = None) -> None:
        self.received = received if received.tzinfo else received.replace(tzinfo=UTC)
        self._latest = now or self.received
        self._safe_day = self._latest.toordinal()

    def precedes(self, moment: datetime) -> bool:
        """Whether `moment` is too far in the future to be true."""
        # Comparing days is far cheaper than comparing across time zones.
        return moment.toordinal() > self._safe_day and moment - self._latest > _LEEWAY


class Builder:
    def __init__(self, settings: Input) -> None:
        self._read_time = Timestamps(settings).read
        named = [settings.language] if settings.language else settings.languages
        codes = [language_code(name) for name in named]
        if None in codes:
            raise SettingsError("language and languages take tags or names, such as en, pt-BR or Spanish")
        self._languages = tuple(dict.fromkeys(filter(None, codes)))

    def build(self, values: Mapping[str, Any], arrival: Arrival, origin: str) -> Article | Retraction:
        """`values` are as `Fields.pick` gives them. Raises `BadInput`."""
        get = values.get
        own_id = None if (value := get("id")) is None else clean_id(value)
        url = None if (value := get("url")) is None else _url(value)
        if url is None and own_id and "://" in own_id and urls.is_url(own_id):
            url = own_id
        article_id = own_id or (url if url and urls.names_a_page(url) else None)
        stream = None if (value := get("stream")) is None else clean_stream(value)
        updated = None if (value := get("updated_at")) is None else self._read_time(value, "updated_at")
        if updated_is_wrong := updated is not None and arrival.precedes(updated):
            # Left as it is, it would outrank every later revision.
            updated = arrival.received
        retracted = "status" in values and is_retracted(values["status"])
        if retracted and article_id:
            return Retraction(id=article_id, at=updated or arrival.received, stream=stream, origin=origin)
        if retracted:
            raise BadInput("id", "a retraction needs the article's id or url")

        title, text = _content(values)
        published = None if (value := get("published_at")) is None else self._read_time(value, "published_at")
        if published is None and not updated_is_wrong:
            published = updated
        source = None if (value := get("source")) is None else _label(value, "source", MAX_SOURCE_BYTES)
        if url and not source and (host := urls.host(url)):
            source = _label(host, "source", MAX_SOURCE_BYTES)
        if not article_id:
            # Reprints and a daily headline are articles of their own, so source and date are content.
            content = f"{title}\n{text}\n{source or ''}\n{published.timestamp() if published else ''}"
            article_id = xxhash.xxh3_128_hexdigest(content.encode())
        assumed = get("date_assumed") is True
        if published is None or arrival.precedes(published):
            published, assumed = arrival.received, True
        return Article(
            id=article_id,
            title=title,
            text=text,
            published_at=published,
            language=self._language(get("language"), title, text),
            url=url,
            source=source,
            stream=stream,
            updated_at=updated,
            metadata=None if (value := get("metadata")) is None else _metadata(value),
            date_assumed=assumed,
            origin=origin,
        )

    def _language(self, label: object, title: str, text: str) -> str:
        if label is not None:
            if not isinstance(label, str):
                raise BadInput("type", "language must be text")
            if code := language_code(label[:64]):
                return code
        if len(self._languages) == 1:
            return self._languages[0]
        return detect_language(title, text, self._languages)


def clean_id(value: object) -> str:
    if isinstance(value, str):
        text = value.strip()
    elif isinstance(value, Integral) and not isinstance(value, bool) and abs(int(value)) < 1 << 256:
        text = str(int(value))
    elif isinstance(value, float) and abs(value) < 1 << 53:
        text = repr(float(value)).removesuffix(".0")
    elif isinstance(value, float):
        raise BadInput("id", f"id {value} has lost digits as a decimal number; give it as text")
    else:
        raise BadInput("type", "id must be text or a number of ordinary length")
    if "://" in text:
        text = urls.canonical(text)
    if not text.isprintable() and _NOT_IN_IDS.search(text):
        raise BadInput("id", f"id {quoted(text)} has a control character or half of a character")
    if 4 * len(text) > MAX_ID_BYTES:
        _check_size(text, "id", MAX_ID_BYTES)
    return text


def clean_stream(value: object) -> str | None:
    return _label(value, "stream", MAX_STREAM_BYTES)


def is_retracted(status: object) -> bool:
    # NewsML-G2 writes "stat:canceled".
    return isinstance(status, str) and fold(status.rpartition(":")[2]) in RETRACTED_STATUSES


def _content(values: Mapping[str, Any]) -> tuple[str, str]:
    plain = values.get("plain_text") is True
    title = one_line(_prose(values["title"], "title", plain)) if "title" in values else ""
    text = _prose(values["text"], "text", plain) if "text" in values else ""
    if cut_short := not plain and text.endswith("chars]"):
        text = _CUT_SHORT.sub("", text)
    if "summary" in values and (cut_short or not text):
        summary = _prose(values["summary"], "summary", plain)
        if summary[:40] not in text:
            text = f"{summary}\n{text}".strip()
    if text.isspace():
        text = ""
    if not title and not text:
        raise BadInput(
            "empty",
            "the record has no title and no text; for other names, set fields.title or fields.text",
        )
    if len(title) + len(text) > MAX_ARTICLE_CHARACTERS:
        raise BadInput("size", f"title and text are over the limit of {MAX_ARTICLE_CHARACTERS:,} characters")
    return title, text


def _prose(value: object, field: str, plain: bool) -> str:
    if not isinstance(value, str):
        raise BadInput("type", f"{field} must be text, not {type(value).__name__}")
    # Markup may make up most of a text that is within the limit, but no more than a record can hold.
    if len(value) > MAX_ARTICLE_CHARACTERS and (len(value) > MAX_RECORD_BYTES or "</" not in value):
        raise BadInput("size", f"{field} is over the limit of {MAX_ARTICLE_CHARACTERS:,} characters")
    if not plain and may_have_markup(value):
        value = to_text(_whole_characters(value))
    return value if value.isascii() else _composed(value)


def _whole_characters(text: str) -> str:
    """Scrapers that cut text by UTF-16 units leave half an emoji, which no encoder takes."""
    if text.isascii():
        return text
    try:
        text.encode()
    except UnicodeEncodeError:
        return _SURROGATE.sub("\ufffd", text)
    return text


def _composed(text: str) -> str:
    text = _whole_characters(text)
    if is_normalized("NFC", text):
        return text
    # In pieces that end between words, as the cost is quadratic in a run of combining marks.
    return re.sub(r"(?s).{1,128}\S{0,128}", lambda piece: normalize("NFC", piece[0]), text)


def _label(value: object, field: str, limit: int) -> str | None:
    if not isinstance(value, str):
        if not isinstance(value, Integral) or isinstance(value, bool) or abs(int(value)) >= 1 << 64:
            raise BadInput("type", f"{field} must be text, not {type(value).__name__}")
        value = str(value)
    if 4 * len(value) > limit:
        _check_size(value, field, limit)
    if not value.isascii():
        value = _composed(value)
        _check_size(value, field, limit)
    return one_line(value) or None


def _url(value: object) -> str | None:
    if not isinstance(value, str):
        raise BadInput("type", f"url must be text, not {type(value).__name__}")
    url = urls.canonical(one_line(_whole_characters(value)))
    _check_size(url, "url", MAX_URL_BYTES)
    return url or None


def _check_size(text: str, field: str, limit: int) -> None:
    if len(text) > limit or len(text.encode(errors="replace")) > limit:
        raise BadInput("size", f"{field} is over the limit of {limit} bytes")


def _metadata(value: object) -> dict[str, Any] | None:
    """A copy that JSON and MessagePack can both carry."""
    try:
        if isinstance(value, str):  # a table's cell
            value = msgspec.json.decode(value)
        if not isinstance(value, Mapping):
            raise TypeError
        encoded = msgspec.json.encode(dict(value))
        if len(encoded) > MAX_METADATA_BYTES:
            raise BadInput(
                "size",
                f"metadata is over the limit of {MAX_METADATA_BYTES} bytes; ignore_fields can drop it",
            )
        copy: dict[str, Any] = msgspec.json.decode(encoded)
        _check_portable(copy, 1)
    except BadInput:
        raise
    except UnicodeError:
        raise BadInput("encoding", "metadata has half of a character (a lone surrogate)") from None
    except RecursionError:
        raise _too_deep() from None
    except (TypeError, ValueError, msgspec.MsgspecError):
        raise BadInput("type", "metadata must be a JSON object") from None
    return copy or None


def _check_portable(value: object, depth: int) -> None:
    if isinstance(value, dict | list):
        if depth > MAX_METADATA_DEPTH:
            raise _too_deep()
        for inner in value.values() if isinstance(value, dict) else value:
            _check_portable(inner, depth + 1)
    elif isinstance(value, int) and not -(1 << 63) <= value < 1 << 64:
        raise BadInput("size", "metadata has a whole number of over 64 bits; give it as text")


def _too_deep() -> BadInput:
    return BadInput("size", f"metadata is nested over {MAX_METADATA_DEPTH} levels deep")
