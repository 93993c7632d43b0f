"""The engine's promises, on random histories."""

import random
from datetime import timedelta
from itertools import groupby, pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newsloom import encode_message
from newsloom.clustering.items import pack
from newsloom.engine.layer import anchors_of
from newsloom.engine.steps import Tick
from newsloom.messages import message_type
from tests.clustering.oracle import assert_exact, held_items
from tests.engine.harness import START, Harness, article, retraction, tick, words

# Small enough that everything closes and is forgotten within a short history.
BRIEF = {
    "hold_articles": 6,
    "sweep_articles": 5,
    "max_event_articles": 9,
    "max_event_days": 12,
    "max_topic_events": 5,
    "remember_days": 20,
    "max_remembered_articles": 12,
    "events.horizon_days": 8,
    "topics.horizon_days": 15,
}
PROFILES = {
    "news": BRIEF | {"topics.thresholds": [0.1, 0.1]},
    "paper": BRIEF | {"profile": "paper", "events.thresholds": 0.5, "topics.thresholds": [0.35, 0.3]},
    "paper-S1": BRIEF | {"profile": "paper", "events.measure": "weighted", "events.thresholds": 0.6},
}
each_profile = pytest.mark.parametrize("overrides", PROFILES.values(), ids=PROFILES)
seeds = st.integers(0, 2**32)


def history(rng, length, changes=True):
    """Overlapping stories, with copies, revisions, resent versions, retractions, stragglers and ticks."""
    inputs, sent, day = [], [], 0
    for number in range(length):
        day += rng.choice([0, 0, 0, 0, 0, 1, 1, 9 if rng.random() < 0.4 else 0])
        story = rng.randrange(4) * 4
        numbers = [story + rng.randrange(8) for _ in range(rng.choice([0, 2, 4, 6, 9, 9]))]
        fields = {
            "source": rng.choice([None, "north", "south", "east"]),
            "stream": rng.choice([None] * 7 + ["desk"]),
        }
        fields["text"] = f"{words(numbers)} {rng.choice(['', '', 'yesterday', 'on Monday', 'last week'])}"
        fields["title"] = words(numbers[: rng.choice([0, 2])])
        kind = rng.random() if sent else 1
        earlier = rng.choice(sent[-15:]) if sent else None
        if kind < 0.15:
            fields |= {"title": earlier.title, "text": earlier.text}
        elif changes and kind < 0.45:
            fields |= {
                "stream": earlier.stream,
                "updated_at": rng.choice([None, START + timedelta(days=day)]),
            }
            revision = article(earlier.id, [], day, **fields)
            withdrawal = retraction(earlier.id, day, stream=earlier.stream)
            inputs.append(rng.choice([revision, revision, withdrawal, earlier, tick(number * 20)]))
            continue
        sent.append(article(f"a{number}", [], day - rng.choice([0] * 9 + [3, 40]), **fields))
        inputs.append(sent[-1])
    return inputs


def play(harness, inputs, rng, after_step=lambda step, is_tick: None):
    for is_tick, run in groupby(inputs, lambda item: isinstance(item, Tick)):
        run = list(run)
        while run:
            size = 1 if is_tick else rng.choice([1, 1, 2, 5, 30])
            batch, run = run[:size], run[size:]
            step = harness.step(*batch) if is_tick else harness.feed(*batch)
            assert is_tick or step.outcomes.total() == len(batch)
            assert min(step.outcomes.values(), default=0) >= 0
            after_step(step, is_tick)


@each_profile
@settings(max_examples=40)
@given(seeds)
def test_every_level_is_definition_2_and_the_messages_fold_to_it(overrides, seed):
    rng, harness = random.Random(seed), Harness(**overrides)

    def check(step, is_tick):
        harness.assert_view_matches()
        for stream in harness.streams():
            events, topics = stream.events.layer, stream.topics.layer
            assert_exact(events.hierarchy)
            assert_exact(topics.hierarchy)
            for layer, members_of, least in ((events, stream.events.holdings.articles, 1), (topics, list, 2)):
                assert_groups_are_the_clusters(layer, members_of, least)
            if is_tick:
                assert_topics_hold_current_events(stream)

    play(harness, [*history(rng, 60), Tick(end_of_input=True)], rng, check)


def assert_groups_are_the_clusters(layer, members_of, least):
    bounds, _, keys = layer.hierarchy.leaves(layer.hierarchy.extents()[0])
    clusters = [members_of(keys[start:end].tolist()) for start, end in pairwise(bounds)]
    groups = {group: [] for group in layer.lifecycle.groups.values()}
    for member, group in layer.lifecycle.group_of.items():
        groups[group].append(member)
    assert sorted(map(sorted, groups.values())) == sorted(sorted(c) for c in clusters if len(c) >= least)
    assert [(group.size, sorted(members)) for group, members in groups.items()] == [
        (len(members), sorted(members)) for members in layer.members([*groups])
    ]


def assert_topics_hold_current_events(stream):
    graph, events = stream.topics.layer.hierarchy.base, stream.events.layer.lifecycle.groups
    items = held_items(graph)
    for serial, (_, terms, times) in zip(items.records["key"].tolist(), pack(items), strict=True):
        if serial not in stream.topics.closed_events:
            assert pack(stream.topics.representatives(anchors_of([events[serial]])))[0][1:] == (terms, times)


@each_profile
@settings(max_examples=30)
@given(seeds)
def test_batching_does_not_change_membership(overrides, seed):
    inputs = history(random.Random(seed), 80)
    one, other = Harness(**overrides), Harness(**overrides)
    play(one, inputs, random.Random(1))
    play(other, inputs, random.Random(2))
    assert one.groups() == other.groups()


@each_profile
@settings(max_examples=25)
@given(seeds)
def test_a_reloaded_engine_behaves_as_an_uninterrupted_one(overrides, seed):
    inputs = [*history(random.Random(seed), 70), tick(5000), tick(9000), tick(9900)]
    steady, restarted = Harness(**overrides), Harness(**overrides)
    play(steady, inputs, random.Random(seed))
    play(restarted, inputs, random.Random(seed), lambda *_: restarted.reload())
    assert [*map(encode_message, restarted.messages)] == [*map(encode_message, steady.messages)]
    assert restarted.rows == steady.rows
    assert restarted.engine.stats() == steady.engine.stats()


@pytest.mark.parametrize("seed", range(5))
def test_a_full_cache_of_cards_changes_no_message(seed, monkeypatch):
    inputs = history(random.Random(seed), 70)
    roomy, cramped = Harness(**PROFILES["news"]), Harness(**PROFILES["news"])
    play(roomy, inputs, random.Random(seed))
    monkeypatch.setattr("newsloom.engine.narrator._MAX_CACHED_CARDS", 2)
    play(cramped, inputs, random.Random(seed))
    assert [*map(encode_message, cramped.messages)] == [*map(encode_message, roomy.messages)]
    assert max(len(stream._narrator._cards) for stream in cramped.streams()) == 2


@pytest.mark.parametrize("measure", ["window", "weighted"])
@settings(max_examples=30)
@given(seeds)
def test_the_paper_profile_ignores_arrival_order(measure, seed):
    rng, outcomes = random.Random(seed), []
    articles = history(rng, 40, changes=False)
    for _ in range(2):
        harness = Harness(profile="paper", **{"events.measure": measure, "events.thresholds": 0.6})
        play(harness, [*rng.sample(articles, len(articles)), Tick()], rng)
        members = {event.id: sorted(event.article_ids) for event in harness.engine.open_events()}
        topics = [sorted(map(members.get, topic.event_ids)) for topic in harness.engine.open_topics()]
        outcomes.append((harness.groups(), sorted(topics)))
    assert outcomes[0] == outcomes[1]


@each_profile
def test_the_histories_reach_every_kind_of_message_and_outcome(overrides):
    seen = set()
    for seed in range(40):
        rng, harness = random.Random(seed), Harness(**overrides)
        play(harness, history(rng, 80), rng, lambda step, _: seen.update(+step.outcomes))
        seen.update(map(message_type, harness.messages))
    kinds = ["created", "updated", "merged", "split", "closed"]
    expected = {f"{subject}-{kind}" for subject in ("event", "topic") for kind in kinds}
    assert seen == expected | {"article-retracted", "new", "reprint", "revision", "repeat", "retraction"}
