"""Loads the engine's kernels, or compiles them, while the reading process does the same with its own."""

import numpy as np

from newsloom.clustering.items import TIME
from newsloom.engine.engine import Engine
from newsloom.engine.envelope import Entry, Envelope, Features
from newsloom.settings import Settings


def rehearse(settings: Settings, narrate: bool) -> None:
    """Puts one article with no words through an engine that is then thrown away."""
    nothing, one = np.array([0, 0]).tobytes(), np.array([0, 1]).tobytes()
    features = Features(
        moments=bytes(8),
        lags=bytes(4),
        sources=bytes(4),
        use_bounds=nothing,
        uses=b"",
        vocabulary=b"",
        spellings=b"",
        passage_bounds=nothing,
        passages=b"",
        time_bounds=one,
        times=np.ones(1, TIME).tobytes(),
    )
    entry = Entry("", None, "und", 0, "", None, None, 0, False, None, None, 0, 0, "")
    Engine(settings.method, settings.retention, narrate=narrate).step(Envelope([entry], {"und": features}))
