import bz2
import gzip
import io
import json
import lzma
import os
import sys
from datetime import UTC, datetime, timedelta

import pytest

from newsloom.errors import NewsloomError
from tests.readers.helpers import ARTICLE, DEFAULT, line, outline, read_file

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

COMPRESSORS = [gzip.compress, bz2.compress, lzma.compress, zstd.compress]
RECORDS = [ARTICLE | {"id": name} for name in "abc"]
LINES = b"".join(line(id=name) for name in "abc")
SAVED_AS = {
    "lines": LINES,
    "windows": b"\xef\xbb\xbf" + LINES.replace(b"\n", b"\r\n"),
    "old mac": LINES.replace(b"\n", b"\r"),
    "blank lines": b"\n" * 100 + LINES.replace(b"\n", b"\n \n" * 100),
    "trailing commas": LINES.replace(b"\n", b",\n"),
    "run together": LINES.replace(b"\n", b""),
    "array": json.dumps(RECORDS),
    "indented array": json.dumps(RECORDS, indent=2),
    "indented objects": "\n".join(json.dumps(record, indent=2) for record in RECORDS),
    "pages": f"{json.dumps(RECORDS[:2])}\n{json.dumps({'articles': RECORDS[2:]})}\n",
}


@pytest.mark.parametrize("way", SAVED_AS)
@pytest.mark.parametrize("name", ["a.jsonl", "a.JSON", "export"])
def test_json_reads_the_same_however_it_was_saved(way, name, tmp_path):
    assert outline(read_file(tmp_path / name, SAVED_AS[way])) == ["a", "b", "c"]


BAD_LINES = {
    b'{"title": "cut sho': "syntax",
    b'{"title": ': "syntax",
    b"// a comment": "syntax",
    b"<html>Bad gateway</html>": "syntax",
    b'{"title": "caf\xe9"}': "encoding",
    b"[1, 2]": "type",
    b"null": "type",
    b"{}": "empty",
    b'{"title": "a", "published_at": "2024-02-30"}': "date",
    b'{"a":' * 50_000: "size",
    b"[" * 50_000: "size",
}


@pytest.mark.parametrize("bad", BAD_LINES, ids=lambda bad: repr(bad[:20]))
@pytest.mark.parametrize("place", range(4))
def test_a_bad_line_is_named_and_the_rest_is_read(bad, place, tmp_path):
    lines, expected = LINES.splitlines(), ["a", "b", "c"]
    lines.insert(place, bad)
    expected.insert(place, f"{place + 1} {BAD_LINES[bad]}")
    items = read_file(tmp_path / "a.jsonl", b"\n".join(lines))
    assert outline(items) == expected
    assert items[place].origin == f"{tmp_path / 'a.jsonl'}:{place + 1}"


@pytest.mark.parametrize("place", range(2))
def test_an_enormous_line_is_skipped(place, tmp_path):
    lines, expected = [line(id="a"), line(id="b")], ["a", "b"]
    lines.insert(place, line(text="a" * (17 << 20)))
    expected.insert(place, f"{place + 1} size")
    assert outline(read_file(tmp_path / "a.jsonl", b"".join(lines))) == expected


def test_a_broken_entry_of_an_indented_array_costs_only_itself(tmp_path):
    items = read_file(tmp_path / "a.json", json.dumps(RECORDS, indent=2).replace('"b"', "b"))
    assert outline(items) == ["a", "8 syntax", "c"]
    assert "line 9" in items[1].message


@pytest.mark.parametrize("cut", [1, 20])
def test_a_cut_array_gives_what_it_has_and_says_so(cut, tmp_path):
    *articles, last = outline(read_file(tmp_path / "a.json", json.dumps(RECORDS)[:-cut]))
    assert articles[:2] == ["a", "b"]
    assert last.endswith("syntax")


def test_an_array_larger_than_any_buffer(tmp_path):
    records = [ARTICLE | {"id": str(number), "text": "é\\" * (number * 37)} for number in range(1, 300)]
    items = read_file(tmp_path / "a.json", json.dumps(records))
    assert [item.text for item in items] == [record["text"] for record in records]


@pytest.mark.parametrize("layout", ["%s", '{"articles": %s}'])
def test_articles_on_one_line_are_numbered(layout, tmp_path):
    items = read_file(tmp_path / "a.json", layout % json.dumps([ARTICLE, {"id": "b"}, 7, ARTICLE]))
    assert outline(items) == ["a1", "1#2 empty", "1#3 type", "a1"]


@pytest.mark.parametrize("compress", COMPRESSORS)
def test_compression_is_known_by_content(compress, tmp_path):
    assert outline(read_file(tmp_path / "a", compress(LINES) + compress(line(id="d")))) == [
        "a",
        "b",
        "c",
        "d",
    ]


@pytest.mark.parametrize("compress", COMPRESSORS)
def test_a_cut_compressed_file_gives_what_it_has_and_says_so(compress, tmp_path):
    items = read_file(tmp_path / "a", compress(LINES) + compress(line(id="d"))[:30])
    assert outline(items) == ["a", "b", "c", "4 file"]


def test_a_cut_compressed_array_gives_what_it_has(tmp_path):
    items = read_file(tmp_path / "a.json.gz", gzip.compress(json.dumps(RECORDS, indent=1).encode())[:-8])
    assert outline(items) == ["a", "b", "c", "20 file"]


def test_a_damaged_compressed_file_is_named(tmp_path):
    assert outline(read_file(tmp_path / "a.gz", gzip.compress(LINES)[:10] + b"\xff" * 50)) == ["1 file"]


@pytest.mark.parametrize("filling", [b"a", b"\n"])
def test_a_file_that_expands_without_end_is_given_up(filling, tmp_path):
    bomb = zstd.compress(LINES) + zstd.compress(filling * (1 << 24)) * 1000
    items = read_file(tmp_path / "a.zst", bomb)
    assert outline(items[:3]) == ["a", "b", "c"]
    assert "expands" in items[-1].message


def test_a_workbook_is_refused_with_advice(tmp_path):
    assert "CSV" in read_file(tmp_path / "a.xlsx", b"PK\x03\x04" + bytes(100))[0].message


@pytest.mark.parametrize("name", ["a.jsonl", "a.csv", "a.xml", "a"])
def test_an_empty_file_has_no_articles(name, tmp_path):
    assert read_file(tmp_path / name, b"") == read_file(tmp_path / name, b"\xef\xbb\xbf\n") == []


def test_an_absent_date_is_the_files_but_the_future_is_judged_against_now(tmp_path):
    changed, soon = datetime(2020, 1, 1, tzinfo=UTC), datetime.now(UTC) + timedelta(days=1)
    dates = (None, soon.isoformat(), (soon + timedelta(days=2)).isoformat())
    (path := tmp_path / "a.jsonl").write_bytes(b"".join(line(published_at=date) for date in dates))
    os.utime(path, (changed.timestamp(),) * 2)
    found = [(item.published_at, item.date_assumed) for item in DEFAULT.files([str(path)])]
    assert found == [(changed, True), (soon, False), (changed, True)]


def test_a_folder_is_read_by_name_without_what_is_not_articles(tmp_path):
    (tmp_path / "b").mkdir()
    (tmp_path / "b" / "loop").symlink_to(tmp_path)
    files = {
        "c.csv.gz": gzip.compress(b"id,title,lang\nc,Ferry,en\n"),
        "b/part-00000": line(id="b"),
        "a.json": line(id="a"),
        ".hidden.json": line(id="hidden"),
        "README.md": b"# Articles\n",
        "page.html": b"<html></html>",
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    calls = []
    assert outline(DEFAULT.files([str(tmp_path)], progress=lambda *call: calls.append(call))) == [
        "a",
        "b",
        "c",
    ]
    total = sum(len(content) for name, content in files.items() if name[0] != ".")
    assert calls == sorted(calls)
    assert calls[-1] == (total, total)


def test_a_missing_file_or_an_empty_folder_is_an_error(tmp_path):
    with pytest.raises(NewsloomError, match="has no JSON"):
        list(DEFAULT.files([str(tmp_path)]))
    (tmp_path / "a.jsonl").write_bytes(LINES)
    with pytest.raises(NewsloomError, match=r"missing\.jsonl"):
        next(DEFAULT.files([str(tmp_path / "a.jsonl"), str(tmp_path / "missing.jsonl")]))


@pytest.mark.parametrize(
    "content", [gzip.compress(LINES), b"oops\n" + LINES, b"id\ttitle\tlang\nc\tFerry\ten\n"]
)
def test_standard_input(content, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    *_, last = DEFAULT.files(["-"])
    assert (last.id, last.origin.partition(":")[0]) == ("c", "<stdin>")


def test_a_line_from_a_pipe_comes_without_waiting_for_the_next(monkeypatch):
    reading, writing = os.pipe()
    with open(reading) as stdin, open(writing, "wb", buffering=0) as pipe:
        monkeypatch.setattr(sys, "stdin", stdin)
        items = DEFAULT.files(["-"])
        for name in "ab":
            pipe.write(line(id=name))
            assert next(items).id == name


def test_kept_fields_join_the_metadata(tmp_path):
    content = line(metadata={"a": 1}, event=0, labels={"topic": "t1"}, desk=None)
    [article] = read_file(tmp_path / "a.jsonl", content, keep=["event", "labels.topic", "desk", "absent"])
    assert article.metadata == {"a": 1, "event": 0, "labels.topic": "t1"}
