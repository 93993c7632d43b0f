from datetime import date

import msgspec
import pytest

from newsloom.dates import vocabulary
from newsloom.dates.vocabulary import languages, parse_vocabulary, vocabulary_for
from newsloom.text.tokens import Tokeniser
from tests.dates.marked import check

DUTCH = """
weekdays = ["maandag", "dinsdag", "woensdag", "donderdag", "vrijdag", "zaterdag", "zondag"]
months = ["januari", "februari", "maart", "april", "mei"]
relative = { -1 = "gisteren(|avond)" }
counts = { 3 = "drie" }
units = { day = "dag(|en)" }
offset_after = { past = "geleden" }
tense = { future = "zal" }
words = { to = "tot" }
"""


def test_one_file_adds_a_language(monkeypatch):
    monkeypatch.setitem(vocabulary._sources(), "nl", DUTCH)
    check("nl", "[Gisterenavond=05-14] of [drie dagen geleden=05-12].")
    check("nl", "Hij zal [maandag=05-20] komen, van [5 tot 7 mei=05-05..05-07].")
    check("nl", "Op [3 maart=2021-03-03].", date(2021, 3, 1))


def test_a_misspelt_key_is_named():
    with pytest.raises(msgspec.ValidationError, match="weekday"):
        parse_vocabulary("weekday = []")
    with pytest.raises(KeyError, match="BETWEN"):
        parse_vocabulary('words = { betwen = "tussen" }')


@pytest.mark.parametrize("language", languages())
def test_every_entry_is_cut_as_the_tokeniser_cuts_it(language):
    """Otherwise it could never match."""
    pieces = sorted({piece for entry in vocabulary_for(language).entries for piece in entry})
    tokeniser = Tokeniser()
    assert [tokeniser.words[word] for word in tokeniser.tokenise(pieces).word] == pieces
