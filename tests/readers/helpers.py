import json
from datetime import UTC, datetime

import pytest

from newsloom.articles import Rejected
from newsloom.errors import BadInput
from newsloom.readers import CAUSES, Reader
from newsloom.settings import load_settings

RECEIVED = datetime(2024, 6, 1, 12, tzinfo=UTC)
ARTICLE = {"id": "a1", "title": "Ferry strike ends", "published_at": "2024-03-05T14:30:00Z", "language": "en"}


def reader(**settings):
    return Reader(load_settings(settings, environment={}).input)


DEFAULT = reader()


def read(using=DEFAULT, **changes):
    """The sample article, with these fields changed."""
    return using.record(ARTICLE | changes, received=RECEIVED)


def payload(value, using=DEFAULT, key=None, **options):
    if isinstance(value, dict | list):
        value = json.dumps(value)
    if isinstance(value, str):
        value = value.encode()
    return using.payload(value, key, received=RECEIVED, origin="here", **options)


def refusal(action, *arguments, **options):
    with pytest.raises(BadInput) as caught:
        action(*arguments, **options)
    assert caught.value.cause in CAUSES
    return caught.value


def line(**changes):
    return json.dumps(ARTICLE | changes, ensure_ascii=False).encode() + b"\n"


def read_file(path, content, using=DEFAULT, **options):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return list(using.files([str(path)], **options))


def outline(items):
    """Each article's id, and each rejection's line and cause."""
    return [
        f"{item.origin.rpartition(':')[2]} {item.cause}" if isinstance(item, Rejected) else item.id
        for item in items
    ]
