import doctest

import pytest

from newsloom import BadInput, Clusterer, Refused, View, api, load_settings
from newsloom.cli.files import EXAMPLE
from tests.cli.commands import read_lines


def test_the_docstring_example_runs():
    results = doctest.testmod(api)
    assert results.attempted
    assert not results.failed


def test_a_view_resolves_merged_ids_and_ignores_redelivery():
    clusterer = Clusterer()
    messages = [message for record in read_lines(EXAMPLE) for message in clusterer.feed(record)]
    messages += clusterer.finish()
    merge = next(message for message in messages if hasattr(message, "merged_ids"))
    view = View(messages)
    assert merge.merged_ids[0] not in view.events
    assert view.resolve(merge.merged_ids[0]) == view.resolve(merge.event_id) in view.events
    assert View(messages + messages).events == view.events


def test_a_view_that_starts_in_the_middle_has_right_summaries():
    clusterer = Clusterer()
    messages = [message for record in read_lines(EXAMPLE) for message in clusterer.feed(record)]
    whole, late = View(messages), View(messages[7:])
    assert late.events
    assert all(event.summary == whole.events[event.id].summary for event in late.events.values())


def test_one_bad_article_names_its_place_and_nothing_is_taken():
    clusterer, good = Clusterer(), {"id": "a", "title": "Ferry aground", "language": "en"}
    with pytest.raises(BadInput, match="index 1"):
        clusterer.feed([good, {"id": "b"}])
    assert len(clusterer.feed(good)) == 1


def test_a_refusal_keeps_the_other_articles_messages():
    clusterer = Clusterer(load_settings({"max_streams": 1}))
    with pytest.raises(Refused, match="max_streams") as caught:
        clusterer.feed([{"title": "Ferry aground", "language": "en", "stream": name} for name in "ab"])
    assert [message.stream for message in caught.value.messages] == ["a"]
