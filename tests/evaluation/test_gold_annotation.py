import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newsloom.errors import NewsloomError
from newsloom.evaluation.gold.annotation import Annotation
from newsloom.evaluation.gold.decisions import Decisions
from newsloom.evaluation.scores import numbered
from tests.evaluation.corpora import article, corpus_of, news

SIZE = 6


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return corpus_of(tmp_path_factory.mktemp("corpus"), [article(f"a{n}") for n in range(SIZE)])


@pytest.fixture
def annotate(corpus, tmp_path):
    """Opens the same decisions each time, as a restart does."""
    opened = []

    def annotate(articles=corpus):
        opened.append(Decisions(tmp_path / "decisions", create=True))
        return Annotation(articles, opened[-1])

    yield annotate
    for decisions in opened:
        decisions.close()


def groups(annotation, level):
    return {frozenset(annotation.group(level, each)) for each in range(len(annotation.keys))}


def state(annotation):
    return {name: dict(table) for name, table in annotation.decisions.tables.items() if table}


def changed_groups(before, action, item, article, other):
    """What an action should do to one level's groups; `item` is what moves with `other`."""
    here, there = (next(group for group in before if each in group) for each in (article, other))
    if action == "leave":
        return before - {there} | {item, there - item} - {frozenset()}
    if action not in ("join", "move") or here == there:
        return before
    moved = there if action == "join" else item
    return before - {here, there} | {here | moved, there - moved} - {frozenset()}


@settings(max_examples=200)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["join", "move", "leave", "review", "review-all"]),
            st.sampled_from(["events", "topics"]),
            *[st.integers(0, SIZE - 1)] * 2,
        ),
        max_size=14,
    )
)
def test_actions_do_as_they_say_and_can_all_be_undone_and_redone(corpus, actions):
    with closing(Decisions(Path(":memory:"), create=True)) as decisions:
        annotation, history = Annotation(corpus, decisions), [{}]
        for action, level, current, other in actions:
            item = frozenset([other] if level == "events" else annotation.group("events", other))
            expected, events = (
                changed_groups(groups(annotation, level), action, item, current, other),
                groups(annotation, "events"),
            )
            if annotation.act(action, level, current, other) != "Nothing changed":
                history.append(state(annotation))
            assert groups(annotation, level) == expected
            assert level == "events" or groups(annotation, "events") == events
            assert decisions.tables["topics"].keys() <= set(decisions.tables["events"].values())
        for earlier in history[-2::-1]:
            assert decisions.undo()
            assert state(annotation) == earlier
        assert decisions.undo() is None
        for later in history[1:]:
            assert decisions.redo()
            assert state(annotation) == later


def test_a_restart_keeps_the_labels_and_what_can_be_undone_or_redone(annotate):
    first = annotate()
    first.act("join", "events", 0, 1)
    first.act("join", "events", 0, 2)
    first.decisions.undo()
    assert annotate().group("events", 0) == [0, 1]
    annotate().decisions.redo()
    assert annotate().group("events", 0) == [0, 1, 2]
    annotate().decisions.undo()
    annotate().act("review", "events", 4, 4)
    assert annotate().decisions.redo() is None


def test_a_merged_event_hands_on_its_topic(annotate):
    annotation = annotate()
    annotation.act("join", "topics", 1, 2)
    annotation.act("join", "events", 0, 1)
    assert annotation.group("topics", 0) == [0, 1, 2]


def test_review_goes_round_until_nothing_is_left(annotate):
    annotation = annotate()
    for other in (3, 4, 5):
        annotation.act("join", "events", 2, other)
    annotation.act("review-all", "events", 2, 2)
    assert (annotation.next_to_review("events", 2), annotation.reviewed_count("events")) == (0, 4)
    for each in (0, 1):
        annotation.act("review", "events", each, each)
    assert (annotation.next_to_review("events", 0), annotation.next_to_review("topics", 3)) == (None, 3)


def test_decisions_follow_ids_when_the_corpus_changes(annotate, tmp_path):
    for other in (1, 2):
        annotate().act("join", "events", 0, other)
    later = annotate(corpus_of(tmp_path, [article("new"), article("a2"), article("a0")]))
    assert (later.group("events", 1), later.absent()) == ([1, 2], 1)
    assert annotate().group("events", 0) == [0, 1, 2]
    with pytest.raises(NewsloomError, match="about other articles"):
        annotate(corpus_of(tmp_path, [article("stranger")]))


def test_a_second_writer_is_stopped_and_changes_nothing(annotate):
    first, second = annotate(), annotate()
    first.act("join", "events", 0, 1)
    with pytest.raises(NewsloomError, match="another process"):
        second.act("join", "events", 2, 3)
    assert (state(second), state(annotate())) == ({}, state(first))


def test_other_files_are_refused_and_left_alone(tmp_path):
    (tmp_path / "notes").write_text("Not a database, though long enough for the header of one.\n" * 9)
    with closing(sqlite3.connect(tmp_path / "other")) as database:
        database.execute("CREATE TABLE log (position, entry)")
    for path in (tmp_path / "notes", tmp_path / "other"):
        held = path.read_bytes()
        with pytest.raises(NewsloomError, match=r"not a (database|file of newsloom's)"):
            Decisions(path, create=True)
        assert path.read_bytes() == held


def test_a_corpus_s_labels_are_adopted_once(annotate, tmp_path):
    corpus = corpus_of(tmp_path, [*news(), article("x", event=-1), article("y", event=-1), article("z")])
    annotation = annotate(corpus)
    annotation.adopt_labels()
    for level, labels in corpus.labels.items():
        adopted = [annotation.label(level, each) for each in range(len(labels))]
        assert numbered(adopted).tolist() == numbered(labels).tolist()
    annotation.act("leave", "events", 0, 0)
    annotation.adopt_labels()
    assert annotation.group("events", 0) == [0]


def test_an_event_in_two_topics_cannot_be_adopted(annotate, tmp_path):
    corpus = corpus_of(tmp_path, [article("a", event="x", topic="s"), article("b", event="x", topic="t")])
    with pytest.raises(NewsloomError, match="event x is in two topics"):
        annotate(corpus).adopt_labels()
