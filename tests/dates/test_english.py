"""Unless a test says otherwise, the text came out on Wednesday 15 May 2024."""

from datetime import date

import pytest

from tests.dates.marked import check, lines

EXPRESSIONS = """
    The dam broke [yesterday=05-14] and talks resume [tomorrow=05-16].
    [Today=05-15] the mayor resigned, as she hinted [last night=05-14].
    It rained the [day before yesterday=05-13] and again [this morning=05-15].
    The minister said on [Monday=05-13] that talks had failed.
    The minister said on [Wednesday=05-15] that talks had failed.
    The minister resigned on [Thursday=05-09].
    The board will meet on [Monday=05-20].
    The firm said [Tuesday=05-14] it will close the plant on [Friday=05-17].
    The figures will be released [Tuesday=05-21].
    She said [Friday=05-17]'s vote will be close.
    The vote on [Friday=05-17] will be close, she said.
    Senate to vote [Friday=05-17]
    He will stay in the cell where he has been since [Sunday=05-12].
    It opened [last Wednesday=05-08] and closes [next Wednesday=05-22].
    It opened [last Monday=05-13] and closes [next Friday=05-17].
    They met on [Monday last week=05-06] and meet on [Tuesday of next week=05-21].
    The fire began [Tuesday night=05-14].
    The fire began on [Friday, May 3=05-03].
    The fire began [Monday the 6th=05-06].
    On [Monday=05-13], 6 people were hurt.
    It was signed on [May 5=05-05], [5 May=05-05], the [5th of May=05-05] or [May the 5th=05-05].
    It was signed on the [first of May=05-01].
    It was signed on [Aug. 7, 1998=1998-08-07] and ended on [3 Feb 2001=2001-02-03].
    It was signed on [June 3 last year=2023-06-03].
    It was signed on [November 20=2023-11-20] and will end on [December 20=12-20].
    Payment is due on [the 20th=05-20].
    The index fell to 20 [May 5=05-05].
    Filed [5/6/2024=05-06], [25/4/2024=04-25], [5/6/24=05-06], [5-6-2024=05-06] and [06-May-2024=05-06].
    Filed [2024-05-06=05-06], [2024/05/06=05-06] and [2024-05-06T10:00:00Z=05-06].
    The fair runs [May 5-7=05-05..05-07], [5-7 May=05-05..05-07] or [May 5 to 7, 2023=2023-05-05..2023-05-07].
    The fair ran from [April 28 to May 3=04-28..05-03].
    The fair ran from [28 December to 3 January 2020=2019-12-28..2020-01-03].
    The fair ran between [May 5 and May 9=05-05..05-09], or between [5 and 9 May=05-05..05-09].
    The fair ran on [5=05-05] and [9 May=05-09], or on [May 5=05-05] and [9=05-09].
    It rained from [Monday to Friday=05-06..05-10].
    The strike will last from [Friday to Monday=05-17..05-20].
    The vote was moved from [May 5=05-05] to [May 9=05-09].
    He left [three days ago=05-12], she [10 days ago=05-05], they [two weeks ago=04-29..05-05].
    The ship will dock [in three days=05-18].
    He fell ill on [May 2=05-02] and died [two days later=05-04]. [The next day=05-05] flags flew low.
    Sales rose [last week=05-06..05-12], fell [this week=05-13..05-19] and may rise [next week=05-20..05-26].
    Floods hit the town over the [weekend=05-11..05-12].
    The race will be held [this weekend=05-18..05-19], not [last weekend=05-11..05-12].
    Prices rose [last month=04-01..04-30], in [March=03-01..03-31] and in [2008=2008-01-01..2008-12-31].
    Prices rose in [May=05-01..05-31], as in [February 2020=2020-02-01..2020-02-29].
    The blast came at [10:35 a.m. (0735 GMT) Monday=05-13].
    The blast came on [Monday=05-13]. Police arrived at [4 p.m=05-13]. and left.
    Shares were flat at [14:30=05-15].
    THE VOTE CAME [YESTERDAY=05-14], NOT ON [MAY 13=05-13]
    the vote came on [monday=05-13], not [may 5=05-05] or on [6 may=05-06]
    Fed Will Decide [Tomorrow=05-16] After [May 3=05-03] Report
    LONDON, [May 14=05-14] (Reuters) - Shares fell [today=05-14] after rising [yesterday=05-13].
    They voted on [Monday, May 13=05-13] (local time) and counted [today=05-15].
    TOKYO (Kyodo) - Shares fell on [Thursday=05-16] after rising [yesterday=05-15].
"""

NO_EXPRESSION = """
    Theresa May said she may resign, and May's aides agreed.
    He put his trust in May's cabinet and in April Smith.
    Thousands march 5 miles, and the top 10 may follow.
    WINDOWS 8 MAY BOOST SALES
    protesters march on the capital and 20 may face charges
    He told USA Today and Russia Today, then went on the Today show.
    usa today wrote it
    She told Psychology Today and the Sunday Times.
    The market opens every Monday and on Fridays.
    It was the biggest fall in three days.
    It is held on the first Monday of each month.
    It was the last week of the campaign.
    He left two days later than planned.
    The sun rose as they sat and wed.
    Version 1.2.10 closed at 10.25, up 1/2, and they won 3:10.
    It was found in 2000 people.
    The 31 February, February 30, 2023-02-29 and 13/13/2024 do not exist.
"""


@pytest.mark.parametrize("marked", lines(EXPRESSIONS) + lines(NO_EXPRESSION))
def test_sentence(marked):
    check("en", marked)


@pytest.mark.parametrize(
    ("published", "marked"),
    [
        (date(2024, 1, 2), "It began on [December 30=2023-12-30]."),
        (date(2023, 12, 30), "It was set for [Jan. 2=01-02]."),
        (date(2024, 3, 1), "It began [yesterday, February 29=02-29]."),
        (date(2024, 5, 19), "It rained [this weekend=05-18..05-19] and [last weekend=05-11..05-12]."),
        (date(2024, 5, 19), "It rained [this week=05-13..05-19]."),
        (date(2024, 5, 20), "It rained [this weekend=05-18..05-19]."),
        (date.min, "Not yesterday but [today=0001-01-01]."),
        (date.max, "Not tomorrow but [today=9999-12-31]."),
    ],
)
def test_edges_of_weeks_months_and_years(published, marked):
    check("en", marked, published)


def test_a_wrapped_line_does_not_cut_an_expression():
    check("en", "It was signed on [May\n5=05-05] and [last\nFriday=05-10]\nat home.")


def test_tense_stops_at_the_end_of_a_sentence_but_not_at_an_abbreviation():
    check("en", "Nobody knows what will happen. On [Monday=05-13], panic.")
    check("en", "They will meet Mr. Okafor on [Monday=05-20].")
