"""Compiles the grammar's patterns into one flat trie of tests, which `matching.py` walks."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum, auto
from typing import NamedTuple

import numpy as np

from newsloom.compiled import Array
from newsloom.dates.roles import Role

NONE = -1


class Node(IntEnum):
    """The columns of the trie. Its rows are in pre-order, so a test that passes goes on to the next row."""

    OFFSET = 0  # which symbol to test, counted from the start of the match
    ROLE = auto()
    NEGATED = auto()
    SLOT = auto()
    PARENT = auto()
    ON_FAILURE = auto()
    KIND = auto()  # of the pattern that ends here
    LENGTH = auto()
    RANK = auto()  # the highest wins


_Test = tuple[int, int, int, int]  # the first four columns
_Ending = tuple[int, int, int]  # RANK, KIND, LENGTH


@dataclass(slots=True)
class _Branch:
    children: dict[_Test, "_Branch"] = field(default_factory=dict)
    ending: _Ending = (NONE, NONE, 0)


class Patterns(NamedTuple):
    trie: Array
    roots: Array  # the rows at which a match can start
    root_roles: Array  # the role that each of them tests


def compile_patterns(rules: Iterable[tuple[int, str]], slots: Mapping[str, int]) -> Patterns:
    root = _Branch()
    for order, (kind, pattern) in enumerate(rules):
        for elements in _choices(re.findall(r"[()|?]|[^\s()|?]+", pattern)[::-1]):
            tests, length, reach = _tests(elements, slots)
            branch = root
            for test in tests:
                if test not in branch.children:
                    branch.children[test] = _Branch()
                branch = branch.children[test]
            branch.ending = max(branch.ending, (1000 * reach - order, kind, length))
    rows: list[list[int]] = []
    _flatten(root, NONE, rows)
    trie = np.array(rows, np.int32)
    roots = np.flatnonzero(trie[:, Node.PARENT] == NONE).astype(np.int32)
    return Patterns(trie, roots, trie[roots, Node.ROLE])


def _choices(pending: list[str]) -> list[tuple[str, ...]]:
    """Every sequence of elements that a pattern allows. Consumes `pending`, from its end, up to a `)`."""
    finished: list[tuple[str, ...]] = []
    current: list[tuple[str, ...]] = [()]
    while pending and (item := pending.pop()) != ")":
        if item == "|":
            finished, current = finished + current, [()]
            continue
        options: list[tuple[str, ...]] = _choices(pending) if item == "(" else [(item,)]
        if pending[-1:] == ["?"]:
            pending.pop()
            options.append(())
        current = [before + option for before in current for option in options]
    return finished + current


def _tests(elements: tuple[str, ...], slots: Mapping[str, int]) -> tuple[list[_Test], int, int]:
    """A sequence's tests, how many symbols it takes, and how many it must find."""
    ahead: list[_Test] = []
    behind: list[_Test] = []
    offset = reach = 0
    length = None
    for element in elements:
        if element == "/":
            length = offset
            continue
        if offset > reach:
            raise ValueError(f"only the last element may pass on the end of a text: {' '.join(elements)}")
        is_behind = element.startswith("<")
        for condition in element.lstrip("<").split("+"):
            negated = condition.startswith("!")
            name, _, slot = condition.lstrip("!").upper().partition(":")
            filled = NONE if negated or is_behind else slots[slot] if slot else slots.get(name, NONE)
            (behind if is_behind else ahead).append(
                (-1 if is_behind else offset, Role[name], negated, filled)
            )
            if not (negated or is_behind):
                reach = offset + 1
        offset += not is_behind
    return ahead[:1] + behind + ahead[1:], length or offset, reach


def _flatten(branch: _Branch, parent: int, rows: list[list[int]]) -> None:
    for test, child in branch.children.items():
        rank, kind, length = child.ending
        row = [*test, parent, NONE, kind, length, rank]
        rows.append(row)
        _flatten(child, len(rows) - 1, rows)
        row[Node.ON_FAILURE] = len(rows)
