"""Finds the articles in XML: RSS, Atom, NITF and NewsML-G2. Nothing is ever fetched or expanded."""

import html
import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from functools import partial
from html.entities import html5
from typing import Any

from feedparser.encodings import convert_to_utf8
from lxml import etree

from newsloom.errors import BadInput
from newsloom.readers import urls
from newsloom.readers.fields import RECORD_ELEMENTS
from newsloom.readers.paths import Element, Fields, Repeats, look_up

# Names in these are used bare, whatever their prefix. Others keep it, as in `media:title`.
_BARE = re.compile(
    r"w3\.org/(2005/Atom|1999/xhtml|1999/02/22-rdf|XML/)|purl\.org/(rss/1\.0/$|atom)|iptc\.org/std/"
)
_PREFIXES = {"http://purl.org/dc/elements/1.1/": "dc", "http://purl.org/rss/1.0/modules/content/": "content"}
_FEEDS = ("rss", "feed", "RDF")
_NOT_TEXT = ("picture", "graphic", "video", "audio", "composite")
# Feeds are full of bare ampersands and HTML's entities. Escaped, they reach the HTML reader as written.
_LOOSE_AMPERSAND = re.compile(
    rb"(<!--.*?(?:-->|\Z)|<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!(?:amp|lt|gt|quot|apos);)", re.S
)
_CONTROLS_TO_SPACES = bytes(byte if byte >= 32 or byte in b"\t\n\r" else 32 for byte in range(256))
_CHARACTER_REFERENCE = re.compile(r"&#(?:\d{1,7}|[xX][0-9a-fA-F]{1,6});")
_DECLARED_ENTITY = re.compile(rb"<!ENTITY\s+([^%\s]\S{0,40})")


def xml_records(document: bytes, fields: Fields) -> Iterator[tuple[int, Any]]:
    """Each article's element and line. Raises `BadInput`, after the articles that precede the fault."""
    utf8 = _in_utf8(document)
    # Lines were only added or dropped at the very start.
    shift = document.count(b"\n") - utf8.count(b"\n")
    elements, root, fault = _parse(utf8, shift)
    if not elements and not fault and _name(root.tag) not in _FEEDS:
        fault = BadInput("empty", f"the XML has no article: no element is named {', '.join(RECORD_ELEMENTS)}")
    # A wire's message may hold a story, its pictures and the package that lists them.
    texts = [element for element in elements if _item_class(element) not in _NOT_TEXT]
    feed_fields: dict[Any, dict[str, Any]] = {}
    for element in texts or elements:
        parent = element.getparent()
        if parent not in feed_fields:
            feed_fields[parent] = _feed_fields(parent)
        yield max(element.sourceline + shift, 1), _record(element, feed_fields[parent], fields)
    if fault:
        raise fault


def _in_utf8(document: bytes) -> bytes:
    document = document.removeprefix(BOM_UTF8).lstrip()
    if document.startswith(b"<?"):
        # feedparser's time is cubic in the length of the first line, and quadratic with Punycode.
        first, end, rest = document.partition(b"?>")
        if len(first) > 500 or re.search(rb"(?i)punycode|idna", first):
            raise BadInput("syntax", "the XML declaration is broken")
        document = b"".join((first, end, b"\n", rest))
    try:
        return bytes(convert_to_utf8({}, document, {}))
    except ValueError:
        raise BadInput("encoding", "the XML is not in the encoding that it declares") from None


def _parse(utf8: bytes, shift: int) -> tuple[list[Any], Any, BadInput | None]:
    """The outermost article elements that are complete, the root, and what stopped the parser."""
    for name in _DECLARED_ENTITY.findall(_LOOSE_AMPERSAND.sub(b"", utf8) if b"<!ENTITY" in utf8 else b""):
        if f"{name.decode(errors='replace')};" not in html5:
            raise BadInput("syntax", "the XML declares entities of its own, which are never loaded")
    mended = _LOOSE_AMPERSAND.sub(lambda found: found[1] or b"&amp;", utf8).translate(_CONTROLS_TO_SPACES)
    tags = [f"{{*}}{name}" for name in RECORD_ELEMENTS]
    parser = etree.XMLPullParser(
        ("end",),
        tag=tags,
        resolve_entities=False,
        load_dtd=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
    )
    root, fault = None, None
    try:
        for start in range(0, len(mended), 1 << 20):
            parser.feed(mended[start : start + (1 << 20)])
        root = parser.close()
    except etree.XMLSyntaxError as error:
        problem = re.sub(r" line \d+|, column \d+", "", " ".join(error.msg.split())).rstrip(",")[:200]
        fault = BadInput("syntax", f"broken XML at line {error.lineno + shift}: {problem}")
    # After a fault the parser ends whatever is open, so only what has something after it is whole.
    ended = (element for _, element in parser.read_events())
    complete = (element for element in ended if not fault or element.tail or element.getnext() is not None)
    return [element for element in complete if next(element.iterancestors(tags), None) is None], root, fault


def _name(qualified: str, prefix: str | None = None) -> str:
    """An element's or attribute's name as field paths spell it."""
    space, _, local = qualified.removeprefix("{").rpartition("}")
    if not space or _BARE.search(space):
        return local
    prefix = _PREFIXES.get(space, prefix)
    return f"{prefix}:{local}" if prefix else local


def _item_class(element: Any) -> str:
    found = element.find("{*}itemMeta/{*}itemClass")
    return "" if found is None else str(found.get("qcode", "")).rpartition(":")[2]


def _feed_fields(parent: Any) -> dict[str, Any]:
    """What a feed says once for all its articles."""
    if parent is None:
        return {}
    channel = next(parent.iterchildren("{*}channel"), parent)
    tags = (
        element.get("{http://www.w3.org/XML/1998/namespace}lang")
        for element in (parent, *parent.iterancestors())
    )
    return {
        "language": channel.findtext("{*}language") or next(filter(None, tags), None),
        "source": _character_references(channel.findtext("{*}title") or ""),
    }


def _record(element: Any, feed: dict[str, Any], fields: Fields) -> "_Element":
    record = _Element(element)
    values = fields.pick(record, ("id", "url", "source", "language"))
    if "language" not in values and feed.get("language"):
        record["language"] = Repeats([feed["language"]])
    if not values.keys() & {"source", "url"} and not urls.is_url(values.get("id", "")) and feed.get("source"):
        record["source"] = Repeats([feed["source"]])
    guid = look_up(record, "guid")
    if guid and guid.isdigit() and (host := urls.host(values.get("url", ""))):
        # Many sites number their items from 1, and one site's article must not replace another's.
        record["guid"] = Repeats([f"{host}/{guid}"])
    return record


def _character_references(text: str) -> str:
    """Finishes the parser's work on the references that were kept from it."""
    return _CHARACTER_REFERENCE.sub(lambda found: html.unescape(found[0]), text) if "&" in text else text


class _Element(Element):
    def __init__(self, element: Any) -> None:
        self.content = partial(_content, element)
        self.has_children = len(element) > 0
        for child in element.iterchildren(etree.Element):
            self.setdefault(_name(child.tag, child.prefix), Repeats()).append(_Element(child))
        for name, value in element.items():
            self.setdefault(_name(name), Repeats()).append(_character_references(value))


def _content(element: Any) -> str:
    return _as_html(element, "div") if len(element) else _character_references(element.text or "").strip()


def _as_html(element: Any, tag: str) -> str:
    parts = [html.escape(element.text or "")]
    for child in element.iterchildren(etree.Element):
        parts += (_as_html(child, child.tag.rpartition("}")[2]), html.escape(child.tail or ""))
    return f"<{tag}>{''.join(parts)}</{tag}>"
