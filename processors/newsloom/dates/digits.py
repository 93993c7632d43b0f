"""What a token that starts with a digit can be: a day, a year, a clock time, a whole date."""

import re

from newsloom.dates.roles import Reading, Role
from newsloom.dates.vocabulary import Vocabulary

_YEARS = range(1000, 3000)
_LARGEST_COUNT = 200
_AMOUNT = re.compile(r"\d{5}|\d{3}\D|\d+,\d{3}|[4-9]\d\D")  # most numbers, ruled out quickly
_SUFFIXED = re.compile(r"(\d{1,2})(\D+)", re.ASCII)
_ISO_DAY_AND_TIME = re.compile(r"(\d\d)t\d\d.*", re.ASCII)
_TIME = re.compile(r"(?:[01]?\d|2[0-4])([:.,])[0-5]\d(?::[0-5]\d)?", re.ASCII)
_SURE_TIME = re.compile(
    r"(?:[01]?\d|2[0-3])(?:(?:[:.][0-5]\d)?[ap]m|h[0-5]\d(?:min)?|[:.][0-5]\dh)", re.ASCII
)
_HOUR_AND_H = re.compile(r"(?:[01]?\d|2[0-3])h", re.ASCII)
_DATE = re.compile(r"([0-3]?\d)([./])([0-3]?\d)(?:\2([12]\d{3}|\d\d))?", re.ASCII)
_YEAR_FIRST_DATE = re.compile(r"([12]\d{3})([./])([01]?\d)\2([0-3]?\d)", re.ASCII)


def read_digits(token: str, vocabulary: Vocabulary) -> Reading:
    """The roles of a lower-cased token, besides `NUMBER`."""
    roles: Reading = {}
    if _AMOUNT.match(token):
        return roles
    if token.isdecimal():
        return _whole_number(token)
    if (found := _SUFFIXED.fullmatch(token)) and found[2] in vocabulary.ordinal_endings:
        roles |= dict.fromkeys((Role.DAY, Role.ORDINAL), int(found[1])) if 1 <= int(found[1]) <= 31 else {}
    elif found := _ISO_DAY_AND_TIME.fullmatch(token):
        roles |= _whole_number(found[1])
    elif _SURE_TIME.fullmatch(token):
        roles[Role.SURE_TIME] = 0
    elif _HOUR_AND_H.fullmatch(token):
        roles[Role.TIME] = 0
    elif found := _TIME.fullmatch(token):
        roles[Role.TIME if found[1] in vocabulary.time_separators else Role.MAYBE_TIME] = 0
    return roles | _date(token, vocabulary)


def _whole_number(token: str) -> Reading:
    number, roles = int(token), {}
    if len(token) <= 3 and 1 <= number <= _LARGEST_COUNT:
        roles[Role.COUNT] = number
    if len(token) <= 2 and 1 <= number <= 31:
        roles[Role.DAY] = number
    if len(token) <= 2 and number <= 24:
        roles[Role.HOUR] = 0
    if len(token) == 2 and number < 60:
        roles[Role.MINUTE] = 0
    if len(token) == 4 and number in _YEARS:
        roles[Role.YEAR] = number
    if len(token) == 4 and number < 2400 and number % 100 < 60:
        roles[Role.MAYBE_TIME] = 0
    return roles


def _date(token: str, vocabulary: Vocabulary) -> Reading:
    if found := _YEAR_FIRST_DATE.fullmatch(token):
        return {
            Role.YEAR_FIRST: int(found[1]),
            Role.FIRST_FIELD: int(found[3]),
            Role.SECOND_FIELD: int(found[4]),
        }
    if not (found := _DATE.fullmatch(token)):
        return {}
    first, separator, second, year = found.groups("")
    is_padded = len(first) == len(second) == len(year) == 2
    if separator == "." and not (len(year) == 4 or is_padded or vocabulary.ordinal_dot):
        return {}  # a decimal, or a version number
    roles = {Role.FIRST_FIELD: int(first), Role.SECOND_FIELD: int(second)}
    return roles | {Role.YEAR_FIELD: int(year)} if year else roles
