"""Reads labelled articles."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from newsloom.articles import Article, Rejected, Retraction
from newsloom.errors import NewsloomError
from newsloom.evaluation.scores import Grouping
from newsloom.readers import Reader
from newsloom.settings.input import Input

Level = Literal["events", "topics"]
Label = str | int | None

# How pandas, R, databases and spreadsheets write an empty cell.
_MISSING = frozenset(["", "-", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "\\n"])
# How scikit-learn and its users mark an item that is in no cluster.
_ALONE = "-1"
_SPREADSHEET_ERRORS = frozenset(["#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!"])
_WHOLE_NUMBER = re.compile(r"(-?\d+)\.0")


@dataclass(frozen=True)
class Labelling:
    """Where the labels are, and whether an article without one is alone or unknown. None reads no field."""

    event_field: str | None = "event"
    topic_field: str | None = "topic"
    unlabelled_alone: bool = False


@dataclass(frozen=True)
class Corpus:
    """The last version of each article, in order of first appearance, and its labels.

    A label is text; or a number of the article's own, if it is marked as alone; or None, if unknown.
    """

    name: str
    articles: list[Article]
    labels: dict[Level, list[Label]]
    rejected: list[Rejected] = field(default_factory=list)
    repeats: int = 0

    def labelled(self, level: Level) -> list[int]:
        """The positions of the articles that have a label at this level."""
        return [position for position, label in enumerate(self.labels[level]) if label is not None]

    def beside_labels(self, level: Level, clusters: Grouping) -> tuple[Grouping, Grouping]:
        """The labels and the clusters of the articles that have a label."""
        positions = self.labelled(level)
        return [self.labels[level][p] for p in positions], [clusters[p] for p in positions]

    def levels(self) -> list[Level]:
        return [level for level in self.labels if self.labelled(level)]

    def part(self, positions: Sequence[int]) -> "Corpus":
        return replace(
            self,
            articles=[self.articles[position] for position in positions],
            labels={level: [labels[p] for p in positions] for level, labels in self.labels.items()},
        )


def identity(item: Article | Retraction) -> str:
    """Tells articles apart across files and runs. Ids hold no control characters."""
    return item.id if item.stream is None else f"{item.stream}\t{item.id}"


def headline(article: Article) -> str:
    return " ".join((article.title or article.text)[:300].split())


def read_corpus(paths: Sequence[str], settings: Input, labelling: Labelling) -> Corpus:
    """Reads the files as one corpus, applying revisions and retractions.

    Raises `NewsloomError` if there is no article, a label is unusable, or one id has two labels.
    """
    fields = (labelling.event_field, labelling.topic_field)
    entries: dict[str, tuple[Article, list[str | None]]] = {}
    rejected, repeats = [], 0
    for item in Reader(settings).files(paths, keep=[name for name in fields if name]):
        if isinstance(item, Rejected):
            rejected.append(item)
            continue
        earlier = entries.get(identity(item))
        if isinstance(item, Retraction):
            if earlier and (earlier[0].updated_at or item.at) <= item.at:
                del entries[identity(item)]
            continue
        metadata = item.metadata or {}
        labels = [_label(metadata.get(name), name, item.origin) if name else None for name in fields]
        item.metadata = {name: value for name, value in metadata.items() if name not in fields} or None
        repeats += earlier is not None
        entries[identity(item)] = _one_version(*earlier, item, labels) if earlier else (item, labels)

    name = " + ".join(paths)
    if not entries:
        cause = f" ({rejected[0].origin}: {rejected[0].message})" if rejected else ""
        raise NewsloomError(f"{name} has no usable article{cause}")
    events, topics = (
        _with_alone([labels[column] for _, labels in entries.values()], labelling.unlabelled_alone)
        for column in range(2)
    )
    articles = [article for article, _ in entries.values()]
    return Corpus(name, articles, {"events": events, "topics": topics}, rejected, repeats)


def _label(value: Any, name: str, origin: str) -> str | None:
    """7, 7.0 and " 7" are one label."""
    if isinstance(value, list) and len(value) <= 1:
        value = value[0] if value else None
    if isinstance(value, bool) or not isinstance(value, str | int | float | None):
        raise NewsloomError(f"{origin}: {name} must be one label, as text or a number, not {value!r:.60}")
    text = unicodedata.normalize("NFKC", " ".join(str(value).split()))
    if text in _SPREADSHEET_ERRORS:
        raise NewsloomError(f"{origin}: {name} holds a spreadsheet's error, {text}, instead of a label")
    if whole := _WHOLE_NUMBER.fullmatch(text):
        return whole[1]
    return None if text.lower() in _MISSING else text


def _one_version(
    old: Article, old_labels: list[str | None], new: Article, new_labels: list[str | None]
) -> tuple[Article, list[str | None]]:
    labels = []
    for first, second in zip(old_labels, new_labels, strict=True):
        if first and second and first != second:
            raise NewsloomError(
                f"article {new.id} is labelled {first} at {old.origin} and {second} at {new.origin}; "
                "give each article its own id and one label"
            )
        labels.append(first or second)
    is_stale = old.updated_at and new.updated_at and new.updated_at < old.updated_at
    return old if is_stale else new, labels


def _with_alone(labels: list[str | None], unlabelled_alone: bool) -> list[Label]:
    alone: set[str | None] = {_ALONE, None} if unlabelled_alone and any(labels) else {_ALONE}
    return [position if label in alone else label for position, label in enumerate(labels)]
