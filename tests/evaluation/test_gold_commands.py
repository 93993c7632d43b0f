import json
import re
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import pytest
from msgspec.structs import replace

from newsloom.evaluation.corpus import Labelling, read_corpus
from newsloom.evaluation.gold.annotation import Annotation
from newsloom.evaluation.gold.decisions import Decisions
from newsloom.evaluation.gold.workbench import Workbench
from newsloom.settings.input import Input
from newsloom.web import PageServer
from tests.evaluation.corpora import article, corpus_of, news, noisy_news, run, run_json, write


def ask(url, body=None, **headers):
    request = Request(
        url, body and json.dumps(body).encode(), {"Content-Type": "application/json", **headers}
    )
    try:
        with build_opener(ProxyHandler({})).open(request) as response:
            return response.status, json.load(response)
    except HTTPError as error:
        with error:
            return error.status, json.load(error)


def joining(url, article, other):
    corpus = ask(f"{url}api/start")[1]["corpus"]
    return {"corpus": corpus, "place": {"article": article}, "action": "join", "other": other}


def test_a_killed_server_has_lost_nothing_and_the_export_is_what_evaluate_reads(tmp_path, capsys):
    path, output = write(tmp_path, news()), tmp_path / "gold.jsonl"
    command = [sys.executable, "-m", "newsloom", "gold", "annotate", path, "--port=0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = next(found[0] for line in server.stdout if (found := re.search(r"http://\S+", line)))
            assert url.startswith("http://127.0.0.1:")
            for pair in ((0, 2), (4, 2), (1, 5)):
                assert ask(f"{url}api/command", joining(url, *pair))[0] == 200
        finally:
            server.kill()
    assert "5 have an event and 0 a topic" in run(capsys, "gold", "export", path, "--output", output).err
    events = run_json(capsys, "evaluate", output, "--profile=paper")["corpora"][0]["levels"]["events"]
    assert (events["scored_articles"], events["scores"]["labelled"], events["scores"]["bcubed_f1"]) == (
        5,
        2,
        1,
    )


def test_bad_and_foreign_requests_change_nothing(tmp_path):
    with closing(Decisions(tmp_path / "decisions", create=True)) as decisions:
        workbench = Workbench(Annotation(corpus_of(tmp_path, news()), decisions))
        with PageServer(workbench.routes()).in_background() as url:
            good, target = joining(url, 0, 2), f"{url}api/command"
            assert ask(target, good, Origin="http://news.example")[0] == 403
            assert ask(target, good, Host="news.example")[0] == 403
            assert ask(f"{url}api/pair?article=0&other=1", Host="news.example")[0] == 403
            assert ask(target, good, **{"Content-Type": "text/plain"})[0] == 415
            long_query = {"place": {"article": 0, "query": "x" * 201}}
            for change in ({"other": 8}, {"other": -1}, {"action": "erase"}, {"corpus": "older"}, long_query):
                assert ask(target, good | change)[0] == 400
            assert ask(f"{url}api/pair?article=0")[0] == 400
            assert decisions.length == 0
            assert ask(target, good)[0] == 200
            assert decisions.length == 1


def test_the_export_keeps_the_articles_and_leaves_the_old_labels_behind(tmp_path, capsys):
    title = '=1+1, "&lt;b&gt;" <i>café</i>'
    records = [
        article("007", title, plain_text=True, stream="home", metadata={"desk": 4, "event": "old"}),
        article("b", published_at="2024-05-06T23:30+02:00", event="old", topic="old"),
    ]
    before = corpus_of(tmp_path, records)
    with closing(Decisions(tmp_path / "corpus.jsonl.decisions", create=True)) as decisions:
        Annotation(before, decisions).act("review", "topics", 1, 1)
    (tmp_path / "gold.jsonl").write_text(run(capsys, "gold", "export", before.name).out, encoding="utf-8")
    after = read_corpus([str(tmp_path / "gold.jsonl")], Input(), Labelling())
    assert [replace(a, origin="") for a in after.articles] == [replace(a, origin="") for a in before.articles]
    assert after.labels == {"events": [None, "e1"], "topics": [None, "t1"]}


@pytest.mark.parametrize(
    ("output", "cause"),
    [
        ("corpus.jsonl", "one of the inputs"),
        ("gold.csv", "must end in .jsonl"),
        ("gold.jsonl", "no decisions"),
    ],
)
def test_the_export_refuses_to_do_harm(tmp_path, capsys, output, cause):
    path = Path(write(tmp_path, news()))
    held = path.read_bytes()
    assert cause in run(capsys, "gold", "export", path, "--output", tmp_path / output, status=2).err
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], held)


def test_stats(tmp_path, capsys):
    path, plot = write(tmp_path, news()), tmp_path / "sizes.svg"
    stats = run_json(capsys, "gold", "stats", path, "--plot", plot)
    assert [list(row.values()) for row in stats["sizes"]] == [
        [1, 1, 1 / 4, 1 / 8],
        [2, 2, 3 / 4, 5 / 8],
        [3, 1, 1, 1],
    ]
    assert "Articles in the event" in plot.read_text(encoding="utf-8")
    assert "in 3 topics; the largest has 5" in run(capsys, "gold", "stats", path, "--level=topics").out


def test_agreement_matches_articles_by_id(tmp_path, capsys):
    coarser = [record | {"event": record["topic"]} for record in reversed(news())]
    first, second = (
        write(tmp_path, news()),
        write(tmp_path, [article("x", event="wreck"), *coarser], "b.jsonl"),
    )
    result = run_json(capsys, "gold", "agreement", first, second)
    assert list(result["agreement"].values()) == [2 * 5 / (5 + 11), 1, 5, 11, 5]
    assert (result["articles"], result["only_second"], result["first_joins"]) == (8, 1, [])
    out = run(capsys, "gold", "agreement", first, "--second-field=topic").out
    assert "κ = 0.625, κ_mod = 1.000" in out
    assert "Rudder fault blamed by inspectors" in out


def test_agreement_needs_two_labellings_of_the_same_articles(tmp_path, capsys):
    first, other = write(tmp_path, news()), write(tmp_path, [article("x", event=1)], "b.jsonl")
    assert "--second-field" in run(capsys, "gold", "agreement", first, status=2).err
    assert "id in common" in run(capsys, "gold", "agreement", first, other, status=2).err


def test_threshold_by_hand(tmp_path, capsys):
    # Similarities: 1 for the copies, which are one event, and 0 for the other five pairs, one of them true.
    titles = [("reef", "x"), ("reef", "x"), ("oven", "y"), ("blaze", "y")]
    path = write(tmp_path, [article(str(n), title, event=event) for n, (title, event) in enumerate(titles)])
    curve = run_json(capsys, "gold", "threshold", path, "--plot", tmp_path / "threshold.png")["curve"]
    assert list(curve[0].values()) == [0, 1, 0]
    for step in (1, 1000):
        assert list(curve[step].values()) == pytest.approx([step / 1000, 1 / 6, 1 / 2])
    assert (tmp_path / "threshold.png").read_bytes().startswith(b"\x89PNG")


def test_a_sample_estimates_the_threshold_and_says_so(tmp_path, capsys):
    path = write(tmp_path, noisy_news(60))
    whole, part = (
        run_json(capsys, "gold", "threshold", path, f"--sample={n}")["curve"][50] for n in (999, 60)
    )
    assert part != whole
    assert part == pytest.approx(whole, abs=0.01)
    assert "estimated from 60 of them" in run(capsys, "gold", "threshold", path, "--sample=60").out


def test_threshold_needs_a_true_pair(tmp_path, capsys):
    path = write(tmp_path, [article("a", event=1), article("b", event=2)])
    assert "share an event" in run(capsys, "gold", "threshold", path, status=2).err
