"""Reads a publication time in the spellings of feeds, databases and spreadsheets. It never guesses."""

import re
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo

from newsloom.epoch import EPOCH
from newsloom.errors import BadInput, SettingsError
from newsloom.readers.limits import quoted
from newsloom.settings.input import Input

_FIRST_YEAR = 1600
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_SPREADSHEET_DAYS = (10_000, 100_000)
_NO_DATE = re.compile(r"0000-00-00.*|0001-01-01.*|nat|nan|null|none|n/?a|unknown|", re.I)
_NUMBER = re.compile(r"-?\d+(?:[.,]\d+)?", re.A)
_COMPACT = re.compile(r"((?:1[6-9]|20)\d\d[01]\d[0-3]\d)(\d{6})?", re.A)
_MINUTES_OR_1976 = re.compile(r"(?:199|20[0-4])\d(?:0\d|1[0-2])[0-3]\d[0-2]\d[0-5]\d", re.A)
_YEAR_FIRST = re.compile(r"(\d{4})\s?[-/.年년]\s?(\d\d?)\s?[-/.月월]\s?(\d\d?)(?!\d)[.日일]?T?")
_YEAR_LAST = re.compile(r"(?<![\d:])(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d:])\.?")
_WEEKDAY = re.compile(r"^[^\W\d]+(?:-feira)?\.?,\s*(?=\d\d?\b|[^\W\d])")
_WORD = re.compile(r"[^\W\d]{2,}\.?")
_JOINING_WORDS = ("de", "del", "um", "uhr", "às", "alle", "ore", "le")
_MONTHS = {
    name: names.split()[0]
    for names in (
        "january ene enero januar jänner janv janvier gen gennaio janeiro sij siječnja",
        "february febrero februar fév févr février febbraio fev fevereiro velj veljače",
        "march marzo mär märz mrz mars março ožu ožujka",
        "april abr abril avr avril aprile tra travnja",
        "may mayo mai mag maggio maio svi svibnja",
        "june junio juni juin giu giugno junho lip lipnja",
        "july julio juli juil juillet lug luglio julho srp srpnja",
        "august ago agosto aoû août kol kolovoza",
        "september septiembre septembre set settembre setembro ruj rujna",
        "october octubre okt oktober octobre ott ottobre out outubro lis listopada",
        "november noviembre novembre novembro stu studenog studenoga",
        "december dic diciembre dez dezember déc décembre dicembre dezembro pro prosinca",
    )
    for name in names.split()
}
_ENGLISH_MONTH = re.compile("|".join({month[:3] for month in _MONTHS.values()}), re.I)
# RFC 2822's zones, and others whose abbreviation has one meaning in practice. IST has three.
_ZONE_HOURS = {
    name: hours
    for hours, names in {
        -10: "HST",
        -9: "AKST",
        -8: "PST AKDT",
        -7: "MST PDT",
        -6: "CST MDT",
        -5: "EST CDT",
        -4: "EDT",
        -3: "BRT",
        0: "UT WET",
        1: "CET MEZ BST WEST",
        2: "CEST MESZ EET SAST",
        3: "EEST MSK",
        8: "HKT SGT",
        9: "JST KST",
        10: "AEST",
        11: "AEDT",
        12: "NZST",
        13: "NZDT",
    }.items()
    for name in names.split()
}


class Timestamps:
    def __init__(self, settings: Input) -> None:
        self._order = settings.date_order
        self._zone = _zone(settings.timezone)

    def read(self, value: object, field: str) -> datetime | None:
        """The time with its own UTC offset; None for a placeholder, like 0000-00-00. Raises `BadInput`."""
        try:
            moment = self._parse(value, field)
            if moment is None:
                return None
            if type(moment.tzinfo) is not timezone:
                offset = (moment if moment.tzinfo else moment.replace(tzinfo=self._zone)).utcoffset()
                moment = datetime.combine(moment, moment.time(), timezone(offset) if offset else UTC)
            if moment.year <= 1970:
                if moment.year == 1 or moment == EPOCH:
                    return None
                if moment.year < _FIRST_YEAR:
                    raise _Unclear(f"is before the year {_FIRST_YEAR}")
            return moment
        except BadInput:
            raise
        except _Unclear as error:
            raise BadInput("date", f"{field} {quoted(value)} {error}") from None
        except (ValueError, ArithmeticError):
            shown = f" {quoted(value)}" if isinstance(value, str | float) else ""
            raise BadInput("date", f"{field}{shown} is not a date; write it like 2024-03-05T14:30Z") from None

    def _parse(self, value: object, field: str) -> datetime | None:
        if isinstance(value, str):
            # The checks keep `fromisoformat` from reading an epoch as a date, or an offset as a time.
            if value[4:5] == "-" and value[10:11] in "T ":
                try:
                    return datetime.fromisoformat(value)
                except ValueError:
                    pass
            return self._from_text(" ".join(value[:100].split()))
        if isinstance(value, int | float) and not isinstance(value, bool):
            return self._from_text(str(value))
        if isinstance(value, datetime):
            # pandas has subclasses of its own, and NaT is one.
            return datetime.combine(value, value.timetz()) if value == value else None
        if isinstance(value, date):
            return datetime(value.year, value.month, value.day)
        raise BadInput("type", f"{field} must be a date, as text or a number")

    def _from_text(self, text: str) -> datetime | None:
        if _NO_DATE.fullmatch(text):
            return None
        if compact := _COMPACT.fullmatch(text.removesuffix(".0")):
            return datetime.fromisoformat(f"{compact[1]}T{compact[2] or '00'}")
        if _MINUTES_OR_1976.fullmatch(text):
            raise _Unclear("may be a time without seconds or epoch milliseconds; add the seconds")
        if _NUMBER.fullmatch(text):
            return _from_number(float(text.replace(",", ".")), self._zone)
        if text[8:9] == "T" and text[:8].isdigit():
            return datetime.fromisoformat(text)
        return self._from_spelling(text)

    def _from_spelling(self, text: str) -> datetime:
        """Leaves to dateutil only what has one possible reading."""
        text = re.sub(r"(?<=\d) ?(\(.*\)|\[.*\])$", "", _WEEKDAY.sub("", text))
        text = re.sub(r"(?:GMT|UTC) ?(?=[+-]\d)", "", text)  # dateutil reverses the sign of GMT+1
        if found := _YEAR_FIRST.match(text):
            day = date(*map(int, found.groups()))
        elif found := _YEAR_LAST.search(text):
            day = self._numeric_day(*found.groups())
        elif _ENGLISH_MONTH.search(text := _WORD.sub(_in_english, text)):
            return _from_words(text)
        else:
            raise ValueError(text)
        time = f"{text[: found.start()]} {text[found.end() :]}".strip()
        if re.fullmatch(r"Z|[+-]\d\d:?\d\d", time):  # XML Schema's date with an offset
            time = f"00:00{time}"
        return _from_words(f"{day} {time}") if time else datetime(day.year, day.month, day.day)

    def _numeric_day(self, first: str, separator: str, second: str, year: str) -> date:
        order, low, high = self._order, *sorted((int(first), int(second)))
        if order is None:
            if separator == "-" and len(year) == 2:
                raise _Unclear("may begin with the day, the month or the year; write the year in full")
            if separator != "." and low != high <= 12:
                raise _Unclear("may be day first or month first; set date_order to day-first or month-first")
            order = "month-first" if int(second) > 12 else "day-first"
        day, month = (first, second) if order == "day-first" else (second, first)
        if int(month) > 12 and self._order:
            raise _Unclear(f"is not a {order} date, as date_order says it is")
        century = 0 if len(year) == 4 else 2000 if int(year) < 69 else 1900
        return date(century + int(year), int(month), int(day))


class _Unclear(Exception):
    """What is wrong with a date, as the end of a sentence."""


def _zone(name: str) -> tzinfo:
    if name.upper() == "UTC":
        return UTC
    from zoneinfo import ZoneInfo

    try:
        return ZoneInfo(name)
    except (LookupError, ValueError, OSError):
        raise SettingsError("timezone must be a name such as UTC or Europe/Zagreb") from None


def _from_number(number: float, zone: tzinfo) -> datetime | None:
    """Each unit's plausible values lie apart from the others'."""
    if number == 0:
        return None
    if _SPREADSHEET_DAYS[0] <= number < _SPREADSHEET_DAYS[1]:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86400))
    for per_second in (1, 1e3, 1e6, 1e9):
        if 1e8 <= abs(number) / per_second < 1e11:
            return (EPOCH + timedelta(seconds=number / per_second)).astimezone(zone)
    raise ValueError(number)


def _in_english(word: re.Match[str]) -> str:
    name = word[0].lower().rstrip(".")
    return "" if name in _JOINING_WORDS else _MONTHS.get(name, word[0])


def _from_words(text: str) -> datetime:
    from dateutil.parser import parse

    # dateutil fills in what is missing, so a part that follows the default was not in the text.
    moment: datetime = parse(text, default=datetime(4, 1, 1), tzinfos=_named_zone)
    if moment.year == 4 or (
        (moment.month == 1 or moment.day == 1)
        and moment != parse(text, default=datetime(4, 3, 2), tzinfos=_named_zone)
    ):
        raise _Unclear("lacks its day, month or year")
    return moment


def _named_zone(name: str | None, seconds: int | None) -> tzinfo | None:
    if seconds is not None:
        return timezone(timedelta(seconds=seconds))
    if name is None:
        return None
    if name not in _ZONE_HOURS:
        raise _Unclear("has an unknown or ambiguous time zone; give its offset, such as +05:30")
    return timezone(timedelta(hours=_ZONE_HOURS[name]))
