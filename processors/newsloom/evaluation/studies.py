"""The experiments behind the two papers' figures."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, get_args, get_type_hints

from newsloom.evaluation.baselines import Baseline
from newsloom.evaluation.corpus import Level
from newsloom.evaluation.scores import Scores
from newsloom.evaluation.sweeps import Approach, changed, values_of
from newsloom.settings import Settings, load_settings

BETAS = (0.25, 0.33, 0.40, 0.50, 0.60)
TERM_WEIGHTS = (0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0)
FOREVER = 36500
WINDOWS = (0, 1, 2, 3, 5, 8, 12, 20, FOREVER)
BASELINES: tuple[str, ...] = get_args(get_type_hints(Baseline)["name"])

Scorer = Callable[[Approach], Scores]
Track = Callable[[Sequence[tuple[str, float, Approach]]], Iterable[tuple[str, float, Approach]]]
# Each curve's name, and its approach at each value of the swept setting.
Plan = dict[str, dict[float, Approach]]


class Point(NamedTuple):
    value: float
    scores: Scores


Curves = dict[str, list[Point]]


def profile(name: str, settings: Settings) -> Settings:
    """The user's settings if they are of this profile, and else its defaults."""
    return settings if settings.method.profile == name else load_settings({"profile": name}, environment={})


def weighted_plan(paper: Settings, level: Level = "events", betas: Sequence[float] = BETAS) -> Plan:
    """S¹ against W_T: the left halves of figures 1 and 2 of Pons-Porrata et al."""
    return {
        f"β₀ = {beta:.2f}": {
            weight: _variant(paper, level, thresholds=[beta], measure="weighted", term_weight=weight)
            for weight in TERM_WEIGHTS
        }
        for beta in betas
    }


def window_plan(paper: Settings, level: Level = "events", betas: Sequence[float] = BETAS) -> Plan:
    """S² against the day threshold: the right halves. At the last point no horizon applies either."""
    timeless = {f"{level}.horizon_days": FOREVER, f"max_{level.removesuffix('s')}_days": FOREVER}
    return {
        f"β₀ = {beta:.2f}": {
            days: _variant(
                changed(paper, timeless if days == FOREVER else {}),
                level,
                thresholds=[beta],
                measure="window",
                window_days=days,
            )
            for days in WINDOWS
        }
        for beta in betas
    }


def methods_plan(profiles: Sequence[Settings], level: Level, window_days: float | None = None) -> Plan:
    """Figure 3 of Ljubešić et al., with the profiles: all of a profile's thresholds are scaled together."""
    plan: Plan = {
        name: {
            step / 40: changed(
                Baseline(name="single-pass", window_days=window_days), {"name": name, "threshold": step / 40}
            )
            for step in range(1, 37)
        }
        for name in BASELINES
    }
    for settings in profiles:
        thresholds = values_of(settings)[f"{level}.thresholds"]
        plan[f"{settings.method.profile} profile"] = {
            factor: _variant(settings, level, thresholds=[min(max(t * factor, 0.001), 1) for t in thresholds])
            for factor in (0.5, 0.65, 0.8, 0.9, 1, 1.1, 1.25, 1.4, 1.6, 1.9, 2.3)
        }
    return plan


def carry_out(plan: Plan, scorer: Scorer, track: Track = iter) -> Curves:
    curves: Curves = {name: [] for name in plan}
    runs = [(name, value, approach) for name, points in plan.items() for value, approach in points.items()]
    for name, value, approach in track(runs):
        curves[name].append(Point(value, scorer(approach)))
    return curves


def _variant(settings: Approach, level: Level, **changes: object) -> Approach:
    return changed(settings, {f"{level}.{name}": value for name, value in changes.items()})
