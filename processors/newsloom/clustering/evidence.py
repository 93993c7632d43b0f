"""A closer look at two vectors: a cosine says how much they share, and this asks what."""

from typing import Any

import numpy as np

from newsloom.clustering.items import DAY
from newsloom.compiled import Array, inlined, kernel, wide
from newsloom.term_kinds import LIKELY_NAME, NAME, NUMBER, PLAIN_WORD

# Names that make up less of a vector than this say little, for or against.
_FEW_NAMES = 0.03
# Imagined matches that soften a conflict of numbers. Within a day, figures change as a story develops.
_NUMBER_SLACK, _SAME_DAY_NUMBER_SLACK = 2, 8
# Wording counts half when this many words match.
_FEW_WORDS = 3
_WORD_SUPPORT, _NAME_SUPPORT = 4.0, 0.5


@inlined
def _bit(key: Any) -> np.uint64:
    return np.uint64(1) << np.uint64(key & 63)


@inlined
def _make_up(terms: Array, start: int, end: int) -> tuple[int, int, int]:
    """The squared weights of the plain words and of the names, and the count of numbers."""
    words = names = numbers = 0
    for at in range(start, end):
        kind, square = terms[at]["kind"], wide(terms[at]["weight"]) * terms[at]["weight"]
        words += square * (kind == PLAIN_WORD)
        names += square * (kind >= LIKELY_NAME)
        numbers += kind == NUMBER
    return words, names, numbers


@kernel
def weigh_evidence(terms: Array, a: Any, b: Any, seconds_apart: int, cosine: float) -> float:
    """The part of two items' cosine that speaks for one event. Symmetric, and never above the cosine."""
    a_start, b_start = wide(a["term_start"]), wide(b["term_start"])
    a_end, b_end = a_start + a["term_count"], b_start + b["term_count"]
    low_bits = high_bits = np.uint64(0)
    for j in range(b_start, b_end):
        low_bits |= _bit(terms[j]["key"])
        high_bits |= _bit(terms[j]["key"] >> 6)

    dot = name_dot = word_dot = top_name = top_other = a_matched = b_matched = words = numbers = 0
    for i in range(a_start, a_end):
        ours = terms[i]
        if not (low_bits & _bit(ours["key"]) and high_bits & _bit(ours["key"] >> 6)):
            continue
        for j in range(b_start, b_end):
            theirs = terms[j]
            if theirs["key"] == ours["key"]:
                our_weight, their_weight = wide(ours["weight"]), wide(theirs["weight"])
                product, kind = our_weight * their_weight, max(ours["kind"], theirs["kind"])
                dot += product
                if kind == NAME:
                    name_dot, top_name = name_dot + product, max(top_name, product)
                else:
                    top_other = max(top_other, product)
                word_dot += product * (kind == PLAIN_WORD)
                words += kind == PLAIN_WORD
                numbers += kind == NUMBER
                a_matched += our_weight * our_weight * (ours["kind"] >= LIKELY_NAME)
                b_matched += their_weight * their_weight * (theirs["kind"] >= LIKELY_NAME)
                break
    if dot == 0:
        return 0.0

    # One term proves nothing, and names prove little unless something is also said of them alike.
    other_dot = dot - name_dot - (top_other if top_other > top_name else 0)
    name_dot -= 0 if top_other > top_name else top_name
    supported = min(1.0, (_WORD_SUPPORT * other_dot + _NAME_SUPPORT * name_dot) / dot)

    # Reports of one event agree on their facts at least as well as on their wording. Templates do not.
    a_words, a_names, a_numbers = _make_up(terms, a_start, a_end)
    b_words, b_names, b_numbers = _make_up(terms, b_start, b_end)
    wording = word_dot / np.sqrt(max(1.0, float(a_words) * b_words)) * words / (words + _FEW_WORDS)
    a_slack, b_slack = _FEW_NAMES * a["squares"], _FEW_NAMES * b["squares"]
    facts = max((a_matched + a_slack) / (a_names + a_slack), (b_matched + b_slack) / (b_names + b_slack))
    slack = _SAME_DAY_NUMBER_SLACK if seconds_apart < DAY // 2 else _NUMBER_SLACK
    figures = (numbers + slack) / (min(a_numbers, b_numbers) + slack)
    agreement = 1.0
    if wording > 0:
        agreement = min(1.0, facts / wording) * min(1.0, figures / wording)
    return cosine * supported * agreement * agreement * agreement
