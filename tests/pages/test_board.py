import gc
import tracemalloc

import msgspec
from hypothesis import given, settings
from hypothesis import strategies as st

from newsloom.pages import board as board_module
from newsloom.pages.board import Board
from tests.pages.story import Story, article


def cards(story):
    board = Board()
    board.apply(story.messages)
    return {card.id: card for card in board.changes().events}


def reasons(card):
    def named(reason):
        return None if reason.neighbour is None else card.articles[reason.neighbour].id, reason.score

    return {a.id: a.reason and named(a.reason) for a in card.articles}


def test_a_first_article_is_explained_by_the_closest_member_that_names_it():
    story = Story()
    story.add("e", article("first"))
    story.add("e", article("far", near="first", score=0.3), article("close", near="first", score=0.6))
    story.add("e", article("copy", near="first", score=1.0, reprint_of="first"))
    assert reasons(cards(story)["e"]) == {
        "first": ("close", 0.6),
        "far": ("first", 0.3),
        "close": ("first", 0.6),
        "copy": ("first", 1.0),
    }


def test_a_neighbour_that_left_gives_way_to_one_that_is_here():
    story = Story()
    story.add("e", article("gone"), article("a", near="gone", score=0.9), article("b", near="a", score=0.4))
    story.add("e", article("c", near="gone", score=0.7))
    story.remove("e", "gone")
    assert reasons(cards(story)["e"]) == {"a": ("b", 0.4), "b": ("a", 0.4), "c": (None, 0.7)}


def test_an_article_retracted_from_a_closed_event_leaves_no_trace_in_its_card():
    story = Story()
    story.add("e", article("wrong"), article("right", hours=3))
    story.close("e")
    story.messages += story.retract_from_closed("e", "wrong")
    card = cards(story)["e"]
    assert (card.title, card.article_count, card.source_count) == ("Headline right", 1, 1)
    assert card.first == card.last
    assert b"Headline wrong" not in msgspec.json.encode(card)
    story.retract_from_closed("e", "right")
    assert cards(story) == {}


def test_only_what_changed_is_sent_again():
    story, board = Story(), Board()
    board.apply(story.add("e1", article("a")) + story.add("e2", article("b")) + story.add("e3", article("c")))
    cursor = board.changes().cursor
    board.apply(story.merge("e1", "e2"))
    changes = board.changes(cursor)
    assert (changes.complete, changes.gone) == (False, ["e2"])
    assert [(card.id, card.former_ids) for card in changes.events] == [("e1", ("e2",))]
    assert board.changes(changes.cursor).events == []


def test_a_cursor_that_cannot_be_continued_gets_everything(monkeypatch):
    monkeypatch.setattr(board_module, "_REMEMBERED_REMOVALS", 2)
    story, board, other = Story(), Board(max_articles=1), Board()
    for each in (board, other):
        each.apply(Story().add("e", article("a")))
    old = board.changes().cursor
    assert not board.changes(old).complete
    for cursor in (other.changes().cursor, old + "9" * 5000, "nonsense"):
        assert board.changes(cursor).complete
    for number in range(3):
        board.apply(story.add(f"e{number}", article(f"a{number}")))
    assert board.changes(old).complete


def test_the_longest_quiet_events_are_dropped_first():
    story, board = Story(), Board(max_articles=3)
    story.add("old but active", article("a"))
    story.add("quiet", article("b"))
    story.add("old but active", article("c"))
    story.add("new", article("d"))
    board.apply(story.messages)
    assert set(board.view.events) == {"old but active", "new"}


def test_closing_neither_keeps_an_old_event_nor_brings_one_back():
    story, board = Story(), Board(max_articles=2)
    for name in ("dropped", "old", "recent"):
        story.add(name, article(name))
    story.close("dropped")
    story.close("old")
    story.add("new", article("new"))
    board.apply(story.messages)
    assert set(board.view.events) == {"recent", "new"}


def test_memory_stays_flat_on_an_endless_feed(monkeypatch):
    monkeypatch.setattr(board_module, "_REMEMBERED_REMOVALS", 50)
    board = Board(max_articles=50)

    def memory_after(rounds):
        for n in rounds:
            story = Story()
            for name in "abcd":
                story.add(f"{name}{n}", article(f"{name}{n}"))
            story.topic(f"t{n}", f"a{n}", f"b{n}")
            story.merge(f"b{n}", f"c{n}")
            story.merge(f"a{n}", f"b{n}")
            story.remove(f"d{n}", f"d{n}")
            board.apply(story.messages)
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    try:
        early, late = memory_after(range(200)), memory_after(range(200, 1000))
    finally:
        tracemalloc.stop()
    assert late - early < 20_000


@settings(max_examples=30)
@given(st.data(), st.sampled_from([None, 4]))
def test_a_page_that_follows_the_changes_has_what_a_new_page_gets(data, max_articles):
    story, board, held, cursor = Story(), Board(max_articles), {}, ""
    for n in range(25):
        events = [event_id for event_id, members in story.events.items() if members]
        action = data.draw(st.sampled_from(["new", "add", "merge", "split", "remove"])) if events else "new"
        one, *others = data.draw(st.permutations(events or [None]))
        members = list(story.events.get(one, ()))
        if action == "merge" and others:
            said = story.merge(one, others[0])
        elif action == "split" and len(members) > 1:
            said = story.split(f"e{n}", one, members[0])
        elif action == "remove":
            said = story.remove(one, members[0])
        else:
            said = story.add(one if action == "add" else f"e{n}", article(f"a{n}"))
        for message in said:
            board.apply([message])
            if data.draw(st.booleans()):
                changes = board.changes(cursor)
                kept = {} if changes.complete else {id: held[id] for id in held.keys() - changes.gone}
                held, cursor = kept | {card.id: card for card in changes.events}, changes.cursor
                assert held == {card.id: card for card in board.changes().events}
    if max_articles is None:
        shown = {card.id: {a.id for a in card.articles} for card in board.changes().events}
        assert shown == {event_id: set(members) for event_id, members in story.events.items() if members}
