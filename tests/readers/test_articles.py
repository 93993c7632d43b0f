from datetime import UTC, datetime, timedelta

import msgspec
import pytest

from newsloom.articles import Article, Retraction
from newsloom.errors import SettingsError
from newsloom.readers import ArticleRecord, encode_record
from tests.readers.helpers import ARTICLE, RECEIVED, payload, read, reader, refusal

PAGE = "https://ledger.example/ferry"


def test_every_documented_field_is_read():
    fields = {
        "text": "Crews return.",
        "url": PAGE,
        "source": "Ledger",
        "stream": "desk",
        "metadata": {"k": [1]},
    }
    assert read(**fields, updated_at="2024-03-06T00:00:00Z", unknown=1) == Article(
        id="a1",
        title="Ferry strike ends",
        published_at=datetime(2024, 3, 5, 14, 30, tzinfo=UTC),
        updated_at=datetime(2024, 3, 6, tzinfo=UTC),
        language="en",
        **fields,
    )


@pytest.mark.parametrize(
    ("given", "expected"), [(42, "42"), (42.0, "42"), (0, "0"), (" x ", "x"), (10**25, str(10**25))]
)
def test_ids_become_text(given, expected):
    assert read(id=given).id == expected


def test_id_defaults_to_the_url_then_to_the_content():
    assert read(id=None, url=PAGE).id == PAGE
    hashed = read(id=None).id
    assert read(id="").id == hashed
    changes = ({"title": "Other"}, {"text": "More"}, {"source": "Post"}, {"published_at": "2024-03-06"})
    assert hashed not in {read(id=None, **change).id for change in changes}


def test_an_undated_article_keeps_its_hashed_id_when_resent_later():
    ids = {reader().record({"title": "Ferry"}, received=RECEIVED + timedelta(days=n)).id for n in range(2)}
    assert len(ids) == 1


@pytest.mark.parametrize("url", ["https://ledger.example/", "n/a", "#"])
def test_a_url_that_many_articles_share_is_no_id(url):
    assert read(id=None, url=url).id != read(id=None, url=url, title="Other").id


@pytest.mark.parametrize(
    "link",
    [
        f"{PAGE}?utm_source=x&utm_medium=y",
        f"{PAGE}?fbclid=1#comments",
        f"{PAGE}?ref=rss&amp;wt_mc=feed.atom",
        f"{PAGE}#xtor=RSS-3208",
        "HTTPS://user:secret@Ledger.Example:443/ferry?",
    ],
)
def test_tracking_does_not_make_a_new_article(link):
    for article in (read(id=None, url=link), read(id=link)):
        assert (article.id, article.url, article.source) == (PAGE, PAGE, "ledger.example")
    assert payload(None, key=link.encode())[0].id == PAGE


@pytest.mark.parametrize("ending", ["?id=7&page=2", "?ref=88123", "?375607", "#post-4711", "#!/story"])
def test_what_names_the_article_stays_in_its_url(ending):
    assert read(id=None, url=PAGE + ending).id == PAGE + ending


def test_an_absent_date_is_the_timestamp_and_is_flagged():
    article = read(published_at=None)
    assert (article.published_at, article.date_assumed) == (RECEIVED, True)


def test_the_update_time_stands_in_for_an_absent_date():
    article = read(published_at=None, updated_at="2008-09-15")
    assert (article.published_at.year, article.date_assumed) == (2008, False)


@pytest.mark.parametrize(
    ("date", "believed"),
    [("2024-06-03T12:00:00Z", True), ("2024-06-03T12:00:01Z", False), ("9999-12-31T23:59:59-12:00", False)],
)
def test_a_date_well_after_the_timestamp_gives_way_to_it(date, believed):
    article = read(published_at=date, updated_at=date)
    expected = datetime.fromisoformat(date) if believed else RECEIVED
    assert (article.published_at, article.updated_at, article.date_assumed) == (
        expected,
        expected,
        not believed,
    )


@pytest.mark.parametrize("status", ["retracted", "Retracted.", "canceled", "stat:canceled", "withheld"])
def test_a_status_retracts(status):
    retraction = Retraction(id="7", at=RECEIVED, stream="desk", origin="here")
    assert payload({"id": 7, "status": status, "stream": "desk"}) == [retraction]
    assert read(status=status, updated_at="2024-03-06").at == datetime(2024, 3, 6, tzinfo=UTC)


@pytest.mark.parametrize("status", ["usable", "published", 200, None])
def test_other_statuses_do_not(status):
    assert isinstance(read(status=status), Article)


@pytest.mark.parametrize(
    "key", [b"a1", b'"a1"', b'\0\0\0\0\x07"a1"', b'{"schema": {}, "payload": {"id": "a1"}}']
)
def test_a_tombstone_retracts_its_key(key):
    assert payload(None, key=key, stream="desk") == [
        Retraction(id="a1", at=RECEIVED, stream="desk", origin="here")
    ]


@pytest.mark.parametrize("key", [None, b"", b"\xff", b"a\nb", b"{}"])
def test_a_tombstone_needs_an_id(key):
    assert refusal(payload, None, key=key).cause == "id"


def test_the_records_own_stream_wins():
    items = payload([ARTICLE, ARTICLE | {"stream": "own"}], stream="topic")
    assert [item.stream for item in items] == ["topic", "own"]


def nested(depth):
    value = {}
    for _ in range(depth):
        value = {"a": value}
    return value


@pytest.mark.parametrize(
    ("changes", "cause", "named"),
    [
        ({"title": None}, "empty", "title"),
        ({"title": " <br> ", "text": "\n"}, "empty", "title"),
        ({"title": 7}, "type", "title"),
        ({"title": ["a"]}, "type", "title"),
        ({"text": {"a": 1}, "description": "Crews return."}, "type", "text"),
        ({"id": True}, "type", "id"),
        ({"id": 1e30}, "id", "digits"),
        ({"id": "a\x1b[0m"}, "id", "control"),
        ({"id": "a\ud83d"}, "id", "half"),
        ({"id": "é" * 1025}, "size", "id"),
        ({"id": None, "status": "retracted"}, "id", "retraction"),
        ({"url": f"{PAGE}/{'a' * 2048}"}, "size", "url"),
        ({"url": 7}, "type", "url"),
        ({"source": "é" * 129}, "size", "source"),
        ({"stream": "a" * 129}, "size", "stream"),
        ({"stream": ["a"]}, "type", "stream"),
        ({"language": 7}, "type", "language"),
        ({"published_at": True}, "type", "published_at"),
        ({"published_at": [2024]}, "type", "published_at"),
        ({"title": "a" * 1_000_001}, "size", "1,000,000"),
        ({"title": "a" * 500_000, "text": "b" * 500_001}, "size", "1,000,000"),
        ({"text": "<div>" * 50_001}, "size", "tags"),
        ({"metadata": [1]}, "type", "metadata"),
        ({"metadata": {"a": "b" * 4096}}, "size", "metadata"),
        ({"metadata": {"a": 1 << 64}}, "size", "64 bits"),
        ({"metadata": {"a": "\ud83d"}}, "encoding", "metadata"),
        ({"metadata": nested(16)}, "size", "nested"),
        ({"metadata": nested(5000)}, "size", "metadata"),
    ],
)
def test_a_bad_field_is_refused_by_name(changes, cause, named):
    error = refusal(read, **changes)
    assert error.cause == cause
    assert named in error.message
    assert error.message.isprintable()


def test_fields_at_their_limits_pass():
    article = read(id="é" * 1024, title="", text="a" * 1_000_000, source="s" * 256, metadata=nested(15))
    assert len(article.text) == 1_000_000


def test_markup_does_not_count_towards_the_limit():
    assert read(text=f"<style>{'a' * 2_000_000}</style><p>Crews return.</p>").text == "Crews return."


def test_nan_is_no_value():
    [article] = payload(
        '{"id": NaN, "title": "Ferry", "source": NaN, "published_at": NaN, "metadata": {"a": NaN}}'
    )
    assert (article.source, article.date_assumed, article.metadata) == (None, True, {"a": None})
    assert read(text=float("nan"), metadata=float("nan")) == read()


def test_half_an_emoji_does_not_cost_the_article():
    assert payload(rb'{"title": "Ferry \ud83d", "language": "en"}')[0].title == "Ferry \ufffd"


def test_titles_and_labels_have_one_spelling():
    article = read(title="\x1b[1mCafe\u0301\x1b[0m\u00a0 fire\n\0", text="Cafe\u0301", stream=" Cafe\u0301")
    assert (article.title, article.text, article.stream) == ("Café fire", "Café", "Café")


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"published_at": None},
        {"published_at": "2024-03-05T14:30:00.25+05:30", "updated_at": 1709700000, "metadata": {"a": None}},
        {"title": "<p>Use &lt;b&gt;bold&lt;/b&gt;</p>", "url": PAGE},
        {"title": "2024", "language": None},
        {"status": "retracted", "stream": "desk"},
    ],
)
def test_an_encoded_item_reads_back_the_same(changes):
    item = read(**changes)
    encoded = encode_record(item)
    assert payload(encoded) == [msgspec.structs.replace(item, origin="here")]
    assert encode_record(payload(encoded)[0]) == encoded
    assert msgspec.json.decode(encoded, type=ArticleRecord).id == item.id


def test_every_field_of_the_record_is_described():
    properties = msgspec.json.schema(ArticleRecord)["$defs"]["ArticleRecord"]["properties"]
    assert all(field["description"] for field in properties.values())


@pytest.mark.parametrize(
    "settings",
    [
        {"language": "xx"},
        {"languages": "en,gibberish"},
        {"timezone": "Mars/Olympus"},
        {"csv_encoding": "rot13"},
        {"fields.title": "a..b"},
        {"fields.titel": "a"},
        {"date_order": "dmy"},
    ],
)
def test_unusable_settings_are_refused_at_the_start(settings):
    with pytest.raises(SettingsError):
        reader(**settings)
