"""A vocabulary as arrays. A *listing* is one set of roles, which any number of entries may share."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from newsloom.compiled import Array, kernel
from newsloom.dates.roles import ABSENT, Reading, Role
from newsloom.dates.spelling import Spellings, ending_trie, spell
from newsloom.dates.vocabulary import PARTICIPLE, Vocabulary

# The listings of all other words come first, in the order of their endings' tenses.
_BY_ENDING: dict[int, Reading] = {
    PARTICIPLE: {Role.PARTICIPLE: 0},
    -1: {Role.TENSE_ENDING: -1},
    0: {},
    1: {Role.TENSE_ENDING: 1},
}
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
_SLOTS = 1 << 13  # several times the words of any vocabulary
_SLOT_SHIFT = np.uint64(64 - 13)


class Listings:
    """Never changed once built, so every finder of a language shares one.

    `cells` has a row for each listing. `phrases[state, piece]` is a trie's next state, or 0, and its
    column 0 is a whole phrase's place in `phrase_listings`, counted from 1.
    """

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.endings = ending_trie(vocabulary.endings)
        self.words = {
            pieces[0]: dict(roles) for pieces, roles in vocabulary.entries.items() if len(pieces) == 1
        }
        for role, marks in _PUNCTUATION.items():
            for mark in marks:
                self.words.setdefault(mark, {})[role] = 0
        if vocabulary.ordinal_dot:
            self.words["."][Role.ORDINAL_DOT] = 0
        self._numbers: dict[frozenset[tuple[Role, int]], int] = {}
        for roles in _BY_ENDING.values():
            self._number(roles)
        self._build_phrases(vocabulary)

        spellings = spell(list(self.words), self.endings)
        for roles, tense in zip(self.words.values(), spellings.tense.tolist(), strict=True):
            if roles.keys() <= {Role.PIECE, Role.MOVED, Role.AUXILIARY}:
                roles.update(_BY_ENDING[tense])
        order = np.argsort(spellings.key)
        self._keys = spellings.key[order]
        self._listings = np.array([self._number(roles) for roles in self.words.values()])[order]
        self._bounds = np.searchsorted(self._keys >> _SLOT_SHIFT, np.arange(_SLOTS + 1, dtype=np.uint64))
        self.cells = as_cells([dict(roles) for roles in self._numbers])

    def of(self, spellings: Spellings) -> Array:
        """Each word's listing."""
        return _look_up(spellings.key, spellings.tense, self._keys, self._listings, self._bounds)

    def _number(self, roles: Reading) -> int:
        return self._numbers.setdefault(frozenset(roles.items()), len(self._numbers))

    def _build_phrases(self, vocabulary: Vocabulary) -> None:
        piece_numbers: dict[str, int] = {}
        places: dict[int, int] = {}
        states: dict[tuple[str, ...], int] = {(): 0}
        cells: dict[tuple[int, int], int] = {}
        for pieces, roles in vocabulary.entries.items():
            if len(pieces) > 1:
                for length, piece in enumerate(pieces):
                    number = piece_numbers.setdefault(piece, len(piece_numbers) + 1)
                    cells[states[pieces[:length]], number] = states.setdefault(
                        pieces[: length + 1], len(states)
                    )
                cells[states[pieces], 0] = places.setdefault(self._number(roles), len(places) + 1)
        self.phrase_listings = np.array(list(places), np.int64)
        self.phrases = np.zeros((len(states), len(piece_numbers) + 1), np.int16)
        for cell, value in cells.items():
            self.phrases[cell] = value
        for piece, number in piece_numbers.items():
            self.words.setdefault(piece, {})[Role.PIECE] = number


@cache
def listings_for(vocabulary: Vocabulary) -> Listings:
    return Listings(vocabulary)


def as_cells(readings: Sequence[Reading]) -> Array:
    cells = np.full((len(readings), len(Role)), ABSENT, np.int32)
    rows = np.repeat(np.arange(len(readings)), [len(roles) for roles in readings])
    columns = np.fromiter((role for roles in readings for role in roles), np.int64)
    cells[rows, columns] = [value for roles in readings for value in roles.values()]
    return cells


@kernel
def _look_up(wanted: Array, tenses: Array, keys: Array, listings: Array, bounds: Array) -> Array:
    """`keys` is sorted, and `bounds` says where those with the same leading bits start."""
    found = np.empty(len(wanted), np.int64)
    for word in range(len(wanted)):
        found[word] = tenses[word] - PARTICIPLE
        slot = np.int64(wanted[word] >> _SLOT_SHIFT)
        for place in range(bounds[slot], bounds[slot + 1]):
            if keys[place] == wanted[word]:
                found[word] = listings[place]
    return found
