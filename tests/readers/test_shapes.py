"""JSON as other tools write it. The samples are invented, in each tool's layout."""

import json

import pytest

from newsloom.articles import Retraction
from tests.readers.helpers import ARTICLE, DEFAULT, RECEIVED, payload, read, read_file, reader, refusal

TITLE, TEXT, URL = "Ferry strike ends", "Crews return to work on Monday.", "https://ledger.example/ferry"
WHEN = "2024-03-05T14:30:00+00:00"

# Each shape with the id and the source that it should give.
SHAPES = {
    "newsapi": (
        {"source": {"id": None, "name": "Ledger"}, "title": TITLE, "description": "Short", "url": URL}
        | {"publishedAt": WHEN, "content": TEXT},
        (URL, "Ledger"),
    ),
    "webz": (
        {"uuid": "u1", "thread": {"site": "ledger.example", "title": "Other"}, "title": TITLE, "text": TEXT}
        | {"published": WHEN, "language": "english"},
        ("u1", "ledger.example"),
    ),
    "news-please": (
        {"title": TITLE, "maintext": TEXT, "date_publish": "2024-03-05 14:30:00", "date_modify": None}
        | {"source_domain": "www.ledger.example", "url": URL},
        (URL, "www.ledger.example"),
    ),
    "trafilatura": (
        {"id": None, "title": TITLE, "text": TEXT, "date": WHEN, "fingerprint": "f", "source": URL}
        | {"hostname": "ledger.example"},
        (URL, "ledger.example"),
    ),
    "ninjs 1": (
        {"uri": "urn:1", "headline": TITLE, "body_html": f"<p>{TEXT}</p>", "versioncreated": WHEN},
        ("urn:1", None),
    ),
    "ninjs 3": (
        {
            "uri": "urn:1",
            "firstCreated": WHEN,
            "versionCreated": "2024-03-06T00:00:00Z",
            "pubStatus": "usable",
        }
        | {"headlines": [{"role": "kicker", "value": "Ports"}, {"role": "main", "value": TITLE}]}
        | {"bodies": [{"value": f"<p>{TEXT}</p>"}, {"value": TEXT}], "copyrightHolder": "Wire"},
        ("urn:1", "Wire"),
    ),
    "wordpress": (
        {"id": 7, "date": "2024-03-05T09:30:00", "date_gmt": "2024-03-05T14:30:00", "status": "publish"}
        | {"title": {"rendered": TITLE}, "content": {"rendered": f"<p>{TEXT}</p>"}, "link": URL},
        ("7", "ledger.example"),
    ),
    "mongo": (
        {"_id": {"$oid": "65e"}, "Headline": TITLE, "Body": [TEXT], "created": True, "timestamp": 1709649000},
        ("65e", None),
    ),
}
WRAPPERS = {
    "bare": lambda record: record,
    "array": lambda record: [record],
    "response": lambda record: {"status": "ok", "articles": [record]},
    "feed": lambda record: {"title": "Ledger", "link": "https://ledger.example/rss", "items": [record]},
    "search hits": lambda record: {"hits": {"hits": [{"_id": "x", "_source": record}]}},
    "connect": lambda record: {"schema": {"type": "struct"}, "payload": record},
    "cloud event": lambda record: {"specversion": "1.0", "id": "e", "source": "/crawler", "data": record},
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("wrapper", WRAPPERS)
def test_a_shape_is_read_as_payload_and_as_file(shape, wrapper, tmp_path):
    record, expected = SHAPES[shape]
    wrapped = WRAPPERS[wrapper](record)
    for [article] in (payload(wrapped), read_file(tmp_path / "a.json", json.dumps(wrapped, indent=2))):
        assert (article.id, article.source) == expected
        assert (article.title, article.text, article.language) == (TITLE, TEXT, "en")
        assert article.published_at.isoformat() == WHEN


def test_gdelt_lists_headlines():
    listed = {
        "url": URL,
        "title": TITLE,
        "seendate": "20240305T143000Z",
        "domain": "d",
        "language": "English",
    }
    [article] = payload({"articles": [listed]})
    assert (article.text, article.source, article.published_at.isoformat()) == ("", "d", WHEN)


def test_a_cancelled_ninjs_item_is_a_retraction():
    [item] = payload({"uri": "urn:1", "pubstatus": "canceled", "versioncreated": WHEN})
    assert isinstance(item, Retraction)
    assert (item.id, item.at.isoformat()) == ("urn:1", WHEN)


def test_the_summary_stands_in_for_a_text_that_is_absent_or_cut():
    assert read(description="Crews return.").text == "Crews return."
    assert (
        read(description="Crews return.", content="Photo: the port… [+812 chars]").text
        == "Crews return.\nPhoto: the port…"
    )


def test_an_article_that_lists_related_ones_is_one_article():
    assert [item.id for item in payload(ARTICLE | {"text": TEXT, "articles": [{"title": "Related"}]})] == [
        "a1"
    ]


def test_a_feed_address_as_source_does_not_become_the_id():
    assert read(id=None, source=URL).id != read(id=None, source=URL, title="Other").id


@pytest.mark.parametrize("frame", [b"\0\0\0\0\x7b", b"\x01" + b"\xff" * 16])
def test_schema_registry_framing(frame):
    assert payload(frame + json.dumps(ARTICLE).encode()) == payload(ARTICLE)
    assert "Avro" in refusal(payload, frame + b"\x04a1").message


def test_users_add_paths_and_ignore_fields():
    own = reader(
        fields={
            "records": "result.docs",
            "title": "names[kind=long].text",
            "text": "blocks.words[]",
            "stream": "desk",
            "metadata": "extra.labels",
        },
        ignore_fields="id",
    )
    record = {
        "id": "row 1",
        "url": URL,
        "title": "Built-in",
        "names": [{"kind": "short", "text": "Ferry"}, {"kind": "long", "text": TITLE}],
        "blocks": [{"words": "One."}, {"picture": "x"}, {"words": "Two."}],
        "desk": 4,
        "extra": {"labels": {"a": 1}},
    }
    [article] = payload({"result": {"docs": [record]}}, own)
    assert (article.id, article.title, article.text) == (URL, TITLE, "One.\nTwo.")
    assert (article.stream, article.metadata) == ("4", {"a": 1})
    assert read(own).title == TITLE


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (b"", "empty"),
        (b"[]", "empty"),
        (b"{}", "empty"),
        (b'{"status": "ok", "articles": []}', "empty"),
        (b"null", "type"),
        (b"[1, 2]", "type"),
        (b'{"title": "a"', "syntax"),
        (b"plain words", "syntax"),
        (b'{"title": "caf\xe9"}', "encoding"),
        pytest.param(b"[" * 100_000, "size", id="deep"),
        pytest.param(b'{"id": ' + b"9" * 5000 + b"}", "size", id="long number"),
        pytest.param(b" " * (17 << 20), "size", id="huge"),
    ],
)
def test_a_bad_payload_is_refused(value, cause):
    assert refusal(payload, value).cause == cause


def test_one_bad_article_refuses_its_whole_payload():
    assert "article 2 of 2" in refusal(payload, [ARTICLE, {"id": "b"}]).message


def test_record_takes_one_article_only():
    assert refusal(DEFAULT.record, {"articles": [ARTICLE, ARTICLE]}, received=RECEIVED).cause == "type"
