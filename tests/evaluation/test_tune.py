import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsloom.errors import SettingsError
from newsloom.evaluation.bench import Bench
from newsloom.evaluation.corpus import Corpus
from newsloom.evaluation.splitting import split
from newsloom.evaluation.sweeps import changed, combinations, departures, parse_grid, values_of
from newsloom.extraction import Extractor
from newsloom.settings import Settings, load_settings
from tests.evaluation.corpora import article, corpus_of, noisy_news, run, run_json, write

PAPER = load_settings({"profile": "paper"})


@pytest.fixture
def corpus(tmp_path):
    return write(tmp_path, noisy_news())


def test_grids_take_values_ranges_and_lists():
    grid = parse_grid(["a=0.1:0.3:0.1,1", "b = 0.2/0.4, none"])
    assert grid == {"a": ["0.1", "0.2", "0.3", "1"], "b": [["0.2", "0.4"], "null"]}


def test_one_level_of_a_list_can_be_swept():
    settings = changed(PAPER, {"events.thresholds.2": "0.5", "events.thresholds": ["0.2", "0.3"]})
    assert departures(settings) == {"profile": "paper", "events.thresholds": (0.2, 0.5)}


def test_every_setting_can_be_named_and_keeps_its_value():
    for settings in (Settings(), PAPER):
        for name, value in values_of(settings).items():
            assert values_of(changed(settings, {name: value})) == values_of(settings)


def test_sweeping_the_profile_brings_its_defaults_and_the_start_is_not_tried_twice():
    assert [each.method for each in combinations(PAPER, {"profile": ["news", "paper"]})] == [
        PAPER.method,
        Settings().method,
    ]


@pytest.mark.parametrize(
    ("sweeps", "cause"),
    [
        (["events.threshold=0.3"], "did you mean events.thresholds"),
        (["broker=x"], "not a setting of this method"),
        (["events.thresholds.2=0.3"], "not a setting of this method"),
        (["events.thresholds=0.3,7"], "events.thresholds.*<= 1"),
        (["events.thresholds=0.5:0.1:0.1"], "not a range"),
        (["events.thresholds=0:inf:1"], "not a range"),
        (["events.thresholds=0.1:0.5"], "not a range"),
        (["text_dates"], "takes NAME="),
        (["max_terms=4:1000:1", "events.window_days=1:20:1"], "the limit is 10,000"),
    ],
)
def test_bad_sweeps_are_refused_before_any_run(sweeps, cause):
    with pytest.raises(SettingsError, match=cause):
        combinations(PAPER, parse_grid(sweeps))


@pytest.fixture(scope="module")
def dated_articles(tmp_path_factory):
    records = [article(str(n), published_at=f"2024-05-{n * 7 % 10 + 1:02}") for n in range(30)]
    return corpus_of(tmp_path_factory.mktemp("dated"), records).articles


@given(
    labels=st.lists(st.tuples(*[st.sampled_from([*"abcdefgh", None])] * 2), max_size=28),
    level=st.sampled_from(["events", "topics"]),
    holdout=st.floats(0.01, 0.99),
)
def test_no_label_is_in_both_parts_and_no_article_is_lost(dated_articles, labels, level, holdout):
    events, topics = map(list, zip(*labels, ("y", "y"), ("z", "z"), strict=True))
    whole = Corpus("corpus", dated_articles[: len(events)], {"events": events, "topics": topics})
    earlier, later = split(whole, level, holdout)
    assert sorted(int(each.id) for each in earlier.articles + later.articles) == list(range(len(events)))
    assert earlier.labelled(level)
    assert later.labelled(level)
    for kept_whole in {"events", level}:
        assert set(earlier.labels[kept_whole]) & set(later.labels[kept_whole]) <= {None}


def test_the_later_articles_are_held_out(tmp_path):
    records = [article(str(day), event=day, published_at=f"2024-05-0{day}") for day in (4, 1, 3, 2)]
    earlier, later = split(corpus_of(tmp_path, records), "events", 0.25)
    assert (earlier.labels["events"], later.labels["events"]) == (["1", "3", "2"], ["4"])


def test_features_are_extracted_again_only_when_a_setting_bears_on_them(tmp_path, monkeypatch):
    calls, extract = [], Extractor.extract
    monkeypatch.setattr(Extractor, "extract", lambda *given: calls.append(1) or extract(*given))
    bench = Bench(corpus_of(tmp_path, noisy_news(3)))
    for settings in combinations(PAPER, {"events.thresholds": [0.2, 0.6], "text_dates": [True, False]}):
        bench.cluster(settings)
    assert len(calls) == 2


@pytest.mark.parametrize("start", [Settings(), PAPER])
def test_reused_features_give_what_fresh_ones_do(tmp_path, start):
    corpus = corpus_of(tmp_path, noisy_news(9))
    reused = Bench(corpus)
    changes = {"max_terms": 4, "reprint_threshold": 0.3, "events.horizon_days": 0.5, "topics.thresholds": 0.9}
    for settings in (start, *(changed(start, {name: value}) for name, value in changes.items())):
        assert reused.cluster(settings) == Bench(corpus).cluster(settings)


@pytest.mark.parametrize("score", ["pairwise-f05", "detection-cost"])
def test_tuning_mends_a_bad_threshold_and_writes_settings_that_load(corpus, tmp_path, capsys, score):
    output = tmp_path / "new" / "tuned.toml"
    start = ["--profile=paper", "--set=events.thresholds=0.99", "--set=events.window_days=3"]
    sweep = ["--sweep=events.thresholds=0.05,0.5,0.95", "--sweep=events.decay_days=none"]
    tuning = run_json(capsys, "tune", corpus, *start, *sweep, "--score", score, "--output", output)
    assert len(tuning["trials"]) == 4
    assert tuning["after"]["pairwise_f1"] > 0.9 > tuning["before"]["pairwise_f1"]
    assert tuning["tuning_articles"] + tuning["test_articles"] == len(noisy_news())
    expected = changed(PAPER, {"events.thresholds": 0.5, "events.window_days": 3})
    assert load_settings(config=output).method == expected.method


def test_the_reported_score_is_what_evaluate_gives_on_the_test_file(corpus, tmp_path, capsys):
    test, output = write(tmp_path, noisy_news(seed=1), "test.jsonl"), tmp_path / "tuned.toml"
    options = ["--level=topics", "--profile=paper", "--test", test, "--output", output]
    tuning = run_json(capsys, "tune", corpus, *options)
    assert tuning["after"] == run_json(capsys, "evaluate", test, "--config", output)["mean"]["topics"]


def test_a_tie_keeps_the_starting_settings(corpus, capsys):
    tuning = run_json(capsys, "tune", corpus, "--profile=paper", "--sweep=events.window_days=900,5,800")
    assert len({json.dumps(trial["scores"]) for trial in tuning["trials"]}) == 1
    assert tuning["chosen"]["events.window_days"] == 5
    assert "scored the same" in tuning["cautions"][0]


def test_a_best_value_at_the_end_of_its_sweep_is_pointed_out(corpus, capsys):
    options = ["--baseline=single-link", "--threshold=0.99", "--sweep=threshold=0.5,0.95"]
    assert "threshold is at an end of its sweep" in run(capsys, "tune", corpus, *options).out


def test_a_baseline_is_tuned_too(corpus, capsys):
    out = run(capsys, "tune", corpus, "--baseline=single-link", "--threshold=0.01").out
    before, after = (line.split() for line in out.splitlines() if line.startswith(("before", "after")))
    assert float(after[1]) > float(before[1])
    assert "Chosen: name = single-link, threshold = " in out


def test_nothing_but_tuned_settings_is_overwritten(corpus, tmp_path, capsys):
    config = tmp_path / "newsloom.toml"
    config.write_text('broker = "kafka:9092"\n')
    for path, cause in ((config, "would lose its setting broker"), (Path(corpus), "not a settings file")):
        held = path.read_bytes()
        assert cause in run(capsys, "tune", corpus, "--output", path, status=2).err
        assert path.read_bytes() == held


def test_parts_that_cannot_be_kept_apart_are_refused(corpus, tmp_path, capsys):
    assert "also in the part to tune on" in run(capsys, "tune", corpus, "--test", corpus, status=2).err
    one_event = write(tmp_path, [article("a", event=1), article("b", event=1)], "one.jsonl")
    assert "two or more labelled events" in run(capsys, "tune", one_event, status=2).err


def test_the_figures_show_that_time_parts_look_alike_events(tmp_path, capsys):
    # Every month two reports of that month's draw, which say no more than the others do.
    records = [
        article(f"{month}{copy}", "Lottery jackpot drawn", event=month, published_at=f"2024-0{month}-01")
        for month in range(1, 9)
        for copy in "ab"
    ]
    run(
        capsys, "tune", write(tmp_path, records), "--sweep=text_dates=true", "--figures", tmp_path / "figures"
    )
    points = json.loads((tmp_path / "figures" / "points.json").read_text())
    f1 = [point["scores"]["weighted_f1"] for point in points["window"]["β₀ = 0.33"]]
    assert f1 == [*[1] * 8, pytest.approx(2 * 2 / (2 + 8))]
    assert len(points["methods"]) == 6
    for name in ("time.png", "precision-recall.png"):
        assert (tmp_path / "figures" / name).read_bytes().startswith(b"\x89PNG")
