"""Works out each distinct word's reading, once."""

import re
import unicodedata
from itertools import compress

import numpy as np

from newsloom.compiled import Array, with_room
from newsloom.dates.digits import read_digits
from newsloom.dates.patterns import NONE, Patterns
from newsloom.dates.roles import ABSENT, Reading, Role
from newsloom.dates.spelling import SEPARATOR, SHAPE_ROLES, Shape, ending_table, spellings
from newsloom.dates.vocabulary import Vocabulary

_ROLES = len(Role)
_USUAL_ROWS = 1024
_LONGEST_WORD = 40  # normalising an endless run of accents would take quadratic time
_PLAIN = dict.fromkeys("’ʼ´", "'") | dict.fromkeys("‐‑", "-") | dict.fromkeys("\u00ad\u200c\u200d\u2060", "")
_VARIANT = re.compile(f"[{''.join(_PLAIN)}]")
_PUNCTUATION = {
    Role.NEWLINE: "\n",
    Role.STOP: "\n.!?;",
    Role.DOT: ".",
    Role.COMMA: ",",
    Role.DASH: "-–—−_",
    Role.BRACKET: "(",
    Role.CLOSING_BRACKET: ")",
    Role.APOSTROPHE: "'",
    Role.CLAUSE: ',:"“”„«»–—',
    Role.JOINS: ",()",
    Role.MEASURE: "%€$£",
}
_CASE_ROLES = (Role.LOWER, Role.PROSE, Role.CAPITAL)


class Lexicon:
    """The readings of a tokeniser's words, and of the vocabulary's phrases, as arrays for kernels."""

    def __init__(self, vocabulary: Vocabulary, patterns: Patterns) -> None:
        self.readings = np.zeros((_USUAL_ROWS, _ROLES), np.int32)
        # For each reading, the roots of the grammar's trie that it passes, and then NONE.
        self.roots = np.zeros((_USUAL_ROWS, sum(map(len, patterns.roots.values())) + 1), np.int32)
        self.word_reading = np.zeros(0, np.int32)
        self.word_size = np.zeros(0, np.int32)  # in bytes
        self._vocabulary = vocabulary
        self._patterns = patterns
        self._known = 0
        self._rows: dict[frozenset[tuple[Role, int]], int] = {}
        self._row({Role.STOP: 0})  # becomes EDGE
        self._plain_rows = np.array(
            [[self._word_row(shape, tense, {}) for tense in (-1, 0, 1)] for shape in Shape]
        )
        self._endings = ending_table(vocabulary.endings)
        self._entries = {
            pieces[0]: dict(roles) for pieces, roles in vocabulary.entries.items() if len(pieces) == 1
        }
        for role, marks in _PUNCTUATION.items():
            for mark in marks:
                self._entries.setdefault(mark, {})[role] = 0
        if vocabulary.ordinal_dot:
            self._entries["."][Role.ORDINAL_DOT] = 0
        self._build_phrases()

    def learn(self, words: list[str]) -> None:
        """Reads the words that were added to the list since the last call."""
        new = words[self._known :]
        if new:
            self.word_reading = with_room(self.word_reading, len(words))
            self.word_size = with_room(self.word_size, len(words))
            self.word_reading[self._known : len(words)] = self._read_all(new)
            self.word_size[self._known : len(words)] = list(map(len, map(str.encode, new)))
            self._known = len(words)

    def _build_phrases(self) -> None:
        """`phrases[state, piece]` is a trie's next state, or 0; column 0 is a whole phrase's reading."""
        piece_numbers: dict[str, int] = {}
        states: dict[tuple[str, ...], int] = {(): 0}
        cells: dict[tuple[int, int], int] = {}
        for pieces, roles in self._vocabulary.entries.items():
            if len(pieces) > 1:
                for length, piece in enumerate(pieces):
                    number = piece_numbers.setdefault(piece, len(piece_numbers) + 1)
                    cells[states[pieces[:length]], number] = states.setdefault(
                        pieces[: length + 1], len(states)
                    )
                cells[states[pieces], 0] = self._row({**roles, Role.WORD: 0})
        self.phrases = np.zeros((len(states), len(piece_numbers) + 1), np.int16)
        for cell, value in cells.items():
            self.phrases[cell] = value
        for piece, number in piece_numbers.items():
            self._entries.setdefault(piece, {})[Role.PIECE] = number

    def _read_all(self, words: list[str]) -> Array:
        """Most words are not in the vocabulary, and take their reading from their spelling alone."""
        joined = SEPARATOR.join([word[:_LONGEST_WORD] for word in words]) + SEPARATOR
        if not joined.isascii():
            joined = unicodedata.normalize("NFKC", _VARIANT.sub(lambda found: _PLAIN[found[0]], joined))
        shapes, tenses = spellings(joined, len(words), self._endings)
        rows: Array = self._plain_rows[shapes, tenses + 1]
        lowers = joined.lower().split(SEPARATOR)
        for index in np.flatnonzero(shapes == Shape.NUMBER.value).tolist():
            if roles := read_digits(lowers[index], self._vocabulary):
                rows[index] = self._row({Role.NUMBER: 0} | roles)
        for index in compress(range(len(words)), map(self._entries.__contains__, lowers)):
            roles = self._entries[lowers[index]]
            if shapes[index] == Shape.NUMBER.value:
                roles = read_digits(lowers[index], self._vocabulary) | roles
            rows[index] = self._word_row(Shape(shapes[index]), int(tenses[index]), roles)
        return rows

    def _word_row(self, shape: Shape, tense: int, listed: Reading) -> int:
        roles = dict.fromkeys(SHAPE_ROLES[shape], 0) | listed
        if tense and listed.keys() <= {Role.PIECE, Role.MOVED}:
            roles[Role.TENSE_ENDING] = tense
        caseless = {role: value for role, value in roles.items() if role not in _CASE_ROLES}
        return self._row({**roles, Role.CASELESS_READING: self._row(caseless)})

    def _row(self, roles: Reading) -> int:
        key = frozenset(roles.items())
        if key not in self._rows:
            row = self._rows[key] = len(self._rows)
            cells = [ABSENT] * _ROLES
            roots: list[int] = []
            for role, value in ({Role.CASELESS_READING: row} | self._settled(roles)).items():
                cells[role] = value
                roots += self._patterns.roots.get(role, ())
            self.readings, self.roots = with_room(self.readings, row + 1), with_room(self.roots, row + 1)
            self.readings[row], self.roots[row, : len(roots) + 1] = cells, [*roots, NONE]
        return self._rows[key]

    def _settled(self, given: Reading) -> Reading:
        """The roles once the word's case has had its say, with those that follow from them."""
        roles = dict(given)
        month = roles.get(Role.MONTH, roles.get(Role.SHORT_MONTH))
        if month and Role.DOUBTFUL in roles and Role.CAPITAL not in roles:
            roles.pop(Role.MONTH, None)
            roles.pop(Role.SHORT_MONTH, None)
            roles[Role.MAYBE_MONTH] = roles[Role.ANY_MONTH] = month
        elif month:
            roles[Role.SURE_MONTH] = roles[Role.ANY_MONTH] = month
        if month and self._vocabulary.month_first:
            roles[Role.LEADS_DAY] = month
        return roles
