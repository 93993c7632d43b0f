"""What each distinct word of a language stands for, worked out once."""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable
from functools import cache
from itertools import accumulate
from typing import Any

import numpy as np
import Stemmer
import stopwordsiso
from xxhash import xxh32_intdigest

from newsloom.compiled import Array, with_room

_MAX_WORD_LENGTH = 40
_TYPICAL_ARTICLE_WORDS = 300
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200c\u200d\u2060"))
# Where a library knows a language under another code.
_STEMMER_CODES = {"hr": "sr", "bs": "sr", "nb": "no", "nn": "no"}
_FREQUENCY_CODES = {"hr": "sh", "bs": "sh", "sr": "sh", "no": "nb", "nn": "nb", "tl": "fil"}
_STOP_WORD_CODES = {"bs": "hr", "sr": "hr", "nb": "no", "nn": "no", "fil": "tl"}

# Stop lists also hold words such as "fire" and "bill", so `news` drops only those this frequent.
_STOP_WORD_FREQUENCY = 5e-4
_CAPITALISES_NOUNS = ("de", "lb")
_THOUSANDS = re.compile(r"[.,](?=\d{3}(?!\d))")
_YEAR = re.compile(r"(19|20)\d\d")

# A token's shape. Those before MARK are words, or may stand between the words of a clause.
LOWER_CASE, CAPITALISED, DIGITS, COMMA, MARK, DASH, FULL_STOP, NEW_LINE = range(8)
_MARKS = (
    {",": COMMA, "\n": NEW_LINE} | dict.fromkeys(".!?…。！？।؟", FULL_STOP) | dict.fromkeys("-–—|·•»", DASH)
)

WORD = np.dtype([("term", "<i4"), ("shape", "u1")])
TERM_FACTS = np.dtype([("key", "<u4"), ("prior", "<f4")])
NO_TERM = 0


class Lexicon:
    """`words[w]` describes the tokeniser's word `w`, and `terms[t]` the term that it names.

    A term is a stem or a number; with `lemmas`, it is a lemma, as in the paper. Its key is a hash, and
    its prior the share of ordinary articles expected to hold it. `spellings` has each word in UTF-8 and then
    a newline, from `spelling_bounds[w]` up to `spelling_bounds[w + 1]`.
    """

    def __init__(self, language: str, lemmas: bool) -> None:
        self.words = np.zeros(0, WORD)
        self.terms = np.zeros(1, TERM_FACTS)
        self.spellings = bytearray()
        self.spelling_bounds = np.zeros(1, np.int64)
        self.capitals_mark_names = language not in _CAPITALISES_NOUNS
        self._keeps_numbers = not lemmas
        self._word_count = 0
        self.names: dict[int, str] = {}  # by key
        self._term_numbers: dict[int, int] = {}
        self._new_terms: list[tuple[int, float]] = []
        self._stop_words = stopwordsiso.stopwords(_STOP_WORD_CODES.get(language, language))
        self._reduce = _lemmatiser(language) if lemmas else _stemmer(language)
        self._frequencies = {} if lemmas else _stem_frequencies(language)

    def learn(self, words: list[str]) -> None:
        """Catches up with a tokeniser's list of words."""
        known, self._word_count = self._word_count, len(words)
        if not (new := words[known:]):
            return
        self.words = _extended(self.words, known, [(self._term(word), _shape(word)) for word in new])
        self.terms = _extended(
            self.terms, len(self._term_numbers) + 1 - len(self._new_terms), self._new_terms
        )
        self._new_terms = []
        lines = [f"{word}\n".encode() for word in new]
        bounds = [*accumulate(map(len, lines), initial=len(self.spellings))]
        self.spelling_bounds = _extended(self.spelling_bounds, known, bounds)
        self.spellings += b"".join(lines)

    def _term(self, word: str) -> int:
        # Cut first, as normalising takes quadratic time over a run of combining marks.
        word = unicodedata.normalize("NFKC", word[: 4 * _MAX_WORD_LENGTH]).translate(_INVISIBLE).lower()
        if len(word) > _MAX_WORD_LENGTH:
            return NO_TERM
        if self._keeps_numbers and word[:1].isdecimal():
            number = _THOUSANDS.sub("", word).replace(",", ".")
            return self._numbered(number, _number_prior(number))
        if (len(word) < 2 and word < "\u0e00") or not any(map(str.isalpha, word)):
            return NO_TERM
        reduced = self._reduce(word)
        frequency = self._frequencies.get(reduced, 0)
        if word in self._stop_words and not 0 < frequency < _STOP_WORD_FREQUENCY:
            return NO_TERM
        return self._numbered(reduced, -math.expm1(-_TYPICAL_ARTICLE_WORDS * frequency))

    def _numbered(self, reduced: str, prior: float) -> int:
        key = xxh32_intdigest(reduced.encode()) or 1
        number = self._term_numbers.get(key)
        if number is None:
            number = self._term_numbers[key] = len(self._term_numbers) + 1
            self.names[key] = reduced
            self._new_terms.append((key, prior))
        return number


def _extended(array: Array, used: int, rows: list[Any]) -> Array:
    array = with_room(array, used + len(rows))
    array[used : used + len(rows)] = rows
    return array


def _shape(word: str) -> int:
    first = word[0]
    if first.isalpha():
        return CAPITALISED if first.isupper() else LOWER_CASE
    return DIGITS if first.isdecimal() else _MARKS.get(first, MARK)


def _number_prior(number: str) -> float:
    """Each significant digit makes a number ten times rarer."""
    if _YEAR.fullmatch(number):
        return 0.1
    return 2 * 0.1 ** max(1, len("".join(filter(str.isdecimal, number)).strip("0")))


def _stemmer(language: str) -> Callable[[str], str]:
    try:
        stem: Callable[[str], str] = Stemmer.Stemmer(_STEMMER_CODES.get(language, language), 0).stemWord
    except KeyError:
        return str
    return stem


def _lemmatiser(language: str) -> Callable[[str], str]:
    import simplemma

    code = {"hr": "hbs", "bs": "hbs", "sr": "hbs", "no": "nb"}.get(language, language)
    try:
        simplemma.lemmatize("a", code)
    except ValueError:
        return _stemmer(language)
    return lambda word: simplemma.lemmatize(word, code).lower()


@cache
def _stem_frequencies(language: str) -> dict[str, float]:
    import wordfreq

    path = wordfreq.available_languages("small").get(_FREQUENCY_CODES.get(language, language))
    stem = _stemmer(language)
    frequencies: dict[str, float] = defaultdict(float)
    for centibels, words in enumerate(wordfreq.read_cBpack(path) if path else []):
        frequency = 10 ** (-centibels / 100)
        for reduced in map(stem, words):
            frequencies[reduced] += frequency
    return frequencies
