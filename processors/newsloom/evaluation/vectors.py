"""Articles as Ljubešić et al. represent them: lower-cased words, weighted by TF-IDF over the corpus."""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from newsloom.articles import Article
from newsloom.compiled import Array, offsets
from newsloom.text.tokens import Tokeniser

_BATCH = 1000


class Words(NamedTuple):
    """The words of several texts, in order: text `i` has those from `bounds[i]` up to `bounds[i + 1]`."""

    vocabulary: list[str]
    bounds: Array
    word: Array


class Vectors(NamedTuple):
    """Sparse rows: row `i` has the entries from `bounds[i]` up to `bounds[i + 1]`. Weights are positive."""

    bounds: Array
    term: Array
    weight: Array

    def rows(self) -> Array:
        """The row of each entry."""
        return np.repeat(np.arange(len(self.bounds) - 1, dtype=np.int32), np.diff(self.bounds))

    def scaled(self, power: int) -> "Vectors":
        """Each row with a sum of 1 (`power` 1) or a length of 1 (`power` 2)."""
        rows = self.rows()
        norms = np.bincount(rows, self.weight**power) ** (1 / power)
        return self._replace(weight=self.weight / norms[rows])


def words_of(texts: Sequence[str]) -> Words:
    tokeniser = Tokeniser()
    numbers: dict[str, int] = {}
    number_of_spelling: list[int] = []
    counts, words = [], []
    for start in range(0, len(texts), _BATCH):
        tokens = tokeniser.tokenise(texts[start : start + _BATCH])
        for spelling in tokeniser.words[len(number_of_spelling) :]:
            word = unicodedata.normalize("NFKC", spelling).casefold()
            number_of_spelling.append(numbers.setdefault(word, len(numbers)) if word[0].isalnum() else -1)
        numbered = np.array(number_of_spelling, np.int32)[tokens.word]
        is_word = numbered >= 0
        counts.append(np.diff(offsets(is_word)[tokens.bounds]))
        words.append(numbered[is_word])
    return Words(list(numbers), offsets(np.concatenate(counts)), np.concatenate(words))


def article_words(articles: Sequence[Article]) -> Words:
    return words_of([f"{article.title}\n{article.text}" for article in articles])


def tf_idf(words: Words) -> Vectors:
    """count × log((N + 1) / df). The 1 leaves some weight to a word that every article has."""
    texts, size = len(words.bounds) - 1, max(len(words.vocabulary), 1)
    text_of_word = np.repeat(np.arange(texts), np.diff(words.bounds))
    cells, counts = np.unique(text_of_word * size + words.word, return_counts=True)
    rows, terms = np.divmod(cells, size)
    weights = counts * np.log((texts + 1) / np.bincount(terms)[terms])
    return Vectors(offsets(np.bincount(rows, minlength=texts)), terms.astype(np.int32), weights)


def publication_days(articles: Sequence[Article]) -> Array:
    return np.array([article.published_at.toordinal() for article in articles])
