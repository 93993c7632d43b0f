"""Clusters the same articles again and again under different settings, repeating as little as it can."""

from collections.abc import Sequence
from functools import cached_property

from msgspec.structs import asdict

from newsloom.articles import batches
from newsloom.assignments import Ledger
from newsloom.engine.engine import Engine
from newsloom.engine.envelope import Envelope
from newsloom.engine.steps import Tick
from newsloom.errors import NewsloomError
from newsloom.evaluation.baselines import Baseline, Baselines
from newsloom.evaluation.corpus import Corpus, Level
from newsloom.evaluation.feeding import Clustering, clustering, with_unique_ids
from newsloom.evaluation.scores import DEFAULT_P_TOPIC, Scores, mean_scores, score
from newsloom.evaluation.sweeps import Approach, key
from newsloom.extraction import Extractor
from newsloom.settings import Settings
from newsloom.settings.method import Method

_AFTER_EXTRACTION = ("events", "topics", "max_terms", "reprint_threshold")


class Bench:
    """One corpus, with its envelopes and its baselines' distances."""

    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self._articles = with_unique_ids(corpus.articles)
        self._envelopes: dict[str, list[Envelope]] = {}

    def cluster(self, approach: Approach) -> Clustering:
        """A baseline has one level, which stands for both events and topics."""
        if isinstance(approach, Baseline):
            clusters = self._baselines.cluster(approach).tolist()
            return {"events": clusters, "topics": clusters}
        return self._run_engine(approach)

    def score(self, approach: Approach, level: Level, p_topic: float = DEFAULT_P_TOPIC) -> Scores:
        return score(*self.corpus.beside_labels(level, self.cluster(approach)[level]), p_topic=p_topic)

    @cached_property
    def _baselines(self) -> Baselines:
        return Baselines(self._articles)

    def _run_engine(self, settings: Settings) -> Clustering:
        engine, ledger = Engine(settings.method, settings.retention, narrate=False), Ledger()
        inputs: list[Envelope | Tick] = [*self._extracted(settings.method), Tick(end_of_input=True)]
        for step_input in inputs:
            step = engine.step(step_input)
            for refused in step.refused:
                raise NewsloomError(f"{refused.origin}: {refused.message}")
            ledger.record(step)
        found = {assignment.article_id: assignment for assignment in ledger.assignments(engine)}
        assignments = [found[article.id] for article in self._articles]
        return clustering([each.event_id for each in assignments], [each.topic_id for each in assignments])

    def _extracted(self, method: Method) -> list[Envelope]:
        bearing = repr([item for item in asdict(method).items() if item[0] not in _AFTER_EXTRACTION])
        if bearing not in self._envelopes:
            self._envelopes[bearing] = list(map(Extractor(method).extract, batches(self._articles)))
        return self._envelopes[bearing]


class Benches:
    """Several corpora, scored by their mean at one level. No approach is run twice."""

    def __init__(self, corpora: Sequence[Corpus], level: Level, p_topic: float = DEFAULT_P_TOPIC) -> None:
        self.level = level
        self.articles = sum(len(corpus.labelled(level)) for corpus in corpora)
        self._benches = [Bench(corpus) for corpus in corpora]
        self._p_topic = p_topic
        self._scores: dict[str, list[Scores]] = {}

    def each(self, approach: Approach) -> list[Scores]:
        if (name := key(approach)) not in self._scores:
            self._scores[name] = [bench.score(approach, self.level, self._p_topic) for bench in self._benches]
        return self._scores[name]

    def score(self, approach: Approach) -> Scores:
        return mean_scores(self.each(approach))
