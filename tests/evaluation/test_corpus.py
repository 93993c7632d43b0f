import pytest

from newsloom.errors import NewsloomError
from newsloom.evaluation.corpus import Labelling, read_corpus
from newsloom.evaluation.scores import numbered
from newsloom.settings.input import Input
from tests.evaluation.corpora import article, corpus_of


def events_of(tmp_path, labels, **labelling):
    records = [article(f"a{number}", event=label) for number, label in enumerate(labels)]
    return corpus_of(tmp_path, records, **labelling).labels["events"]


def test_a_number_is_one_label_however_it_is_typed(tmp_path):
    assert events_of(tmp_path, [7, 7.0, "7.0", " 7 ", "７", [7], 0, 7.5]) == ["7"] * 6 + ["0", "7.5"]


def test_labels_that_only_look_like_one_number_stay_apart(tmp_path):
    assert events_of(tmp_path, ["1.1", "1.10", "007", "7"]) == ["1.1", "1.10", "007", "7"]


def test_composed_and_decomposed_accents_are_one_label(tmp_path):
    assert len(set(events_of(tmp_path, ["Ca\u0301diz", "Cádiz"]))) == 1


def test_empty_cells_do_not_become_one_great_event(tmp_path):
    assert events_of(tmp_path, [None, "", " ", "NA", "#N/A", "NaN", "null", [], "x"]) == [None] * 8 + ["x"]


def test_minus_one_marks_an_article_as_alone(tmp_path):
    labels = events_of(tmp_path, [-1, "-1", "0", "0", "1"])
    assert None not in labels
    assert numbered(labels).tolist() == [0, 1, 2, 2, 3]


def test_unlabelled_articles_can_be_taken_as_alone_but_a_missing_level_stays_missing(tmp_path):
    corpus = corpus_of(tmp_path, [article("a", event="x"), article("b"), article("c")], unlabelled_alone=True)
    assert len(set(corpus.labels["events"]) - {None}) == 3
    assert corpus.levels() == ["events"]


@pytest.mark.parametrize("label", [["x", "y"], {"id": 1}, True])
def test_a_label_must_be_one_value(tmp_path, label):
    with pytest.raises(NewsloomError, match=r"corpus.jsonl:2: event must be one label"):
        events_of(tmp_path, ["x", label])


def test_a_spreadsheet_s_error_is_no_label(tmp_path):
    with pytest.raises(NewsloomError, match=r"corpus\.jsonl:1: event holds a spreadsheet's error"):
        events_of(tmp_path, ["#REF!"])


def test_other_field_names_and_labels_inside_metadata(tmp_path):
    records = [article("a", story=1, metadata={"theme": "t", "desk": "home"})]
    corpus = corpus_of(tmp_path, records, event_field="story", topic_field="theme")
    assert corpus.labels == {"events": ["1"], "topics": ["t"]}
    assert corpus.articles[0].metadata == {"desk": "home"}


def test_a_repeated_id_counts_once_at_its_latest_version(tmp_path):
    records = [
        article("a", "Second", event="x", updated_at="2024-05-06T12:00Z"),
        article("b", "Old"),
        article("a", "First", updated_at="2024-05-06T09:00Z"),
        article("b", "New", event="y"),
    ]
    corpus = corpus_of(tmp_path, records)
    assert [each.title for each in corpus.articles] == ["Second", "New"]
    assert (corpus.labels["events"], corpus.repeats) == (["x", "y"], 2)


def test_one_id_with_two_labels_is_refused(tmp_path):
    with pytest.raises(NewsloomError, match=r"a is labelled x at .*:1 and y at .*:2"):
        corpus_of(tmp_path, [article("a", event="x"), article("a", "Another", event="y")])


def test_a_retraction_takes_out_the_article_of_its_own_stream(tmp_path):
    records = [
        article("a", event="x"),
        article("a", event="y", stream="sport"),
        {"id": "a", "status": "retracted"},
    ]
    assert corpus_of(tmp_path, records).labels["events"] == ["y"]


def test_a_file_without_articles_is_refused_with_the_cause(tmp_path):
    with pytest.raises(NewsloomError, match=r"no usable article \(.*:1: .*title"):
        corpus_of(tmp_path, [{"id": "a", "event": "x"}])


def test_labels_from_a_spreadsheet(tmp_path):
    path = tmp_path / "corpus.csv"
    path.write_bytes(b"\xef\xbb\xbfid;title;event\r\na;Ferry aground;1\r\nb;Ferry afloat;1\r\nc;Chess;\r\n")
    assert read_corpus([str(path)], Input(language="en"), Labelling()).labels["events"] == ["1", "1", None]
