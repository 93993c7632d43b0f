import numpy as np

from newsloom.term_kinds import LIKELY_NAME, NAME, NUMBER, PLAIN_WORD
from newsloom.text.lexicon import Lexicon
from newsloom.text.terms import count_terms
from newsloom.text.tokens import Tokeniser


def read(*texts, language="en"):
    tokeniser, lexicon = Tokeniser(), Lexicon(language, lemmas=False)
    tokens = tokeniser.tokenise(texts)
    lexicon.learn(tokeniser.words)
    counts = count_terms(tokens, lexicon, plain=False)
    keys = counts.vocabulary["key"][counts.uses["spelled"]].tolist()
    return dict(zip(map(lexicon.names.get, keys), counts.uses, strict=True)), counts


def kinds(*texts, language="en"):
    return {term: use["kind"] for term, use in read(*texts, language=language)[0].items()}


def test_a_capital_marks_a_name_only_where_other_words_have_none():
    assert kinds("Norvex Plans Fire Drill", "Workers met Green at the drill on 14 floors.") == {
        "norvex": LIKELY_NAME,
        "plan": PLAIN_WORD,
        "fire": PLAIN_WORD,
        "drill": PLAIN_WORD,
        "worker": PLAIN_WORD,
        "met": PLAIN_WORD,
        "green": NAME,
        "14": NUMBER,
        "floor": PLAIN_WORD,
    }


def test_german_nouns_are_not_names():
    assert NAME not in kinds("", "Gestern brannte das Haus neben der Schule.", language="de").values()


def test_spellings_of_one_number_are_one_term():
    assert list(kinds("", "1,200 1.200 1200 3,5 3.5")) == ["1200", "3.5"]


def test_a_sentence_has_one_hash_wherever_it_stands_and_however_it_is_punctuated():
    footer = "Readers can download our weekly podcast."
    _, counts = read("", f"Storm floods harbour road.\n{footer}", "", footer.upper().replace(".", "!"))
    first, second = np.split(counts.passages, counts.passage_bounds[1:-1])
    assert first[-1] == second[-1] != first[-2]


def test_a_long_run_of_combining_marks_is_no_term():
    assert list(kinds("", "a" + "\u0301\u0316" * 400_000 + " harbour")) == ["harbour"]
