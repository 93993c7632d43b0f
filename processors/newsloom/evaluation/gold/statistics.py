"""What Ljubešić et al. report about a labelled corpus: event sizes, agreement, a threshold's worth."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from newsloom.errors import NewsloomError
from newsloom.evaluation.corpus import Corpus, Level, identity
from newsloom.evaluation.gold.similarity import Similarity
from newsloom.evaluation.mistakes import Mistake, worst_merges
from newsloom.evaluation.scores import Agreement, agreement, numbered
from newsloom.evaluation.vectors import article_words

_STEPS = 1000


class Size(NamedTuple):
    """How many groups have `size` articles, and the shares of groups and articles up to this size."""

    size: int
    groups: int
    groups_up_to: float
    articles_up_to: float


class Cut(NamedTuple):
    """The share of all pairs that reach `threshold`, and the share of true pairs that do not."""

    threshold: float
    pairs_left: float
    true_pairs_lost: float


class Comparison(NamedTuple):
    """Two labellings, over the `articles` that both label. The lists have what only that one joins."""

    agreement: Agreement
    articles: int
    only_first: int
    only_second: int
    first_groups: int
    second_groups: int
    first_joins: list[Mistake]
    second_joins: list[Mistake]


def compare(first: Corpus, second: Corpus, level: Level, worst: int) -> Comparison:
    """Section 3.2. Articles are matched by id, in any order."""
    here, there = ({identity(c.articles[p]): p for p in c.labelled(level)} for c in (first, second))
    common = [key for key in here if key in there]
    if not common:
        raise NewsloomError(f"{first.name} and {second.name} have no labelled article's id in common")
    ours = [first.labels[level][here[key]] for key in common]
    theirs = [second.labels[level][there[key]] for key in common]
    articles = [first.articles[here[key]] for key in common]
    return Comparison(
        agreement(ours, theirs),
        articles=len(common),
        only_first=len(here) - len(common),
        only_second=len(there) - len(common),
        first_groups=len(set(ours)),
        second_groups=len(set(theirs)),
        first_joins=worst_merges(theirs, ours, articles, worst),
        second_joins=worst_merges(ours, theirs, articles, worst),
    )


def size_distribution(corpus: Corpus, level: Level) -> list[Size]:
    """Section 3.2, over the labelled articles."""
    labels = [label for label in corpus.labels[level] if label is not None]
    sizes, groups = np.unique(np.bincount(numbered(labels)), return_counts=True)
    columns = sizes, groups, groups.cumsum() / groups.sum(), (sizes * groups).cumsum() / len(labels)
    return [Size(*row) for row in zip(*(column.tolist() for column in columns), strict=True)]


def threshold_curve(
    corpus: Corpus, sample: int, track: Callable[[Sequence[int]], Iterable[int]] = iter
) -> list[Cut]:
    """Section 3.3, for thresholds from 0 to 1 in steps of 0.001, over the labelled articles.

    With more than `sample` of those, a fixed random choice of that many is compared with all of them.
    """
    labelled = np.array(corpus.labelled("events"))
    events = numbered([corpus.labels["events"][position] for position in labelled])
    similarity = Similarity(article_words(corpus.articles))
    chosen = np.random.default_rng(0).permutation(len(labelled))[:sample]
    pairs, true_pairs = np.zeros((2, _STEPS + 1), np.int64)
    for row in track(chosen.tolist()):
        scores = similarity.to([labelled[row]]).harmonic_mean()[labelled]
        steps = np.delete((scores * _STEPS + 1e-7).astype(np.int64), row)
        pairs += np.bincount(steps, minlength=_STEPS + 1)
        true_pairs += np.bincount(steps[np.delete(events, row) == events[row]], minlength=_STEPS + 1)
    if not true_pairs.any():
        raise NewsloomError(
            f"no two compared articles of {corpus.name} share an event, so no pair can be lost"
        )
    left = 1 - (pairs.cumsum() - pairs) / pairs.sum()
    lost = (true_pairs.cumsum() - true_pairs) / true_pairs.sum()
    return [Cut(step / _STEPS, float(left[step]), float(lost[step])) for step in range(_STEPS + 1)]


def landmarks(curve: Sequence[Cut]) -> dict[str, Cut]:
    """The cuts worth a look; the paper quotes those that leave 4% and 1% of the pairs."""
    cuts = {
        f"lose at most {share:.1%}": [cut for cut in curve if cut.true_pairs_lost <= share][-1]
        for share in (0, 0.003, 0.02, 0.05)
    }
    for share in (0.04, 0.01):
        if short := [cut for cut in curve if cut.pairs_left <= share]:
            cuts[f"review at most {share:.0%}"] = short[0]
    return dict(sorted(cuts.items(), key=lambda named: named[1].threshold))
