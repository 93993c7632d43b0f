"""The clock, holding, closing, limits, and memory on an endless stream."""

import random

from newsloom.engine.steps import Tick
from tests.engine.harness import WORDS, Harness, article, tick


def distinct(number, day):
    return article(f"a{number}", random.Random(number).sample(range(len(WORDS)), 12), day)


def closed_ids(harness):
    return {article_id for event in harness.closed for article_id in event.article_ids}


def test_an_event_out_of_reach_is_held_for_a_number_of_articles():
    harness = Harness(hold_articles=300, sweep_articles=10)
    harness.feed(distinct(0, 0), *[distinct(number, 100) for number in range(1, 300)])
    assert closed_ids(harness) == set()
    harness.feed(*[distinct(number, 100) for number in range(300, 320)])
    assert closed_ids(harness) == {"a0"}


def test_or_for_an_hour_of_ticks():
    harness = Harness()
    harness.feed(distinct(0, 0), distinct(1, 100), distinct(2, 100))
    for hours in (500_000, 500_000.9):
        harness.step(tick(hours))
    assert closed_ids(harness) == set()
    harness.step(tick(500_001))
    assert closed_ids(harness) == {"a0"}


def test_ticks_add_idle_time_and_never_set_the_clock_to_today():
    harness = Harness()
    harness.feed(distinct(0, 0))
    for day in range(14):
        harness.step(tick(900_000 + 24 * day))
    assert closed_ids(harness) == set()
    for day in range(14, 200, 5):
        harness.step(tick(900_000 + 24 * day))
    assert closed_ids(harness) == {"a0"}
    assert harness.engine.stats().streams == 0
    assert len(harness.rows) == 3


def test_a_wild_date_neither_moves_the_clock_nor_stays_for_ever():
    harness = Harness(hold_articles=20, sweep_articles=5)
    harness.feed(*[distinct(number, 2_900_000 if number % 20 == 10 else 0) for number in range(100)])
    assert closed_ids(harness) == {"a10", "a30", "a50", "a70"}


def test_an_article_later_than_the_hold_gets_an_event_and_is_counted():
    harness = Harness(hold_articles=20, sweep_articles=5)
    assert harness.feed(*[distinct(number, 100) for number in range(50)]).late_articles == 0
    assert harness.feed(distinct(50, 0)).late_articles == 1
    assert not harness.view.event_of("a50").closed


def test_a_backfill_months_out_of_order_gives_the_events_of_the_ordered_one():
    rng = random.Random(3)
    articles = [
        article(f"a{n}", [n // 4 * 30 + k for k in rng.sample(range(24), 18)], n / 3) for n in range(400)
    ]
    ordered, backfill = Harness(sweep_articles=20), Harness(sweep_articles=20)
    ordered.feed(*articles)
    for partition in range(3):
        backfill.feed(*articles[partition::3])
        backfill.step(tick(partition / 10))
    assert backfill.groups() == ordered.groups()
    assert len(ordered.groups()) < 150


def test_a_story_that_never_stops_goes_on_as_new_events_of_one_topic():
    harness, rng = Harness(max_event_articles=30, sweep_articles=30), random.Random(1)
    for first in range(0, 240, 30):
        harness.feed(
            *[article(f"a{n}", rng.sample(range(40), 28), n / 100) for n in range(first, first + 30)]
        )
    harness.step(Tick())
    assert len(harness.closed) >= 3
    assert harness.engine.stats().held_articles < 100
    assert all(harness.view.topic_of(event.id) for event in harness.closed)


def test_state_stays_flat_on_an_endless_stream():
    limits = {"hold_articles": 200, "sweep_articles": 100, "max_event_days": 20, "max_topic_days": 60}
    harness, rng, sizes = Harness(**limits), random.Random(1), []
    for first in range(0, 6000, 100):
        endless = [article(f"s{n}", rng.sample(range(40), 25), n / 4) for n in range(first, first + 100, 5)]
        harness.feed(*endless, *[distinct(n, n / 4) for n in range(first, first + 100)])
        harness.step(Tick())
        sizes.append(len(harness.rows))
    assert max(sizes[40:]) < 1.15 * max(sizes[20:40])


def test_past_a_limit_articles_are_refused_by_name_and_the_stream_recovers():
    harness = Harness(max_held_articles=5, max_streams=1, hold_articles=10, sweep_articles=5)
    step = harness.feed(*[distinct(number, 0) for number in range(6)], article("b", [1], stream="desk"))
    assert [(r.origin, r.cause) for r in step.refused] == [
        ("a5", "too-many-articles"),
        ("b", "too-many-streams"),
    ]
    harness.feed(*[distinct(number, 100) for number in range(6, 40)])
    assert closed_ids(harness) >= {"a0", "a4"}
    assert harness.engine.stats().held_articles == 5
