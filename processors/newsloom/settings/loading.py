"""Layers the sources of settings over a profile's defaults.

Users see one flat list of names; the code sees them in sections, by who needs them.
"""

import difflib
import os
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import msgspec

from newsloom.errors import SettingsError
from newsloom.settings.input import Input
from newsloom.settings.method import PROFILES, Method, Retention
from newsloom.settings.service import Service

_PREFIX = "NEWSLOOM_"


class Settings(msgspec.Struct, frozen=True, kw_only=True):
    method: Method = Method()
    retention: Retention = Retention()
    input: Input = Input()
    service: Service = Service()


def load_settings(
    overrides: Mapping[str, Any] | None = None,
    config: str | Path | None = None,
    environment: Mapping[str, str] = os.environ,
) -> Settings:
    """Overrides win over `NEWSLOOM_*` variables, which win over the file.

    A nested name is dotted (`events.thresholds`), or has `__` in a variable. A value given as text is
    read as its setting's type. Raises `SettingsError`, which never repeats a value.
    """
    variables = {
        name.removeprefix(_PREFIX).lower().replace("__", "."): value
        for name, value in environment.items()
        if name.startswith(_PREFIX)
    }
    config_variable = variables.pop("config", None)
    given: dict[str, Any] = {}
    for source in (_read_file(config or config_variable), variables, overrides or {}):
        given.update(flatten(source))

    profile = str(given.get("profile", "news"))
    if profile not in PROFILES:
        raise SettingsError(f"profile must be one of: {', '.join(PROFILES)}")
    defaults = msgspec.structs.asdict(Settings(method=PROFILES[profile]))
    sections = {}
    for section, default in defaults.items():
        names = [name for name in given if name.partition(".")[0] in default.__struct_fields__]
        sections[section] = _updated(default, {name: given.pop(name) for name in names})
    for name in given:
        raise _unknown(name, [known for default in defaults.values() for known in default.__struct_fields__])
    return Settings(**sections)


def _read_file(path: str | Path | None) -> dict[str, Any]:
    if path is None:
        return {}
    try:
        text = Path(path).read_text(encoding="utf-8-sig")
        return tomllib.loads(text)
    except UnicodeDecodeError:
        raise SettingsError(f"settings file {path} is not UTF-8; save it as UTF-8") from None
    except OSError as error:
        raise SettingsError(f"cannot read settings file {path}: {error}") from None
    except tomllib.TOMLDecodeError as error:
        # These come with text copied from a web page, and look right in an editor.
        hint = "; it has no-break spaces or curly quotes" if set(text) & set("\u00a0“”‘’") else ""
        raise SettingsError(f"settings file {path} is not valid TOML: {error}{hint}") from None


def flatten(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Nested settings under their dotted names."""
    for name, value in values.items():
        if isinstance(value, Mapping):
            yield from flatten(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def differences(stored: Mapping[str, Any], current: Mapping[str, Any]) -> list[str]:
    """A phrase for each of the `stored` settings that has changed, with its values as JSON."""
    show = msgspec.json.encode
    return [
        f"{name} was {show(value).decode()} and is now {show(current.get(name)).decode()}"
        for name, value in stored.items()
        if value != msgspec.json.decode(show(current.get(name)))
    ]


def _updated(default: msgspec.Struct, values: Mapping[str, Any], prefix: str = "") -> Any:
    types = {field.name: field.type for field in msgspec.structs.fields(default)}
    changes: dict[str, Any] = {}
    for path, value in values.items():
        name, _, inner = path.partition(".")
        if name not in types:
            raise _unknown(prefix + name, [prefix + known for known in types])
        current = changes.get(name, getattr(default, name))
        if inner and isinstance(current, msgspec.Struct):
            changes[name] = _updated(current, {inner: value}, f"{prefix}{name}.")
        elif inner and isinstance(current, dict):
            changes[name] = current | _convert(prefix + path, {inner: value}, types[name])
        elif inner:
            raise _unknown(prefix + path, [prefix + name])
        else:
            changes[name] = _convert(prefix + name, value, types[name])
    return msgspec.structs.replace(default, **changes)


def _convert(name: str, value: Any, expected: Any) -> Any:
    try:
        return msgspec.convert(_as_lists(value, msgspec.inspect.type_info(expected)), expected, strict=False)
    except msgspec.ValidationError as error:
        raise SettingsError(f"setting {name}: {error}") from None


def _as_lists(value: Any, expected: msgspec.inspect.Type) -> Any:
    """Where a list is expected, takes a lone value or `a,b` for one."""
    if isinstance(expected, msgspec.inspect.DictType) and isinstance(value, dict):
        return {key: _as_lists(inner, expected.value_type) for key, inner in value.items()}
    if not isinstance(expected, msgspec.inspect.CollectionType) or isinstance(value, list | tuple):
        return value
    if isinstance(value, str):
        listed = value[1:-1] if value.startswith("[") and value.endswith("]") else value
        return [part.strip(" \"'") for part in listed.split(",") if part.strip()]
    return [value]


def _unknown(name: str, known: list[str]) -> SettingsError:
    hints = [f"; did you mean {close}?" for close in difflib.get_close_matches(name, known, n=1)]
    return SettingsError(f"unknown setting {name}{''.join(hints)}")
