"""Finds the time expressions in tokenised texts."""

from typing import NamedTuple

import numpy as np

from newsloom.compiled import Array, kernel
from newsloom.dates.grammar import ISO_PATTERNS, PATTERNS
from newsloom.dates.lexicon import Lexicon
from newsloom.dates.linking import link_matches
from newsloom.dates.matching import match_patterns
from newsloom.dates.symbols import read_symbols
from newsloom.dates.vocabulary import vocabulary_for
from newsloom.text.tokens import Tokeniser, Tokens


class Mentions(NamedTuple):
    """Time expressions, ordered by text and position. They never overlap."""

    text: Array
    first: Array  # as `date.toordinal()`
    last: Array  # inclusive
    start: Array  # in `Tokens.utf8`
    end: Array


class DateFinder:
    """Reads one language in the output of one tokeniser. Not thread-safe.

    In a language without a vocabulary it reads only dates that start with the year, as ISO's do.
    """

    def __init__(self, language: str, tokeniser: Tokeniser) -> None:
        self._vocabulary = vocabulary_for(language)
        self._patterns = PATTERNS if self._vocabulary.entries else ISO_PATTERNS
        self._lexicon = Lexicon(self._vocabulary, self._patterns)
        self._words = tokeniser.words

    def find(self, tokens: Tokens, published: Array) -> Mentions:
        """`published[i]` is the local day on which text `i` came out, as `date.toordinal()`.

        Each text is read on its own, in time linear in its length. No text makes this raise, and every
        day found lies in the years 1 to 9999.
        """
        if len(published) != len(tokens.bounds) - 1:
            raise ValueError(f"{len(published)} publication days for {len(tokens.bounds) - 1} texts")
        lexicon, vocabulary = self._lexicon, self._vocabulary
        lexicon.learn(self._words)
        readings = lexicon.readings
        symbols, symbol_tokens, edges = read_symbols(
            tokens.word, tokens.bounds, lexicon.word_reading, readings, lexicon.phrases
        )
        matches = match_patterns(symbols, edges, readings, self._patterns.trie, lexicon.roots)
        days = np.ascontiguousarray(published, np.int64)
        found = link_matches(
            matches, symbols, edges, readings, days, vocabulary.unmarked, vocabulary.month_first
        )
        utf8 = np.frombuffer(tokens.utf8, np.uint8)
        _to_bytes(found[3], found[4], symbol_tokens, tokens.word, tokens.start, lexicon.word_size, utf8)
        return Mentions(found[0], found[1], found[2], found[3], found[4])


@kernel
def _to_bytes(
    start: Array, end: Array, tokens: Array, word: Array, offset: Array, size: Array, utf8: Array
) -> None:
    """Turns spans of symbols into spans of bytes, in place."""
    for mention in range(len(start)):
        token = tokens[end[mention]] - 1
        if utf8[offset[token]] == ord("\n"):
            token -= 1
        start[mention], end[mention] = offset[tokens[start[mention]]], offset[token] + size[word[token]]
