from itertools import combinations
from statistics import mean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsloom.evaluation.scores import agreement, f_measure, mean_scores, score

# Events a (4 articles), b (2) and c (1); clusters x (3), y (3) and z (1).
LABELS = "aaaabbc"
CLUSTERS = "xxxyyyz"


def test_pairwise_scores_by_hand():
    scores = score(LABELS, CLUSTERS)
    # 7 labelled pairs, 6 found, and 4 in both: three inside x and the two b's.
    assert scores.pairwise_precision == pytest.approx(4 / 6)
    assert scores.pairwise_recall == pytest.approx(4 / 7)
    assert scores.pairwise_f1 == pytest.approx(8 / 13)
    assert scores.pairwise_f05 == pytest.approx(20 / 31)
    assert (scores.found, scores.labelled) == (3, 3)


def test_bcubed_by_hand():
    scores = score(LABELS, CLUSTERS)
    assert scores.bcubed_precision == pytest.approx((3 + 1 / 3 + 2 * 2 / 3 + 1) / 7)
    assert scores.bcubed_recall == pytest.approx((3 * 3 / 4 + 1 / 4 + 2 + 1) / 7)
    assert scores.bcubed_f1 == pytest.approx(374 / 469)


def test_weighted_f1_by_hand():
    assert score(LABELS, CLUSTERS).weighted_f1 == pytest.approx((4 * 6 / 7 + 2 * 4 / 5 + 1) / 7)


def test_detection_cost_by_hand():
    # a takes x and misses a quarter; b takes y, with one false alarm among five outsiders.
    assert score(LABELS, CLUSTERS, p_topic=0.5).detection_cost == pytest.approx((0.125 + 0.1) / 3)
    assert score(LABELS, CLUSTERS).detection_cost == pytest.approx((0.02 / 4 + 0.98 / 5) / 3)


def test_an_event_in_a_huge_cluster_is_charged_for_a_cheaper_one_that_misses_it():
    assert score("abcde", "xxxxy").detection_cost == pytest.approx(4 * (0.02 + 0.98 / 4) / 5)


def test_f05_of_the_contingency_table_that_ljubesic_quotes():
    assert f_measure(901 / (901 + 241), 901 / (901 + 432), beta=0.5) == pytest.approx(0.7634, abs=1e-4)


@pytest.mark.parametrize("labels", ["a", "abc", "aaa", LABELS])
def test_a_perfect_grouping(labels):
    scores = score(labels, labels.upper())
    assert scores[:8] == (1,) * 8
    assert scores.detection_cost == 0


def test_none_is_a_group_of_its_own():
    assert score("aabc", ["x", "x", None, None]).pairwise_precision == 1
    assert score([None, None], "xx").labelled == 2


@pytest.mark.parametrize(("labels", "clusters"), [("", ""), ("ab", "x")])
def test_groupings_must_cover_the_same_articles(labels, clusters):
    with pytest.raises(ValueError, match="cannot compare"):
        score(labels, clusters)


def test_mean_scores_weighs_corpora_alike():
    both = mean_scores([score("aa", "xy"), score(LABELS, LABELS)])
    assert (both.pairwise_recall, both.found, both.labelled) == (0.5, 5, 4)


def test_agreement_by_hand():
    assert agreement(LABELS, CLUSTERS) == pytest.approx((8 / 13, 4 / 6, 7, 6, 4))


def test_kappa_mod_forgives_a_finer_labelling():
    assert agreement("aaaa", "xxyy")[:2] == (0.5, 1)


def groups(grouping):
    return [{i for i, label in enumerate(grouping) if label == each} for each in set(grouping)]


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), min_size=1, max_size=25), st.floats(0, 1))
def test_scores_equal_their_definitions(rows, p_topic):
    labels, clusters = zip(*rows, strict=True)
    events, found, total = groups(labels), groups(clusters), len(rows)
    true, made = ({p for g in gs for p in combinations(sorted(g), 2)} for gs in (events, found))

    def cost(event, cluster):
        false_alarm = len(cluster - event) / (total - len(event) or 1)
        return p_topic * len(event - cluster) / len(event) + (1 - p_topic) * false_alarm

    scores = score(labels, clusters, p_topic=p_topic)
    assert scores.detection_cost == pytest.approx(mean(min(cost(e, c) for c in found) for e in events))
    assert scores.weighted_f1 == pytest.approx(
        sum(len(e) * max(2 * len(e & c) / (len(e) + len(c)) for c in found) for e in events) / total
    )
    assert scores.bcubed_precision == pytest.approx(
        mean(len(e & c) / len(c) for e in events for c in found for _ in e & c)
    )
    assert scores.bcubed_recall == pytest.approx(score(clusters, labels).bcubed_precision)
    assert scores.pairwise_precision == pytest.approx(len(true & made) / len(made) if made else 1)
    assert scores.pairwise_recall == pytest.approx(len(true & made) / len(true) if true else 1)
