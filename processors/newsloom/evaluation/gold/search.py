"""The searching step: finds articles by their words."""

import re
import unicodedata
from bisect import bisect_left, bisect_right

import numpy as np

from newsloom.compiled import Array
from newsloom.evaluation.vectors import Words, words_of

_PHRASES = re.compile(r'["“”„]([^"“”„]*)["“”„]?|([^\s"“”„]+)')
# Accents, and the letters with a stroke, which Unicode does not take apart.
_PLAIN = dict.fromkeys(range(0x300, 0x370)) | str.maketrans("đłø", "dlo")


class Search:
    """Case and accents do not matter. A bare word also finds longer ones; a "quoted phrase" is exact."""

    def __init__(self, words: Words) -> None:
        plain = [_plain(word) for word in words.vocabulary]
        order = sorted(range(len(plain)), key=plain.__getitem__)
        self._alphabetical = [plain[word] for word in order]
        # Numbered alphabetically, the words with one prefix are one range.
        self._text = np.argsort(order).astype(np.int32)[words.word]
        self._bounds = words.bounds

    def matches(self, query: str) -> Array:
        """Whether each article has every word and phrase of the query."""
        found = np.ones(len(self._bounds) - 1, bool)
        for quoted, bare in _PHRASES.findall(query):
            phrase = words_of([quoted or bare])
            if words := [_plain(phrase.vocabulary[word]) for word in phrase.word]:
                found &= self._with_phrase(words, open_ended=bool(bare))
        return found

    def _with_phrase(self, words: list[str], open_ended: bool) -> Array:
        ranges = [self._range(word, word) for word in words]
        if open_ended:
            ranges[-1] = self._range(words[-1], words[-1] + "\U0010ffff")
        low, high = ranges[0]
        starts = np.flatnonzero((self._text >= low) & (self._text < high))
        articles = np.searchsorted(self._bounds, starts, side="right") - 1
        alive = np.flatnonzero(starts + len(words) <= self._bounds[articles + 1])
        for distance, (low, high) in enumerate(ranges[1:], 1):
            following = self._text[starts[alive] + distance]
            alive = alive[(following >= low) & (following < high)]
        return np.bincount(articles[alive], minlength=len(self._bounds) - 1) > 0

    def _range(self, first: str, last: str) -> tuple[int, int]:
        return bisect_left(self._alphabetical, first), bisect_right(self._alphabetical, last)


def _plain(word: str) -> str:
    return word if word.isascii() else unicodedata.normalize("NFD", word).translate(_PLAIN)
