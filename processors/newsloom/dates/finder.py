"""Finds the time expressions in tokenised texts. So far: English relative days."""

from typing import NamedTuple

import numpy as np

from newsloom.compiled import Array
from newsloom.text.tokens import Tokeniser, Tokens

_DAYS = {"yesterday": 1, "today": 2, "tomorrow": 3}


class Mentions(NamedTuple):
    """Time expressions, ordered by text and position."""

    text: Array
    first: Array
    last: Array
    start: Array
    end: Array


class DateFinder:
    def __init__(self, language: str, tokeniser: Tokeniser) -> None:
        self._days = _DAYS if language == "en" else {}
        self._words = tokeniser.words
        self._meaning = np.zeros(0, np.int8)

    def find(self, tokens: Tokens, published: Array) -> Mentions:
        new = [self._days.get(word.lower(), 0) for word in self._words[len(self._meaning) :]]
        self._meaning = np.append(self._meaning, np.array(new, np.int8))
        at = np.flatnonzero(self._meaning[tokens.word])
        text = np.searchsorted(tokens.bounds, at, "right") - 1
        day = np.asarray(published, np.int64)[text] + self._meaning[tokens.word[at]] - 2
        start = tokens.start[at].astype(np.int64)
        lengths = np.array([len(self._words[word].encode()) for word in tokens.word[at]], np.int64)
        return Mentions(text, day, day, start, start + lengths)
