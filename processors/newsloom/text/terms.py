"""Counts the terms of a batch of articles, and notes the passages that they stand in."""

from typing import NamedTuple

import numpy as np

from newsloom.compiled import Array, inlined, kernel
from newsloom.term_kinds import LIKELY_NAME, NAME, NUMBER, PLAIN_WORD
from newsloom.text.lexicon import (
    CAPITALISED,
    DASH,
    DIGITS,
    FULL_STOP,
    LOWER_CASE,
    MARK,
    NEW_LINE,
    NO_TERM,
    Lexicon,
)
from newsloom.text.tokens import Tokens

# Keeps the features of any one article small enough for a Kafka record.
MAX_DISTINCT_TERMS = 4096
# A passage is a part of the title or a sentence of the body. The last of each takes in all that follow.
_TITLE_PASSAGES, _PASSAGES = 3, 32
TITLE_MASK = (1 << _TITLE_PASSAGES) - 1
# A full stop sooner than this more likely ends an abbreviation.
_MIN_SENTENCE_TERMS = 4

_TITLE_WEIGHT, _NUMBER_WEIGHT = 4.0, 1.5
_HALF_WEIGHT_TERMS, _BODY_TERMS = 50.0, 200
_LIKELY_NAME_PRIOR = 0.02
# A short body with no term of the headline may be a notice, so it gets this much of the headline's weight.
_NOTICE_TERMS, _NOTICE_SHARE = 120, 0.5
_USE_UNIT = 4096

# A term as some article of the batch spells it. Its spelling ends at `spelling_end`, with a newline.
SPELLED = np.dtype([("key", "<u4"), ("prior", "<f4"), ("spelling_end", "<u4")])
# `passages` has a bit for each of the article's passages that holds the term.
USE = np.dtype([("spelled", "<u4"), ("count", "<u4"), ("passages", "<u4"), ("kind", "u1")])
_TALLY = np.dtype(
    [("in_title", "<f8"), ("in_body", "<f8"), ("word", "<i4"), ("passages", "<u4"), ("named", "<i8")]
)


class TermCounts(NamedTuple):
    """Article `i` has `uses[bounds[i] : bounds[i + 1]]`, one for each term, in order of appearance.

    Its run of `passages` has a hash of each one's terms, or 0 for a place with no passage.
    """

    bounds: Array
    uses: Array
    vocabulary: Array
    spellings: bytes
    passage_bounds: Array
    passages: Array


def count_terms(tokens: Tokens, lexicon: Lexicon, plain: bool) -> TermCounts:
    """`tokens` has each article's title and then its body.

    Counts are `plain`, or else favour titles, openings and numbers and are then damped.
    """
    bounds, uses, spelled_words, passage_bounds, passages = _count(
        tokens.bounds,
        tokens.word,
        tokens.start,
        np.frombuffer(tokens.utf8, np.uint8),
        lexicon.words,
        lexicon.terms,
        lexicon.capitals_mark_names,
        plain,
    )
    vocabulary, spellings = _vocabulary(
        spelled_words,
        lexicon.words,
        lexicon.terms,
        np.frombuffer(lexicon.spellings, np.uint8),
        lexicon.spelling_bounds,
    )
    return TermCounts(bounds, uses, vocabulary, spellings.tobytes(), passage_bounds, passages)


@kernel
def _vocabulary(
    chosen: Array, words: Array, terms: Array, lines: Array, bounds: Array
) -> tuple[Array, Array]:
    vocabulary, end = np.empty(len(chosen), SPELLED), 0
    for index, word in enumerate(chosen):
        end += bounds[word + 1] - bounds[word]
        entry, term = vocabulary[index], terms[words[word]["term"]]
        entry["key"], entry["prior"], entry["spelling_end"] = term["key"], term["prior"], end
    spellings, end = np.empty(end, np.uint8), 0
    for word in chosen:
        for at in range(bounds[word], bounds[word + 1]):
            spellings[end] = lines[at]
            end += 1
    return vocabulary, spellings


@inlined
def _next_passage(
    token_words: Array, starts: Array, utf8: Array, words: Array, first: int, limit: int, is_title: bool
) -> tuple[int, bool]:
    """Where the passage that starts at `first` ends, and whether it has a term in lower case."""
    terms, has_lower_case = 0, False
    for token in range(first, limit):
        word = words[token_words[token]]
        shape = word["shape"]
        terms += word["term"] != NO_TERM
        has_lower_case |= (shape == LOWER_CASE) & (word["term"] != NO_TERM)
        if shape >= DASH and terms:
            if is_title:
                ends = shape == DASH and utf8[starts[token] - 1] == ord(" ")
            else:
                ends = shape == NEW_LINE or (shape == FULL_STOP and terms >= _MIN_SENTENCE_TERMS)
            if ends:
                return token + 1, has_lower_case
    return limit, has_lower_case


@inlined
def _damp(tallies: Array, uses: Array) -> None:
    title_squares = body_squares = 0.0
    confirmed = title_terms = 0
    for tally in tallies:
        title_terms += tally["in_title"] > 0
        confirmed += tally["in_title"] > 0 and tally["in_body"] > 0
    for at, tally in enumerate(tallies):
        count = np.log1p(min(1.0, tally["in_title"]) * _TITLE_WEIGHT + tally["in_body"])
        uses[at]["count"] = count * _USE_UNIT + 0.5
        if tally["in_title"]:
            title_squares += count * count
        else:
            body_squares += count * count
    if not confirmed and title_terms >= 3 and 0 < len(tallies) - title_terms <= _NOTICE_TERMS:
        for use in uses[title_terms : len(tallies)]:
            use["count"] *= min(1.0, _NOTICE_SHARE * np.sqrt(title_squares / body_squares))


@inlined
def _kind(shape: int, prior: float, is_named: bool) -> int:
    """`shape` is in lower case if any use of the term was."""
    if shape != CAPITALISED:
        return NUMBER if shape == DIGITS else PLAIN_WORD
    return NAME if is_named else LIKELY_NAME if prior < _LIKELY_NAME_PRIOR else PLAIN_WORD


@kernel
def _count(
    text_bounds: Array,
    token_words: Array,
    starts: Array,
    utf8: Array,
    words: Array,
    terms: Array,
    capitals_mark_names: bool,
    plain: bool,
) -> tuple[Array, Array, Array, Array, Array]:
    articles = len(text_bounds) // 2
    bounds, passage_bounds = np.zeros(articles + 1, np.int64), np.zeros(articles + 1, np.int64)
    uses, spelled_words = np.empty(len(token_words), USE), np.empty(len(token_words), np.int32)
    passages = np.zeros(articles * _PASSAGES, np.uint32)
    place_of_term, spelled_as = np.zeros(len(terms), np.int16), np.zeros(len(words), np.int32)
    tallies = np.empty(MAX_DISTINCT_TERMS, _TALLY)
    spelled_count = 0
    for article in range(articles):
        first, body, end = text_bounds[2 * article : 2 * article + 3]
        distinct = body_terms = 0
        passage = -1
        while first < end and (plain or body_terms < _BODY_TERMS):
            is_title = first < body
            last, has_lower_case = _next_passage(
                token_words, starts, utf8, words, first, body if is_title else end, is_title
            )
            if is_title:
                passage = min(passage + 1, _TITLE_PASSAGES - 1)
            else:
                passage = min(max(passage + 1, _TITLE_PASSAGES), _PASSAGES - 1)
            digest = np.uint64(passages[passage_bounds[article] + passage])
            for token in range(first, last):
                word = token_words[token]
                term, shape = words[word]["term"], words[word]["shape"]
                if term == NO_TERM:
                    continue
                if not place_of_term[term]:
                    if distinct == MAX_DISTINCT_TERMS:
                        continue
                    new = tallies[distinct]
                    new["in_title"] = new["in_body"] = new["passages"] = new["named"] = 0
                    new["word"] = word
                    distinct += 1
                    place_of_term[term] = distinct
                tally = tallies[place_of_term[term] - 1]
                if shape == LOWER_CASE and words[tally["word"]]["shape"] == CAPITALISED:
                    tally["word"] = word
                if shape == CAPITALISED and has_lower_case and token > first:
                    tally["named"] |= words[token_words[token - 1]]["shape"] < MARK
                tally["passages"] |= 1 << passage
                digest = (digest ^ np.uint64(terms[term]["key"])) * np.uint64(0x9E3779B97F4A7C15)
                if plain or is_title:
                    tally["in_title"] += 1
                else:
                    tally["in_body"] += (_NUMBER_WEIGHT if shape == DIGITS else 1) / (
                        1 + body_terms / _HALF_WEIGHT_TERMS
                    )
                    body_terms += 1
            passages[passage_bounds[article] + passage] = 0 if plain else digest >> np.uint64(32)
            first = last

        own = uses[bounds[article] :]
        for at, tally in enumerate(tallies[:distinct]):
            word = tally["word"]
            term = words[word]["term"]
            place_of_term[term] = 0
            if not spelled_as[word]:
                spelled_words[spelled_count] = word
                spelled_count += 1
                spelled_as[word] = spelled_count
            use = own[at]
            use["spelled"], use["count"], use["passages"] = (
                spelled_as[word] - 1,
                tally["in_title"],
                tally["passages"],
            )
            is_named = capitals_mark_names and tally["named"] != 0
            use["kind"] = PLAIN_WORD if plain else _kind(words[word]["shape"], terms[term]["prior"], is_named)
        if not plain:
            _damp(tallies[:distinct], own)
        bounds[article + 1] = bounds[article] + distinct
        passage_bounds[article + 1] = passage_bounds[article] + (0 if plain else passage + 1)
    return (
        bounds,
        uses[: bounds[-1]],
        spelled_words[:spelled_count],
        passage_bounds,
        passages[: passage_bounds[-1]],
    )
