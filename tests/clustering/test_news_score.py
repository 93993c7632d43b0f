"""The `news` profile's score, against values worked out on paper, and in a graph against brute force."""

import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newsloom.clustering.graph import CompactGraph
from newsloom.clustering.items import DAY, MIXED_SOURCES
from newsloom.clustering.representatives import recipe_for
from newsloom.clustering.similarity import measure_for
from newsloom.settings.method import Levels, Method
from newsloom.term_kinds import LIKELY_NAME, NAME, NUMBER
from tests.clustering import oracle
from tests.clustering.oracle import item, joined


def measure(**options):
    return measure_for(Levels(thresholds=(0.1,), measure="decay", horizon_days=21, **options), 0.1)


def score(a, b, **options):
    return pytest.approx(oracle.scores(joined([a, b]), measure(**options))[0, 1] / 1e6, abs=1e-6)


def even(*terms):
    return dict.fromkeys(terms, 10)


HALF, OTHER_HALF = even(1, 2, 3, 4), even(1, 2, 5, 6)


@pytest.mark.parametrize(
    ("day", "lag", "factor"), [(0, 0, 1), (1, 0, 0.65), (6, 0, 0.4), (6, -5, 0.65), (6, -9, 1), (22, -9, 0)]
)
def test_a_score_fades_with_the_gap_between_the_times_that_two_items_span(day, lag, factor):
    assert score(item(1, HALF), item(2, OTHER_HALF, day, lag=lag * DAY), decay_days=1) == 0.5 * factor


@pytest.mark.parametrize(("ours", "theirs", "factor"), [(7, 7, 0.7), (7, 9, 1), (MIXED_SOURCES,) * 2 + (1,)])
def test_one_source_is_discounted(ours, theirs, factor):
    a, b = item(1, HALF, source=ours), item(2, OTHER_HALF, source=theirs)
    assert score(a, b, same_source_discount=0.3) == 0.5 * factor


@pytest.mark.parametrize(("articles", "factor"), [(1, 0.5), (16, 1), (500, 1)])
def test_small_clusters_score_less(articles, factor):
    assert (
        score(item(1, HALF), item(2, OTHER_HALF, articles=articles), established_articles=16) == 0.5 * factor
    )


@pytest.mark.parametrize(("day", "expected"), [(3, 1), (6, 0.4 * 0.7)])
def test_a_near_copy_keeps_its_score_for_three_days(day, expected):
    a, b = item(1, HALF, source=7), item(2, HALF, day, source=7)
    assert score(a, b, decay_days=1, same_source_discount=0.3) == expected


@pytest.mark.parametrize(
    ("other", "kinds", "day", "expected"),
    [
        (even(1, 7, 8, 9), {}, 0, 0),
        (OTHER_HALF, {}, 0, 0.5),
        (OTHER_HALF, {1: NAME}, 0, 0.5),
        (OTHER_HALF, {1: NAME, 2: NAME}, 0, 0.5 * 0.25),
        (OTHER_HALF, {1: LIKELY_NAME, 2: LIKELY_NAME}, 0, 0.5),
        (OTHER_HALF, {1: LIKELY_NAME, 2: LIKELY_NAME}, 3, 0.5 * 0.25),
    ],
)
def test_one_term_or_one_name_is_no_match(other, kinds, day, expected):
    assert (
        score(item(1, HALF, kinds=kinds), item(2, other, day, kinds=kinds), weigh_evidence=True) == expected
    )


def test_the_same_words_about_other_names():
    a, b = item(1, even(1, 2, 3, 8), kinds={8: NAME}), item(2, even(1, 2, 3, 9), kinds={9: NAME})
    on_names, on_words = 12 / (100 + 12), 3 / (3 + 3)
    assert score(a, b, weigh_evidence=True) == 0.75 * (on_names / on_words) ** 3


@pytest.mark.parametrize(("day", "factor"), [(0, 1), (1, (2 / (2 + 3)) ** 2), (3, (1 / (1 + 3)) ** 2)])
def test_the_same_text_with_other_numbers(day, factor):
    kinds = dict.fromkeys(range(11, 17), NUMBER)
    a, b = (
        item(1, even(1, 2, 3, 11, 12, 13), kinds=kinds),
        item(2, even(1, 2, 3, 14, 15, 16), day, kinds=kinds),
    )
    assert score(a, b, weigh_evidence=True) == 0.5 * factor


@pytest.mark.parametrize(("numbers", "factor"), [(4, 1), (5, (4 / (4 + 10)) ** 2)])
def test_a_table_of_other_numbers_under_another_subject(numbers, factor):
    def table(key, first):
        figures = dict.fromkeys(range(first + 2, first + 2 + numbers), 2)
        return item(key, even(first, first + 1, 1, 2) | figures, kinds=dict.fromkeys(figures, NUMBER))

    assert score(table(1, 10), table(2, 20), weigh_evidence=True) == 200 / (400 + 4 * numbers) * factor


def test_a_representative_has_the_highest_kind_the_mean_lag_and_a_source_only_if_all_agree():
    members = [item(1, {1: 9, 2: 5}, source=7, lag=-30), item(2, {1: 9}, kinds={1: NAME}, source=7)]
    members += [item(3, {3: 9}, source=7), item(4, {3: 9}, source=9)]
    result = oracle.representatives(joined(members), [{1, 2}, {3, 4}], recipe_for(Method(), Method().events))
    assert result.records[["source", "lag"]].tolist() == [(7, -15), (MIXED_SOURCES, 0)]
    assert result.terms[["key", "kind"]].tolist() == [(1, NAME), (2, 0), (3, 0)]


@settings(max_examples=40)
@given(st.integers(0, 2**32))
def test_skipping_the_closer_look_for_hopeless_pairs_leaves_the_graph_exact(seed):
    rng = random.Random(seed)
    options = {"decay_days": 1, "same_source_discount": 0.3, "established_articles": 4}
    graph = CompactGraph(measure(weigh_evidence=True, **options))
    for key in range(1, 25):
        terms = rng.sample(range(1, 13), rng.randrange(1, 9))
        weights = sorted((rng.randrange(1, 4) for _ in terms), reverse=True)
        kinds = {term: rng.choice([0, term % 4]) for term in terms}
        facts = {
            "source": rng.randrange(3),
            "lag": rng.randrange(-2, 2) * DAY,
            "articles": rng.randrange(1, 6),
        }
        graph.insert(
            item(key, dict(zip(terms, weights, strict=True)), rng.randrange(5), kinds=kinds, **facts)
        )
        if key % 6 == 0:
            graph.remove(np.array([key - rng.randrange(6)]))
            graph.settle()
            items = oracle.held_items(graph)
            assert oracle.graph_clusters(graph) == oracle.compact_clusters(items, graph.measure)
            assert (oracle.scores(items, graph.measure) <= oracle.scores(items, measure())).all()
