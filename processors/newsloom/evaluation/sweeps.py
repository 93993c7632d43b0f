"""Names settings by dotted paths, to change them and to sweep them."""

import difflib
import itertools
import math
from collections.abc import Mapping, Sequence
from decimal import Decimal, InvalidOperation
from typing import Any

import msgspec

from newsloom.errors import SettingsError
from newsloom.evaluation.baselines import Baseline
from newsloom.evaluation.corpus import Level
from newsloom.settings import Settings, load_settings

Approach = Settings | Baseline
Grid = Mapping[str, Sequence[Any]]

MAX_TRIALS = 10_000
NO_VALUE = "null"


def values_of(approach: Approach) -> dict[str, Any]:
    """Every setting that bears on the clustering. A list's items also appear as `name.1`, `name.2`…"""
    parts = [approach] if isinstance(approach, Baseline) else [approach.method, approach.retention]
    values: dict[str, Any] = {}
    pending = [item for part in parts for item in msgspec.to_builtins(part).items()]
    while pending:
        name, value = pending.pop(0)
        if isinstance(value, dict):
            pending[:0] = [(f"{name}.{inner}", each) for inner, each in value.items()]
            continue
        values[name] = value
        if isinstance(value, tuple | list):
            values |= {f"{name}.{number}": each for number, each in enumerate(value, 1)}
    return values


def departures(approach: Approach) -> dict[str, Any]:
    """A baseline's settings; or the profile, and each whole setting that differs from its default."""
    if isinstance(approach, Baseline):
        return values_of(approach)
    profile = {"profile": approach.method.profile}
    defaults = values_of(load_settings(profile, environment={}))
    differing = {name: value for name, value in values_of(approach).items() if value != defaults.get(name)}
    return profile | {name: value for name, value in differing.items() if not _item_number(name)}


def changed(approach: Approach, changes: Mapping[str, Any]) -> Approach:
    """Text is read as the setting's type. Raises `SettingsError`."""
    if isinstance(approach, Baseline):
        _check_names(changes, approach)
        try:
            return msgspec.convert(values_of(approach) | dict(changes), Baseline, strict=False)
        except msgspec.ValidationError as error:
            raise SettingsError(f"the baseline's settings: {error}") from None
    _check_names([name for name in changes if not _item_number(name)], approach)
    whole = departures(approach) | {name: value for name, value in changes.items() if not _item_number(name)}
    settings = load_settings(whole, environment={})
    for name in filter(_item_number, changes):
        _check_names([name], settings)
        owner = whole_name(name)
        whole[owner] = list(values_of(settings)[owner])
        whole[owner][_item_number(name) - 1] = changes[name]
        settings = load_settings(whole, environment={})
    return settings


def parse_grid(sweeps: Sequence[str]) -> Grid:
    """Each is NAME=A,B,C, where a value may be a range FROM:TO:STEP, or a list written A/B."""
    grid: dict[str, list[Any]] = {}
    for sweep in sweeps:
        name, _, values = (part.strip() for part in sweep.partition("="))
        if not values:
            raise SettingsError(f"--sweep takes NAME=A,B,C or NAME=FROM:TO:STEP, not {sweep}")
        for value in (value.strip() for value in values.split(",")):
            grid.setdefault(name, []).extend(_expanded(value))
    return grid


def default_grid(approach: Approach, level: Level) -> Grid:
    """A baseline's threshold, or those of the engine's levels, around their present values."""
    if isinstance(approach, Baseline):
        return {"threshold": [step / 40 for step in range(2, 33)]}
    values = values_of(approach)
    thresholds = values[f"{level}.thresholds"]
    reach = {1: 5, 2: 2}.get(len(thresholds), 1)
    return {
        f"{level}.thresholds.{number}": [
            nearby
            for step in range(-reach, reach + 1)
            if 0.01 <= (nearby := round(value + step * 0.04, 4)) <= 1
        ]
        for number, value in enumerate(thresholds, 1)
    }


def combinations(approach: Approach, grid: Grid) -> list[Approach]:
    """The approach itself, then every distinct one in the grid. Bad values are found here, before any run."""
    if (count := math.prod(map(len, grid.values()))) > MAX_TRIALS:
        raise SettingsError(f"the sweep has {count:,} combinations, and the limit is {MAX_TRIALS:,}")
    points = (dict(zip(grid, values, strict=True)) for values in itertools.product(*grid.values()))
    distinct = {key(each): each for each in (changed(approach, point) for point in [{}, *points])}
    return list(distinct.values())


def key(approach: Approach) -> str:
    """Equal for approaches that cluster alike."""
    return repr([(name, float(v) if isinstance(v, int) else v) for name, v in values_of(approach).items()])


def whole_name(name: str) -> str:
    """`events.thresholds` for `events.thresholds.2`; any other name as it is."""
    return name.rpartition(".")[0] if _item_number(name) else name


def _item_number(name: str) -> int:
    last = name.rpartition(".")[2]
    return int(last) if last.isdecimal() else 0


def _check_names(names: Sequence[str] | Mapping[str, Any], approach: Approach) -> None:
    known = list(values_of(approach))
    for name in names:
        if name not in known:
            close = difflib.get_close_matches(name, known, n=1)
            hint = f"did you mean {close[0]}?" if close else f"there are: {', '.join(known)}"
            raise SettingsError(f"{name} is not a setting of this method; {hint}")


def _expanded(value: str) -> list[Any]:
    if "/" in value:
        return [value.split("/")]
    if ":" not in value:
        return [NO_VALUE if value.lower() == "none" else value]
    try:
        first, last, step = map(Decimal, value.split(":"))
        count = int((last - first) // step) + 1 if step > 0 and last >= first else 0
    except (InvalidOperation, ValueError, OverflowError):
        count = 0
    if not 0 < count <= MAX_TRIALS:
        raise SettingsError(f"{value} is not a range FROM:TO:STEP of 1 to {MAX_TRIALS:,} rising numbers")
    return [str(first + step * index) for index in range(count)]
