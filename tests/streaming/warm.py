"""Imported once by the process that workers are forked from."""

import newsloom.streaming.worker  # noqa: F401
from newsloom.engine.engine import Engine
from newsloom.engine.rows import StoredRows
from newsloom.engine.steps import Tick
from newsloom.extraction import Extractor
from newsloom.readers import Reader
from newsloom.settings import Settings
from tests.streaming.feed import START, invented_articles

_settings = Settings()
_reader = Reader(_settings.input)
_articles = [_reader.record(each, received=START.replace(year=2021)) for each in invented_articles(200)]
_engine = Engine(_settings.method, _settings.retention, durable=True)
_rows = _engine.step(Extractor(_settings.method).extract(_articles)).rows | _engine.step(Tick()).rows
_rows = {key: value for key, value in _rows.items() if value is not None}
Engine(_settings.method, _settings.retention, rows=StoredRows(_rows.items()), durable=True).step(
    Tick(end_of_input=True)
)
