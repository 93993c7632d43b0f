"""Where feeds keep each field: the only place that knows any vendor's names.

The first path with a value wins. `paths` explains the notation; `publishedAt` and `Published At`
are both `published_at`.
"""

FIELD_PATHS = {
    # Lists of articles, and wrappers around one.
    "records": """
        articles articles.results posts items entries results response.results response.docs hits.hits
        stories news documents records data value payload _source article
    """,
    "id": """
        id guid uuid uri article_id story_id doc_id document_id _id about head.docdata.doc-id.id-string
    """,
    "title": """
        title headline headlines[role=main] headlines heading web_title article_title news_title
        content_meta.headline item_meta.title body.body_head.hedline.hl1 head.title dc:title
    """,
    "text": """
        text body.body_content body[] body_text maintext full_text full_content article_body[] article_text[]
        content:encoded content_text content_html content[] body_html body_xhtml bodies[role=main] bodies
        paragraphs[] fields.body_text fields.body raw_text article story
        content_set.inline_xml.nitf.body.body_content content_set.inline_xml.html.body
        content_set.inline_xml content_set.inline_data
    """,
    # Stands in for a text that is absent or cut short.
    "summary": """
        description summary abstract excerpt snippet lead lead_paragraph teaser short_description
        description_text description_html descriptions meta_description dc:description
        body.body_head.abstract content_meta.description
    """,
    "published_at": """
        published_at published pub_date publish_date published_date publication_date date_published
        date_publish published_on published_time publish_time published_utc web_publication_date
        date_time_pub date_gmt date_time iso_date date dc:date issued first_created content_created
        item_meta.first_created content_meta.content_created head.pubdata.date_publication
        head.docdata.date_issue.norm body.body_head.dateline.story_date.norm
        seen_date created_at created timestamp
    """,
    "updated_at": """
        updated_at updated modified modified_at date_modified date_modify date_updated last_modified
        version_created item_meta.version_created
    """,
    "language": """
        language language.code language.name lang language_code in_language meta_lang dc:language
        content_meta.language.tag baselang
    """,
    "url": """
        url link[rel=alternate].href link[rel=].href link web_url article_url canonical_url canonical_link
        permalink [fingerprint].source
    """,
    "source": """
        source_domain [fingerprint].hostname source source.name source.title source.domain source.uri
        publisher publisher.name source_id publication outlet domain hostname site site_name thread.site
        item_meta.provider.literal item_meta.provider.name item_meta.provider.qcode
        body.body_head.distributor head.docdata.doc_copyright.holder copyright_holder
    """,
    "stream": "stream",
    "status": "pub_status status item_meta.pub_status.qcode head.docdata.management-status",
    "metadata": "metadata",
    "plain_text": "plain_text",
    "date_assumed": "date_assumed",
}

# Where an object stands for one value, as in {"role": "main", "value": "…"}, the value is under one of these.
VALUE_KEYS = ("value", "rendered", "main", "#text", "$date", "$oid", "string", "long")

# The XML elements that hold one article.
RECORD_ELEMENTS = ("item", "entry", "newsItem", "packageItem", "nitf", "article", "record", "row")

RETRACTED_STATUSES = frozenset(
    ("retracted", "retract", "canceled", "cancelled", "withheld", "withdrawn", "killed", "deleted")
)
