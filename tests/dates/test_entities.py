from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from newsloom.dates import time_entities

TODAY = 739_000


def entities(*articles):
    """Intervals are given, and come back, as days from publication."""
    rows = [
        (owner, TODAY + first, TODAY + last) for owner, each in enumerate(articles) for first, last in each
    ]
    found = time_entities(*np.array(rows, np.int64).reshape(-1, 3).T, np.full(len(articles), TODAY))
    columns = (found.first - TODAY).tolist(), (found.last - TODAY).tolist(), found.count.tolist()
    flat = list(zip(*columns, strict=True))
    return [flat[found.bounds[article] : found.bounds[article + 1]] for article in range(len(articles))]


def test_ten_days_away_stays_and_eleven_goes():
    mentioned = [(11, 11), (10, 10), (-10, -10), (-11, -11), (-16, -10), (-17, -11)]
    assert entities(mentioned) == [[(-16, -10, 1), (-10, -10, 1), (10, 10, 1)]]


def test_a_tenth_of_the_commonest_stays_and_less_goes():
    assert entities([(0, 0)] * 10 + [(1, 1)], [(0, 0)] * 11 + [(1, 1)]) == [
        [(0, 0, 10), (1, 1, 1)],
        [(0, 0, 11)],
    ]


def test_a_distant_date_does_not_set_the_maximum():
    assert entities([(-99, -99)] * 50 + [(1, 1)]) == [[(1, 1, 1)]]


def test_a_fortnight_stays_and_a_month_goes():
    assert entities([(-7, 7), (-14, 16)]) == [[(-7, 7, 1)]]


def test_an_article_left_with_nothing_gets_its_publication_day():
    assert entities([], [(40, 40)], []) == [[(0, 0, 1)]] * 3
    assert entities() == []


RUNS = st.tuples(
    st.integers(-28, 13), st.sampled_from([0, 0, 1, 6, 14, 15]), st.sampled_from([1, 1, 2, 11, 20])
)


@given(st.lists(st.lists(RUNS, max_size=6), max_size=4))
def test_agrees_with_the_definition(drawn):
    articles = [
        [(first, first + extent) for first, extent, times in runs for _ in range(times)] for runs in drawn
    ]
    expected = []
    for mentioned in articles:
        near = Counter(
            (first, last) for first, last in mentioned if first <= 10 and last >= -10 and last - first < 15
        )
        kept = [(*days, count) for days, count in sorted(near.items()) if count >= max(near.values()) / 10]
        expected.append(kept or [(0, 0, 1)])
    assert entities(*articles) == expected
