"""The documented JSON article: its schema comes from this type, and `publish` writes it."""

from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from newsloom.articles import (
    MAX_ID_BYTES,
    MAX_METADATA_BYTES,
    MAX_SOURCE_BYTES,
    MAX_STREAM_BYTES,
    MAX_URL_BYTES,
    Article,
    Retraction,
)
from newsloom.readers.limits import MAX_ARTICLE_CHARACTERS
from newsloom.readers.markup import may_have_markup

_DATE = "ISO 8601, RFC 2822, or epoch seconds or milliseconds."


def _about(description: str) -> Meta:
    return Meta(description=description)


class ArticleRecord(Struct, kw_only=True, omit_defaults=True):
    """A news article, a revision of one, or its retraction.

    An article needs a `title` or a `text`; a retraction needs an `id` or a `url`.
    Null means absent, and other fields are allowed.
    """

    id: Annotated[
        str | int | None,
        _about(
            "Unique within the stream: the same id with new content is a revision. Defaults to the URL, "
            f"else to a hash of the content. At most {MAX_ID_BYTES} bytes, with no control characters."
        ),
    ] = None
    title: Annotated[str | None, _about("The headline, as plain text or HTML.")] = None
    text: Annotated[
        str | None,
        _about(
            f"The body, as plain text or HTML. With the title, at most {MAX_ARTICLE_CHARACTERS:,} characters."
        ),
    ] = None
    published_at: Annotated[
        str | float | None,
        _about(
            f"{_DATE} Its UTC offset decides which day “yesterday” is. Defaults to `updated_at`, "
            "else to the Kafka record's timestamp or the file's modification time."
        ),
    ] = None
    updated_at: Annotated[
        str | float | None, _about(f"Orders the versions of an article, and a retraction among them. {_DATE}")
    ] = None
    language: Annotated[
        str | None, _about("A tag or a name, such as `en`, `en-US`, `eng` or `English`. Detected if absent.")
    ] = None
    url: Annotated[str | None, _about(f"Tracking parameters are removed. At most {MAX_URL_BYTES} bytes.")] = (
        None
    )
    source: Annotated[
        str | None, _about(f"The publisher. Defaults to the URL's host. At most {MAX_SOURCE_BYTES} bytes.")
    ] = None
    stream: Annotated[
        str | None,
        _about(f"A tenant or a desk: articles meet only inside one. At most {MAX_STREAM_BYTES} bytes."),
    ] = None
    status: Annotated[
        str | None, _about("`retracted` withdraws the article with this id, as do `canceled` and `withheld`.")
    ] = None
    metadata: Annotated[
        dict[str, Any] | None,
        _about(f"Passed through to the messages. At most {MAX_METADATA_BYTES} bytes as JSON."),
    ] = None
    plain_text: Annotated[
        bool | None, _about("If true, nothing in the title and the text is read as HTML.")
    ] = None
    date_assumed: Annotated[
        bool | None, _about("If true, `published_at` is a stand-in, and the article is counted as undated.")
    ] = None


def encode_record(item: Article | Retraction) -> bytes:
    """JSON that `Reader.payload` reads back as the same item, but for its origin."""
    if isinstance(item, Retraction):
        record = ArticleRecord(
            id=item.id, status="retracted", updated_at=item.at.isoformat(), stream=item.stream
        )
    else:
        record = ArticleRecord(
            id=item.id,
            title=item.title or None,
            text=item.text or None,
            published_at=item.published_at.isoformat(),
            updated_at=item.updated_at.isoformat() if item.updated_at else None,
            language=item.language,
            url=item.url,
            source=item.source,
            stream=item.stream,
            metadata=item.metadata,
            plain_text=may_have_markup(item.title) or may_have_markup(item.text) or None,
            date_assumed=item.date_assumed or None,
        )
    return msgspec.json.encode(record)
