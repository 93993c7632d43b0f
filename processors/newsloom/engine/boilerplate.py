"""Tells which passages of an article are the publisher's and not the story's: footers, notices, suffixes.

A passage is boilerplate if the stream has had it before and it has nothing to do with the headline.
The second test spares wire copies and updates, which also repeat earlier passages.
"""

from newsloom.compiled import Array, inlined, kernel
from newsloom.hashing import find_row
from newsloom.text.terms import TITLE_MASK

# A passage's count is 1 once seen, and goes up each time that it is found to be boilerplate.
_SEEN = 1
_MIN_HEADLINE_TERMS = 3


@inlined
def _count_terms(uses: Array, among: int, also_among: int) -> int:
    count = 0
    for use in uses:
        count += use["passages"] & among != 0 and use["passages"] & also_among != 0
    return count


@inlined
def _is_about(uses: Array, suspects: int, headline: int, parts: int) -> bool:
    """Whether these passages hold two of the headline's terms, and one in every `parts`.

    With no headline to go by, whether they are most of the article.
    """
    headline_terms = _count_terms(uses, headline, headline)
    if headline_terms == 0:
        return 2 * _count_terms(uses, suspects, suspects) > len(uses)
    shared = _count_terms(uses, suspects, headline)
    return shared >= min(2, headline_terms) and parts * shared >= headline_terms


@kernel
def boilerplate(
    uses: Array, passages: Array, table: Array, totals: Array, count: bool, is_revision: bool
) -> int:
    """The mask of the article's passages to leave out. If `count`, the table then learns from it.

    A revision, or an article under a headline seen before, is expected to repeat an earlier version, so it
    loses only what is already known to be boilerplate.
    """
    repeated = known = 0
    for place, key in enumerate(passages):
        times = table[find_row(table, key), 1] if key else 0
        repeated |= (times >= _SEEN) << place
        known |= (times > _SEEN) << place

    is_titled_as_before = repeated & TITLE_MASK and not _count_terms(uses, TITLE_MASK & ~repeated, TITLE_MASK)
    if is_revision or is_titled_as_before:
        repeated = known
    dropped, headline = 0, TITLE_MASK
    if repeated:
        fresh_title = TITLE_MASK & ~repeated
        if repeated & TITLE_MASK and _count_terms(uses, fresh_title, fresh_title) >= _MIN_HEADLINE_TERMS:
            dropped, headline = repeated & TITLE_MASK, fresh_title
        for suspects, parts in ((known & ~TITLE_MASK, 2), (repeated & ~known & ~TITLE_MASK, 3)):
            if suspects and not _is_about(uses, suspects, headline, parts):
                dropped |= suspects

    if count:
        totals[0] += 1
        for place, key in enumerate(passages):
            if key:
                row = find_row(table, key)
                totals[1] += table[row, 0] == 0
                table[row, 0], table[row, 1] = key, max(_SEEN, table[row, 1] + (dropped >> place & 1))
    return dropped
