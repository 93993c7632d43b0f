"""The engine at its extremes, through `newsloom run`.

python -m benchmarks.scale DATA_FOLDER [CASE...]
"""

import argparse
import tempfile
from itertools import chain
from pathlib import Path

from benchmarks import loads
from benchmarks.measuring import NEWSLOOM, measure, print_row


def cases(real):
    """Name: (the articles at a size, the two sizes to compare, options)."""
    messages = ["--messages", "/dev/null"]

    def identical(count):
        return loads.redated(real[0] | {"id": str(number)} for number in range(count))

    def tenfold(count):
        texts = ("\n".join(article["text"] for article in real[n * 10 : n * 10 + 10]) for n in range(count))
        return (real[n * 10] | {"text": text} for n, text in enumerate(texts))

    def closing(count):
        much_later = (article | {"published_at": "2020-01-01"} for article in real[-101:])
        return chain(loads.redated(real[:count]), much_later)

    return {
        "million-held": (
            lambda count: loads.redated(loads.editions(real, count)),
            [1_000_000],
            [*messages, "--set", "hold_articles=2000000"],
        ),
        "identical": (identical, [1000, 10_000], messages),
        "identical-paper": (identical, [1000, 10_000], [*messages, "--profile", "paper"]),
        "one-story": (lambda count: loads.redated(loads.rewrites(real, count)), [10_000, 50_000], messages),
        "tenfold-size": (tenfold, [1000, 10_000], messages),
        "close-everything": (closing, [10_000, 90_000], messages),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("cases", nargs="*")
    arguments = parser.parse_args()
    print_row("Case", "Articles", "Seconds", "Articles a second", "GB")
    print_row(*["---"] * 5)
    for name, (articles_for, counts, options) in cases(list(loads.business_articles(arguments.data))).items():
        for count in counts if name in arguments.cases or not arguments.cases else []:
            with tempfile.TemporaryDirectory() as folder:
                source = loads.write(Path(folder) / "articles.jsonl", articles_for(count))
                cost = measure(*NEWSLOOM, "run", source, *options)
                figures = (f"{cost.seconds:.1f}", f"{count / cost.seconds:,.0f}", f"{cost.gigabytes:.2f}")
                print_row(name, f"{count:,}", *figures)


if __name__ == "__main__":
    main()
