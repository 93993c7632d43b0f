"""Times the annotation page's server on a large corpus, over HTTP, as the page uses it.

python benchmarks/workbench.py FILE [--articles 24000]
"""

import argparse
import json
import random
import resource
import tempfile
import time
from collections import defaultdict
from contextlib import closing
from itertools import islice
from pathlib import Path
from statistics import median, quantiles
from urllib.request import ProxyHandler, Request, build_opener

from newsloom.articles import Article
from newsloom.evaluation.corpus import Corpus
from newsloom.evaluation.gold.annotation import Annotation
from newsloom.evaluation.gold.decisions import Decisions
from newsloom.evaluation.gold.workbench import Workbench
from newsloom.readers import Reader
from newsloom.settings.input import Input
from newsloom.web import PageServer

ROUNDS = 60


def exercise(url, count, clock):
    opener, seconds, rng = build_opener(ProxyHandler({})), defaultdict(list), random.Random(0)

    def ask(name, path, body=None):
        request = Request(
            url + path, body and json.dumps(body).encode(), {"Content-Type": "application/json"}
        )
        start = clock()
        with opener.open(request) as response:
            answer = json.load(response)
        seconds[name].append(clock() - start)
        return answer

    corpus = ask("start", "api/start")["corpus"]

    def command(name, action="show", other=None, **place):
        return ask(name, "api/command", {"corpus": corpus, "action": action, "other": other, "place": place})

    for article in rng.sample(range(count), ROUNDS):
        screen = command("open an article", article=article)
        for row in screen["rows"][:3]:
            ask("show a candidate", f"api/pair?article={article}&other={row['article']}")
            command("save a decision", "join", row["article"], article=article)
        command("search", article=article, query=" ".join(screen["current"]["headline"].split()[:2])[:200])
        command("list an event's candidates", article=article, level="topics")
    del seconds["start"]
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("file")
    parser.add_argument("--articles", type=int, default=24_000)
    parser.add_argument("--cpu", action="store_true", help="CPU time, for a busy machine")
    arguments = parser.parse_args()
    clock = time.process_time if arguments.cpu else time.perf_counter
    start = clock()
    items = (item for item in Reader(Input()).files([arguments.file]) if isinstance(item, Article))
    articles = list(islice(items, arguments.articles))
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Decisions(Path(folder, "d"), create=True)) as decisions,
    ):
        workbench = Workbench(Annotation(Corpus(arguments.file, articles, {}), decisions))
        print(f"{len(articles):,} articles, ready in {clock() - start:.1f} s")
        with PageServer(workbench.routes()).in_background() as url:
            for name, seconds in exercise(url, len(articles), clock).items():
                slow = quantiles(seconds, n=20)[-1]
                print(f"{name}: median {median(seconds) * 1000:.0f} ms, 95% within {slow * 1000:.0f} ms")
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:,.0f} MB")


if __name__ == "__main__":
    main()
