import json
import subprocess
import sys

import pytest

from newsloom.evaluation.bench import Bench
from newsloom.evaluation.feeding import feed
from newsloom.evaluation.mistakes import worst_merges
from newsloom.evaluation.scores import DEFAULT_P_TOPIC, numbered
from newsloom.settings import load_settings
from tests.evaluation.corpora import article, corpus_of, news, noisy_news, run, run_json, write

PAPER = load_settings({"profile": "paper"})


@pytest.mark.parametrize("method", ["--profile=news", "--profile=paper", "--baseline=average-link"])
def test_plain_events_are_found_and_score_full_marks(tmp_path, capsys, method):
    records = [record for record in news() if record["event"] != "inquiry"]
    report = run_json(capsys, "evaluate", write(tmp_path, records), method)
    scores = report["corpora"][0]["levels"]["events"]["scores"]
    assert (scores["bcubed_f1"], scores["detection_cost"], scores["found"]) == (1, 0, 3)
    assert report["p_topic"] == DEFAULT_P_TOPIC


def test_an_event_in_no_topic_is_a_topic_of_its_own(tmp_path, capsys):
    path = write(tmp_path, news())
    apart = run_json(capsys, "evaluate", path, "--profile=paper", "--set=topics.thresholds=1")["mean"][
        "topics"
    ]
    assert (apart["found"], apart["labelled"], apart["pairwise_recall"]) == (4, 3, pytest.approx(5 / 11))
    joined = run_json(capsys, "evaluate", path, "--profile=paper", "--set=topics.thresholds=0.4")
    assert joined["mean"]["topics"]["bcubed_f1"] == 1


def test_the_tables_and_the_worst_mistakes(tmp_path, capsys):
    records = news()
    records[0]["event"] = "chess"
    records[3]["title"] = "Chess \x1b[2J[bold]crown"
    out = run(capsys, "evaluate", write(tmp_path, records), "--profile=paper", "--p-topic=0.5").out
    assert "P_topic = 0.5" in out
    assert "Churn in steps of 10" in out
    merges, splits = out.split("Worst merges of events")[1].split("Worst splits of events")
    assert "3 articles in 2 labelled events; pairs at odds: 2" in merges
    assert "Lifeboats rescue Marigold passengers" in merges
    assert "[bold]crown" in splits
    assert "\x1b" not in out


def test_mistakes_are_ranked_by_wrong_pairs(tmp_path):
    articles = corpus_of(tmp_path, [article(str(n), f"Headline {n}") for n in range(8)]).articles
    assert worst_merges("abcdddee", "xxyyyyzz", articles, 5) == [
        (3, [(3, "3", "Headline 3"), (1, "2", "Headline 2")]),
        (1, [(1, "0", "Headline 0"), (1, "1", "Headline 1")]),
    ]


def test_unlabelled_articles_are_clustered_but_not_scored(tmp_path, capsys):
    records = [article("a", "quartz basalt", event="x"), article("c", "walrus heron", event="x")]
    path = write(tmp_path, [*records, article("bridge", "quartz basalt walrus heron")])
    printed = run(capsys, "evaluate", path, "--profile=paper", "--json")
    events = json.loads(printed.out)["corpora"][0]["levels"]["events"]
    assert (events["scored_articles"], events["scores"]["pairwise_f1"]) == (2, 1)
    assert "having no label: 1" in printed.err
    alone = run_json(capsys, "evaluate", path, "--profile=paper", "--unlabelled=alone")
    assert alone["mean"]["events"]["pairwise_precision"] == pytest.approx(1 / 3)


def test_files_are_scored_apart_unless_together(tmp_path, capsys):
    paths = write(tmp_path, news()[:4], "a.jsonl"), write(tmp_path, news()[4:], "b.jsonl")
    assert run_json(capsys, "evaluate", *paths)["mean"]["events"]["labelled"] == 6
    assert run_json(capsys, "evaluate", *paths, "--together")["mean"]["events"]["labelled"] == 4


def test_two_streams_may_use_one_id(tmp_path, capsys):
    records = [article("1", "Ferry aground", stream=desk, event=desk) for desk in ("home", "world")]
    assert run_json(capsys, "evaluate", write(tmp_path, records))["mean"]["events"]["found"] == 2


def test_bad_records_are_named_and_counted(tmp_path, capsys):
    printed = run(capsys, "evaluate", write(tmp_path, [*news(), {"id": "empty"}]), "--json")
    assert json.loads(printed.out)["corpora"][0]["rejected_records"] == 1
    assert "corpus.jsonl:9" in printed.err


@pytest.mark.parametrize(
    ("option", "cause"),
    [("--threshold=0.3", "go with --baseline"), ("--event-field=story", 'a label in "story"')],
)
def test_clear_errors(tmp_path, capsys, option, cause):
    assert cause in run(capsys, "evaluate", write(tmp_path, news()), option, status=2).err


def titled(tmp_path, *titles):
    return corpus_of(tmp_path, [article(str(n), title) for n, title in enumerate(titles)]).articles


def test_a_merge_is_churn_but_nobody_leaves(tmp_path):
    articles = titled(tmp_path, "quartz basalt", "walrus heron", "quartz basalt walrus heron")
    _, churn = feed(articles, PAPER, step=1)
    assert (churn.merges, churn.splits, churn.left) == (1, 0, set())


def test_a_split_shows_only_if_a_step_ends_before_it(tmp_path):
    # The third article holds on to the pair until its own near copy arrives.
    articles = titled(
        tmp_path,
        "quartz basalt granite",
        "quartz basalt granite marble",
        "quartz basalt walrus heron",
        "quartz basalt walrus heron otter",
    )
    found, churn = feed(articles, PAPER, step=1)
    assert numbered(found["events"]).tolist() == [0, 0, 1, 1]
    assert (churn.merges, churn.splits, len(churn.left)) == (0, 1, 1)
    assert feed(articles, PAPER, step=4)[1].splits == 0


@pytest.mark.parametrize("profile", ["news", "paper"])
def test_the_live_feed_and_the_quick_way_find_the_same(tmp_path, profile):
    corpus, settings = corpus_of(tmp_path, noisy_news()), load_settings({"profile": profile})
    live, quick = feed(corpus.articles, settings, step=3)[0], Bench(corpus).cluster(settings)
    for level in ("events", "topics"):
        assert numbered(live[level]).tolist() == numbered(quick[level]).tolist()


def test_without_the_extra_a_profile_runs_and_the_rest_say_what_to_install(tmp_path):
    script = """
import sys
sys.modules.update(scipy=None, sklearn=None, matplotlib=None)
from newsloom.cli.main import main
commands = ["evaluate"], ["evaluate", "--baseline=single-link"], ["gold", "stats", "--plot=sizes.png"]
print([main([*command, sys.argv[1]]) for command in commands])
"""
    command = [sys.executable, "-c", script, write(tmp_path, news())]
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, check=True)
    assert done.stdout.endswith("[0, 2, 2]\n")
    assert done.stderr.count("pip install 'newsloom[evaluation]'") == 2
