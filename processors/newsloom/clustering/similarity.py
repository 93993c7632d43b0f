"""How alike two items are. Symbols are those of Pons-Porrata, Berlanga and Ruiz-Shulcloper (2002).

Only + − × ÷ and square roots are used, which every machine rounds alike, and a score is an integer.
"""

from typing import Any, NamedTuple

import numpy as np

from newsloom.clustering.evidence import weigh_evidence
from newsloom.clustering.items import DAY, MIXED_SOURCES, terms_of, times_of
from newsloom.compiled import Array, inlined, kernel
from newsloom.hashing import find_row, rows_for
from newsloom.settings.method import Levels

FULL_SCORE = 1_000_000
WEIGHT, PLACE = 1, 2
_DECAY, _WEIGHTED, _WINDOW = range(3)
# What is left of a score after any length of time within the horizon.
_LASTING_SHARE = 0.3
# A pair this alike, and this near in time, is one text twice: neither time nor source lowers its score.
_SAME_TEXT, _SAME_TEXT_SECONDS = 0.8, 3 * DAY


class Measure(NamedTuple):
    """One level's similarity and its β0, in the form that kernels take."""

    kind: int
    threshold: int
    least_cosine: float  # no pair with a lower cosine reaches the threshold
    horizon: int  # seconds
    fading: float  # per second
    same_source: float  # the factor for two items from one source
    weighs_evidence: bool
    established_articles: int
    window_days: float
    term_weight: float
    min_term_similarity: float
    min_time_similarity: float


def measure_for(levels: Levels, threshold: float) -> Measure:
    kind = {"decay": _DECAY, "weighted": _WEIGHTED, "window": _WINDOW}[levels.measure]
    least_cosine = threshold - 1 / FULL_SCORE
    if kind == _WEIGHTED:
        needed = (least_cosine - (1 - levels.term_weight)) / levels.term_weight if levels.term_weight else 0
        least_cosine = max(needed, levels.min_term_similarity)
    return Measure(
        kind,
        round(threshold * FULL_SCORE),
        float(least_cosine),
        round(levels.horizon_days * DAY),
        1 / (levels.decay_days * DAY) if levels.decay_days else 0.0,
        1.0 - levels.same_source_discount,
        levels.weigh_evidence,
        levels.established_articles,
        float(levels.window_days),
        float(levels.term_weight),
        float(levels.min_term_similarity),
        float(levels.min_time_similarity),
    )


@kernel
def term_table(terms: Array, record: Any) -> Array:
    """A hash table of an item's terms. A term that it lacks has `WEIGHT` and `PLACE` 0."""
    table = np.zeros((2 * rows_for(record["term_count"]), 3), np.uint32)
    for rank, term in enumerate(terms_of(terms, record)):
        row = find_row(table, term["key"])
        table[row, 0], table[row, WEIGHT], table[row, PLACE] = term["key"], term["weight"], rank + 1
    return table


@kernel
def dot_product(table: Array, terms: Array, record: Any) -> int:
    dot = 0
    for term in terms_of(terms, record):
        dot += table[find_row(table, term["key"]), WEIGHT] * term["weight"]
    return dot


@inlined
def term_similarity(dot: int, a: Any, b: Any) -> float:
    """S_T: the cosine of two items whose weights have this dot product."""
    return dot / np.sqrt(float(a["squares"]) * float(b["squares"])) if dot else 0.0


@inlined
def entity_distance(a: Any, b: Any) -> float:
    """dist: Ichino and Yaguchi's distance of two intervals, where a single date has size 0."""
    union = max(a["last"], b["last"]) - min(a["first"], b["first"])
    common = max(0, min(a["last"], b["last"]) - max(a["first"], b["first"]))
    sizes = a["last"] - a["first"] + b["last"] - b["first"]
    return float(5 * (union - common) + 2 * common - sizes) / 5


@inlined
def distance_penalty(distance: float) -> float:
    """g: 1 for equal entities, and never above 0.8 for others."""
    return 1.0 if distance == 0 else min(0.8, 1 / np.sqrt(distance))


@kernel
def _matched_mentions(these: Array, those: Array) -> tuple[float, float]:
    """One of the two sums in S_F, and the norm of `these`."""
    total = squares = 0.0
    for entity in these:
        distance, count = np.inf, 0
        for other in those:
            apart = entity_distance(entity, other)
            if apart < distance or (apart == distance and other["count"] > count):
                distance, count = apart, other["count"]
        total += float(entity["count"]) * count * distance_penalty(distance)
        squares += float(entity["count"]) * entity["count"]
    return total, np.sqrt(squares)


@kernel
def temporal_similarity(a: Array, b: Array) -> float:
    """S_F of two runs of time entities, clamped to 1."""
    forward, norm_a = _matched_mentions(a, b)
    backward, norm_b = _matched_mentions(b, a)
    return min(1.0, (forward + backward) / ((2 + abs(len(a) - len(b))) * (norm_a * norm_b)))


@kernel
def temporal_distance(a: Array, b: Array) -> int:
    """D_F: the fewest days between a focal entity of each."""
    days = 1 << 40
    for entity in a:
        for other in b:
            if entity["focal"] and other["focal"]:
                days = min(days, max(0, entity["first"] - other["last"], other["first"] - entity["last"]))
    return days


@inlined
def _circumstances(measure: Measure, a: Any, b: Any) -> float:
    """The factor for when and where two items were published, and for the size of the larger.

    An item spans the time from its publication to what its text is about.
    """
    start = max(a["moment"] + min(0, a["lag"]), b["moment"] + min(0, b["lag"]))
    end = min(a["moment"] + max(0, a["lag"]), b["moment"] + max(0, b["lag"]))
    fading = max(0, start - end) * measure.fading
    factor: float = (1 + _LASTING_SHARE * fading) / (1 + fading)
    articles = max(a["articles"], b["articles"])
    if articles < measure.established_articles:
        factor *= np.sqrt(np.sqrt(articles / measure.established_articles))
    is_one_source = a["source"] == b["source"] and a["source"] != MIXED_SOURCES
    return factor * measure.same_source if is_one_source else factor


@inlined
def score_ceiling(measure: Measure, cosine: float, a: Any, b: Any) -> int:
    """The most that two items can score with at most this cosine. It reads neither's terms."""
    if abs(a["moment"] - b["moment"]) > measure.horizon:
        cosine = 0.0
    elif measure.kind == _WEIGHTED:
        cosine = 1.0
    elif measure.kind == _DECAY and cosine < _SAME_TEXT:
        cosine *= _circumstances(measure, a, b)
    return int(cosine * FULL_SCORE + 0.5)


@kernel
def pair_score(measure: Measure, dot: int, a: Any, b: Any, terms: Array, times: Array) -> int:
    """The symmetric score of two item records, out of `FULL_SCORE`."""
    apart = abs(a["moment"] - b["moment"])
    similarity = term_similarity(dot, a, b)
    if apart > measure.horizon:
        similarity = 0.0
    elif measure.kind == _DECAY:
        if measure.weighs_evidence:
            similarity *= weigh_evidence(terms, a, b, apart)
        if similarity < _SAME_TEXT or apart > _SAME_TEXT_SECONDS:
            similarity *= _circumstances(measure, a, b)
    elif measure.kind == _WINDOW:  # S²
        if temporal_distance(times_of(times, a), times_of(times, b)) > measure.window_days:
            similarity = 0.0
    elif similarity < measure.min_term_similarity:
        similarity = 0.0
    else:  # S¹
        in_time = temporal_similarity(times_of(times, a), times_of(times, b))
        similarity = measure.term_weight * similarity + (1 - measure.term_weight) * in_time
        if in_time < measure.min_time_similarity:
            similarity = 0.0
    return int(similarity * FULL_SCORE + 0.5)
