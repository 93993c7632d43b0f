import pytest

from newsloom.text.headlines import bare_headline

HEADLINE = "Dam cracks force villagers out"


@pytest.mark.parametrize(
    "layout",
    [
        "{} - The Evening Star",
        "{} | Star TV 5 - Tarnwick, Velmora",
        "{} — news.example",
        "{} - kestrel courier",
        "The Kestrel Courier: {}",
        "CORRECTED-UPDATE 2-{}",
        "Breaking: {} [VIDEO]",
    ],
)
def test_decorations_go(layout):
    assert bare_headline(layout.format(HEADLINE), "www.kestrelcourier.example") == HEADLINE


@pytest.mark.parametrize(
    "title",
    [
        "Velmora dam: villagers told to leave",
        "Dam cracks force villagers out - and more rain is coming",
        "Rovers - Northgate United",
        "Dam Cracks Overnight - Thousands Flee Three Villages",
        "Live-streamed trial draws millions",
        "Update to tax law delayed",
        "[VIDEO]",
        "",
    ],
)
def test_the_story_stays(title):
    assert bare_headline(title, "www.kestrelcourier.example") == title
