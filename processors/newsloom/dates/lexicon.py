"""Works out each distinct word's reading, once."""

import re
import unicodedata
from typing import NamedTuple

import numpy as np

from newsloom.compiled import with_room
from newsloom.dates.digits import read_digits
from newsloom.dates.patterns import NONE, Patterns
from newsloom.dates.roles import ABSENT, Reading, Role
from newsloom.dates.vocabulary import Vocabulary

_LONGEST_WORD = 40
_SHORTEST_STEM = 2
_INVISIBLE = re.compile("[\u00ad\u200c\u200d\u2060]")
_SAME_MARK = {"’": "'", "ʼ": "'", "´": "'", "‐": "-", "‑": "-"}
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


class _Look(NamedTuple):
    """All that matters of a word that the vocabulary does not list."""

    is_capital: bool
    is_lower: bool
    is_word: bool
    length: int  # up to 5; initials count as 1
    reversed_ending: str | None


class Lexicon:
    """The readings of a tokeniser's words, and of the vocabulary's phrases, as arrays for kernels."""

    def __init__(self, vocabulary: Vocabulary, patterns: Patterns) -> None:
        self.readings = np.zeros((0, len(Role)), np.int32)
        # For each reading, the roots of the grammar's trie that it passes, and then NONE.
        self.roots = np.zeros((0, len(patterns.roots) + 1), np.int32)
        self.word_reading = np.zeros(0, np.int32)
        self.word_size = np.zeros(0, np.int32)  # in bytes
        self._vocabulary = vocabulary
        self._patterns = patterns
        self._known = 0
        self._rows: dict[frozenset[tuple[Role, int]], int] = {}
        self._plain_rows: dict[tuple[object, ...], int] = {}
        self._row({Role.STOP: 0})  # becomes EDGE
        self._number_row = self._row({Role.NUMBER: 0})

        endings = "|".join(re.escape(end[::-1]) for end in sorted(vocabulary.endings, key=len, reverse=True))
        self._reversed_ending = re.compile(f"(?:{endings or '(?!)'})(?=.{{{_SHORTEST_STEM}}})").match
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
            self.word_reading[self._known : len(words)] = [self._read(word) for word in new]
            self.word_size[self._known : len(words)] = [len(word.encode()) for word in new]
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

    def _read(self, word: str) -> int:
        word = word[:_LONGEST_WORD]
        if not word.isascii():
            word = _SAME_MARK.get(word) or _INVISIBLE.sub("", unicodedata.normalize("NFKC", word)) or word
        lower = word.lower()
        listed = self._entries.get(lower)
        if word[0].isdigit():
            roles = read_digits(lower, self._vocabulary)
            return (
                self._row({Role.NUMBER: 0, **roles, **(listed or {})})
                if roles or listed
                else self._number_row
            )
        is_capital = word[0].isupper() and not word.isupper()
        ending = self._reversed_ending(lower[::-1])
        look = (
            is_capital,
            word.islower(),
            word[0].isalpha(),
            1 if "." in word else min(len(word), 5),
            ending[0] if ending else None,
        )
        if listed is not None:
            return self._word_row(_Look(*look), listed)
        row = self._plain_rows.get(look)
        if row is None:
            row = self._plain_rows[look] = self._word_row(_Look(*look), {})
        return row

    def _word_row(self, look: _Look, listed: Reading) -> int:
        holds = {
            Role.WORD: look.is_word,
            Role.CAPITAL: look.is_capital,
            Role.LOWER: look.is_lower,
            Role.PROSE: look.is_lower and look.length >= 4,
            Role.CLIPPED: look.is_word and look.length <= (4 if look.is_capital else 1),
        }
        roles = {role: 0 for role, is_held in holds.items() if is_held} | listed
        tense = self._vocabulary.endings[look.reversed_ending[::-1]] if look.reversed_ending else 0
        if tense and listed.keys() <= {Role.PIECE, Role.MOVED}:
            roles[Role.TENSE_ENDING] = tense
        caseless = {role: value for role, value in roles.items() if role not in _CASE_ROLES}
        return self._row({**roles, Role.CASELESS_READING: self._row(caseless)})

    def _row(self, roles: Reading) -> int:
        key = frozenset(roles.items())
        if key not in self._rows:
            row = self._rows[key] = len(self._rows)
            self.readings = with_room(self.readings, row + 1)
            cells = [ABSENT] * len(Role)
            for role, value in {Role.CASELESS_READING: row, **self._settled(roles)}.items():
                cells[role] = value
            self.readings[row] = cells
            roots = [root for root, role in self._patterns.roots.items() if cells[role] != ABSENT]
            self.roots = with_room(self.roots, row + 1)
            self.roots[row, : len(roots) + 1] = [*roots, NONE]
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
