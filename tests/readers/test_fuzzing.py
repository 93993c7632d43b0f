"""Whatever comes in, the outcome is a sound item or a refusal with a known cause."""

import gzip
import json
import os
import re

import msgspec
from hypothesis import given, settings
from hypothesis import strategies as st

from newsloom.articles import Article, Rejected
from newsloom.errors import BadInput
from newsloom.readers import CAUSES, encode_record
from newsloom.readers.fields import FIELD_PATHS, VALUE_KEYS
from tests.readers.helpers import ARTICLE, payload, read_file, reader
from tests.readers.test_files import SAVED_AS as JSON_FILES
from tests.readers.test_tables import SAVED_AS as TABLES
from tests.readers.test_timestamps import SPELLINGS
from tests.readers.test_xml import DOCUMENTS

fuzz = settings(max_examples=int(os.environ.get("FUZZ_EXAMPLES", "150")))
READER = reader(timezone="Europe/Zagreb")

PIECES = [
    *"<>&;#?=/\\\"' \n\t\0\x1b:.,-+0129TZé\u0301\ud83d市",
    *(
        "<p>",
        "</b>",
        "<!--",
        "<script>",
        "&amp;",
        "&#xD800;",
        "&#0;",
        "&lt;",
        "https://",
        "a.example/",
        "utm_a=",
    ),
    *("2024-03-05", "9999-12-31", "23:59", "+23:59", "GMT", "Mar", "retracted", "en", "[+1 chars]"),
]
texts = st.lists(st.sampled_from(PIECES), max_size=8).map("".join) | st.text(max_size=20)
names = st.sampled_from(
    [*FIELD_PATHS] * 10 + [*VALUE_KEYS, *re.findall(r"\w+", " ".join(FIELD_PATHS.values()))]
)
values = st.recursive(
    texts | st.none() | st.booleans() | st.integers() | st.floats(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(names, inner, max_size=3),
    max_leaves=5,
)
SAMPLES = [
    sample.encode() if isinstance(sample, str) else sample
    for sample in (
        *DOCUMENTS.values(),
        *TABLES.values(),
        *JSON_FILES.values(),
        gzip.compress(JSON_FILES["lines"], mtime=0),
    )
]
DATES = [
    spelling.encode()
    for spellings in SPELLINGS.values()
    for spelling in spellings
    if isinstance(spelling, str)
]


@st.composite
def damaged(draw, samples):
    data = draw(st.sampled_from(samples))
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, len(data)))
        inserted = draw(st.binary(max_size=3) | texts.map(lambda text: text.encode(errors="surrogatepass")))
        data = data[:at] + inserted + data[at + draw(st.integers(0, 8)) :]
    return data


def check(item):
    if isinstance(item, Rejected | BadInput):
        assert item.cause in CAUSES
        assert 0 < len(item.message.encode()) < 1000
        return
    assert item.id
    assert not re.search("[\x00-\x1f\x7f-\x9f]", item.id)
    if isinstance(item, Article):
        assert item.title or item.text
        assert re.fullmatch("[a-z]{2,3}", item.language)
        assert 1600 <= item.published_at.year < 9999
        msgspec.msgpack.encode(item)
    assert payload(encode_record(item), READER) == [msgspec.structs.replace(item, origin="here")]


def check_payload(value, key=None):
    try:
        items = payload(value, READER, key)
    except BadInput as error:
        items = [error]
    assert items
    for item in items:
        check(item)


@fuzz
@given(st.dictionaries(names, values, max_size=4), st.booleans())
def test_any_json(fields, is_article):
    check_payload(json.dumps(ARTICLE | fields if is_article else fields))


@fuzz
@given(st.sampled_from(["id", "title", "text", "url", "source", "stream", "language", "published_at"]), texts)
def test_any_text_in_a_field(field, text):
    check_payload(ARTICLE | {"id": None, field: text})


@fuzz
@given(damaged(DATES))
def test_damaged_dates(date):
    check_payload(ARTICLE | {"published_at": date.decode(errors="ignore")})


@fuzz
@given(
    st.none() | st.binary(max_size=30) | damaged(SAMPLES), st.binary(max_size=10) | damaged([b'{"id": "a"}'])
)
def test_any_payload(value, key):
    check_payload(value, key)


@fuzz
@given(damaged(SAMPLES), st.sampled_from(["a", "a.jsonl", "a.csv", "a.xml"]))
def test_any_file(tmp_path_factory, content, name):
    for item in read_file(tmp_path_factory.getbasetemp() / name, content, READER):
        if isinstance(item, Article) and item.date_assumed:
            continue  # dated today, which is after the payloads' timestamp
        check(item)
