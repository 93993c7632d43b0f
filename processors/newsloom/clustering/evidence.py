"""A closer look at two vectors: a cosine says how much they share, and this asks what."""

from typing import Any, NamedTuple

import numpy as np

from newsloom.clustering.items import DAY, terms_of
from newsloom.compiled import Array, inlined, kernel, wide
from newsloom.term_kinds import LIKELY_NAME, NAME, NUMBER, PLAIN_WORD

# A match counts for at most this many times what is left of it without its heaviest term or name.
_SUPPORT, _SECOND_NAME_SUPPORT = 5.0, 0.5
# This far apart, even a doubtful name is taken for one: a firm and its ticker are in the news again.
_FAR_APART = 2 * DAY
# Names that make up less of a vector than this say little, for or against.
_FEW_NAMES = 0.03
# A likeness of wording that rests on this many words counts half.
_FEW_WORDS = 3
# Imagined matches that soften a conflict of numbers, as figures change while a story develops.
_NUMBER_SLACK = 4.0
# One vector starts to look like a refill of the other when this much of it matches, and then fully does.
_REFILL_FROM, _REFILL_AT = 0.55, 0.75
# Terms this near the heaviest say what a vector is about.
_SUBJECT_WEIGHT = 0.85
# In a table of this many numbers, a new subject is much of the text, and this much is made up for it.
_TABLE_NUMBERS, _SUBJECT_SHARE = 5, 0.3


class _Parts(NamedTuple):
    """Some of a vector's terms: the squared weights of the plain words and names, and a count of numbers."""

    words: int
    names: int
    numbers: int


@inlined
def _plus(parts: _Parts, term: Any) -> _Parts:
    kind, square = term["kind"], wide(term["weight"]) * term["weight"]
    return _Parts(
        parts.words + square * (kind == PLAIN_WORD),
        parts.names + square * (kind >= LIKELY_NAME),
        parts.numbers + (kind == NUMBER),
    )


@inlined
def _bit(key: Any) -> np.uint64:
    return np.uint64(1) << np.uint64(key & 63)


@inlined
def _names_found(matched: _Parts, whole: _Parts, squares: int) -> float:
    return (matched.names + _FEW_NAMES * squares) / (whole.names + _FEW_NAMES * squares)


@inlined
def _text_found(matched: _Parts, whole: _Parts) -> float:
    return (matched.words + matched.names) / max(1, whole.words + whole.names)


@kernel
def _has_own_subject(terms: Array, a: Any, b: Any) -> bool:
    """Whether one of `a`'s heaviest terms, numbers aside, is missing from `b`."""
    ours = terms_of(terms, a)
    for term in ours:
        if term["weight"] < _SUBJECT_WEIGHT * ours[0]["weight"]:
            break
        is_own = term["kind"] != NUMBER
        for other in terms_of(terms, b):
            is_own &= other["key"] != term["key"]
        if is_own:
            return True
    return False


@kernel
def weigh_evidence(terms: Array, a: Any, b: Any, seconds_apart: int) -> float:
    """The share of two items' cosine that speaks for one event. It is symmetric."""
    a_start, b_start = wide(a["term_start"]), wide(b["term_start"])
    b_end = b_start + b["term_count"]
    a_whole = b_whole = a_matched = b_matched = _Parts(wide(0), wide(0), wide(0))
    low_bits = high_bits = np.uint64(0)
    for j in range(b_start, b_end):
        b_whole = _plus(b_whole, terms[j])
        low_bits |= _bit(terms[j]["key"])
        high_bits |= _bit(terms[j]["key"] >> 6)

    least_name = LIKELY_NAME if seconds_apart > _FAR_APART else NAME
    dot = word_dot = words = top = top_name = second_name = 0
    for i in range(a_start, a_start + a["term_count"]):
        ours = terms[i]
        a_whole = _plus(a_whole, ours)
        if not (low_bits & _bit(ours["key"]) and high_bits & _bit(ours["key"] >> 6)):
            continue
        for j in range(b_start, b_end):
            theirs = terms[j]
            if theirs["key"] == ours["key"]:
                a_matched, b_matched = _plus(a_matched, ours), _plus(b_matched, theirs)
                product, kind = wide(ours["weight"]) * theirs["weight"], max(ours["kind"], theirs["kind"])
                dot, top = dot + product, max(top, product)
                if kind >= least_name:
                    top_name, second_name = max(top_name, product), max(second_name, min(top_name, product))
                elif kind == PLAIN_WORD:
                    word_dot, words = word_dot + product, words + 1
                break
    if dot == 0:
        return 0.0

    # One term proves nothing, and a name of two words little, unless other terms bear them out.
    beyond_name = _SUPPORT * (dot - top_name - second_name) + _SECOND_NAME_SUPPORT * second_name
    support = min(dot, _SUPPORT * (dot - top), beyond_name) / dot

    # Reports of one event agree on their names at least as well as on their words.
    on_names = max(
        _names_found(a_matched, a_whole, a["squares"]), _names_found(b_matched, b_whole, b["squares"])
    )
    on_words = (
        word_dot / np.sqrt(max(1.0, float(a_whole.words) * b_whole.words)) * words / (words + _FEW_WORDS)
    )
    names = on_names / max(on_names, on_words)

    # The same text with other numbers is another day's, or another firm's.
    same = min(a_matched.numbers, b_matched.numbers)
    differing = min(a_whole.numbers, b_whole.numbers) - same
    found = (_text_found(a_matched, a_whole) + _text_found(b_matched, b_whole)) / 2
    if differing > 1 and _has_own_subject(terms, a, b) and _has_own_subject(terms, b, a):
        found += _SUBJECT_SHARE * (differing >= _TABLE_NUMBERS)
    elif seconds_apart < DAY // 2:
        # Within a day, reports of one event differ widely in their figures.
        found = 0.0
    refill = min(1.0, max(0.0, (found - _REFILL_FROM) / (_REFILL_AT - _REFILL_FROM)))
    alike = same + _NUMBER_SLACK * DAY / (DAY + seconds_apart)
    on_numbers = alike / (alike + differing * (differing - 1) / 2)
    return float(support * names * names * names * (1 - refill * (1 - on_numbers * on_numbers)))
