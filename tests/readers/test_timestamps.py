from datetime import date, datetime, timedelta, timezone
from email.utils import format_datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.readers.helpers import read, reader, refusal

SPELLINGS = {
    "2024-03-05T14:30:00+00:00": [
        "2024-03-05T14:30Z",
        "2024-03-05 14:30:00",
        " 2024-03-05t14:30:00z ",
        "2024-03-05 14:30:00 UTC",
        "20240305T143000Z",
        "20240305143000",
        "Tue, 05 Mar 2024 14:30:00 GMT",
        "Tue, 5 Mar 24 14:30 UT",
        "Tue Mar 05 14:30:00 +0000 2024",
        "March 5, 2024 at 2:30 PM",
        "Tuesday, March 5th, 2024, 2:30 p.m.",
        "2024/03/05 14:30",
        "5.3.2024 14:30",
        "05. 03. 2024. 14:30",
        "2024年3月5日 14:30",
        "5. März 2024 um 14:30 Uhr",
        1709649000,
        "1709649000",
        1709649000.0,
        1709649000000,
        "1709649000000000",
        1709649000 * 10**9,
        "45356.6041666667",
        "45356,6041666667",
        {"$date": "2024-03-05T14:30:00Z"},
        datetime(2024, 3, 5, 14, 30),
    ],
    "2024-03-05T14:30:00+01:00": [
        "2024-03-05T14:30:00+0100",
        "2024-03-05 14:30:00+01",
        "2024-03-05 14:30:00 +0100",
        "2024-03-05 14:30:00 GMT+01:00",
        "2024-03-05T14:30:00+01:00[Europe/Paris]",
        "20240305T143000+0100",
        "Tue, 05 Mar 2024 14:30:00 CET",
        "Mar, 05 Mar 2024 14:30:00 +0100",
        "Ter, 05 Mar 2024 14:30:00 +0100",
        "Tue Mar 05 2024 14:30:00 GMT+0100 (Central European Standard Time)",
        datetime(2024, 3, 5, 14, 30, tzinfo=ZoneInfo("Europe/Zagreb")),
    ],
    "2024-03-05T14:30:00-05:00": ["Tue, 05 Mar 2024 14:30:00 EST", "2024-03-05T14:30-05:00"],
    "2024-01-31T00:00:00+00:00": [
        "2024-01-31",
        "2024-01-31Z",
        "2024-1-31",
        20240131,
        "31/01/2024",
        "1/31/2024",
        "1/31/24",
        "1/31/2024 12:00 AM",
        "31-01-2024",
        "31-Jan-24",
        "31 Jan 2024",
        "Jan. 31, 2024",
        "31 de enero de 2024",
        "31. siječnja 2024.",
        45322,
        date(2024, 1, 31),
    ],
    "2024-01-31T00:00:00+01:00": ["2024-01-31+01:00"],
    "2024-03-03T00:00:00+00:00": ["03/03/2024"],
    "2023-11-26T15:07:10+00:00": ["1701011230000"],
    "1975-01-30T12:30:00+00:00": [160317000000],
    "1912-04-15T00:00:00+00:00": ["1912-04-15", "April 15, 1912"],
}


@pytest.mark.parametrize(
    ("spelling", "expected"),
    [(spelling, iso) for iso, spellings in SPELLINGS.items() for spelling in spellings],
)
def test_a_spelling_gives_its_time_and_offset(spelling, expected):
    assert read(published_at=spelling).published_at.isoformat() == expected


@pytest.mark.parametrize(
    ("spelling", "cause"),
    [
        ("05/03/2024", "date_order"),
        ("Tue, 5/3/24 2:30 PM", "date_order"),
        ("24-03-05", "year in full"),
        ("05 Mar 2024 14:30 IST", "time zone"),
        (202403051430, "add the seconds"),
        ("March 2024", "lacks"),
        ("5 March", "lacks"),
        ("14:30", "not a date"),
        ("0987-03-05", "before the year"),
        ("2024-02-30", "not a date"),
        ("2024-13-05", "not a date"),
        ("2024-03-05T25:00:00Z", "not a date"),
        ("2024-03-05T14:30:00+99:00", "not a date"),
        ("05 03 2024", "not a date"),
        ("2 hours ago", "lacks"),
        ("1.70965E+12", "not a date"),
        (2024, "not a date"),
        (-1, "not a date"),
        (float("inf"), "not a date"),
        pytest.param(10**5000, "not a date", id="huge"),
    ],
)
def test_an_unclear_date_is_refused_with_its_cause(spelling, cause):
    error = refusal(read, published_at=spelling)
    assert error.cause == "date"
    assert cause in error.message


@pytest.mark.parametrize(
    "blank", ["", 0, "0000-00-00 00:00:00", "0001-01-01T00:00:00Z", "1970-01-01T00:00:00Z", "NaT"]
)
def test_a_placeholder_is_no_date(blank):
    assert read(published_at=blank).date_assumed


def test_date_order_settles_and_then_holds():
    day_first, month_first = reader(date_order="day-first"), reader(date_order="month-first")
    assert read(day_first, published_at="05/03/2024").published_at.date() == date(2024, 3, 5)
    assert read(month_first, published_at="05/03/2024").published_at.date() == date(2024, 5, 3)
    assert read(day_first, published_at="2024/03/05").published_at.date() == date(2024, 3, 5)
    assert "day-first" in refusal(read, day_first, published_at="1/31/2024").message


@pytest.mark.parametrize(
    ("spelling", "expected"),
    [
        ("2024-01-05 23:30", "2024-01-05T23:30:00-05:00"),
        ("2024-05-05", "2024-05-05T00:00:00-04:00"),
        ("2024-01-05T23:30+09:00", "2024-01-05T23:30:00+09:00"),
        (1704511800, "2024-01-05T22:30:00-05:00"),
    ],
)
def test_timezone_is_for_times_that_have_no_offset(spelling, expected):
    assert (
        read(reader(timezone="America/New_York"), published_at=spelling).published_at.isoformat() == expected
    )


@given(st.datetimes(datetime(1977, 1, 1), datetime(2024, 1, 1)), st.integers(-48, 56))
def test_machine_spellings_of_any_time_agree(naive, quarters):
    moment = naive.replace(microsecond=0, fold=0, tzinfo=timezone(timedelta(minutes=15 * quarters)))
    for spelling in (moment.isoformat(), format_datetime(moment), f"{moment:%Y%m%dT%H%M%S%z}"):
        assert read(published_at=spelling).published_at.isoformat() == moment.isoformat()
    for number in (int(moment.timestamp()), int(moment.timestamp()) * 1000):
        assert read(published_at=number).published_at == moment
