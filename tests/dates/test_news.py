"""Model-written news sentences, all published on Wednesday 15 May 2024.

Only the days are compared: the other tests pin where a mention starts and ends.
"""

from pathlib import Path

import pytest

from newsloom.dates.vocabulary import languages
from tests.dates.marked import WEDNESDAY, lines, mentions, unmarked


@pytest.mark.parametrize("language", languages())
def test_each_sentence_gives_its_days(language):
    block = (Path(__file__).parent / "news" / f"{language}.txt").read_text("utf-8")
    sentences = [unmarked(line) for line in lines(block) if line and not line.startswith("#")]
    texts = [text for text, _ in sentences]
    found = dict(zip(texts, mentions(language, texts, [WEDNESDAY] * len(texts)), strict=True))
    assert texts
    for text, expected in sentences:
        assert [days for _, *days in found[text]] == [days for _, *days in expected], text
