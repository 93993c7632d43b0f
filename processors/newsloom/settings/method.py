"""Settings that decide what the engine computes, and the two profiles."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

Share = Annotated[float, Meta(ge=0, le=1)]
Threshold = Annotated[float, Meta(ge=0.001, le=1)]
Days = Annotated[float, Meta(gt=0, le=36500)]
Count = Annotated[int, Meta(ge=1)]


class Levels(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A stack of compact graphs: the one that makes events, or the one that makes topics."""

    thresholds: Annotated[tuple[Threshold, ...], Meta(min_length=1, max_length=5)]
    # "decay" is the cosine fading with time, "weighted" the paper's S¹, "window" its S².
    measure: Literal["decay", "weighted", "window"]
    horizon_days: Days
    decay_days: Days | None = None
    # The next three belong to "decay". A pair in which neither item has this many articles scores less.
    established_articles: Count = 1
    same_source_discount: Share = 0.0
    weigh_evidence: bool = False
    window_days: Annotated[float, Meta(ge=0)] = 5
    term_weight: Share = 0.7
    min_term_similarity: Share = 0.1
    min_time_similarity: Share = 0.0
    # How the items of these levels, where they stand for clusters, are made from their members.
    representative: Literal["sum", "mean"] = "sum"


class Method(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Stored state depends on all of these, so changing one means clustering afresh."""

    profile: Literal["news", "paper"] = "news"
    events: Levels = Levels(
        thresholds=(0.16, 0.35, 0.55),
        measure="decay",
        horizon_days=21,
        decay_days=1,
        same_source_discount=0.3,
        weigh_evidence=True,
    )
    topics: Levels = Levels(
        thresholds=(0.15, 0.11),
        measure="decay",
        horizon_days=60,
        decay_days=30,
        established_articles=16,
        weigh_evidence=True,
    )
    max_terms: Annotated[int, Meta(ge=4, le=1024)] = 40
    reprint_threshold: Threshold = 0.8
    text_dates: bool = True


class Retention(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """When things close and are forgotten. These may change between runs."""

    hold_articles: Count = 100_000
    hold_seconds: Count = 3600
    sweep_articles: Count = 2000
    max_event_articles: Count = 2000
    max_event_days: Days = 60
    max_topic_events: Count = 1000
    max_topic_days: Days = 365
    remember_days: Days = 30
    max_remembered_articles: Count = 500_000
    max_held_articles: Annotated[int, Meta(ge=1, le=2_000_000)] = 2_000_000
    max_streams: Count = 1000


PROFILES = {
    "news": Method(),
    "paper": Method(
        profile="paper",
        events=Levels(thresholds=(0.42,), measure="window", horizon_days=60),
        topics=Levels(thresholds=(0.5,), measure="weighted", horizon_days=60, representative="mean"),
    ),
}
