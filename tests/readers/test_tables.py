import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.readers.helpers import outline, read_file, reader

ROWS = [
    ["id", "title", "text", "published_at", "language"],
    ["1", "Café closes", 'Owners said "enough", then left;\nit is shut.', "2024-03-05", "en"],
    ["2", "Ferry strike ends", "Crews return.", "2024-03-16", "en"],
]
HEADER = "id,title,published_at,language\n"


def table(rows=ROWS, **dialect):
    output = io.StringIO()
    csv.writer(output, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return output.getvalue()


def cells(items):
    return [[item.id, item.title, item.text, f"{item.published_at:%F}", item.language] for item in items]


SAVED_AS = {
    "plain": table(),
    "windows": "\ufeff" + table().replace("\n", "\r\n"),
    "old mac": table().replace("\n", "\r"),
    "semicolons": table(delimiter=";"),
    "tabs": table(delimiter="\t"),
    "bars": table(delimiter="|"),
    "all quoted, spaced": table(quoting=csv.QUOTE_ALL).replace('","', '", "'),
    "separator line": "sep=;\n" + table(delimiter=";"),
    "notes above": "Title,Weekly export,,,\nSource,Archive\n\n" + table(),
    "header in words": table([["ID ", "Headline", "Body", "Published At", "LANGUAGE"], *ROWS[1:]]),
    "index and empty columns": table([["", *row, ""] for row in ROWS]),
    "empty rows": table([ROWS[0], [], ROWS[1], ["  "], ROWS[2], [""] * 5]),
    "two files joined": table(ROWS[:2]) + table(ROWS[::2]),
    "ids as decimals": table([ROWS[0], *([f"{row[0]}.0", *row[1:]] for row in ROWS[1:])]),
}


@pytest.mark.parametrize("way", SAVED_AS)
@pytest.mark.parametrize("name", ["a.CSV", "export"])
def test_a_table_reads_the_same_however_it_was_saved(way, name, tmp_path):
    assert cells(read_file(tmp_path / name, SAVED_AS[way])) == ROWS[1:]


@given(
    st.lists(st.text('ab ,;"\t\n|é', min_size=1).map(lambda text: f"a{text}b"), min_size=1),
    st.sampled_from(",;\t|"),
)
def test_any_text_survives_a_table(tmp_path_factory, texts, separator):
    rows = [["text", "language"], *([text, "en"] for text in texts)]
    items = read_file(tmp_path_factory.getbasetemp() / "any.csv", table(rows, delimiter=separator))
    assert [item.text for item in items] == texts


def test_quotes_that_do_not_pair_up_are_text(tmp_path):
    titles = ['"Enough" say crews', '"Unfinished', "Plain", 'A 12" record']
    items = read_file(tmp_path / "a.tsv", "title\tlang\n" + "".join(f"{title}\ten\n" for title in titles))
    assert [item.title for item in items] == titles


def test_each_bad_row_is_named_and_the_rest_is_read(tmp_path):
    rows = [
        b'1,"Two\nlines",2024-03-05,en',
        b"2,Unquoted, comma,2024-03-05,en",
        b"3,Cut sho",
        b"4,Caf\xe9,2024-03-05,en",
        b"5,Unclear,05/03/2024,en",
        b"1.23457E+17,Rounded,2024-03-05,en",
        b'7,"Never, closed,2024-03-05,en',
        b"8," + b"a" * (17 << 20) + b",2024-03-05,en",
        b"9,The last cell is left off,2024-03-05",
    ]
    items = read_file(tmp_path / "a.csv", HEADER.encode() + b"\n".join(rows), reader(language="en"))
    assert outline(items) == [
        "1",
        "4 syntax",
        "5 syntax",
        "6 encoding",
        "7 date",
        "8 id",
        "9 syntax",
        "10 size",
        "9",
    ]


def test_stray_quotes_on_every_line_account_for_every_line(tmp_path):
    items = read_file(tmp_path / "a.csv", HEADER + 'a","b\n' * 20_000)
    assert outline(items) == ["2 syntax", "3 syntax"]
    assert "19999 lines" in items[1].message


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_refused_until_it_is_set(encoding, tmp_path):
    content = table().encode(encoding)
    assert "csv_encoding" in read_file(tmp_path / "a.csv", content)[0].message
    assert cells(read_file(tmp_path / "a.csv", content, reader(csv_encoding=encoding))) == ROWS[1:]


def test_a_table_needs_a_header_that_names_the_content(tmp_path):
    content = "naslov,izvor,vrsta\nGradonačelnik podnio ostavku,Glas,article\n"
    assert "fields.title" in read_file(tmp_path / "a.csv", content)[0].message
    [article] = read_file(tmp_path / "a.csv", content, reader(fields={"title": "naslov", "source": "izvor"}))
    assert (article.source, article.language) == ("Glas", "hr")


def test_nulls_flattened_names_metadata_and_kept_columns(tmp_path):
    content = 'title,text,source.name,metadata,Event,topic,lang\nA,NULL,Post,"{""a"": 1}",e1,NA,en\n'
    [article] = read_file(tmp_path / "a.csv", content, keep=["event", "topic"])
    assert (article.text, article.source, article.metadata) == ("", "Post", {"a": 1, "event": "e1"})
