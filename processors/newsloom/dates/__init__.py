"""Time expressions: finding them in tokens, and filtering them into each article's time entities."""

from newsloom.dates.entities import TimeEntities, time_entities
from newsloom.dates.finder import DateFinder, Mentions

__all__ = ["DateFinder", "Mentions", "TimeEntities", "time_entities"]
