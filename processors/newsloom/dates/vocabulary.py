"""Loads a language's file from `vocabularies/`: which words and phrases play which roles."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Literal

import msgspec

from newsloom.dates.roles import Reading, Role, Unit

_CHOICE = re.compile(r"\(([^()]*)\)")
_PIECE = re.compile(r"[a-z](?:\.[a-z]\b)+|\w+|\S")
_SHORTEST_UNACCENTED = 4  # shorter words differ by their accents alone: "è" and "e"
PARTICIPLE = -2  # as an ending's tense
_DIRECTIONS = {"past": -1, "last": -1, "nearest": 0, "this": 0, "none": 0, "future": 1, "next": 1}

_Tense = Literal["past", "future", "none"]
_Shift = Literal["last", "this", "next"]


class _File(msgspec.Struct, forbid_unknown_fields=True):
    month_first: bool = False
    ordinal_dot: bool = False
    time_separators: str = ":"
    ordinal_endings: str = ""
    unmarked: Literal["past", "future", "nearest"] = "nearest"
    weekdays: list[str] = []
    short_weekdays: list[str] = []
    months: list[str] = []
    short_months: list[str] = []
    spelt_days: str = ""
    counts: dict[int, str] = {}
    ordinals: dict[int, str] = {}
    relative: dict[int, str] = {}
    anaphor: dict[int, str] = {}
    units: dict[Literal["day", "week", "weekend", "month", "year"], str] = {}
    shift: dict[_Shift, str] = {}
    shift_after: dict[_Shift, str] = {}
    offset: dict[_Tense, str] = {}
    offset_after: dict[_Tense, str] = {}
    later: dict[_Tense, str] = {}
    governs: dict[_Tense, str] = {}
    leans: dict[_Tense, str] = {}
    tense: dict[_Tense, str] = {}
    tense_endings: dict[_Tense | Literal["participle"], str] = {}
    words: dict[str, str] = {}
    groups: dict[str, str] = {}


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """A language's entries, in lower case and cut as the tokeniser cuts them, and its conventions."""

    entries: dict[tuple[str, ...], Reading]
    endings: dict[str, int]  # the tense that a word's ending shows
    ordinal_endings: frozenset[str]
    month_first: bool
    ordinal_dot: bool
    time_separators: str
    unmarked: int  # where a weekday lies if no verb tells: -1 past, 0 nearest, 1 future


@cache
def _sources() -> dict[str, str]:
    folder = files(__package__) / "vocabularies"
    return {
        path.name.removesuffix(".toml"): path.read_text("utf-8")
        for path in folder.iterdir()
        if path.name.endswith(".toml")
    }


def languages() -> list[str]:
    """The codes of the languages that have a vocabulary."""
    return sorted(_sources())


def vocabulary_for(language: str) -> Vocabulary:
    """An empty one if the language has no file."""
    return parse_vocabulary(_sources().get(language, ""))


@cache
def parse_vocabulary(source: str) -> Vocabulary:
    """Raises `msgspec.ValidationError` or `KeyError`, naming the key, if the TOML has an unknown one."""
    file = msgspec.toml.decode(source, type=_File)
    entries: dict[tuple[str, ...], Reading] = defaultdict(dict)
    for role, value, listed in _lists(file):
        for entry in _expand(listed.format_map(file.groups)):
            entries[tuple(_PIECE.findall(unicodedata.normalize("NFKC", entry).lower()))][role] = value
    for pieces, reading in list(entries.items()):
        if sum(map(len, pieces)) >= _SHORTEST_UNACCENTED:
            entries.setdefault(tuple(map(_unaccented, pieces)), reading)
    return Vocabulary(
        dict(entries),
        {
            end: _DIRECTIONS.get(tense, PARTICIPLE)
            for tense, ends in file.tense_endings.items()
            for end in _expand(ends)
        },
        frozenset(_expand(file.ordinal_endings)),
        file.month_first,
        file.ordinal_dot,
        file.time_separators,
        _DIRECTIONS[file.unmarked],
    )


def _lists(file: _File) -> Iterator[tuple[Role, int, str]]:
    """Each list of the file, with the role and the value that its entries take."""
    numbered = {
        Role.WEEKDAY: dict(enumerate(file.weekdays)),
        Role.SHORT_WEEKDAY: dict(enumerate(file.short_weekdays)),
        Role.MONTH: dict(enumerate(file.months, 1)),
        Role.SHORT_MONTH: dict(enumerate(file.short_months, 1)),
        Role.SPELT_DAY: dict(enumerate(file.spelt_days.split(","), 1)),
        Role.COUNT: file.counts,
        Role.ORDINAL: file.ordinals,
        Role.DAY: file.ordinals,
        Role.RELATIVE: file.relative,
        Role.ANAPHOR: file.anaphor,
    }
    for role, lists in numbered.items():
        yield from ((role, number, listed) for number, listed in lists.items())
    for role in (
        Role.SHIFT,
        Role.SHIFT_AFTER,
        Role.OFFSET,
        Role.OFFSET_AFTER,
        Role.LATER,
        Role.GOVERNS,
        Role.LEANS,
        Role.TENSE,
    ):
        yield from (
            (role, _DIRECTIONS[key], listed) for key, listed in getattr(file, role.name.lower()).items()
        )
    for unit, listed in file.units.items():
        yield Role.UNIT, Unit[unit.upper()], listed
        if unit in ("week", "weekend"):
            yield Role[unit.upper()], Unit[unit.upper()], listed
    yield from ((Role[name.upper()], 0, listed) for name, listed in file.words.items())


def _expand(listed: str) -> Iterator[str]:
    """The entries of a comma-separated list, in which `dan(|a)` stands for `dan, dana`."""
    pending = listed.split(",")
    while pending:
        entry = pending.pop()
        if choice := _CHOICE.search(entry):
            pending += [entry[: choice.start()] + one + entry[choice.end() :] for one in choice[1].split("|")]
        elif entry.strip():
            yield entry.strip()


def _unaccented(piece: str) -> str:
    letters = unicodedata.normalize("NFD", piece.replace("đ", "d"))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
