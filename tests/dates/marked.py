"""Sentences with their expected mentions marked in place: `He left [yesterday=05-14].`

A value is one day or `first..last`; a day without a year is in 2024.
"""

import re
from datetime import date

import numpy as np

from newsloom.dates import DateFinder
from newsloom.text.tokens import Tokeniser

WEDNESDAY = date(2024, 5, 15)
_MARK = re.compile(r"\[([^\]=]+)=([\d.-]+)\]")


def mentions(language, texts, published):
    """For each text, its mentions as (words, first, last)."""
    tokeniser = Tokeniser()
    tokens = tokeniser.tokenise(texts)
    found = DateFinder(language, tokeniser).find(tokens, np.array([day.toordinal() for day in published]))
    by_text = [[] for _ in texts]
    for text, first, last, start, end in zip(*(column.tolist() for column in found), strict=True):
        by_text[text].append(
            (tokens.utf8[start:end].decode(), date.fromordinal(first), date.fromordinal(last))
        )
    return by_text


def unmarked(marked):
    """The plain text, and its expected mentions."""
    expected = []
    for words, value in _MARK.findall(marked):
        days = [date.fromisoformat(day if len(day) == 10 else f"2024-{day}") for day in value.split("..")]
        expected.append((words, days[0], days[-1]))
    return _MARK.sub(r"\1", marked), expected


def check(language, marked, published=WEDNESDAY):
    text, expected = unmarked(marked)
    [found] = mentions(language, [text], [published])
    assert found == expected, "; ".join(f"{words}={first}..{last}" for words, first, last in found)


def lines(block):
    return [line.strip() for line in block.strip().splitlines()]
