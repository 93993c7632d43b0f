import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cosine, jensenshannon
from scipy.stats import hmean

from newsloom.evaluation.gold.search import Search
from newsloom.evaluation.gold.similarity import Similarity
from newsloom.evaluation.vectors import tf_idf, words_of

TEXTS = [
    "Ferry Marigold runs aground",
    "Aground: the marigold ferryman",
    "Ines Đurić beats Šimić at COVID-19 charity match",
    "東京都で地震",
    "...",
]


def test_the_four_measures_by_hand():
    # Every word is in two texts, so the first two are (½, ½, 0) and (½, 0, ½).
    measures = Similarity(words_of(["a b", "a c", "b c"])).to([0])
    assert [measure[1] for measure in measures] == pytest.approx([1 / 2, 1 / 3, 1 / 2, 1 / 2])
    assert measures.harmonic_mean() == pytest.approx([1, 4 / 9, 4 / 9])


@given(
    st.lists(st.lists(st.sampled_from("abcdefg"), min_size=1, max_size=9), min_size=2, max_size=6),
    st.booleans(),
)
def test_the_measures_equal_their_definitions(texts, from_two):
    words = words_of([" ".join(text) for text in texts])
    vectors = tf_idf(words)
    dense = np.zeros((len(texts), len(words.vocabulary)))
    dense[vectors.rows(), vectors.term] = vectors.weight
    dense /= dense.sum(axis=1, keepdims=True)
    articles = [0, 1] if from_two else [0]
    p, measures = dense[articles].mean(axis=0), Similarity(words).to(articles)
    for other, q in enumerate(dense):
        least = np.minimum(p, q).sum()
        divergence = 0 if np.allclose(p, q) else jensenshannon(p, q, base=2) ** 2
        expected = [
            1 - cosine(p, q),
            least / np.maximum(p, q).sum(),
            2 * least / (p + q).sum(),
            1 - divergence,
        ]
        assert [measure[other] for measure in measures] == pytest.approx(expected, abs=1e-9)
        assert measures.harmonic_mean()[other] == pytest.approx(hmean(expected) if least else 0, abs=1e-8)


def test_an_article_without_words_is_like_nothing():
    similarity = Similarity(words_of(TEXTS))
    assert not similarity.to([4]).harmonic_mean().any()
    assert similarity.to([0]).harmonic_mean()[4] == 0


def test_shared_words_come_rarest_first():
    assert Similarity(words_of(["the reef x", "the reef y", "the z"])).shared_words(0, 1) == ["reef", "the"]


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("MARIGOLD aground", [0, 1]),
        ("ferry", [0, 1]),
        ('"ferry"', [0]),
        ('"marigold runs"', [0]),
        ("“runs aground”", [0]),
        ('"runs marigold"', []),
        ('"aground aground"', []),
        ("duric simic", [2]),
        ("Šimić", [2]),
        ("covid-19", [2]),
        ("地震", [3]),
        ("京都で", [3]),
        ("ferry chess", []),
        ("fer.*", [0, 1]),
    ],
)
def test_search(query, found):
    assert np.flatnonzero(Search(words_of(TEXTS)).matches(query)).tolist() == found
