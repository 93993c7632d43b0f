"""What holds for any text: nothing raises, mentions are well formed, and batching changes nothing."""

from datetime import date, timedelta
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newsloom.dates import DateFinder
from newsloom.dates.gregorian import month_of, month_start
from newsloom.dates.roles import Role
from newsloom.dates.vocabulary import languages, vocabulary_for
from newsloom.text.tokens import Tokeniser
from tests.dates.marked import WEDNESDAY, mentions

DAYS = st.sampled_from([date.min, date.max, WEDNESDAY]) | st.dates()
MARKS = st.sampled_from(
    [*".,-()'\n/:", "31", "0", "29", "5", "05", "2024", "5th", "14:30", "5/6", "9" * 5000]
)


@cache
def texts(language):
    """Mostly the language's own time words, each role as likely as another, so that patterns do match."""
    entries = vocabulary_for(language).entries
    by_role = [[" ".join(pieces) for pieces in entries if role in entries[pieces]] for role in Role]
    words = st.one_of(*(st.sampled_from(listed) for listed in by_role if listed), st.just("x"))
    digits = st.text("0123456789./:-٣", min_size=1, max_size=10)
    kinds = [words, words, words.map(str.title), MARKS, MARKS, digits, st.text(max_size=3)]
    return st.lists(st.sampled_from(kinds).flatmap(lambda kind: kind), max_size=14).map(" ".join)


@cache
def long_lived(language):
    tokeniser = Tokeniser()
    return tokeniser, DateFinder(language, tokeniser)


@pytest.mark.parametrize("language", [*languages(), "vi"])
@settings(max_examples=50)
@given(data=st.data())
def test_any_batch_gives_well_formed_mentions_and_the_same_as_its_texts_alone(language, data):
    batch = data.draw(st.lists(st.tuples(texts(language), DAYS), max_size=4))
    tokeniser, finder = long_lived(language)

    def find(articles):
        tokens = tokeniser.tokenise([text for text, _ in articles])
        found = finder.find(tokens, np.array([day.toordinal() for _, day in articles], np.int64))
        assert all(end <= start for end, start in zip(found.end, found.start[1:], strict=False))
        rows = zip(*(column.tolist() for column in found), strict=True)
        return [
            (text, first, last, tokens.utf8[start:end].decode()) for text, first, last, start, end in rows
        ]

    together = find(batch)
    for text, first, last, words in together:
        assert 1 <= first <= last <= date.max.toordinal()
        assert words and words == words.strip() and words in batch[text][0].encode(errors="replace").decode()
    assert together == [(text, *row[1:]) for text, article in enumerate(batch) for row in find([article])]


@given(st.dates())
def test_the_calendar_agrees_with_pythons(day):
    month = 12 * day.year + day.month - 1
    assert month_of(day.toordinal()) == month
    assert month_start(month) == day.replace(day=1).toordinal()


def test_a_written_date_is_read_back_on_every_day_of_a_leap_year():
    days = [date(2024, 1, 1) + timedelta(count) for count in range(366)]
    written = [f"It was set for {day:%B} {day.day}." for day in days]
    for lag in (-10, 0, 10):
        found = mentions("en", written, [day + timedelta(lag) for day in days])
        assert [(first, last) for [(_, first, last)] in found] == [(day, day) for day in days]


@pytest.mark.parametrize(
    ("piece", "count"),
    [("Monday ", 100_000), ("5 May - ", 100_000), ("1", 0), ("1.", 0), ("the\n", 0), ("\n", 0)],
)
def test_endless_repetition_is_read_to_its_end(piece, count):
    """Work that grew with the square of the length would not finish."""
    [found] = mentions("en", [piece * 100_000 + " and so on until today"], [WEDNESDAY])
    assert len(found) == count + 1
    assert found[-1] == ("today", WEDNESDAY, WEDNESDAY)


def test_an_endless_run_of_accents_is_one_unknown_word():
    assert mentions("es", ["a" + "\u0301\u0323" * 300_000 + " hoy"], [WEDNESDAY]) == [
        [("hoy", WEDNESDAY, WEDNESDAY)]
    ]


def test_each_text_needs_its_publication_day():
    with pytest.raises(ValueError, match="1 publication days for 2 texts"):
        mentions("en", ["today", "today"], [WEDNESDAY])
