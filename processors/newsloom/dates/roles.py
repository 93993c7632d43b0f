"""The parts that a word or phrase can play in a time expression.

A *reading* is one row of a table with a column for each role. A cell is `ABSENT` where the word cannot
play the role, and otherwise holds its value there: 5 for "May" as a `MONTH`, 0 if the role needs none.
"""

from enum import IntEnum, auto

ABSENT = -(1 << 20)
EDGE = 0  # the reading that stands before and after every text


class Role(IntEnum):
    # Bookkeeping.
    PIECE = 0  # the word's number among those that phrases are made of
    CASELESS_READING = auto()  # the word's reading in a text whose capitals tell nothing

    # From the spelling.
    WORD = auto()
    LOWER = auto()
    PROSE = auto()  # lower case, and long enough that a title in Title Case would capitalise it
    CAPITAL = auto()
    CLIPPED = auto()  # a full stop after it may well mark an abbreviation
    NEWLINE = auto()
    STOP = auto()
    DOT = auto()
    ORDINAL_DOT = auto()
    COMMA = auto()
    DASH = auto()
    BRACKET = auto()
    CLOSING_BRACKET = auto()
    APOSTROPHE = auto()

    # From digits, or from the vocabulary's numbers.
    NUMBER = auto()
    COUNT = auto()
    DAY = auto()
    ORDINAL = auto()
    SPELT_DAY = auto()
    YEAR = auto()
    HOUR = auto()
    MINUTE = auto()
    TIME = auto()  # 14:30
    MAYBE_TIME = auto()  # 1430
    SURE_TIME = auto()  # 2pm, 14h30
    FIRST_FIELD = auto()  # of a date in one token, such as 5/6/2024
    SECOND_FIELD = auto()
    YEAR_FIELD = auto()
    YEAR_FIRST = auto()

    # From the vocabulary; docs/dates.md describes its keys.
    RELATIVE = auto()
    ANAPHOR = auto()
    WEEKDAY = auto()
    SHORT_WEEKDAY = auto()
    MONTH = auto()
    SHORT_MONTH = auto()
    MAYBE_MONTH = auto()  # a doubtful month whose spelling does not settle it
    SURE_MONTH = auto()  # MONTH or SHORT_MONTH
    ANY_MONTH = auto()  # those, or MAYBE_MONTH
    LEADS_DAY = auto()  # a month in a language that writes "May 5"
    UNIT = auto()
    WEEK = auto()
    WEEKEND = auto()
    PART = auto()
    SHIFT = auto()
    SHIFT_AFTER = auto()
    OFFSET = auto()
    OFFSET_AFTER = auto()
    LATER = auto()
    WITHIN = auto()
    TENSE = auto()
    TENSE_ENDING = auto()
    PARTICIPLE = auto()
    MODAL = auto()
    GOVERNS = auto()
    LEANS = auto()
    AUXILIARY = auto()
    CLAUSE = auto()
    THE = auto()
    OF = auto()
    THAN = auto()
    ON = auto()
    IN = auto()
    AT = auto()
    TO = auto()
    INTO = auto()
    AND = auto()
    BETWEEN = auto()
    JOINS = auto()
    DAY_WORD = auto()
    YEAR_WORD = auto()
    OCLOCK = auto()
    HOURS = auto()
    MEASURE = auto()
    MOVED = auto()
    EVERY = auto()
    USUALLY = auto()
    STREET = auto()
    NAME = auto()
    NOWADAYS = auto()
    MOSTLY_NOWADAYS = auto()
    LASTING = auto()
    FORMERLY = auto()
    FIGURATIVE = auto()
    DOUBTFUL = auto()
    IGNORE = auto()


class Unit(IntEnum):
    DAY = 0
    WEEK = 1
    WEEKEND = 2
    MONTH = 3
    YEAR = 4


Reading = dict[Role, int]
