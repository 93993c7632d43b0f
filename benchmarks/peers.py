"""What a capable user would write instead of newsloom. `speed.py` runs these side by side with it.

    python -m benchmarks.peers single-pass|textclust ARTICLES.jsonl ASSIGNMENTS.jsonl

Neither reads dates from the text, keeps state or emits messages. The input must be in time order.
"""

import argparse
import json
import os
from datetime import datetime

import numpy as np

TERMS, BATCH, WINDOW_SECONDS, THRESHOLD = 64, 1000, 14 * 86_400, 0.35


def heaviest_terms(matrix):
    for start, end in zip(matrix.indptr[:-1].tolist(), matrix.indptr[1:].tolist(), strict=True):
        if end - start > TERMS:
            row = matrix.data[start:end]
            row[np.argpartition(row, -TERMS)[:-TERMS]] = 0
    matrix.eliminate_zeros()
    return matrix


def single_pass(texts, times):
    """Each article joins its nearest earlier one in the window, if that is near enough."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.preprocessing import normalize
    from sparse_dot_topn import sp_matmul_topn

    vectoriser = TfidfVectorizer(stop_words="english", sublinear_tf=True, dtype=np.float32)
    vectors = normalize(heaviest_terms(vectoriser.fit_transform(texts)), copy=False)
    events, window = list(range(len(times))), []
    for first in range(0, len(times), BATCH):
        batch = vectors[first : first + BATCH]
        # Each batch is transposed once and searched as it is, which beats restacking the window.
        window = [part for part in window if times[part[0] + BATCH - 1] >= times[first] - WINDOW_SECONDS]
        window.append((first, batch.T.tocsr()))
        best, nearest = np.zeros(batch.shape[0], np.float32), np.arange(first, first + batch.shape[0])
        for offset, transposed in window:
            # Within the batch and at the window's edge, the best few may be later or too old.
            is_inside = offset < first and times[offset] >= times[first + batch.shape[0] - 1] - WINDOW_SECONDS
            pairs = sp_matmul_topn(
                batch, transposed, top_n=1 if is_inside else 10, threshold=THRESHOLD, n_threads=os.cpu_count()
            ).tocoo()
            ours, theirs = pairs.row + first, pairs.col + offset
            usable = (theirs < ours) & (times[ours] - times[theirs] <= WINDOW_SECONDS)
            order = np.flatnonzero(usable & (pairs.data > best[pairs.row]))
            order = order[np.argsort(pairs.data[order])]
            best[pairs.row[order]], nearest[pairs.row[order]] = pairs.data[order], theirs[order]
        for article, neighbour in enumerate(nearest.tolist(), first):
            events[article] = events[neighbour]
    return events


def textclust(texts, times):
    from river.cluster import TextClust
    from river.feature_extraction import BagOfWords
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    words, model = BagOfWords(stop_words=set(ENGLISH_STOP_WORDS)), TextClust(real_time_fading=False)
    # It tells an article's cluster only through a second search, so it is timed on learning alone.
    for text in texts:
        model.learn_one(words.transform_one(text))
    return [None] * len(texts)


def main():
    peers = {"single-pass": single_pass, "textclust": textclust}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=peers)
    parser.add_argument("articles")
    parser.add_argument("assignments")
    arguments = parser.parse_args()
    ids, texts, times = [], [], []
    with open(arguments.articles, "rb") as lines:
        for article in map(json.loads, lines):
            ids.append(article["id"])
            texts.append(f"{article['title']}\n{article['text']}")
            times.append(datetime.fromisoformat(article["published_at"]).timestamp())
    events = peers[arguments.peer](texts, np.array(times))
    with open(arguments.assignments, "w") as output:
        for article_id, event in zip(ids, events, strict=True):
            print(json.dumps({"article_id": article_id, "event_id": event}), file=output)


if __name__ == "__main__":
    main()
