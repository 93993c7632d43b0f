"""Tells a file's format, by its content first: names are often wrong, and a pipe has none."""

import io
import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from typing import Any

from newsloom.errors import BadInput
from newsloom.readers.json_records import json_lines, json_values, read_blank
from newsloom.readers.limits import MAX_DOCUMENT_BYTES, MAX_RECORD_BYTES, too_large
from newsloom.readers.opening import Source, prefixed
from newsloom.readers.paths import Fields

_JSON = ("json", "jsonl", "ndjson")
_XML = ("xml", "rss", "atom", "rdf", "nitf")
_TABLE = ("csv", "tsv", "tab")
_LINES_TO_SEE = 20
_OTHER_FORMATS = {
    rb"PK\x03\x04": "a ZIP archive or a workbook; unpack it, or save the sheet as CSV",
    rb"\xd0\xcf\x11\xe0": "a workbook; save the sheet as CSV",
    rb"PAR1|Obj\x01": "Parquet or Avro; export it as JSON Lines",
    rb"(?s:.{257})ustar[\0 ]": "a tar archive; unpack it and give the folder",
}


def file_records(
    source: Source, file: io.BufferedReader, fields: Fields, csv_encoding: str
) -> Iterator[tuple[int, Any]]:
    """Each record with its line, or a `BadInput` in its place. Raises one where the rest cannot be read."""
    suffix = source.suffix
    head = _through_first_line(file)
    first = head.removeprefix(BOM_UTF8).strip()
    if source.in_folder and suffix not in _JSON + _XML + _TABLE and not first.startswith(b'{"'):
        raise NotArticles
    if not first and len(head) < MAX_RECORD_BYTES:
        return iter(())
    for signature, advice in _OTHER_FORMATS.items():
        if re.match(signature, head):
            raise BadInput("file", f"this is {advice}")

    if first.startswith(b'{"') or (first.startswith((b"{", b"[")) and suffix not in _TABLE):
        if _is_json_line(first) and len(head) < MAX_RECORD_BYTES:
            return json_lines(head, file)
        return json_values(prefixed(head, file))
    if (first.startswith(b"<") and suffix not in _JSON + _TABLE) or suffix in _XML:
        from newsloom.readers.xml_records import xml_records

        document = head + file.read(MAX_DOCUMENT_BYTES)
        if len(document) > MAX_DOCUMENT_BYTES:
            raise too_large("the XML file", MAX_DOCUMENT_BYTES)
        return xml_records(document, fields)
    if suffix not in _JSON + _TABLE:
        # It may still be JSON Lines whose first line is broken.
        head += b"".join(file.readline(1 << 16) for _ in range(_LINES_TO_SEE))
    if suffix in _JSON or (suffix not in _TABLE and b'\n{"' in head):
        return json_values(prefixed(head, file))
    from newsloom.readers.tables import table_rows

    return table_rows(prefixed(head, file), fields, csv_encoding)


def _through_first_line(file: io.BufferedReader) -> bytes:
    head = file.readline(MAX_RECORD_BYTES)
    while len(head) < MAX_RECORD_BYTES and not head.removeprefix(BOM_UTF8).strip():
        more = read_blank(file) + file.readline(MAX_RECORD_BYTES)
        if not more:
            break
        head += more
    return head


def _is_json_line(line: bytes) -> bool:
    """A whole object, or a stray list; not the start of an indented object or of an array of articles."""
    is_whole = line.startswith(b"{") and line.endswith(b"}")
    return (is_whole or re.match(rb"\[\s*[^\s{]", line) is not None) and b"\r" not in line


class NotArticles(Exception):
    """A file that only lies in a folder beside the articles, such as a README or a picture."""
