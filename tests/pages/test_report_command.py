import gzip
import subprocess
import sys

import pytest

from newsloom.cli.main import main
from tests.pages.story import Story, article, harbour_story


@pytest.fixture
def messages(tmp_path):
    return harbour_story().write(tmp_path / "messages.jsonl")


@pytest.mark.parametrize(
    ("damage", "complaint"),
    [
        (lambda data: data[:-40], "line 9: the message is cut short"),
        (lambda data: data.replace(b"\n", b"\nnonsense\n", 1), "line 2: JSON is malformed"),
        (lambda data: b'{"title": "An article"}\n', "line 1: not a message"),
        (lambda data: data.replace(b'"revision":2', b'"revision":"2"'), "line 2: not a message"),
        (lambda data: data.replace(b'"metadata":null', b'"metadata":{"a":' + b"[" * 100_000, 1), "line 1: "),
        (lambda data: data.replace(b"\n", b"") * 400, "line 1: too long"),
        (lambda data: data + data.replace(b"Crane", b"Bridge"), "line 10: e1 is created a second time"),
        (lambda data: gzip.compress(data)[:-20], "the compressed file is cut short"),
        (lambda data: data.decode().encode("utf-16"), "is not UTF-8"),
    ],
)
def test_a_bad_file_gets_a_clear_error_and_the_old_page_stays(messages, tmp_path, capsys, damage, complaint):
    messages.write_bytes(damage(messages.read_bytes()))
    output = tmp_path / "report.html"
    output.write_text("yesterday")
    assert main(["report", str(messages), "--output", str(output)]) == 2
    assert complaint in capsys.readouterr().err
    assert output.read_text() == "yesterday"


@pytest.mark.parametrize(
    "resave",
    [
        lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"),
        lambda data: data.replace(b"\n", b"\n \n").rstrip(),
        lambda data: data + data,
        gzip.compress,
    ],
    ids=["windows", "blank lines", "delivered twice", "compressed"],
)
def test_an_untidy_file_gives_the_same_page(messages, tmp_path, resave):
    clean, untidy = tmp_path / "clean.html", tmp_path / "untidy.html"
    assert main(["report", str(messages), "--output", str(clean)]) == 0
    messages.write_bytes(resave(messages.read_bytes()))
    assert main(["report", str(messages), "--output", str(untidy)]) == 0
    assert untidy.read_bytes() == clean.read_bytes()


def test_it_reads_standard_input_and_makes_the_folder(tmp_path):
    story = Story()
    story.add("e", article("a", "A line\u2028separator is not a new line"))
    data = story.write(tmp_path / "messages.jsonl").read_bytes()
    command = [sys.executable, "-m", "newsloom", "report", "-", "--output", tmp_path / "new" / "page.html"]
    done = subprocess.run(command, input=data, capture_output=True, check=True)
    assert b"events: 1, topics: 0" in done.stderr
    assert (tmp_path / "new" / "page.html").read_text().startswith("<!doctype html>")


def test_it_will_not_overwrite_its_input(messages, capsys):
    before = messages.read_bytes()
    assert main(["report", str(messages), "--output", str(messages)]) == 2
    assert "choose another --output" in capsys.readouterr().err
    assert messages.read_bytes() == before
