"""The report and the live page, in a real browser."""

import json
import re
from collections import Counter
from datetime import UTC, datetime

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from newsloom.cli.main import main
from newsloom.pages.board import Board
from newsloom.pages.document import live_routes
from newsloom.web import PageServer, Response
from tests.pages.story import Story, article, harbour_story

CRANE = "Crane collapses at Port Selwyn"
INQUIRY = "Inquiry opens into crane collapse"
SOIL = "Soil survey finds turmoil in Đakovo"
MUSEUM = "Récord de visitas en el museo"


@pytest.fixture
def report(tmp_path):
    def write(story, *flags):
        output = tmp_path / "report.html"
        assert main(["report", str(story.write(tmp_path / "messages.jsonl")), "-o", str(output), *flags]) == 0
        return output.as_uri()

    return write


def expect_rows(page, *titles):
    expect(page.locator(".row h3")).to_have_text(list(titles))


def expect_open(page, title):
    expect(page.locator("#detail h2")).to_have_text(title)


def test_from_a_topic_to_why_an_article_is_there(page, report):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(url := report(harbour_story()))
    expect(page.locator("#totals")).to_contain_text("7 articles · 4 events · 1 topic")
    expect_rows(page, CRANE, MUSEUM, SOIL)
    expect(page.locator(".row").first).to_contain_text(re.compile("2 events.*5 articles.*5 sources"))
    # The topic still lists e3, which e2 has since absorbed.
    expect(page.locator(".strand h4")).to_have_text([CRANE, INQUIRY])
    dots = [dot.bounding_box()["x"] for dot in page.locator(".strand .dot").all()]
    assert len(dots) == 5 and dots == sorted(dots)

    page.get_by_role("link", name="newest first").click()
    expect(page.locator(".strand h4")).to_have_text([INQUIRY, CRANE])
    page.get_by_role("link", name="largest first").click()
    expect(page.locator(".strand h4")).to_have_text([CRANE, INQUIRY])
    page.locator(".strand", has_text=CRANE).click()
    first, second, reprint = (page.locator(".article").nth(n) for n in range(3))
    expect(first).to_contain_text("Closest to Two hurt as harbour crane falls")
    expect(second).to_contain_text(re.compile(f"Closest to {CRANE}.*0.62.*harbour, crane"))
    expect(reprint).to_contain_text(f"Reprint of {CRANE}")
    second.locator(".why a").click()
    expect(first).to_have_attribute("aria-current", "true")

    page.get_by_role("link", name="Without a topic").click()
    expect_rows(page, MUSEUM, SOIL)
    page.get_by_label("Stream").select_option("es")
    expect_rows(page, MUSEUM)
    assert [request for request in requests if not request.startswith("data:")] == [url]


def test_the_bundled_example_s_page_agrees_with_its_assignments(page, tmp_path):
    messages, assignments, output = (str(tmp_path / name) for name in ("m.jsonl", "a.jsonl", "report.html"))
    assert main(["run", "--example", "--messages", messages, "--assignments", assignments]) == 0
    assert main(["report", messages, "--output", output]) == 0
    with open(assignments, encoding="utf-8") as lines:
        sizes = Counter(json.loads(line)["event_id"] for line in lines)
    [(largest, size)] = sizes.most_common(1)
    page.goto(f"file://{output}#event={largest}")
    expect(page.locator("#totals")).to_contain_text(f"{sizes.total()} articles · {len(sizes)} events")
    expect(page.locator(".article .why a")).to_have_count(size)


def test_search(page, report):
    page.goto(report(harbour_story()))
    for query, titles in [
        ("RECORD museo", [MUSEUM]),
        ("oil", []),
        ("dakovo", [SOIL]),
        ('"crane falls"', [CRANE]),
        ('"falls crane"', []),
        ("https://paper.example/b2", [INQUIRY]),
        ("(.*[\\", []),
        ("maintenance", [INQUIRY]),
    ]:
        page.get_by_role("searchbox").fill(query)
        expect_rows(page, *titles)
    expect(page.locator(".excerpt")).to_contain_text("Inspectors seize maintenance logs")
    page.get_by_role("searchbox").fill("reco")
    expect(page.locator(".row mark")).to_have_text("Réco")


def test_links_survive_merges_reloads_and_the_back_button(page, report):
    url = report(harbour_story())
    page.goto(url + "#event=e3&article=b2")
    expect_open(page, INQUIRY)
    expect(page.locator(".article[aria-current]")).to_contain_text("Inspectors seize")
    page.locator(".bars a[href]").last.click()
    page.get_by_role("link", name="Events 1").click()
    page.reload()
    expect_rows(page, INQUIRY)
    page.go_back()
    page.go_back()
    expect(page.locator(".article[aria-current]")).to_be_visible()
    page.goto(url + "#event=unknown&view=constructor&sort=__proto__&from=x&to=%")
    expect(page.locator("#detail")).to_contain_text("“unknown” is not on this page")


def test_the_keyboard_reaches_everything(page, report):
    page.goto(report(harbour_story()))
    expect_open(page, CRANE)
    for keys, title in [
        ("nn", INQUIRY),
        ("u", CRANE),
        ("3", MUSEUM),
        ("j", SOIL),
        ("k", MUSEUM),
        ("/soil\n", SOIL),
    ]:
        page.keyboard.type(keys)
        expect_open(page, title)
    expect(page.locator(".row")).to_be_focused()
    page.keyboard.press("Escape")
    expect_rows(page, MUSEUM, SOIL)
    page.keyboard.press("?")
    page.get_by_role("button", name="Close").click()
    expect(page.get_by_role("dialog")).to_be_hidden()


def test_the_lead_article_opens_in_a_tab_that_learns_nothing_of_the_page(page, report):
    with PageServer({"GET /": lambda request: Response(b"The story", "text/html")}).in_background() as url:
        story = Story()
        story.add("e", article("a", url=url))
        page.goto(report(story))
        expect_open(page, "Headline a")
        with page.context.expect_page() as opened:
            page.keyboard.press("o")
        expect(opened.value.locator("body")).to_have_text("The story")
        assert opened.value.evaluate("[opener, document.referrer]") == [None, ""]


def test_the_theme_follows_the_system_until_it_is_switched(page, report):
    page.emulate_media(color_scheme="dark")
    page.goto(report(harbour_story()))
    expect(page.locator("body")).to_have_css("background-color", "rgb(22, 24, 27)")
    page.keyboard.press("t")
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", "rgb(251, 249, 244)")


def test_a_phone_shows_one_pane_and_never_scrolls_sideways(page, report):
    story = harbour_story()
    story.add("e1", article("long", "W" * 300, hours=3, source="S" * 200, near="a1"))
    page.set_viewport_size({"width": 340, "height": 640})
    page.goto(report(story))
    expect(page.locator("#detail")).to_be_hidden()
    for link, next_link in [(".row", ".strand"), (".strand", ".article")]:
        page.locator(link).first.click()
        expect(page.locator(next_link).first).to_be_visible()
        expect(page.locator("#index")).to_be_hidden()
        assert page.evaluate("[document.body, detail].every(pane => pane.scrollWidth <= pane.clientWidth)")
    page.locator(".back").click()
    expect(page.locator("#index")).to_be_visible()


def test_text_stays_text_and_links_are_http_only(page, report):
    markup = '</script></title><b class="injected">$head &amp; <!--'
    urls = [
        "javascript:void 0",
        " JAVA\tscript:void 0",
        "data:text/html,x",
        "file:///x",
        "//paper.example",
        "x",
    ]
    story = Story()
    story.add(
        markup, *(article(f"{markup}{n}", markup, url=url, source=markup) for n, url in enumerate(urls))
    )
    story.add(markup, article("plain", url="HTTP://paper.example/a b", hours=1, near=f"{markup}0"))
    page.goto(report(story, "--title", markup))
    page.locator(".row").click()
    expect_open(page, markup)
    expect(page.locator("h1")).to_have_text(markup)
    expect(page.locator(".article")).to_have_count(7)
    expect(page.locator(".injected")).to_have_count(0)
    outward = page.locator("a[href]:not([href^='#'])")
    expect(outward).to_have_attribute("href", "http://paper.example/a%20b")
    expect(outward).to_have_attribute("rel", "noopener noreferrer")


def test_long_lists_are_drawn_as_they_are_needed(page, report):
    story = Story()
    story.add("big", *(article(f"a{n}", hours=n / 10) for n in range(500)))
    for n in range(500):
        story.add(f"e{n}", article(f"b{n}", hours=n))
    page.goto(url := report(story))
    expect(page.locator(".row")).to_have_count(30)
    expect(page.locator(".article")).to_have_count(30)
    page.locator("#list").evaluate("list => list.scrollTo(0, list.scrollHeight)")
    expect(page.locator(".row")).to_have_count(60)
    page.goto(url + "#event=big&article=a400")
    expect(page.locator(".article[aria-current]")).to_be_in_viewport()


def test_stray_dates_do_not_stretch_the_time_scale(page, report):
    story = Story()
    story.add("e", *(article(f"a{n}", hours=n) for n in range(12)))
    for year in (1, 9999):
        story.add("e", replace(article(f"y{year}"), published_at=datetime(year, 6, 1, tzinfo=UTC)))
    page.goto(report(story))
    expect(page.locator("#totals")).to_contain_text("4 Mar 2024 · 14 articles")
    expect(page.locator(".article")).to_have_count(14)


def test_a_date_without_a_time_is_that_date_west_of_greenwich(browser, report):
    story = Story()
    story.add("e", article("a", hours=-9.5))
    with browser.new_context(timezone_id="America/Los_Angeles", locale="en-GB") as context:
        page = context.new_page()
        page.goto(report(story))
        expect(page.locator(".day")).to_contain_text("4 March 2024")


def test_no_messages_make_an_empty_page(page, report):
    page.goto(report(Story()))
    expect(page.locator("#list")).to_have_text("These messages hold no events.")


def test_the_live_page_ranks_by_growth_and_outlasts_a_restart(page):
    story, board = Story(), Board()
    server = PageServer(live_routes(board, "Desk"))
    with server.in_background() as url:
        page.goto(url)
        expect(page.locator("#list")).to_contain_text("Waiting")
        story.add("large", *(article(f"l{n}", "Large but stale", hours=-300) for n in range(9)))
        story.add("slow", *(article(f"s{n}", "Slow") for n in range(2)))
        story.add("quick", *(article(f"q{n}", "Quick") for n in range(3)))
        board.apply(story.messages)
        expect_rows(page, "Quick", "Slow", "Large but stale")
        page.keyboard.press("j")
        board.apply(story.add("slow", article("s2"), article("s3")))
        expect(page.locator(".gained")).to_have_text(["+4", "+3"])
        expect(page.locator(".row").first).to_be_focused()
        board.apply(story.merge("large", "slow"))
        expect_rows(page, "Large but stale", "Quick")
        expect_open(page, "Large but stale")
    expect(page.locator("#live")).to_have_text("Reconnecting")

    board = Board()
    board.apply(Story().add("other", article("o", "After the restart")))
    with PageServer(live_routes(board, "Desk"), port=server.server_address[1]).in_background():
        expect_rows(page, "After the restart")
        page.get_by_role("button", name="Live").click()
        board.apply(Story().add("later", article("p", "While paused", hours=1)))
        page.wait_for_timeout(1300)
        expect_rows(page, "After the restart")
        page.get_by_role("button", name="Paused").click()
        expect_rows(page, "While paused", "After the restart")
