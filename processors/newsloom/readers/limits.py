"""Why input is turned away, and how much of it is too much. The limits on single fields are in `articles`."""

from newsloom.errors import BadInput

# Every `BadInput.cause`. They are a metric's label values, so the set stays small.
CAUSES = ("syntax", "encoding", "type", "empty", "id", "date", "size", "file")

MAX_ARTICLE_CHARACTERS = 1_000_000
MAX_MARKUP_TAGS = 50_000
MAX_METADATA_DEPTH = 16
# One line, row or payload. Escapes, markup and unused fields make a record larger than its article.
MAX_RECORD_BYTES = 16 << 20
# What has to be held whole: an XML file, or one JSON object that lists many articles.
MAX_DOCUMENT_BYTES = 256 << 20
# How many times its size a compressed file may grow, once it is past `MAX_DOCUMENT_BYTES`.
MAX_EXPANSION = 500


def too_large(what: str, limit: int) -> BadInput:
    return BadInput("size", f"{what} is over the limit of {limit >> 20} MiB")


def quoted(value: object) -> str:
    """A user's value for a message: short, and with nothing in it that a terminal would act on."""
    text = str(value)
    return repr(text if len(text) <= 60 else f"{text[:60]}…")
