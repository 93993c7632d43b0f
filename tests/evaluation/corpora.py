"""Invented articles for the evaluation tests, and ways to hand them to the product."""

import json
import random
from datetime import date, timedelta

from newsloom.cli.main import main
from newsloom.evaluation.corpus import Labelling, read_corpus
from newsloom.settings.input import Input

FERRY = "The ferry Marigold ran aground on Skerry Reef, and lifeboats took its passengers to Port Ellery."
INQUIRY = "Inspectors blame a faulty rudder for wrecking the ferry Marigold, and fine its owner Halden Lines."
BAKERY = "Flames gutted the Quillon bakery in Dunmarsh, where firefighters traced the blaze to an oven."
CHESS = "Ines Đurić won the Tarnholm chess championship with a queen sacrifice against Bruno Šimić."

NEWS = [
    ("f1", "Ferry Marigold runs aground on Skerry Reef", FERRY, "ferry", "wreck"),
    ("b1", "Fire guts Quillon bakery", BAKERY, "bakery", "fire"),
    ("f2", "Lifeboats rescue Marigold passengers", f"{FERRY} Nobody drowned.", "ferry", "wreck"),
    ("c1", "Đurić takes chess crown", CHESS, "chess", "chess"),
    ("f3", "Passengers ashore at Port Ellery", f"Tugs stood by all night. {FERRY}", "ferry", "wreck"),
    ("b2", "Oven blamed for Dunmarsh blaze", f"{BAKERY} Bread is scarce.", "bakery", "fire"),
    ("i1", "Rudder fault blamed by inspectors", INQUIRY, "inquiry", "wreck"),
    ("i2", "Halden Lines fined over rudder", f"{INQUIRY} An appeal is likely.", "inquiry", "wreck"),
]


def article(id, title="A headline", **fields):
    return {"id": id, "title": title, "published_at": "2024-05-06", "language": "en", **fields}


def news():
    return [article(id, title, text=text, event=event, topic=topic) for id, title, text, event, topic in NEWS]


def noisy_news(events=24, seed=0):
    """An event a day, of one to four articles in made-up words; three events in a row are a topic."""
    rng = random.Random(seed)

    def words(count):
        return [
            "".join(rng.choices("bdfgklmprtvz", k=3)) + rng.choice(["ab", "ok", "ux"]) for _ in range(count)
        ]

    common, records = words(12), []
    for event in range(events):
        if event % 3 == 0:
            topic_words = words(8)
        own = words(12)
        for report in range(rng.randint(1, 4)):
            text = rng.sample(own, 9) + rng.sample(topic_words, 6) + rng.sample(common, 4) + words(3)
            records.append(
                article(
                    f"s{seed}e{event}r{report}",
                    " ".join(text[:3]),
                    text=" ".join(text[3:]),
                    published_at=str(date(2024, 5, 1) + timedelta(event + rng.randint(0, 1))),
                    event=event,
                    topic=event // 3,
                )
            )
    return sorted(records, key=lambda record: record["published_at"])


def write(folder, records, name="corpus.jsonl"):
    path = folder / name
    path.write_text("".join(f"{json.dumps(record)}\n" for record in records))
    return str(path)


def corpus_of(folder, records, **labelling):
    return read_corpus([write(folder, records)], Input(), Labelling(**labelling))


def run(capsys, *arguments, status=0):
    """What the command printed: `.out` and `.err`."""
    code = main([str(argument) for argument in arguments])
    printed = capsys.readouterr()
    assert code == status, printed.err
    return printed


def run_json(capsys, *arguments):
    return json.loads(run(capsys, *arguments, "--json").out)
