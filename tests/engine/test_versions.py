"""Reprints, revisions, repeats and retractions."""

from datetime import timedelta

import pytest

from newsloom.articles import MAX_ID_BYTES, MAX_METADATA_BYTES, MAX_SOURCE_BYTES, MAX_URL_BYTES
from newsloom.engine.steps import Tick
from newsloom.messages import message_type
from tests.engine.harness import START, Harness, article, retraction

STORY, RETOLD, OTHER = range(20), range(5, 25), range(100, 120)


def outcome(harness, item):
    [name] = +harness.feed(item).outcomes
    return name


def types(step):
    return [*map(message_type, step.messages)]


def at(hours):
    return START + timedelta(hours=hours)


def test_a_revision_replaces_the_article_and_may_move_it():
    harness = Harness()
    harness.feed(article("a", STORY), article("b", RETOLD), article("c", OTHER))
    [edited] = harness.feed(article("b", range(4, 25))).messages
    assert (edited.event_id, [ref.id for ref in edited.revised], edited.article_count) == ("e1", ["b"], 2)
    assert outcome(harness, article("b", range(105, 125))) == "revision"
    assert harness.groups() == [["a"], ["b", "c"]]


def test_resent_and_older_versions_are_ignored():
    harness = Harness()
    first, second = article("a", STORY), article("a", RETOLD)
    assert [outcome(harness, item) for item in (first, second, first, second)] == [
        "new",
        "revision",
        "repeat",
        "repeat",
    ]
    versions = [(STORY, 5), (OTHER, 4), (STORY, 9), (OTHER, 7), (OTHER, 10), (STORY, 11)]
    outcomes = [outcome(harness, article("b", text, updated_at=at(hours))) for text, hours in versions]
    assert outcomes[1:] == ["repeat", "repeat", "repeat", "revision", "revision"]


def test_a_reprint_follows_its_original_and_takes_its_place():
    harness = Harness()
    harness.feed(article("a", STORY, source="north"), article("b", RETOLD, source="east"))
    assert outcome(harness, article("copy", STORY, day=2, source="south")) == "reprint"
    event = harness.view.event_of("a")
    assert (event.members["copy"].reprint_of, event.summary.reprint_count, event.summary.source_count) == (
        "a",
        1,
        3,
    )
    assert types(harness.feed(retraction("a")))[0] == "article-retracted"
    assert (set(event.members), event.members["copy"].reprint_of, event.closed) == (
        {"b", "copy"},
        None,
        False,
    )


def test_the_same_text_beyond_the_horizon_is_news_again():
    harness = Harness()
    harness.feed(article("a", STORY), article("b", STORY, day=90))
    assert harness.groups() == [["a"], ["b"]]


def test_retracting_the_last_article_closes_the_event_and_keeps_the_article_out():
    harness = Harness()
    harness.feed(article("a", STORY))
    assert types(harness.feed(retraction("a", day=1))) == [
        "article-retracted",
        "event-updated",
        "event-closed",
    ]
    assert outcome(harness, article("a", STORY)) == "repeat"
    assert outcome(harness, article("a", RETOLD, updated_at=at(48))) == "new"
    assert types(harness.feed(retraction("a", day=1))) == []


def test_a_redelivered_retraction_leaves_a_reinstated_article_in_the_view():
    harness = Harness()
    harness.feed(article("a", STORY), article("b", RETOLD))
    withdrawn = harness.feed(retraction("a")).messages
    harness.feed(article("a", STORY, updated_at=at(1)))
    harness.view.apply(*withdrawn)
    harness.assert_view_matches()


def test_a_retraction_that_overtakes_its_article_still_counts():
    harness = Harness()
    harness.feed(retraction("a"), article("a", STORY, language="es"))
    assert harness.groups() == []


def test_a_retraction_reaches_every_language_but_no_other_stream():
    harness = Harness()
    harness.feed(article("a", STORY), article("a", STORY, language="es"), article("a", STORY, stream="desk"))
    harness.feed(retraction("a"))
    assert [event.stream for event in harness.engine.open_events()] == ["desk"]


def test_an_article_of_a_closed_event_is_remembered():
    harness = Harness()
    harness.feed(article("a", STORY), article("b", OTHER, day=99), article("c", OTHER, day=99))
    assert "event-closed" in types(harness.step(Tick(end_of_input=True)))
    assert outcome(harness, article("a", STORY)) == "repeat"
    [message] = harness.feed(retraction("a")).messages
    assert (message_type(message), message.event_id, harness.view.event_of("a")) == (
        "article-retracted",
        "e1",
        None,
    )


@pytest.mark.parametrize("profile", ["news", "paper"])
def test_ten_thousand_identical_articles_are_one_event(profile):
    harness = Harness(profile=profile)
    for first in range(0, 10_000, 2500):
        harness.feed(*[article(f"a{number}", STORY) for number in range(first, first + 2500)])
    harness.assert_view_matches()
    assert harness.engine.stats().largest_event_articles == 10_000


def test_the_largest_allowed_fields_fit_in_messages_also_in_a_long_split():
    harness = Harness()
    fields = {
        "title": "\x01" * 5000,
        "url": '"' * MAX_URL_BYTES,
        "source": '"' * MAX_SOURCE_BYTES,
        "metadata": {"k": "x" * (MAX_METADATA_BYTES - 10)},
    }

    def named(name):
        return name.ljust(MAX_ID_BYTES, '"')

    harness.feed(*[article(named(f"{n}"), STORY if n < 30 else RETOLD, **fields) for n in range(50)])
    assert len(harness.groups()) == 1
    step = harness.feed(*[article(named(f"{n}"), OTHER, **fields) for n in range(30, 50)])
    assert types(step).count("event-split") == 1
    assert len(step.messages) > 4
    harness.assert_view_matches()
