import json
import logging
import sys
import threading
import warnings

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newsloom.settings.service import Service
from newsloom.streaming.logs import last_words, start_logging
from newsloom.terminal import printable

own, library = logging.getLogger("newsloom.streaming.worker"), logging.getLogger("aiokafka")


@pytest.fixture
def start(monkeypatch, capsys):
    """Starts logging with these settings, and returns a function that takes the lines written so far."""
    monkeypatch.setattr(logging.root, "handlers", [])
    monkeypatch.setattr(threading, "excepthook", threading.excepthook)
    monkeypatch.setattr(sys, "unraisablehook", sys.unraisablehook)

    def start(**values):
        start_logging(Service(**values))
        return lambda: capsys.readouterr().err.split("\n")[:-1]

    yield start
    logging.captureWarnings(False)
    logging.root.setLevel(logging.WARNING)
    logging.getLogger("newsloom.streaming").setLevel(logging.NOTSET)


def log_exception(text):
    try:
        raise ValueError(text)
    except ValueError:
        own.exception("failed on %s", text)


@pytest.mark.parametrize(
    ("level", "shown"), [("info", ["a", "c", "d"]), ("warning", ["c", "d"]), ("error", ["d"])]
)
def test_libraries_are_heard_only_from_warnings_up(start, level, shown):
    lines = start(log_level=level)
    own.info("a")
    library.info("b")
    library.warning("c")
    last_words.error("d")
    assert [line[-1] for line in lines()] == shown


def test_any_text_stays_inside_its_record(start):
    @settings(max_examples=40)
    @given(st.text("ab \n\r\x1b\x00\x7f\x9b\u2028\u202ež"))
    def check(text):
        lines = start()
        log_exception(text)
        first, *rest = written = lines()
        assert " ERROR newsloom.streaming.worker: failed on " in first
        assert all(line.startswith("    ") for line in rest)
        start(log_format="json")
        log_exception(text)
        [line] = lines()
        assert json.loads(line)["message"] == f"failed on {text}"
        assert all(printable(each) == each for each in [*written, line])

    check()


@pytest.mark.parametrize("log_format", ["text", "json"])
def test_passwords_are_blanked_however_they_are_spelled(start, log_format):
    password = "open\\sésame"
    lines = start(
        log_format=log_format, security_protocol="SASL_SSL", sasl_username="me", sasl_password=password
    )
    library.error("%s %r %r", password, password, password.encode())
    log_exception(password)
    written = "".join(lines())
    assert "same" not in written
    assert written.count("***") == 5


def test_a_repeated_line_is_shown_once_a_minute_with_a_count(start):
    lines = start(log_format="json")
    for second in range(130):
        for node in (1, 2)[: 1 + (second == 5)]:
            fields = {"msg": "lost node %d", "args": (node,), "created": 1e9 + second}
            library.handle(logging.makeLogRecord(fields | {"levelno": logging.ERROR, "levelname": "ERROR"}))
    shown = [(each["message"][-1], each.get("repeats")) for each in map(json.loads, lines())]
    assert shown == [("1", None), ("2", None), ("1", 59), ("1", 59)]


def test_warnings_and_dying_threads_are_json_too(start):
    lines = start(log_format="json")
    with warnings.catch_warnings(action="always"):
        warnings.warn("mind this", stacklevel=1)
    thread = threading.Thread(target=lambda: 1 / 0)
    thread.start()
    thread.join()
    warning, death = map(json.loads, lines())
    assert "mind this" in warning["message"]
    assert death["exception"].endswith("ZeroDivisionError: division by zero")


def test_a_librarys_broken_call_shows_none_of_its_arguments(start):
    lines = start()
    library.error("lost %d", "an article")
    [line] = lines()
    assert line.endswith("ERROR aiokafka: lost %d")


def test_a_huge_message_is_cut(start):
    lines = start()
    library.error("x" * 1_000_000)
    assert 4000 < len(lines()[0]) < 4100
