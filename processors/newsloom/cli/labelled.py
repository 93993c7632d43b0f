"""What `evaluate`, `tune` and `gold` share: their options, their reading of corpora, and their output."""

import argparse
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from newsloom.cli.files import progress_bar, report_rejected
from newsloom.errors import NewsloomError
from newsloom.terminal import printable

if TYPE_CHECKING:
    from newsloom.evaluation.corpus import Corpus, Labelling, Level
    from newsloom.evaluation.mistakes import Mistake
    from newsloom.evaluation.scores import Scores
    from newsloom.evaluation.sweeps import Approach
    from newsloom.settings import Settings

T = TypeVar("T")

SCORE_HEADINGS = {
    "bcubed_f1": "B³ F1",
    "bcubed_precision": "B³ P",
    "bcubed_recall": "B³ R",
    "pairwise_f1": "pair F1",
    "pairwise_f05": "pair F0.5",
    "pairwise_precision": "pair P",
    "pairwise_recall": "pair R",
    "weighted_f1": "weighted F1",
    "detection_cost": "cost",
    "found": "found",
    "labelled": "labelled",
}
_SHOWN = 3


def number(kind: Callable[[str], float], least: float, most: float = 1e9) -> Callable[[str], float]:
    """An argparse type for a number in a range."""

    def read(text: str) -> float:
        if not least <= (value := kind(text)) <= most:
            raise argparse.ArgumentTypeError(f"must be from {least:g} to {most:,.10g}")
        return value

    read.__name__ = "whole number" if kind is int else "number"
    return read


def add_field_arguments(parser: argparse.ArgumentParser) -> None:
    for name in ("event", "topic"):
        summary = f"the field with each article's {name} (default: {name})"
        parser.add_argument(f"--{name}-field", metavar="NAME", default=name, help=summary)


def add_label_arguments(parser: argparse.ArgumentParser) -> None:
    add_field_arguments(parser)
    parser.add_argument(
        "--unlabelled",
        choices=["ignore", "alone"],
        default="ignore",
        help="leave an article without a label out of the figures (default), or take it to be alone",
    )
    parser.add_argument("--json", action="store_true", help="print JSON instead of tables")


def add_level_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--level", choices=["events", "topics"], default="events", help="default: events")


def add_method_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--p-topic",
        type=number(float, 0, 1),
        metavar="P",
        default=0.02,
        help="the prior in the detection cost (default: %(default)s)",
    )
    group = parser.add_argument_group("baselines")
    group.add_argument(
        "--baseline",
        choices=["single-pass", "single-link", "average-link", "complete-link"],
        help="run this on TF-IDF instead of a profile",
    )
    group.add_argument("--threshold", type=number(float, 0.001, 1), help="its least cosine (default: 0.25)")
    group.add_argument(
        "--window-days",
        type=number(float, 0),
        metavar="DAYS",
        help="how far apart it lets similar articles be published (default: any distance)",
    )


def chosen_approach(arguments: argparse.Namespace, settings: "Settings") -> "Approach":
    from newsloom.evaluation.baselines import Baseline

    given = {
        name: value
        for name in ("threshold", "window_days")
        if (value := getattr(arguments, name)) is not None
    }
    if arguments.baseline:
        return Baseline(name=arguments.baseline, **given)
    if given:
        raise NewsloomError("--threshold and --window-days go with --baseline; change a profile with --set")
    return settings


def read(paths: Sequence[str], labelling: "Labelling", settings: "Settings") -> "Corpus":
    """One corpus; what was left out of it goes to standard error."""
    from newsloom.evaluation.corpus import read_corpus

    corpus = read_corpus(paths, settings.input, labelling)
    for rejected in corpus.rejected[:_SHOWN]:
        report_rejected(rejected)
    counts = {
        "bad records left out": len(corpus.rejected),
        "records that repeat or revise an earlier id": corpus.repeats,
        "articles without a date": sum(article.date_assumed for article in corpus.articles),
    }
    for what, count in counts.items():
        if count:
            warn(f"{corpus.name}: {what}: {count:,}")
    return corpus


def read_labelled(
    paths: Sequence[str], arguments: argparse.Namespace, settings: "Settings", level: "Level | None"
) -> "Corpus":
    """A corpus that has labels at this level; or at either one, and in each field that the user named."""
    from newsloom.evaluation.corpus import Labelling

    labelling = Labelling(arguments.event_field, arguments.topic_field, arguments.unlabelled == "alone")
    corpus = read(paths, labelling, settings)
    for each in [level] if level else corpus.labels:
        noun = each.removesuffix("s")
        field, unlabelled = getattr(arguments, f"{noun}_field"), corpus.labels[each].count(None)
        if unlabelled == len(corpus.articles):
            problem = (
                f'no article of {corpus.name} has a label in "{field}"; name the field with --{noun}-field'
            )
            if level or field != noun or not corpus.levels():
                raise NewsloomError(problem)
            if each == "events":
                warn(problem)
        elif unlabelled:
            warn(
                f"{corpus.name}: articles left out of the figures for {each}, having no label: {unlabelled:,}"
            )
    return corpus


def read_corpora(
    paths: Sequence[str], arguments: argparse.Namespace, settings: "Settings", level: "Level | None"
) -> list["Corpus"]:
    """Each file by itself, or all as one with --together."""
    groups = [paths] if arguments.together else [[path] for path in paths]
    return [read_labelled(group, arguments, settings, level) for group in groups]


def warn(message: str) -> None:
    print(f"newsloom: {printable(message)}", file=sys.stderr)


def tracker(description: str) -> Callable[[Sequence[T]], Iterable[T]]:
    """Shows a progress bar while a sequence is walked, if standard error is a terminal."""

    def track(items: Sequence[T]) -> Iterator[T]:
        from rich.markup import escape

        with progress_bar(escape(printable(description))) as advance:
            for done, item in enumerate(items):
                advance(done, len(items))
                yield item

    return track


def spelled(value: Any) -> str:
    """A setting's value, as --sweep takes it."""
    if isinstance(value, tuple | list):
        return "/".join(map(spelled, value))
    return f"{value:g}" if isinstance(value, float) else str(value).lower()


def describe(values: Mapping[str, Any]) -> str:
    return ", ".join(f"{name} = {spelled(value)}" for name, value in values.items())


def score_cells(scores: "Scores") -> list[str]:
    formats = {"detection_cost": ".5f", "found": ",", "labelled": ","}
    return [format(getattr(scores, name), formats.get(name, ".3f")) for name in SCORE_HEADINGS]


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Never wrapped or cut, so that no figure is lost in a narrow terminal or a pipe."""
    from rich.cells import cell_len

    lines = [[printable(cell) for cell in row] for row in (headings, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)]
        print(
            line[0] + gaps[0], *(gap + cell for gap, cell in zip(gaps[1:], line[1:], strict=True)), sep="  "
        )


def print_mistakes(title: str, noun: str, mistakes: Sequence["Mistake"]) -> None:
    if mistakes:
        print(f"\n{printable(title)}")
    for wrong_pairs, parts in mistakes:
        articles = sum(part.articles for part in parts)
        print(f"  {articles:,} articles in {len(parts):,} {noun}; pairs at odds: {wrong_pairs:,}")
        for part in parts[:_SHOWN]:
            print(f"  {part.articles:6,}  {printable(part.headline[:100])}")


def print_json(value: Any) -> None:
    import msgspec

    sys.stdout.buffer.write(f"{printable(msgspec.json.encode(named(value)).decode())}\n".encode())


def named(value: Any) -> Any:
    """Turns named tuples into objects, where JSON would make them arrays."""
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return {name: named(each) for name, each in value.items()}
    return [named(each) for each in value] if isinstance(value, list) else value
