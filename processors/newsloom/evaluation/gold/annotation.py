"""What an annotator can do to a corpus's labels. Articles are named by their position in the corpus."""

from typing import Literal

from newsloom.errors import NewsloomError
from newsloom.evaluation.corpus import Corpus, Level, identity
from newsloom.evaluation.gold.decisions import Change, Decision, Decisions, Table

Action = Literal["join", "move", "leave", "review", "review-all"]

_REVIEWED: dict[Level, Table] = {"events": "events reviewed", "topics": "topics reviewed"}


class Annotation:
    """At the level of events the items are articles; at the level of topics, those articles' events.

    An article has no event, and an event no topic, until it has been joined to another or reviewed.
    Decisions about articles that the corpus no longer has are kept, and have no effect.
    """

    def __init__(self, corpus: Corpus, decisions: Decisions) -> None:
        self.corpus = corpus
        self.decisions = decisions
        self.keys = [identity(article) for article in corpus.articles]
        self.positions = {key: position for position, key in enumerate(self.keys)}
        self._events, self._topics = decisions.tables["events"], decisions.tables["topics"]
        if self._events and self.absent() == len(self._events):
            raise NewsloomError(f"the decisions in {decisions.path} are about other articles than these")

    def absent(self) -> int:
        """How many labelled articles the corpus does not have."""
        return len(self._events.keys() - self.positions.keys())

    def label(self, level: Level, article: int) -> str | None:
        event = self._events.get(self.keys[article])
        return event if level == "events" else self._topics.get(event or "")

    def group(self, level: Level, article: int) -> list[int]:
        """The articles of this one's event or topic, itself included."""
        events = self.decisions.members("topics", self.label("topics", article)) if level == "topics" else ()
        keys = {self.keys[article]}
        for event in {self.label("events", article), *events}:
            keys |= self.decisions.members("events", event)
        return sorted(self.positions[key] for key in keys if key in self.positions)

    def topic_size(self, article: int) -> int:
        """How many events the article's topic has."""
        return len(self.decisions.members("topics", self.label("topics", article))) or 1

    def is_reviewed(self, level: Level, article: int) -> bool:
        return self.keys[article] in self.decisions.tables[_REVIEWED[level]]

    def reviewed_count(self, level: Level) -> int:
        return len(self.decisions.tables[_REVIEWED[level]].keys() & self.positions.keys())

    def next_to_review(self, level: Level, start: int) -> int | None:
        """The first article from `start` on, going round, that has not been reviewed."""
        round_trip = (*range(start, len(self.keys)), *range(start))
        return next((article for article in round_trip if not self.is_reviewed(level, article)), None)

    def act(self, action: Action, level: Level, article: int, other: int) -> str:
        """Makes and saves one decision, and describes it.

        "join" merges `other`'s group into `article`'s, "move" brings only `other`'s item, and "leave"
        sets that item apart. "review" marks `article`'s item as done, and "review-all" its whole group.
        """
        group, item = ("event", "article") if level == "events" else ("topic", "event")
        changes: list[Change] = []
        if action == "leave":
            if self.group(level, other) != self._item_articles(level, other):
                changes = [(level, self._item(level, other, changes), self.decisions.unused_label(level))]
            description = f"Took an {item} out of its {group}"
        elif action in ("join", "move"):
            count = self._bring(level, article, other, changes, whole_group=action == "join")
            description = f"Added {f'an {item}' if count == 1 else f'a whole {group} of {count:,} {item}s'}"
        else:
            self._group_label(level, article, changes)
            whole = action == "review-all"
            articles = self.group(level, article) if whole else self._item_articles(level, article)
            changes += [(_REVIEWED[level], self.keys[each], "yes") for each in articles]
            description = f"Reviewed a whole {group}" if whole else f"Reviewed an {item}"
        is_saved = self.decisions.decide(Decision(description, self.keys[article], level, changes))
        return description if is_saved else "Nothing changed"

    def adopt_labels(self) -> None:
        """Takes the corpus's own labels as the first decision, to correct them. Later it does nothing."""
        if self.decisions.length:
            return
        changes: list[Change] = []
        topics: dict[str, str] = {}
        for key, event, topic in zip(self.keys, *self.corpus.labels.values(), strict=True):
            if event is None:
                continue
            event = event if isinstance(event, str) else f"alone {event}"
            changes.append(("events", key, event))
            if isinstance(topic, int):
                topics.setdefault(event, f"alone {topic}")
            elif topic is not None and topics.setdefault(event, topic) != topic:
                raise NewsloomError(f"event {event} is in two topics, {topics[event]} and {topic}; pick one")
        changes += [("topics", event, topic) for event, topic in topics.items()]
        self.decisions.decide(Decision("Adopted the corpus's labels", self.keys[0], "events", changes))

    def _bring(self, level: Level, article: int, other: int, changes: list[Change], whole_group: bool) -> int:
        """Returns how many items it moves."""
        if other in self.group(level, article):
            return 0
        old = self.label(level, other)
        label = self._group_label(level, article, changes)
        old_group = self.decisions.members(level, old)
        moved = old_group if whole_group and old else {self._item(level, other, changes)}
        changes += [(level, item, label) for item in sorted(moved)]
        if level == "events" and old in self._topics and moved == old_group:
            # The emptied event hands its topic on, unless the other has one.
            changes += [("topics", label, self._topics.get(label, self._topics[old])), ("topics", old, None)]
        return len(moved)

    def _item_articles(self, level: Level, article: int) -> list[int]:
        return [article] if level == "events" else self.group("events", article)

    def _item(self, level: Level, article: int, changes: list[Change]) -> str:
        return self.keys[article] if level == "events" else self._group_label("events", article, changes)

    def _group_label(self, level: Level, article: int, changes: list[Change]) -> str:
        """The label of the article's event or topic; if there is none yet, `changes` gets a new one."""
        label = self.label(level, article)
        if label is None:
            item = self._item(level, article, changes)
            label = self.decisions.unused_label(level, besides={value for _, _, value in changes})
            changes.append((level, item, label))
        return label
