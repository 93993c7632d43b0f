"""Works out each distinct word's reading, once."""

import numpy as np

from newsloom.compiled import Array, with_room
from newsloom.dates.digits import read_digits
from newsloom.dates.listings import as_cells, listings_for
from newsloom.dates.patterns import NONE, Patterns
from newsloom.dates.roles import ABSENT, Reading, Role
from newsloom.dates.spelling import SHAPE_ROLES, Shape, plain, spell
from newsloom.dates.vocabulary import Vocabulary

_SHAPES = len(Shape)
_USUAL_ROWS = 2048
_SHAPE_CELLS = as_cells([dict.fromkeys(SHAPE_ROLES[shape], 0) for shape in Shape])
_CASE_ROLES = [Role.LOWER, Role.PROSE, Role.CAPITAL]


class Lexicon:
    """The readings of a tokeniser's words, and of the vocabulary's phrases, as arrays for kernels."""

    def __init__(self, vocabulary: Vocabulary, patterns: Patterns) -> None:
        self.readings = np.zeros((_USUAL_ROWS, len(Role)), np.int32)
        # For each reading, the roots of the grammar's trie that it passes, and then NONE.
        self.roots = np.zeros((_USUAL_ROWS, len(patterns.roots) + 1), np.int32)
        self.word_reading = np.zeros(0, np.int32)
        self.word_size = np.zeros(0, np.int32)  # in bytes
        self._vocabulary = vocabulary
        self._patterns = patterns
        self._listings = listings = listings_for(vocabulary)
        self._known = self._rows = 0
        self._word_rows = np.zeros(len(listings.cells) * _SHAPES, np.int32)  # 0 until first needed
        self._number_rows: dict[tuple[tuple[Role, int], ...], int] = {}
        # `EDGE` comes first, so that a phrase's place among the phrases is its row.
        self._add(as_cells([{Role.STOP: 0}]))
        self._add(np.maximum(listings.cells[listings.phrase_listings], _SHAPE_CELLS[Shape.OTHER_WORD]))
        self.phrases = listings.phrases

    def learn(self, words: list[str]) -> None:
        """Reads the words that were added to the list since the last call."""
        new = words[self._known :]
        if not new:
            return
        spellings = spell(new, self._listings.endings)
        rows = self._rows_of_words(self._listings.of(spellings) * _SHAPES + spellings.shape)
        numbers = np.flatnonzero(spellings.shape == Shape.NUMBER.value)
        rows[numbers] = self._rows_of_numbers([plain(new[index]).lower() for index in numbers.tolist()])
        self.word_reading = with_room(self.word_reading, len(words))
        self.word_size = with_room(self.word_size, len(words))
        self.word_reading[self._known : len(words)] = rows
        self.word_size[self._known : len(words)] = spellings.size
        self._known = len(words)

    def _rows_of_words(self, kinds: Array) -> Array:
        """A word's reading follows from its kind: its listing and its shape, in one number."""
        missing = np.flatnonzero(np.bincount(kinds[self._word_rows[kinds] == 0]))
        if len(missing):
            cased = np.maximum(self._listings.cells[missing // _SHAPES], _SHAPE_CELLS[missing % _SHAPES])
            caseless = cased.copy()
            caseless[:, _CASE_ROLES] = ABSENT
            cased[:, Role.CASELESS_READING] = self._add(caseless)
            self._word_rows[missing] = self._add(cased)
        rows: Array = self._word_rows[kinds]
        return rows

    def _rows_of_numbers(self, tokens: list[str]) -> list[int]:
        rows = []
        new: list[Reading] = []
        for token in tokens:
            roles = read_digits(token, self._vocabulary)
            roles.update(self._listings.words.get(token, ()))
            row = self._number_rows.setdefault(tuple(roles.items()), self._rows + len(new))
            if row == self._rows + len(new):
                new.append(roles)
            rows.append(row)
        if new:
            self._add(np.maximum(as_cells(new), _SHAPE_CELLS[Shape.NUMBER]))
        return rows

    def _add(self, cells: Array) -> Array:
        """Completes these readings, stores them, and returns their rows."""
        first, self._rows = self._rows, self._rows + len(cells)
        rows = np.arange(first, self._rows)
        caseless = cells[:, Role.CASELESS_READING]
        caseless[:] = np.where(caseless == ABSENT, rows, caseless)
        self._settle_months(cells)
        roots = np.where(cells[:, self._patterns.root_roles] == ABSENT, NONE, self._patterns.roots)
        self.readings, self.roots = with_room(self.readings, self._rows), with_room(self.roots, self._rows)
        self.readings[first : self._rows] = cells
        self.roots[first : self._rows, :-1] = np.sort(roots)[:, ::-1]
        self.roots[first : self._rows, -1] = NONE
        return rows

    def _settle_months(self, cells: Array) -> None:
        """Lets a word's case say whether it is a month, and fills the roles that follow from that."""
        month = np.maximum(cells[:, Role.MONTH], cells[:, Role.SHORT_MONTH])
        in_doubt = (cells[:, Role.DOUBTFUL] != ABSENT) & (cells[:, Role.CAPITAL] == ABSENT)
        cells[in_doubt, Role.MONTH] = cells[in_doubt, Role.SHORT_MONTH] = ABSENT
        cells[:, Role.ANY_MONTH] = month
        cells[:, Role.MAYBE_MONTH] = np.where(in_doubt, month, ABSENT)
        cells[:, Role.SURE_MONTH] = np.where(in_doubt, ABSENT, month)
        if self._vocabulary.month_first:
            cells[:, Role.LEADS_DAY] = month
