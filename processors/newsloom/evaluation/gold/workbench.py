"""The annotation page's server side: what the page shows, and the requests that it makes."""

import threading
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
import stopwordsiso
import xxhash
from msgspec import Meta, Struct

from newsloom.compiled import Array
from newsloom.errors import NewsloomError
from newsloom.evaluation.corpus import Level, headline
from newsloom.evaluation.gold.annotation import Action, Annotation
from newsloom.evaluation.gold.search import Search
from newsloom.evaluation.gold.similarity import Similarity
from newsloom.evaluation.vectors import article_words
from newsloom.web import Request, Response, Route, json_response, static_file

Position = Annotated[int, Meta(ge=0)]

_SHARED_WORDS = 12
_SHOWN_CHARACTERS = 20_000


class Place(Struct, kw_only=True, forbid_unknown_fields=True):
    """Where the annotator is, and which list is open."""

    article: Position
    level: Level = "events"
    threshold: Annotated[float, Meta(ge=0, le=1)] = 0
    query: Annotated[str, Meta(max_length=200)] = ""
    members_only: bool = False
    limit: Annotated[int, Meta(ge=1)] = 40


class Command(Struct, kw_only=True, forbid_unknown_fields=True):
    """`corpus` is the fingerprint that the page started with: positions mean nothing in another corpus."""

    corpus: str
    place: Place
    action: Action | Literal["show", "undo", "redo", "next"] = "show"
    other: Position | None = None


class Workbench:
    def __init__(self, annotation: Annotation, threshold: float = 0) -> None:
        self._annotation = annotation
        self._articles = annotation.corpus.articles
        self._threshold = threshold
        self._fingerprint = xxhash.xxh3_64_hexdigest("\n".join(annotation.keys).encode())
        words = article_words(self._articles)
        self._similarity = Similarity(words)
        self._matches = lru_cache(4)(Search(words).matches)
        self._scores = lru_cache(16)(lambda articles: self._similarity.to(articles).harmonic_mean())
        self._lock = threading.Lock()

    def routes(self) -> dict[str, Route]:
        package = "newsloom.evaluation.gold"
        return {
            "GET /": static_file(package, "annotate.html"),
            **{
                f"GET /{name}": static_file(package, name)
                for name in ("annotate.css", "annotate.js", "draw.js")
            },
            "GET /api/start": self._start,
            "GET /api/pair": self._pair,
            "POST /api/command": self._command,
        }

    def _start(self, request: Request) -> Response:
        """Resumes where the last decision was made."""
        with self._lock:
            place = Place(article=0, threshold=self._threshold)
            if latest := self._annotation.decisions.latest():
                place.level, place.article = latest.level, self._annotation.positions.get(latest.article, 0)
            self._advance(place, place.article)
        return json_response(
            {"corpus": self._fingerprint, "name": self._annotation.corpus.name, "place": place}
        )

    def _pair(self, request: Request) -> Response:
        article, other = (
            self._checked(msgspec.convert(request.query.get(name), Position, strict=False))
            for name in ("article", "other")
        )
        stop_words = stopwordsiso.stopwords(self._articles[article].language)
        words = self._similarity.shared_words(article, other)
        shared = [word for word in words if len(word) > 1 and word not in stop_words][:_SHARED_WORDS]
        return json_response({"shared": shared, "text": self._text(other)})

    def _command(self, request: Request) -> Response:
        command = msgspec.json.decode(request.body, type=Command)
        if command.corpus != self._fingerprint:
            raise NewsloomError("the server now has another corpus; reload this page")
        place = command.place
        self._checked(place.article)
        other = place.article if command.other is None else self._checked(command.other)
        with self._lock:
            notice = self._carry_out(command, other)
            return json_response({"notice": notice, "place": place, **self._screen(place)})

    def _carry_out(self, command: Command, other: int) -> str:
        """Also moves `command.place` to where the annotator goes next."""
        annotation, place, action = self._annotation, command.place, command.action
        if action == "show":
            return ""
        if action == "next":
            return self._advance(place, place.article + 1)
        if action == "undo" or action == "redo":
            decision = annotation.decisions.undo() if action == "undo" else annotation.decisions.redo()
            if decision is None:
                return f"Nothing to {action}"
            self._go(place, annotation.positions.get(decision.article, place.article), decision.level)
            return f"{action.capitalize()}ne: {decision.description.lower()}"
        notice = annotation.act(action, place.level, place.article, other)
        if action in ("review", "review-all"):
            return self._advance(place, place.article + 1) or notice
        return notice

    def _advance(self, place: Place, start: int) -> str:
        article = self._annotation.next_to_review(place.level, start)
        if article is None:
            then = "Press 2 to group the events into topics" if place.level == "events" else "Ready to export"
            return f"Everything is reviewed. {then}."
        self._go(place, article, place.level)
        return ""

    def _go(self, place: Place, article: int, level: Level) -> None:
        if (article, level) != (place.article, place.level):
            place.article, place.level, place.query, place.members_only = article, level, "", False

    def _screen(self, place: Place) -> dict[str, Any]:
        annotation = self._annotation
        event = annotation.group("events", place.article)
        groups = {"events": set(event), "topics": set(annotation.group("topics", place.article))}
        scores = self._scores((place.article,) if place.level == "events" else tuple(event))
        listed = list(islice(self._listed(place, scores, groups), min(place.limit, len(scores)) + 1))
        rows = [
            self._row(other, place.level)
            | {"score": float(scores[other]), "same": [level for level in groups if other in groups[level]]}
            for other in listed[: place.limit]
        ]
        return {
            "current": self._row(place.article, place.level) | {"text": self._text(place.article)},
            "rows": rows,
            "more": len(listed) > place.limit,
            "total": len(self._articles),
            "reviewed": annotation.reviewed_count(place.level),
        }

    def _listed(self, place: Place, scores: Array, groups: dict[str, set[int]]) -> Iterator[int]:
        """Most similar first. At the level of topics, each other event's best article stands for it."""
        if place.query.strip():
            wanted = self._matches(place.query)
        elif place.members_only:
            wanted = np.isin(np.arange(len(scores)), list(groups[place.level]))
        else:
            wanted = (scores >= place.threshold) & (scores > 0)
        candidates = np.flatnonzero(wanted)
        seen = {place.article} if place.level == "events" else set(groups["events"])
        for other in candidates[np.argsort(-scores[candidates], kind="stable")].tolist():
            if other not in seen:
                yield other
                if place.level == "topics":
                    seen.update(self._annotation.group("events", other))

    def _row(self, position: int, level: Level) -> dict[str, Any]:
        article, annotation = self._articles[position], self._annotation
        return {
            "article": position,
            "headline": headline(article),
            "source": article.source,
            "day": None if article.date_assumed else article.published_at.date(),
            "event_articles": len(annotation.group("events", position)),
            "topic_events": annotation.topic_size(position),
            "reviewed": annotation.is_reviewed(level, position),
        }

    def _text(self, position: int) -> str:
        text = self._articles[position].text
        return text if len(text) <= _SHOWN_CHARACTERS else f"{text[:_SHOWN_CHARACTERS]} […]"

    def _checked(self, position: int) -> int:
        if position >= len(self._articles):
            raise NewsloomError(f"the corpus has only {len(self._articles):,} articles")
        return position
