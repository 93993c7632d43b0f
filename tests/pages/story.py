"""Builds messages by hand, for cases that the engine would take many articles to reach."""

from collections import Counter
from datetime import UTC, datetime, timedelta

from newsloom import messages as m

START = datetime(2024, 3, 4, 9, 30, tzinfo=UTC)


def article(id, title=None, *, hours=0.0, near=None, score=0.5, **fields):
    defaults = {"url": f"https://paper.example/{id}", "source": f"Source {id}", "reprint_of": None}
    return m.ArticleRef(
        id=id,
        title=title or f"Headline {id}",
        published_at=START + timedelta(hours=hours),
        nearest=near and m.Neighbour(near, score, ["harbour", "crane"]),
        metadata=None,
        **defaults | fields,
    )


class Story:
    """Each method appends one step's messages to `messages`, and returns them."""

    def __init__(self):
        self.messages = []
        self.events = {}
        self._revisions = Counter()

    def add(self, event_id, *articles):
        is_new = event_id not in self.events
        self.events.setdefault(event_id, {}).update({a.id: a for a in articles})
        if is_new:
            return self._say(m.EventCreated, event_id, added=list(articles))
        return self._say(m.EventUpdated, event_id, added=list(articles), revised=[], removed=[])

    def revise(self, event_id, revised):
        self.events[event_id][revised.id] = revised
        return self._say(m.EventUpdated, event_id, added=[], revised=[revised], removed=[])

    def remove(self, event_id, article_id):
        del self.events[event_id][article_id]
        said = self._say(m.EventUpdated, event_id, added=[], revised=[], removed=[article_id])
        return said if self.events[event_id] else said + self.close(event_id)

    def merge(self, event_id, *merged_ids):
        for merged_id in merged_ids:
            self.events[event_id] |= self.events.pop(merged_id)
        return self._say(m.EventMerged, event_id, merged_ids=list(merged_ids))

    def split(self, event_id, parent_id, *article_ids):
        self.events[event_id] = {id: self.events[parent_id].pop(id) for id in article_ids}
        added = list(self.events[event_id].values())
        return self._say(m.EventSplit, event_id, split_from=parent_id, added=added) + self.add(parent_id)

    def close(self, event_id):
        return self._say(m.EventClosed, event_id)

    def retract_from_closed(self, event_id, article_id):
        del self.events[event_id][article_id]
        self.messages.append(
            m.ArticleRetracted(
                retraction_id=f"r-{article_id}",
                article_id=article_id,
                event_id=event_id,
                language="en",
                stream=None,
            )
        )
        return self.messages[-1:]

    def topic(self, topic_id, *event_ids):
        articles = [a for event_id in event_ids for a in self.events[event_id].values()]
        self.messages.append(
            m.TopicCreated(
                topic_id=topic_id,
                event_count=len(event_ids),
                terms=[m.WeightedTerm("harbour", 0.8), m.WeightedTerm("crane", 0.6)],
                added=[m.EventRef(event_id, "") for event_id in event_ids],
                **self._summary(topic_id, articles),
            )
        )
        return self.messages[-1:]

    def write(self, path):
        path.write_bytes(b"".join(m.encode_message(message) + b"\n" for message in self.messages))
        return path

    def _say(self, kind, event_id, **fields):
        summary = self._summary(event_id, list(self.events[event_id].values()))
        self.messages.append(kind(event_id=event_id, **summary, **fields))
        return self.messages[-1:]

    def _summary(self, cluster_id, articles):
        self._revisions[cluster_id] += 1
        times = [a.published_at for a in articles]
        lead = articles[0] if articles else None
        return {
            "revision": self._revisions[cluster_id],
            "language": "es" if cluster_id.startswith("es") else "en",
            "stream": None,
            "headline": lead and m.Headline(lead.id, lead.title, lead.url, lead.source),
            "article_count": len(articles),
            "reprint_count": sum(a.reprint_of is not None for a in articles),
            "source_count": len({a.source for a in articles}),
            "first_published_at": min(times, default=None),
            "last_published_at": max(times, default=None),
            "occurred": lead and m.Period(lead.published_at.date(), lead.published_at.date()),
            "keywords": lead.title.split()[:2] if lead else [],
        }


def harbour_story():
    """A topic of two events, one of them merged, and two events without a topic."""
    story = Story()
    story.add("e1", article("a1", "Crane collapses at Port Selwyn"))
    story.add("e1", article("a2", "Two hurt as harbour crane falls", hours=1, near="a1", score=0.62))
    story.add("e1", article("a3", "Crane collapses at Port Selwyn | Wire", hours=2, reprint_of="a1"))
    story.add("e2", article("b1", "Inquiry opens into crane collapse", hours=48))
    story.add("e3", article("b2", "Inspectors seize maintenance logs", hours=50))
    story.topic("t1", "e1", "e3")
    story.merge("e2", "e3")
    story.add("e4", article("c1", "Soil survey finds turmoil in Đakovo", hours=5))
    story.add("es5", article("d1", "Récord de visitas en el museo", hours=6))
    return story
