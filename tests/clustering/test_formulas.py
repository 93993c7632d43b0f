"""The paper's formulas, against values worked out on paper."""

from math import sqrt

import numpy as np
import pytest

from newsloom.clustering.items import MENTION
from newsloom.clustering.representatives import recipe_for
from newsloom.clustering.similarity import (
    distance_penalty,
    entity_distance,
    measure_for,
    temporal_distance,
    temporal_similarity,
)
from newsloom.settings.method import PROFILES, Levels
from tests.clustering.oracle import item, joined, representatives, scores, weights


def times(mentions):
    return item(1, {}, times=mentions).times


def similarity(a, b, **options):
    levels = Levels(thresholds=(0.1,), horizon_days=60, **options)
    return scores(joined([a, b]), measure_for(levels, 0.1))[0, 1] / 1e6


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ((3, 3), (3, 3), 0),
        ((3, 3), (7, 7), 4),
        ((1, 5), (3, 9), 8 - 2 + 0.2 * (4 - 4 - 6)),
        ((1, 3), (6, 9), 8 - 0 + 0.2 * (0 - 2 - 3)),
        ((2, 2), (1, 5), 4 - 0 + 0.2 * (0 - 0 - 4)),
    ],
)
def test_distance_between_entities(a, b, expected):
    assert entity_distance(times({a: 1})[0], times({b: 1})[0]) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("distance", "expected"), [(0, 1), (0.8, 0.8), (1, 0.8), (1.5, 0.8), (4, 0.5), (25, 0.2)]
)
def test_penalty(distance, expected):
    assert distance_penalty(float(distance)) == pytest.approx(expected)


def test_temporal_similarity():
    a, b = times({(10, 10): 2, (15, 15): 1}), times({(11, 11): 3})
    # From a: 2·3·0.8 + 1·3·0.5. From b, whose nearest is day 10: 3·2·0.8.
    expected = (4.8 + 1.5 + 4.8) / ((2 + 1) * sqrt(5) * 3)
    assert temporal_similarity(a, b) == temporal_similarity(b, a) == pytest.approx(expected)
    assert temporal_similarity(a, a) == pytest.approx(1)


def test_of_two_equally_near_entities_the_more_frequent_counts():
    a, b = times({(10, 10): 1}), times({(6, 6): 1, (14, 14): 2})
    assert temporal_similarity(a, b) == pytest.approx((2 * 0.5 + 0.5 + 2 * 0.5) / (3 * sqrt(5)))


def test_temporal_similarity_is_clamped():
    # Every minor entity is nearest to the other's main one: 2·(100 + 20·Σg) / (2·140) is above 1.
    wide = times({(25, 25): 10} | {(25, 25 + size): 2 for size in range(1, 11)})
    other = times({(25, 25): 10} | {(25 - size, 25): 2 for size in range(1, 11)})
    assert temporal_similarity(wide, other) == 1


def test_temporal_distance_is_between_the_most_frequent_entities():
    assert temporal_distance(times({(1, 1): 3, (9, 9): 1}), times({(9, 9): 2})) == 8
    assert temporal_distance(times({(1, 4): 2, (7, 7): 2}), times({(9, 12): 1})) == 2
    assert temporal_distance(times({(1, 10): 1}), times({(5, 5): 1})) == 0


def test_the_two_global_measures():
    a, b = item(1, {1: 3, 2: 4}, day=0), item(2, {1: 4, 2: 3}, day=4)
    assert similarity(a, b, measure="window", window_days=4) == 0.96
    assert similarity(a, b, measure="window", window_days=3) == 0
    assert similarity(a, b, measure="weighted", term_weight=0.75) == 0.75 * 0.96 + 0.25 * 0.5
    assert similarity(a, b, measure="weighted", min_term_similarity=0.97) == 0
    assert similarity(a, b, measure="weighted", min_time_similarity=0.51) == 0


@pytest.mark.parametrize(("kind", "divisor"), [("sum", 1), ("mean", 2)])
def test_representatives_are_cut_at_a_tenth_of_their_maximum(kind, divisor):
    members = [
        item(1, {1: 20, 2: 3, 3: 1}, times={(5, 5): 8, (1, 2): 1}),
        item(2, {1: 10, 3: 1, 4: 6}, times={(5, 5): 12, (7, 7): 2}),
    ]
    levels = Levels(thresholds=(0.1,), measure="window", horizon_days=60, representative=kind)
    result = representatives(joined(members), [{1, 2}], recipe_for(PROFILES["paper"], levels))
    vector = {term: weight * result.records[0]["scale"] for term, weight in weights(result, 0).items()}
    assert vector == pytest.approx({1: 30 / divisor, 4: 6 / divisor, 2: 3 / divisor}, rel=0.005)
    assert result.times["first"].tolist() == [5, 7]
    assert np.array_equal(result.times["count"] / MENTION, [20 / divisor, 2 / divisor])
    assert result.times["focal"].tolist() == [True, False]
