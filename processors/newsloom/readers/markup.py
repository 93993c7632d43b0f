"""Turns HTML into text, and leaves text that only looks a little like it alone."""

import html
import re
from html.entities import html5
from typing import Any

from newsloom.errors import BadInput
from newsloom.readers.limits import MAX_MARKUP_TAGS

# NITF's are among these, as its bodies pass through here too.
_BLOCK_NAMES = (
    "address|article|aside|block|blockquote|body|bq|br|caption|center|dd|details|div|dl|dt|figcaption|figure|"
    "footer|form|h1|h2|h3|h4|h5|h6|header|hl1|hl2|hr|html|li|main|media|ol|p|pre|section|summary|table|tr|ul"
)
_HIDDEN_NAMES = "button|iframe|nav|noscript|script|select|style|svg|template|textarea|title"
_INLINE_NAMES = (
    "a|abbr|audio|b|big|cite|code|del|em|embed|font|head|i|img|input|ins|label|link|mark|meta|object|picture|"
    "q|s|small|source|span|strike|strong|sub|sup|tbody|td|th|thead|time|u|video"
)
_BLOCKS, _HIDDEN = frozenset(_BLOCK_NAMES.split("|")), frozenset(_HIDDEN_NAMES.split("|"))
_CELLS = ("td", "th")

# A lone <B> or <IBM.N> is a ticker and "a<b" is arithmetic. HTML has an end tag, an attribute or a break.
_NAME = f"(?:{_BLOCK_NAMES}|{_HIDDEN_NAMES}|{_INLINE_NAMES})"
_TAG = (
    rf"<(?:(?i:/{_NAME}\s*>|{_NAME}\s++(?:[\w-]++\s++){{0,3}}[\w:-]++=[^<>]*+>|[bh]r\s*+/?>|!doctype html)"
    r"|(?:p|li|ul|ol|div|h[1-6]|em|strong)\s*+/?>|!--[^<>]*-->)"
)
_ENTITY = re.compile(r"&(?:amp;)*(#\d{1,7};|#[xX][0-9a-fA-F]{1,6};|[a-zA-Z]\w{1,31};)")
_TERMINAL_CODE = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\ufeff]")
_BLANK_LINE = re.compile(r"\n\r?\n")
# Making a parser costs as much as reading an article with it.
_idle_parsers: list[Any] = []


def may_have_markup(text: str) -> bool:
    return "<" in text or "&" in text or "\x1b" in text


def to_text(text: str) -> str:
    """HTML as text, a paragraph a line. In plain text, only whole entities such as `&amp;` change."""
    if "\x1b" in text:
        text = _TERMINAL_CODE.sub("", text)
    if _is_html(text):
        return _unescaped(_rendered(text))
    if ";" not in text:
        return text
    unescaped = _unescaped(text)
    # Feeds often escape their HTML once too often.
    if unescaped != text and _is_html(unescaped):
        return _rendered(unescaped)
    return unescaped


def one_line(text: str) -> str:
    """Without control characters, and with single plain spaces."""
    if text.isprintable() and "  " not in text:
        return text.strip()
    return " ".join(_CONTROL.sub(" ", text).split())


def _is_html(text: str) -> bool:
    return "<" in text and re.search(_TAG, text) is not None


def _unescaped(text: str) -> str:
    # html.unescape alone would also change "&copy=1" and "&notice".
    return _ENTITY.sub(_character, text)


def _character(entity: re.Match[str]) -> str:
    name = entity[1]
    if name[0] == "#" or name in html5:
        return html.unescape(f"&{name}")
    return f"&{name}"


def _rendered(markup: str) -> str:
    from lxml import etree

    if markup.count("<") > MAX_MARKUP_TAGS:
        raise BadInput("size", f"the HTML has over {MAX_MARKUP_TAGS:,} tags")
    try:
        parser = _idle_parsers.pop()
    except IndexError:
        parser = etree.HTMLParser(target=_Lines(), huge_tree=True, no_network=True)
    parser.feed(markup)
    text = str(parser.close())
    _idle_parsers.append(parser)
    return text


class _Lines:
    """Collects a parser's text. No tree is built, so nesting costs nothing."""

    def __init__(self) -> None:
        self._lines: list[list[str]] = [[]]
        self._hidden = 0

    def start(self, tag: str, _attributes: object) -> None:
        self._hidden += tag in _HIDDEN
        self._separate(tag)

    def end(self, tag: str) -> None:
        self._hidden -= tag in _HIDDEN
        self._separate(tag)

    def data(self, text: str) -> None:
        if not self._hidden:
            self._lines[-1].append(text)

    def close(self) -> str:
        # Lightly marked-up text keeps its paragraphs as blank lines.
        paragraphs = _BLANK_LINE.split("\n\n".join(map("".join, self._lines)))
        self._lines, self._hidden = [[]], 0
        return "\n".join([" ".join(words) for words in map(str.split, paragraphs) if words])

    def _separate(self, tag: str) -> None:
        if tag in _BLOCKS:
            self._lines.append([])
        elif tag in _CELLS:
            self._lines[-1].append(" ")
