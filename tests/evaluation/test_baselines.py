import math
from collections import Counter
from itertools import combinations

import numpy as np
import pytest

from newsloom.errors import NewsloomError
from newsloom.evaluation import baselines
from newsloom.evaluation.baselines import Baseline, Baselines
from newsloom.evaluation.scores import numbered
from newsloom.evaluation.studies import BASELINES
from newsloom.evaluation.vectors import tf_idf, words_of
from tests.evaluation.corpora import article, corpus_of, noisy_news

LINKS = {"single-link": np.max, "average-link": np.mean, "complete-link": np.min}


def unit_vectors(articles):
    counts = [Counter(f"{each.title} {each.text}".split()) for each in articles]
    spread = Counter(word for count in counts for word in count)
    rows = np.array([[c[w] * math.log((len(counts) + 1) / df) for w, df in spread.items()] for c in counts])
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def as_grouping(clusters):
    return numbered(
        [number for _, number in sorted((a, n) for n, c in enumerate(clusters) for a in c)]
    ).tolist()


def slow_agglomeration(cosines, link, threshold):
    clusters = [[each] for each in range(len(cosines))]
    while len(clusters) > 1:
        similarity, a, b = max((link(cosines[np.ix_(a, b)]), a, b) for a, b in combinations(clusters, 2))
        if similarity < threshold:
            break
        clusters = [each for each in clusters if each not in (a, b)] + [a + b]
    return as_grouping(clusters)


def slow_single_pass(vectors, threshold):
    clusters = []
    for position, vector in enumerate(vectors):
        centroids = [vectors[members].mean(axis=0) for members in clusters]
        cosines = [vector @ centroid / np.linalg.norm(centroid) for centroid in centroids]
        if max(cosines, default=0) >= threshold:
            clusters[np.argmax(cosines)].append(position)
        else:
            clusters.append([position])
    return as_grouping(clusters)


def test_tf_idf_by_hand():
    words = words_of(["Ferry, ferry: reef!", "FERRY", "..."])
    bounds, terms, weights = tf_idf(words)
    assert (words.vocabulary, bounds.tolist(), terms.tolist()) == (["ferry", "reef"], [0, 2, 3, 3], [0, 1, 0])
    assert weights == pytest.approx([2 * math.log(2), math.log(4), math.log(2)])


@pytest.mark.parametrize("threshold", [0.07, 0.15, 0.4])
@pytest.mark.parametrize("name", BASELINES)
def test_each_baseline_equals_its_textbook_form(tmp_path, monkeypatch, name, threshold):
    monkeypatch.setattr(baselines, "_BLOCK", 7)
    articles = corpus_of(tmp_path, noisy_news(9)).articles
    vectors = unit_vectors(articles)
    if name == "single-pass":
        expected = slow_single_pass(vectors, threshold)
    else:
        expected = slow_agglomeration(vectors @ vectors.T, LINKS[name], threshold)
    assert (
        numbered(Baselines(articles).cluster(Baseline(name=name, threshold=threshold))).tolist() == expected
    )


@pytest.mark.parametrize("name", BASELINES)
def test_a_window_parts_copies_that_are_too_far_apart(tmp_path, name):
    days = ["2024-05-01", "2024-05-03", "2024-05-09"]
    copies = Baselines(corpus_of(tmp_path, [article(day, published_at=day) for day in days]).articles)
    assert numbered(copies.cluster(Baseline(name=name, window_days=2))).tolist() == [0, 0, 1]
    assert numbered(copies.cluster(Baseline(name=name, threshold=1))).tolist() == [0, 0, 0]


@pytest.mark.parametrize("titles", [["Ferry"], ["?!", "..."]])
@pytest.mark.parametrize("name", BASELINES)
def test_one_article_or_articles_without_words(tmp_path, name, titles):
    articles = corpus_of(tmp_path, [article(title, title) for title in titles]).articles
    assert len(set(Baselines(articles).cluster(Baseline(name=name)))) == len(titles)


def test_too_many_articles_are_refused_at_once():
    with pytest.raises(NewsloomError, match="at most 25,000 articles"):
        Baselines([None] * 25_001)
