import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsloom.text.tokens import Tokeniser


def cut(*texts):
    tokeniser = Tokeniser()
    tokens = tokeniser.tokenise(texts)
    return [tokeniser.words[word] for word in tokens.word]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The U.S. rose 3.5%, to 1,200.", "The|U.S|.|rose|3.5|%|,|to|1,200|."),
        ("at 14:30 on 5/6/2024\nl'heure", "at|14:30|on|5/6/2024|\n|l|'|heure"),
        ("5-7 svibnja, Čačak.Novi", "5|-|7|svibnja|,|Čačak|.|Novi"),
        ("东京地震。雨 G7峰会", "东京|京地|地震|。|雨|G7|峰会"),
        ("no\u00a0break 🙂 हिन्दी", "no|break|🙂|हिन्दी"),
    ],
)
def test_tokens(text, expected):
    assert cut(text) == expected.split("|")


def test_numbers_stay_the_same_as_the_vocabulary_grows():
    words = [f"w{number}" for number in range(20_000)]
    assert cut(" ".join(words), " ".join(words)) == words + words


@given(st.lists(st.text() | st.text("ab.1,东 "), max_size=4))
def test_each_token_is_found_at_its_offset_and_texts_do_not_run_together(texts):
    tokeniser = Tokeniser()
    tokens = tokeniser.tokenise(texts)
    found = [tokeniser.words[word] for word in tokens.word]
    assert all(
        tokens.utf8.startswith(word.encode(), start) for word, start in zip(found, tokens.start, strict=True)
    )
    assert found == [word for text in texts for word in cut(text)]
