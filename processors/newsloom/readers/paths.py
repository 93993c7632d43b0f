"""Picks an article's fields out of a record of any shape, by the table of field paths.

A path is names joined by dots. Names match whatever their case and punctuation. A list gives its first
entry with a value; `link[rel=alternate]` takes only entries with that value, `link[rel=]` those with none,
`[fingerprint]` goes on only where that key exists, and a final `[]` joins all entries, a line each.
"""

import re
import unicodedata
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from datetime import date
from functools import lru_cache
from typing import Any, NamedTuple

import msgspec

from newsloom.errors import BadInput, SettingsError
from newsloom.readers.fields import FIELD_PATHS, VALUE_KEYS
from newsloom.settings.input import Input

_STEP = re.compile(r"([^.\[\]]*)(?:\[([^\]=]*)(?:=([^\]]*))?\])?(?:\.(?=.)|$)")
_NO_KEY = object()
_MAX_PLANS = 1024
_MAX_SHAPE_CHARACTERS = 4096
_PROSE = ("title", "text", "summary")
_MAY_BE_NUMBERS = ("id", "published_at", "updated_at", "stream")


class Element(dict[str, "Repeats"]):
    """An XML element's attributes and children by name. Its `content` is HTML if it has children."""

    content: Callable[[], str]
    has_children: bool


class Repeats(list[Element | str]):
    """All that an element has under one name: a list because XML may repeat any, not by the feed's choice."""


class _Step(NamedTuple):
    name: str
    key: str | None
    equals: str | None


class _Path(NamedTuple):
    field: str
    steps: tuple[_Step, ...]
    # The documented name, or the user's own path: a value of the wrong type there is an error.
    strict: bool


# For one set of keys: each field, the key that is its whole first path (if any), and its keys and paths.
_Plan = list[tuple[str, Any, list[tuple[Any, _Path]]]]


def fold(name: object) -> str:
    """A name without case or punctuation. A leading `_` counts, as `_source` is not `source`."""
    text = name if isinstance(name, str) else ""
    return _fold(text) if len(text) < 100 else ""


@lru_cache(maxsize=4096)
def _fold(name: str) -> str:
    letters = "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).casefold()))
    return f"_{letters}" if name.startswith("_") else letters


class Fields:
    def __init__(self, settings: Input) -> None:
        own = msgspec.structs.asdict(settings.fields)
        self._paths = [
            _Path(field, steps, strict=text == field or text in own.get(field, ()))
            for field, built_in in FIELD_PATHS.items()
            for text in (*own.get(field, ()), *built_in.split())
            for steps in _readings(text)
        ]
        self._ignored = {fold(name) for name in settings.ignore_fields}
        self._plans: dict[tuple[Any, ...], _Plan] = {}

    def pick(self, record: Mapping[Any, Any], only: Container[str] | None = None) -> dict[str, Any]:
        """The fields that have a value. Raises `BadInput` for a list or object where a value belongs."""
        keys = tuple(record)
        values: dict[str, Any] = {}
        if (plan := self._plans.get(keys)) is None:
            plan = self._plan(keys)
        for field, key, candidates in [entry for entry in plan if entry[0] in only] if only else plan:
            value = record.get(key)
            if type(value) is str and value and not value.isspace():
                values[field] = value
                continue
            for key, path in candidates:
                if (value := record[key]) is not None and (value := _value(value, path)) is not None:
                    values[field] = value
                    break
        return values

    def named(self, keys: Iterable[str]) -> set[str]:
        """The fields that a table with these columns would have."""
        plan = self._plan(tuple(keys))
        return {field for field, _, candidates in plan if any(_is_one_key(path) for _, path in candidates)}

    def _plan(self, keys: tuple[Any, ...]) -> _Plan:
        # Feeds repeat a few shapes, so the table is searched once for each.
        by_name: dict[str, list[Any]] = {}
        for key in keys:
            if (name := fold(key)) not in self._ignored:
                by_name.setdefault(name, []).append(key)
        by_field: dict[str, list[tuple[Any, _Path]]] = {}
        for path in self._paths:
            steps = path.steps
            if not steps[0].name:
                if steps[0].key not in by_name:
                    continue
                path = path._replace(steps=(steps := steps[1:]))
            for key in by_name.get(steps[0].name, ()):
                by_field.setdefault(path.field, []).append((key, path))
        plan = [
            (field, found[0][0] if _is_one_key(found[0][1]) else _NO_KEY, found)
            for field, found in by_field.items()
        ]
        if sum(len(str(key)) + 1 for key in keys) <= _MAX_SHAPE_CHARACTERS:
            if len(self._plans) >= _MAX_PLANS:
                self._plans.clear()
            self._plans[keys] = plan
        return plan


def _is_one_key(path: _Path) -> bool:
    return len(path.steps) == 1 and not path.steps[0].key and path.field != "records"


def look_up(record: Mapping[Any, Any], name: str) -> Any:
    """The value under a key or a dotted path, or None."""
    if name in record and not isinstance(record, Element):
        return record[name]
    for steps in _readings(name):
        for child in _children(record, steps[0].name):
            for value in _follow(child, steps):
                return _scalar(value, False) if isinstance(value, Element) else value
    return None


@lru_cache(maxsize=1024)
def _readings(text: str) -> list[tuple[_Step, ...]]:
    """A path's steps; and, as tables flatten `source.name` into one column, the whole of it as a name."""
    steps, at = [], 0
    while at < len(text) and (found := _STEP.match(text, at)) and (fold(found[1]) or found[2]):
        name, key, equals = found.groups()
        steps.append(_Step(fold(name), key and fold(key), equals and fold(equals)))
        at = found.end()
    if at < len(text) or not steps or not steps[-1].name:
        raise SettingsError(f"{text!r} is not a field path; write one like story.headline")
    if len(steps) > 1 and "[" not in text:
        return [tuple(steps), (_Step(fold(text), None, None),)]
    return [tuple(steps)]


def _value(start: Any, path: _Path) -> Any:
    """What a path gives, from the value under its first name."""
    field, steps = path.field, path.steps
    if field == "records":
        return next((found for found in _follow(start, steps, False) if isinstance(found, list | dict)), None)
    if field == "metadata":
        found = (
            found for found in _follow(start, steps, False) if not isinstance(found, Repeats) and found != ""
        )
        return next((value for value in found if not _is_nan(value)), None)
    if path.strict and len(steps) == 1 and steps[0].key is None:
        _check_single(start, field)
    values = (_scalar(entry, field in _PROSE) for entry in _follow(start, steps))
    # Under a vendor's name, such as `updated`, a value of another type means something else.
    types = (str, int, float, date) if field in _MAY_BE_NUMBERS else str
    found = (
        value
        for value in values
        if value is not None and (path.strict or (isinstance(value, types) and not isinstance(value, bool)))
    )
    if steps[-1].key == "":
        return "\n".join(map(str, found)) or None
    return next(found, None)


def _check_single(value: Any, field: str) -> None:
    if isinstance(value, list | tuple) and value and not isinstance(value, Repeats):
        hint = "; to join its entries, end its field path with []" if field == "text" else ""
        raise BadInput("type", f"{field} must not be a list{hint}")
    # Later paths look inside a source or a language.
    is_object = isinstance(value, Mapping) and value and field not in ("source", "language")
    if is_object and not any(_children(value, fold(name)) for name in VALUE_KEYS):
        raise BadInput("type", f"{field} must not be an object")


def _follow(value: Any, steps: tuple[_Step, ...], open_last_list: bool = True) -> Iterator[Any]:
    """All that `steps` lead to, where `value` is already what their first name gave."""
    _, key, equals = steps[0]
    opens = isinstance(value, list | tuple) and (open_last_list or len(steps) > 1)
    for entry in value if opens else (value,):
        if key and not _passes(entry, key, equals):
            continue
        if len(steps) == 1:
            yield entry
        elif steps[1].name:
            for child in _children(entry, steps[1].name):
                yield from _follow(child, steps[1:], open_last_list)
        else:
            yield from _follow(entry, steps[1:], open_last_list)


def _children(value: Any, name: str) -> list[Any]:
    return [child for key, child in value.items() if fold(key) == name] if isinstance(value, Mapping) else []


def _passes(entry: Any, key: str, equals: str | None) -> bool:
    found = [child[0] if isinstance(entry, Element) else child for child in _children(entry, key)]
    if equals is None:
        return bool(found)
    return equals in [fold(str(_scalar(value, False))) for value in found] or (not equals and not found)


def _scalar(value: Any, is_prose: bool) -> Any:
    if isinstance(value, Element):
        value = value.content() if is_prose or not value.has_children else None
    elif isinstance(value, Mapping):
        inner = (child for name in VALUE_KEYS for child in _children(value, fold(name)))
        value = next((child for child in inner if child is not None), None)
    if isinstance(value, str):
        return str(value) if value.strip() else None
    return None if isinstance(value, list | tuple | Mapping) or _is_nan(value) else value


def _is_nan(value: object) -> bool:
    """How pandas says that there is no value."""
    return isinstance(value, float) and value != value
