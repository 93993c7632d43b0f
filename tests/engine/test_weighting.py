"""The stream's counts of terms and passages, past the point where they age."""

import random

import numpy as np

from newsloom.clustering.items import pack
from newsloom.engine.rarity import AGEING_ARTICLES
from newsloom.engine.rows import RowWriter, StoredRows
from newsloom.engine.weighting import Weigher
from newsloom.settings.method import Method
from tests.engine.harness import WORDS, article, extractor_for, words


def weigh(weigher, features, rows):
    return pack(weigher.weigh(features, rows, rows + 1, rows >= 0, rows < 0)[0])


def test_ageing_forgets_and_neither_batches_nor_reloads_change_a_vector():
    rng, count = random.Random(1), AGEING_ARTICLES + 600
    sentences = [words(rng.sample(range(len(WORDS)), 4)) for _ in range(count)]
    articles = [
        article("a", [], title=sentences[n], text=f"{rng.choice(sentences)}. {sentences[n % 7]}.")
        for n in range(count)
    ]
    features = extractor_for(Method()).extract(articles).features["en"]
    expected = weigh(Weigher(Method()), features, np.arange(count))

    rows, found, sizes = {}, [], []
    for batch in np.array_split(np.arange(count), 11):
        weigher = Weigher(Method())
        weigher.load(StoredRows((key, value) for key, value in rows.items() if value)[1])
        found += weigh(weigher, features, batch)
        weigher.save(RowWriter(rows, 1))
        sizes.append(weigher._passages.totals[1])
    assert found == expected
    assert sizes[-1] < sizes[-2]
