import socket

import pytest

from newsloom.articles import Retraction
from tests.readers.helpers import outline, payload, read_file, reader, refusal

WHEN = "2024-03-05T14:30:00+01:00"
NITF = """<nitf baselang="en-US"><head><title>Slug</title>
  <docdata management-status="usable"><doc-id id-string="n1"/>
  <date.issue norm="20240305T143000+0100"/></docdata>
  </head><body><body.head><hedline><hl1>Ferry strike <em>ends</em></hl1></hedline>
  <distributor>Wire</distributor></body.head>
  <body.content><block><p>Crews of <org>P&amp;Q</org>
     return.</p><p>Fares stay.</p></block></body.content></body></nitf>"""
NEWS_ITEM = """<newsItem xmlns="http://iptc.org/std/nar/2006-10-01/" guid="{guid}" xml:lang="en-GB">
  <itemMeta><itemClass qcode="ninat:{kind}"/><provider literal="Wire"/><pubStatus qcode="stat:usable"/>
    <firstCreated>2024-03-05T14:30:00+01:00</firstCreated><link href="https://wire.example/see-also"/></itemMeta>
  <contentMeta><headline>Ferry strike ends</headline></contentMeta>
  <contentSet><inlineXML>{body}</inlineXML></contentSet></newsItem>"""
XHTML = (
    '<html xmlns="http://www.w3.org/1999/xhtml"><head><title>Slug</title></head>'
    "<body><p>Crews of P&amp;Q return.</p><p>Fares stay.</p></body></html>"
)
STORY = NEWS_ITEM.format(guid="n1", kind="text", body=XHTML)
DOCUMENTS = {
    "rss": """<rss xmlns:c="http://purl.org/rss/1.0/modules/content/" xmlns:media="http://search.yahoo.com/mrss/">
      <channel><title>Wire</title><language>en-gb</language><item>
        <media:title>A picture</media:title><media:content>Caption</media:content>
        <title>Ferry strike ends</title><guid isPermaLink="false">n1</guid><description>Short</description>
        <c:encoded><![CDATA[<p>Crews of P&Q return.</p><p>Fares stay.</p>]]></c:encoded>
        <pubDate>Tue, 05 Mar 2024 14:30:00 +0100</pubDate></item></channel></rss>""",
    "rss 1.0": """<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://purl.org/rss/1.0/"
        xmlns:d="http://purl.org/dc/elements/1.1/"><channel><title>Wire</title><d:language>en</d:language></channel>
      <item rdf:about="n1"><title>Ferry strike ends</title><d:date>2024-03-05T14:30:00+01:00</d:date>
        <description>Crews of P&amp;Q return.&lt;br&gt;Fares stay.</description></item></rdf:RDF>""",
    "atom": """<a:feed xmlns:a="http://www.w3.org/2005/Atom" xml:lang="en"><a:title>Feed</a:title><a:entry>
        <a:id>n1</a:id><a:title>Ferry strike ends</a:title><a:updated>2024-03-05T14:30:00+01:00</a:updated>
        <a:source><a:id>urn:wire</a:id><a:title>Wire</a:title></a:source>
        <a:content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml"><p>Crews of P&amp;Q return.</p>
        <p>Fares stay.</p></div></a:content></a:entry></a:feed>""",
    "nitf": NITF,
    "newsml with xhtml": STORY,
    "newsml with nitf": NEWS_ITEM.format(guid="n1", kind="text", body=NITF),
    "newsml message": "<newsMessage><itemSet>"
    + NEWS_ITEM.format(guid="p1", kind="composite", body="").replace("newsItem", "packageItem")
    + NEWS_ITEM.format(guid="p2", kind="picture", body="")
    + f"{STORY}</itemSet></newsMessage>",
}


def feed(*items, prolog=""):
    lines = "".join(f"\n<item>{item}</item>" for item in items)
    return f"{prolog}<rss><channel><language>en</language>{lines}\n</channel></rss>"


@pytest.mark.parametrize("name", DOCUMENTS)
def test_a_document_is_read_as_payload_and_as_file(name, tmp_path):
    for [article] in (payload(DOCUMENTS[name]), read_file(tmp_path / "a", DOCUMENTS[name])):
        assert (article.id, article.source, article.language, article.url) == ("n1", "Wire", "en", None)
        assert (article.title, article.text) == ("Ferry strike ends", "Crews of P&Q return.\nFares stay.")
        assert article.published_at.isoformat() == WHEN


@pytest.mark.parametrize("document", [NITF, STORY])
def test_a_cancelled_item_is_a_retraction(document):
    [item] = payload(document.replace("usable", "canceled"))
    assert (type(item), item.id) == (Retraction, "n1")


@pytest.mark.parametrize("link", ['<link href="{}"/>', '<link rel="alternate" href="{}"/>'])
def test_an_atom_entry_links_to_its_page(link):
    page = link.format("https://a.example/1?a=1&#38;b=2&amp;utm_source=x")
    [article] = payload(
        f'<entry><title>Ferry</title><link rel="self" href="https://a.example/x"/>{page}</entry>'
    )
    assert article.id == "https://a.example/1?a=1&b=2"


def test_sites_that_number_their_items_alike_stay_apart():
    items = (f"<title>A</title><guid>1</guid><link>https://{site}.example/a</link>" for site in "ab")
    assert outline(payload(feed(*items))) == ["a.example/1", "b.example/1"]


def test_the_feeds_language_is_only_a_default():
    items = payload(feed("<title>Dimite el alcalde</title>", "<title>A</title><language>de</language>"))
    assert [item.language for item in items] == ["en", "de"]


def test_users_paths_reach_into_xml(tmp_path):
    document = feed('<title>A</title><x:desk xmlns:x="urn:x" code="7"/><event>e1</event>')
    [article] = read_file(
        tmp_path / "a.xml", document, reader(fields={"stream": "x:desk.code"}), keep=["event"]
    )
    assert (article.stream, article.metadata) == ("7", {"event": "e1"})


@pytest.mark.parametrize(
    ("declared", "encoding"),
    [("UTF-8", "utf-8-sig"), ("ISO-8859-1", "latin-1"), ("UTF-16", "utf-16"), (None, "cp1252")],
)
def test_encodings(declared, encoding, tmp_path):
    prolog = f'<?xml version="1.0" encoding="{declared}"?>\n' if declared else "\n"
    [article] = read_file(tmp_path / "a.xml", feed("<title>Café</title>", prolog=prolog).encode(encoding))
    assert (article.title, article.origin[-2:]) == ("Café", ":3")


def test_the_usual_flaws_of_feeds_are_forgiven():
    item = (
        "<title>Caf&eacute;&nbsp;& bar&#8217;s\x0b end&#11;</title><link>https://a.example/?a=1&copy=2</link>"
    )
    [article] = payload(feed(item, prolog='\n <?xml version="1.0"?>'))
    assert (article.title, article.url) == ("Café & bar’s end", "https://a.example/?a=1&copy=2")


def test_a_bad_item_and_a_cut_file_cost_only_themselves(tmp_path):
    document = feed(
        *(
            f"<guid>{name}</guid>{title}"
            for name, title in zip("abcd", ["<title>A</title>", ""] * 2, strict=True)
        )
    )
    items = read_file(tmp_path / "a.xml", document[:-30])
    assert outline(items) == ["a", "3 empty", "c", "5 syntax"]
    assert refusal(payload, document[:-30]).cause == "syntax"


def test_xml_without_articles(tmp_path):
    assert read_file(tmp_path / "a.xml", feed()) == []
    assert outline(read_file(tmp_path / "a.xml", "<html><body>Not found</body></html>")) == ["1 empty"]


@pytest.mark.parametrize("declared", ["undefined", "punycode", "a\0b", 'encoding="' * 50_000], ids=range(4))
def test_a_declaration_that_cannot_be_followed_is_refused(declared):
    document = feed("<title>A</title>", prolog=f'<?xml version="1.0" encoding="{declared}"?>')
    assert refusal(payload, document).cause in ("syntax", "encoding")


def test_deep_nesting_is_refused():
    assert refusal(payload, feed("<a>" * 5000 + "</a>" * 5000)).cause == "syntax"


@pytest.mark.parametrize("declaration", ['"words"', '"&b;&b;"><!ENTITY b "ha"', 'SYSTEM "{file}"'])
def test_a_document_with_entities_of_its_own_is_refused(declaration, tmp_path):
    (private := tmp_path / "private.txt").write_text("private")
    prolog = f"<!DOCTYPE rss [<!ENTITY a {declaration.format(file=private.as_uri())}>]>"
    assert "entities" in refusal(payload, feed("<title>&a;</title>", prolog=prolog)).message


def test_nothing_that_a_document_points_to_is_loaded(tmp_path):
    (private := tmp_path / "private.txt").write_text("private")
    (dtd := tmp_path / "a.dtd").write_text('<!ENTITY a "private">')
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        for address in (f"http://127.0.0.1:{server.getsockname()[1]}/a.dtd", dtd.as_uri()):
            prolog = (
                f'<!DOCTYPE rss SYSTEM "{address}" [<!ENTITY % more SYSTEM "{address}">'
                f'<!ENTITY copy SYSTEM "{private.as_uri()}"> %more;]>'
            )
            include = f'<include xmlns="http://www.w3.org/2001/XInclude" href="{private}" parse="text"/>'
            [article] = payload(
                feed(f"<title>&copy; &a;</title><description>A{include}</description>", prolog=prolog)
            )
            assert (article.title, article.text) == ("© &a;", "A")
        with pytest.raises(BlockingIOError):
            server.accept()
