import pytest

from newsloom.readers.markup import to_text
from tests.readers.helpers import read


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<p>One  <b>bo</b>ld\nword.</p><p>Two</p>", "One bold word.\nTwo"),
        ("One<br>Two<BR/>Three", "One\nTwo\nThree"),
        ("<ul><li>One<li>Two", "One\nTwo"),
        ("One <i>lead</i>.\n\nTwo.", "One lead.\nTwo."),
        ("<table><tr><td>One</td><td>Two</td></tr></table>", "One Two"),
        ("<script>var a = '<p>';</script><style>p {}</style><!-- note -->One", "One"),
        ("<img src='x.jpg' align=\"left\" /> One < two & three", "One < two & three"),
        ("<html><head><title>Site</title></head><body><nav>Menu</nav>One</body></html>", "One"),
        ("<p>Use &lt;b&gt;bold&lt;/b&gt;</p>", "Use <b>bold</b>"),
        ("&lt;p&gt;One&lt;/p&gt;&lt;p&gt;Two&lt;/p&gt;", "One\nTwo"),
        ("AT&amp;T&#8217;s caf&eacute; &amp;amp; bar", "AT&T’s café & bar"),
        pytest.param("<div>" * 20_000 + "One", "One", id="deep"),
    ],
)
def test_html_becomes_text(markup, expected):
    assert read(text=markup).text == expected


@pytest.mark.parametrize(
    "text",
    [
        "S&P 500 and AT&T; R&D rose",
        "a<b and c>d, so x < 3 <3",
        "Acme Corp <ACME.N> and Barnes <B> and Phillips <P> merge",
        "Write to <desk@ledger.example>; see /?a=1&copy=2&notice",
        "  Spaces   and\n\nlines stay.\n",
    ],
)
def test_plain_text_stays_as_it_is(text):
    assert read(text=text).text == text


def test_a_title_is_one_line():
    assert read(title="<h1>Ferry<br>strike&nbsp;ends</h1>").title == "Ferry strike ends"


def test_a_record_can_say_that_it_is_plain():
    assert read(title="<b>x</b> &amp;", plain_text=True).title == "<b>x</b> &amp;"


@pytest.mark.parametrize(
    "ending",
    ["<script>x", "<!-- x", "<plaintext>", '<a href="', '<meta charset="windows-1251">', "<div>" * 300],
    ids=["script", "comment", "plaintext", "attribute", "charset", "depth"],
)
def test_one_articles_unfinished_markup_does_not_reach_the_next(ending):
    to_text(f"<p>Earlier</p>{ending}")
    assert to_text("<p>Trajekt se nasukao</p><p>kod Lošinja</p>") == "Trajekt se nasukao\nkod Lošinja"
