"""Picks the best of several approaches on one part of the data, and reports on another."""

import tomllib
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from newsloom.errors import NewsloomError
from newsloom.evaluation.bench import Benches
from newsloom.evaluation.corpus import Level
from newsloom.evaluation.scores import Scores
from newsloom.evaluation.sweeps import NO_VALUE, Approach, departures, values_of, whole_name
from newsloom.settings import Settings


class Trial(NamedTuple):
    values: dict[str, Any]
    scores: Scores


class Tuning(NamedTuple):
    """`trials` are on the tuning part, best first; `before` and `after` are on the test part."""

    level: Level
    score: str
    tuning_articles: int
    test_articles: int
    chosen: dict[str, Any]
    before: Scores
    after: Scores
    trials: list[Trial]
    cautions: list[str]


def loss(scores: Scores, name: str) -> float:
    """One of the scores, signed so that less is better."""
    return float(getattr(scores, name)) * (1 if name == "detection_cost" else -1)


def tune(
    approaches: Sequence[Approach],
    swept: Sequence[str],
    score: str,
    tuning: Benches,
    test: Benches,
    track: Callable[[Sequence[Approach]], Iterable[Approach]] = iter,
) -> Tuning:
    """The first approach is the starting one. A tie goes to the one that departs least from it."""
    start = values_of(approaches[0])
    results = [(approach, values_of(approach), tuning.score(approach)) for approach in track(approaches)]
    results.sort(
        key=lambda result: (
            round(loss(result[2], score), 12),
            sum(_distance(start.get(name), result[1].get(name)) for name in swept),
        )
    )
    best, best_values, _ = results[0]
    outcome = Tuning(
        tuning.level,
        score,
        tuning.articles,
        test.articles,
        chosen=departures(best) | {whole_name(name): best_values[whole_name(name)] for name in swept},
        before=test.score(approaches[0]),
        after=test.score(best),
        trials=[Trial({name: values.get(name) for name in swept}, scores) for _, values, scores in results],
        cautions=[],
    )
    return outcome._replace(cautions=list(_cautions(outcome)))


def _cautions(tuning: Tuning) -> Iterator[str]:
    best, *others = tuning.trials
    if loss(tuning.after, tuning.score) > loss(tuning.before, tuning.score):
        yield "The starting settings do better on the test part, which speaks for keeping them."
    if others and all(trial.scores == best.scores for trial in others):
        yield "Every setting scored the same: the swept ones may not bear on this measure or level."
        return
    for name, value in best.values.items():
        tried = {trial.values[name] for trial in tuning.trials if type(trial.values[name]) in (int, float)}
        if len(tried) > 2 and value in (min(tried), max(tried)):
            yield f"The best {name} is at an end of its sweep; a wider one may do better."


def check_can_write(path: Path) -> None:
    """Refuses to replace anything but the settings that tuning writes."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        held = tomllib.loads(path.read_text("utf-8-sig")) if path.exists() else {}
    except ValueError:
        raise NewsloomError(f"{path} exists and is not a settings file; write to another") from None
    if others := held.keys() - {name.partition(".")[0] for name in values_of(Settings())}:
        raise NewsloomError(f"writing {path} would lose its setting {min(others)}; write to another file")


def write_settings(path: Path, tuning: Tuning) -> None:
    before, after = (getattr(scores, tuning.score) for scores in (tuning.before, tuning.after))
    lines = [
        f"# Tuned for {tuning.score} of {tuning.level} on {tuning.tuning_articles} articles.",
        f"# On {tuning.test_articles} others, that score went from {before:.4f} to {after:.4f}.",
    ]
    # JSON spells these values as TOML does, but TOML has no null: the loader reads that from text.
    for name, value in tuning.chosen.items():
        lines.append(f"{name} = {msgspec.json.encode(NO_VALUE if value is None else value).decode()}")
    path.write_text("\n".join([*lines, ""]), encoding="utf-8")


def _distance(first: Any, second: Any) -> float:
    if first == second:
        return 0
    if isinstance(first, int | float) and isinstance(second, int | float):
        return abs(first - second) / (abs(first) + abs(second))
    return 1
