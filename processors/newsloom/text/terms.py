"""Counts the terms of a batch of articles."""

from typing import NamedTuple

import numpy as np

from newsloom.compiled import Array, kernel
from newsloom.text.lexicon import NO_TERM, Lexicon
from newsloom.text.tokens import Tokens

# Keeps the features of any one article small enough for a Kafka record.
MAX_DISTINCT_TERMS = 4096
_TITLE_WEIGHT, _CAPITAL_WEIGHT, _HALF_WEIGHT_WORDS = 3.0, 1.5, 150.0
_USE_UNIT = 4096

# A term as some article of the batch spells it. Its spelling ends at `spelling_end`, with a newline.
SPELLED = np.dtype([("key", "<u4"), ("prior", "<f4"), ("spelling_end", "<u4")])
USE = np.dtype([("spelled", "<u4"), ("count", "<u4")])


class TermCounts(NamedTuple):
    """Article `i` has `uses[bounds[i] : bounds[i + 1]]`, one for each term, in order of appearance."""

    bounds: Array
    uses: Array
    vocabulary: Array
    spellings: bytes


def count_terms(tokens: Tokens, words: list[str], lexicon: Lexicon, plain: bool) -> TermCounts:
    """`tokens` has each article's title and then its body.

    Counts are `plain`, or else favour titles, openings and names and are then damped.
    """
    bounds, uses, spelled_words = _count(tokens.bounds, tokens.word, lexicon.words, len(lexicon.terms), plain)
    spellings = "\n".join([*map(words.__getitem__, spelled_words.tolist()), ""]).encode()
    terms = lexicon.terms[lexicon.words["term"][spelled_words]]
    vocabulary = np.empty(len(terms), SPELLED)
    vocabulary["key"], vocabulary["prior"] = terms["key"], terms["prior"]
    vocabulary["spelling_end"] = np.flatnonzero(np.frombuffer(spellings, np.uint8) == ord("\n")) + 1
    return TermCounts(bounds, uses, vocabulary, spellings)


@kernel
def _count(
    text_bounds: Array, token_words: Array, words: Array, term_total: int, plain: bool
) -> tuple[Array, Array, Array]:
    bounds = np.zeros(len(text_bounds) // 2 + 1, np.int64)
    uses, spelled_words = np.empty(len(token_words), USE), np.empty(len(token_words), np.int32)
    place_of_term, spelled_as = np.zeros(term_total, np.int16), np.zeros(len(words), np.int32)
    counts, spellings = np.empty(MAX_DISTINCT_TERMS + 1), np.empty(MAX_DISTINCT_TERMS + 1, np.int32)
    spelled_count = 0
    for article in range(len(bounds) - 1):
        title, body, end = (
            text_bounds[2 * article],
            text_bounds[2 * article + 1],
            text_bounds[2 * article + 2],
        )
        distinct = body_words = 0
        for token in range(title, end):
            word = token_words[token]
            term, capitalised = words[word]["term"], words[word]["capitalised"]
            if term == NO_TERM:
                continue
            place = place_of_term[term]
            if not place:
                if distinct == MAX_DISTINCT_TERMS:
                    continue
                distinct += 1
                place = place_of_term[term] = distinct
                counts[place], spellings[place] = 0, word
            elif not capitalised and words[spellings[place]]["capitalised"]:
                spellings[place] = word
            if plain:
                counts[place] += 1
            elif token < body:
                counts[place] += _TITLE_WEIGHT
            else:
                counts[place] += (_CAPITAL_WEIGHT if capitalised else 1) / (
                    1 + body_words / _HALF_WEIGHT_WORDS
                )
                body_words += 1

        for place in range(1, distinct + 1):
            word = spellings[place]
            place_of_term[words[word]["term"]] = 0
            if not spelled_as[word]:
                spelled_words[spelled_count] = word
                spelled_count += 1
                spelled_as[word] = spelled_count
            use = uses[bounds[article] + place - 1]
            use["spelled"] = spelled_as[word] - 1
            use["count"] = counts[place] if plain else np.log1p(counts[place]) * _USE_UNIT + 0.5
        bounds[article + 1] = bounds[article] + distinct
    return bounds, uses[: bounds[-1]], spelled_words[:spelled_count]
