"""The annotation page, in a real browser."""

from contextlib import ExitStack, closing

import pytest
from playwright.sync_api import expect

from newsloom.evaluation.gold.annotation import Annotation
from newsloom.evaluation.gold.decisions import Decisions
from newsloom.evaluation.gold.workbench import Workbench
from newsloom.web import PageServer
from tests.evaluation.corpora import article, corpus_of, news

FERRY, BAKERY, INQUIRY = [0, 2, 4], [1, 5], [6, 7]


@pytest.fixture
def servers():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def start(page, servers, tmp_path):
    """Starts a server on the one decisions file, opens its page, and returns its annotation."""

    def start(records=None, threshold=0):
        servers.close()
        decisions = servers.enter_context(closing(Decisions(tmp_path / "decisions", create=True)))
        annotation = Annotation(corpus_of(tmp_path, records or news()), decisions)
        server = PageServer(Workbench(annotation, threshold).routes())
        page.goto(servers.enter_context(server.in_background()))
        press(page)
        return annotation

    return start


def press(page, *keys):
    """Types without waiting in between, as a quick annotator does."""
    for key in keys:
        page.keyboard.press(key)
    expect(page.locator("body")).to_have_attribute("aria-busy", "false")


def test_a_whole_corpus_from_the_keyboard(page, start):
    annotation = start()
    expect(page.locator("#current h2")).to_have_text("Ferry Marigold runs aground on Skerry Reef")
    expect(page.locator("#candidate mark").first).to_be_visible()
    press(page, "y", "y", "Shift+Enter", "Space", "Shift+Enter", "Enter", "y", "Enter", "Enter")
    assert [annotation.group("events", each) for each in (0, 1, 3, 6)] == [FERRY, BAKERY, [3], INQUIRY]
    expect(page.locator("#reviewed")).to_have_text("8 of 8 reviewed")
    expect(page.get_by_role("status")).to_contain_text("Everything is reviewed")

    press(page, "2")
    expect(page.get_by_role("option")).to_have_count(3)
    press(page, "/", *"marigold", "Enter", "Space", "Shift+Enter")
    assert annotation.group("topics", 0) == sorted(FERRY + INQUIRY)
    expect(page.locator("#reviewed")).to_have_text("5 of 8 reviewed")


def test_undo_goes_back_to_the_decision_even_after_a_restart(page, start):
    start()
    press(page, "Space", "Enter")
    annotation = start()
    expect(page.locator("#position")).to_have_value("2")
    press(page, "u")
    expect(page.locator("#position")).to_have_value("1")
    expect(page.get_by_role("option", selected=True)).to_have_count(1)
    press(page, "Control+z")
    assert annotation.label("events", 0) is None
    press(page, "r")
    assert len(annotation.group("events", 0)) == 2


def test_search_finds_what_the_threshold_hides_and_typing_decides_nothing(page, start):
    annotation = start(threshold=0.2)
    rows = page.get_by_role("option")
    expect(rows).to_have_count(2)
    press(page, "/", *"duric sacrifice", "Enter")
    expect(rows.locator(".headline")).to_have_text(["Đurić takes chess crown"])
    assert annotation.decisions.length == 0
    press(page, "Space", "Escape")
    expect(rows).to_have_count(2)
    expect(page.get_by_label("Search")).to_have_value("")
    press(page, "e")
    expect(rows.locator(".headline")).to_have_text(["Đurić takes chess crown"])
    press(page, "Space", "Escape", "t", "0", "Enter")
    expect(rows).to_have_count(7)
    assert annotation.group("events", 0) == [0]


def test_the_mouse_the_help_and_going_to_an_article(page, start):
    annotation = start()
    press(page, "g", "7", "Enter")
    page.locator(".tick").first.click()
    page.get_by_role("button", name="Done, next").click()
    press(page, "?", "y")
    expect(page.get_by_role("dialog")).to_contain_text("Undo, even after a restart")
    press(page, "Escape", "h")
    expect(page.locator("#position")).to_have_value("7")
    assert (annotation.group("events", 6), annotation.decisions.length) == (INQUIRY, 2)


def test_a_long_list_grows_and_a_held_key_decides_once(page, start):
    annotation = start([article(str(n), f"Ferry report {n}") for n in range(50)])
    expect(page.get_by_role("option")).to_have_count(40)
    press(page, *"j" * 41)
    expect(page.locator("li.cursor .headline")).to_have_text("Ferry report 42")
    expect(page.locator("li.cursor")).to_be_in_viewport()
    for _ in range(3):
        page.keyboard.down("y")
    press(page)
    assert annotation.group("events", 0) == [0, 42]


def test_scrolling_to_the_end_lists_more_and_leaves_the_cursor(page, start):
    start([article(str(n), f"Ferry report {n}") for n in range(50)])
    page.locator("#list-end").scroll_into_view_if_needed()
    expect(page.get_by_role("option")).to_have_count(49)
    expect(page.locator("li.cursor .headline")).to_have_text("Ferry report 1")
    expect(page.locator("#row-39")).to_be_in_viewport()


def test_markup_in_articles_stays_text(page, start):
    markup = '<img src="x" onerror="document.title = 1"><script>document.title = 1</script> reef'
    start([article(each, markup, text=markup, source="<b>wire</b>", plain_text=True) for each in "ab"])
    for place in ("#current h2", "#current .text", "#candidate h2", "#candidate .text", "li .headline"):
        expect(page.locator(place)).to_have_text(markup)
    expect(page.locator("li .facts")).to_contain_text("<b>wire</b>")
    expect(page.locator("main img, main script, main b")).to_have_count(0)


def test_a_decision_that_was_not_saved_is_not_shown_as_made(page, start, servers):
    start()
    servers.close()
    press(page, "Space")
    expect(page.get_by_role("alert")).to_contain_text("Not done: the server does not answer")
    expect(page.get_by_role("option", selected=True)).to_have_count(0)
