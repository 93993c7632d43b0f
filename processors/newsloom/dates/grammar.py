"""The grammar of time expressions, for every language.

A pattern is a sequence of elements, each of which tests one symbol for a role (see `roles.py`):

    month          the symbol plays that role; its value fills the slot of the same name, if there is one
    day:until      the value fills another slot
    month+capital  both hold of one symbol
    !measure       the symbol does not play the role
    (a|b c), a?    a choice; an optional element or group
    <on            tests the symbol before the match
    /              what follows must be there, but is no part of the match

At each symbol the pattern that sees furthest wins, and on a tie the earlier one. A language opts out of a
pattern by listing no word for one of its roles.
"""

from enum import IntEnum, auto

from newsloom.dates.patterns import compile_patterns


class Kind(IntEnum):
    """What a match means; `meaning.py` turns each kind into days."""

    NOTHING = 0
    RELATIVE = auto()
    ANAPHOR = auto()
    WEEKDAY = auto()
    DATE = auto()
    NUMERIC = auto()  # `day` and `month` hold the first two fields, in the language's order
    NTH = auto()
    PERIOD = auto()
    OFFSET = auto()
    WITHIN = auto()
    LATER = auto()
    MONTH = auto()
    YEAR = auto()
    # These four, which must stay last, lean on another match; see `linking.py`.
    CLOCK = auto()
    PART = auto()
    NUMBER = auto()
    FIELDS = auto()


class Slot(IntEnum):
    """The columns of a match."""

    TEXT = 0
    START = auto()
    END = auto()
    KIND = auto()
    DAY = auto()
    UNTIL = auto()
    MONTH = auto()
    YEAR = auto()
    WEEKDAY = auto()
    SHIFT = auto()
    COUNT = auto()
    UNIT = auto()


_DAY = "day ordinal_dot?"
_MONTH = "sure_month:month"
_ANY_MONTH = "any_month:month"
_YEAR = "(year|of year|comma year)"
_SHIFTED_YEAR = "of? (the? unit+year_word shift_after:shift|shift unit+year_word)"
_AFTER_MONTH = f"({_YEAR} (ordinal_dot? year_word|/ !measure)|shift_after:shift|{_SHIFTED_YEAR})?"
_DAY_AND_MONTH = f"{_DAY} of? {_MONTH}"
_LEADING_MONTH = "(leads_day:month+!lower|leads_day:month+short_month dot|<on leads_day:month)"
_UNTIL = "(to|dash|to the|to the? weekday) day:until ordinal_dot?"
_FIELDS = "first_field:day+second_field:month"

# "2024-05-06", "2024/05/06": the same in every language.
ISO_RULES = (
    (Kind.DATE, "year dash day:month+minute dash day+minute"),
    (Kind.DATE, "year_first:year+first_field:month+second_field:day"),
)

RULES = (
    *ISO_RULES,
    # Names and habits: "Russia Today", "Domingo Cavallo", "avenida 9 de Julio", "every Monday".
    (Kind.NOTHING, "<word relative+capital"),
    (Kind.NOTHING, "<word+!the+!on+!shift name+capital+weekday"),
    (Kind.NOTHING, "<!the name+capital+weekday / capital+!month"),
    (Kind.NOTHING, f"street of? ({_DAY_AND_MONTH}|spelt_day of? month)"),
    (Kind.NOTHING, "every (weekday|weekend) ((and|to|comma) weekday)?"),
    (Kind.NOTHING, "ordinal+word weekday"),
    # "le samedi", "bis heute"
    (Kind.NOTHING, "usually weekday / !day+!shift_after+!of"),
    (Kind.NOTHING, "figurative / !to+!part+!at+!weekday+!number"),
    # "yesterday", "the next day"
    (Kind.RELATIVE, "relative:count"),
    (Kind.ANAPHOR, "anaphor:count / !of+!than"),
    # "Friday", "last Friday", "vendredi dernier", "Friday of next week", "next week on Friday"
    (Kind.WEEKDAY, "shift? weekday"),
    (Kind.WEEKDAY, "weekday shift_after:shift"),
    (Kind.WEEKDAY, "weekday of? the? (shift week:unit|week:unit shift_after:shift) / !apostrophe"),
    (Kind.WEEKDAY, "(shift week:unit|week:unit shift_after:shift) on weekday"),
    (Kind.WEEKDAY, "(<on|shift) short_weekday:weekday / (!word+!dash|part|at)"),
    (Kind.WEEKDAY, "shift short_weekday:weekday / clause"),
    (Kind.WEEKDAY, "short_weekday:weekday (shift_after:shift|/ (bracket|comma) day)"),
    # "5 May 2024", "el pasado 5 de mayo", "5. svibnja", "5-7 May", "5 and 6 May"
    (Kind.DATE, f"shift? {_DAY_AND_MONTH} {_AFTER_MONTH}"),
    (Kind.DATE, f"spelt_day:day+!capital of? month ({_YEAR})? / !apostrophe"),
    (Kind.DATE, f"{_DAY} of? (short_month:month dot|maybe_month:month) year"),
    (Kind.DATE, f"(<on day|<the day|<weekday day|ordinal:day+number|{_DAY} of) maybe_month:month ({_YEAR})?"),
    (Kind.DATE, f"{_DAY} maybe_month:month / bracket"),
    (Kind.DATE, f"day dash {_ANY_MONTH} dash year"),
    (Kind.DATE, f"{_DAY} {_UNTIL} of? {_ANY_MONTH} ({_YEAR})? / !day"),
    (Kind.DATE, f"<between {_DAY} and the? day:until ordinal_dot? of? {_ANY_MONTH} ({_YEAR})?"),
    (
        Kind.DATE,
        f"{_DAY} / (comma day:count ordinal_dot?)? and the? day:count ordinal_dot? of? {_MONTH} ({_YEAR})?",
    ),
    # "May 5", "Aug. 7, 1998", "May 5-7, 2024"; in "fell to 20 May 5" the 20 is no day.
    (Kind.DATE, f"shift? {_LEADING_MONTH} (day|the ordinal:day) ({_YEAR})? / !measure"),
    (Kind.DATE, f"{_LEADING_MONTH} day {_SHIFTED_YEAR}"),
    (Kind.DATE, f"{_LEADING_MONTH} day (to|dash) day:until ({_YEAR})? / !measure+!sure_month"),
    (Kind.NOTHING, "<!on day / leads_day dot? day !measure"),
    # "6/5/2024", "6-5-2024", "6. 5. 2024.", "am 6.5."
    (Kind.NUMERIC, f"{_FIELDS}+year_field:year"),
    (Kind.NUMERIC, "day dash day:month dash year"),
    (Kind.NUMERIC, "day ordinal_dot day:month ordinal_dot year"),
    (Kind.NUMERIC, f"{_FIELDS} ordinal_dot year"),
    (Kind.NUMERIC, f"<on {_FIELDS} ordinal_dot"),
    (Kind.NUMERIC, "<on day ordinal_dot day:month ordinal_dot / !month+!number"),
    # "el día 5", "on the 5th."
    (Kind.NTH, "shift? day_word day / !of+!month+!to+!and+!measure"),
    (Kind.NTH, "day_word day to (day_word|the)? day:until / !of+!month+!measure"),
    (Kind.NTH, "<on the ordinal:day+number / !word"),
    # "last week", "la semana pasada", "the weekend"
    (Kind.PERIOD, "(shift unit|unit shift_after:shift|weekend:unit)"),
    # "three days ago", "hace tres días", "in three days", "two days later"
    (Kind.OFFSET, "(count unit offset_after:shift|offset:shift count unit|offset:shift unit+!day_word)"),
    (Kind.WITHIN, "within count unit"),
    (Kind.LATER, "count unit later:shift / !of+!than"),
    # "May 2024", "last May", "in May", "in 2008"
    (Kind.MONTH, f"({_ANY_MONTH}|short_month:month dot) (year|of year) / !measure"),
    (Kind.MONTH, f"(shift month|month shift_after:shift|month {_SHIFTED_YEAR})"),
    (Kind.MONTH, "<in (month+!name|month+!capital|maybe_month:month+!lower)"),
    (Kind.MONTH, "<in month+name / !apostrophe+!capital"),
    (Kind.YEAR, "(<in year / !measure+!oclock|year ordinal_dot? year_word+!unit|year ordinal_dot year_word)"),
    # "10 p.m. EST", "20.30 Uhr", "à 18 h 30", "a las seis de la tarde"
    (Kind.CLOCK, "(hour|time|maybe_time) oclock (dot? oclock)?"),
    (Kind.CLOCK, "(hour|time) / (to|dash) (hour|time) oclock"),
    (Kind.CLOCK, "time / and time oclock"),
    (Kind.CLOCK, "<at count+word oclock"),
    (Kind.CLOCK, "sure_time oclock?"),
    (Kind.CLOCK, "(hour hours minute|time hours)"),
    (Kind.CLOCK, "<at (time / !measure|(hour|maybe_time) hours)"),
    (Kind.CLOCK, "<at (hour|count+word) of? part"),
    (Kind.PART, "part"),
    # The 7 of "Monday the 7th", the 6 of "May 5 and 6", the 7/5 of "Monday (7/5)".
    (Kind.NUMBER, f"(<weekday|<joins|<the|<and) {_DAY} / !measure+!unit"),
    (Kind.FIELDS, f"(<weekday|<joins) ({_FIELDS}|day ordinal_dot day:month ordinal_dot)"),
)

PATTERNS = compile_patterns(RULES, Slot.__members__)
ISO_PATTERNS = compile_patterns(ISO_RULES, Slot.__members__)
