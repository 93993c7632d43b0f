"""An endless invented feed in two languages, with stories that grow, join and fade."""

import random
from datetime import UTC, datetime, timedelta
from itertools import count, islice

START = datetime(2020, 3, 1, tzinfo=UTC)
STREAMS = [("en", None), ("es", None), ("en", "sport")]


def invented_articles(how_many=None, *, seed=0, streams=STREAMS, minutes_apart=20):
    """Distinct articles, as dicts. Neighbouring stories share words, so events merge and topics form."""
    return islice(_articles(random.Random(seed), seed, streams, minutes_apart), how_many)


def _articles(chance, seed, streams, minutes_apart):
    for number in count():
        language, stream = chance.choice(streams)
        story = max(0, number // 25 - int(chance.expovariate(0.5)))
        words = chance.sample(_words(f"story {story}", 16), 11) + chance.sample(
            _words(f"saga {story // 4}", 12), 8
        )
        words += _words(f"article {seed} {number}", chance.randrange(2, 14))
        chance.shuffle(words)
        yield {
            "id": f"a{seed}-{number}",
            "title": " ".join(words[:6]).capitalize(),
            "text": " ".join(words[6:]).capitalize() + ".",
            "published_at": (START + timedelta(minutes=minutes_apart * number)).isoformat(),
            "language": language,
            "stream": stream,
            "source": f"source-{chance.randrange(30)}",
        }


def _words(name, how_many):
    chance = random.Random(name)
    return [
        "".join(chance.choice("bdfgklmnprtvz") + chance.choice("aeiou") for _ in range(3)) + "k"
        for _ in range(how_many)
    ]
