"""CSV and TSV as spreadsheets save them: any common separator, with notes above the header."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterator
from typing import Any

from newsloom.errors import BadInput
from newsloom.readers.limits import MAX_RECORD_BYTES, quoted, too_large
from newsloom.readers.paths import Fields

_SEPARATORS = ",\t;|"
_HEADER_WITHIN = 30
_CONTENT = {"title", "text", "summary"}
_NULLS = frozenset(("", "NA", "N/A", "#N/A", "NaN", "nan", "NULL", "null", "None", "\\N"))
_UNDECODED = re.compile("[\udc80-\udcff]")
_WHOLE_NUMBER = re.compile(r"\d+\.0")
_ROUNDED_NUMBER = re.compile(r"\d(?:[.,]\d+)?E\+\d\d")


def table_rows(file: io.BufferedReader, fields: Fields, encoding: str) -> Iterator[tuple[int, Any]]:
    """Each row by its columns' names, with its first line. Raises `BadInput` if there is no header."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_BYTES))
    lines = _Lines(io.TextIOWrapper(file, encoding, errors="surrogateescape"))
    try:
        if found := _find_header(lines, fields):
            yield from _Table(lines, *found, fields)
    except UnicodeError:
        raise _not_decodable() from None


def _find_header(lines: "_Lines", fields: Fields) -> tuple[list[str], str] | None:
    """Of the first lines and the usual separators, the pair that names the most fields."""
    top = lines.take(_HEADER_WITHIN)
    if not "".join(top).strip():
        return None
    best, found = (0, 0), None
    widest = dict.fromkeys(_SEPARATORS, 0)
    for index, line in enumerate(top):
        for separator in _SEPARATORS:
            cells = next(csv.reader([line[: 1 << 16]], delimiter=separator, skipinitialspace=True), [])
            names = [cell.strip() for cell in cells]
            named, width = fields.named(names), sum(map(bool, names))
            # Under a row as wide as itself, a lone "Article" is a value and not a column's name.
            is_header = named & _CONTENT and (len(named) > 1 or width > widest[separator])
            if is_header and (len(named), width) > best:
                best, found = (len(named), width), (index, names, separator)
            widest[separator] = max(widest[separator], width)
    if found is None:
        if _UNDECODED.search(top[0]):
            raise _not_decodable()
        raise BadInput(
            "file",
            "this is not JSON or XML, and no row names a title or text column "
            f"(the first is {quoted(top[0].strip())}); add a header, or set fields.title or fields.text",
        )
    lines.put_back(top[found[0] + 1 :])
    return found[1:]


class _Table:
    def __init__(self, lines: "_Lines", header: list[str], separator: str, fields: Fields) -> None:
        self._lines, self._header, self._separator = lines, header, separator
        named = [fields.named([name]) for name in header]
        self._id_columns = [name for name, found in zip(header, named, strict=True) if "id" in found]
        # People leave off empty cells at the end of a row, but a row without these is broken.
        needed = _CONTENT | {"id", "published_at"}
        self._least_cells = max(index for index, found in enumerate(named) if found & needed) + 1

    def __iter__(self) -> Iterator[tuple[int, Any]]:
        lines = self._lines
        rows = csv.reader(lines, delimiter=self._separator, skipinitialspace=True, strict=True)
        while True:
            number = lines.start_row()
            try:
                try:
                    cells = next(rows, None)
                except csv.Error:
                    cells = self._unquoted_row()
                if cells is None:
                    return
                cells = [cell.strip() for cell in cells]
                if any(cells) and cells != self._header:
                    yield number, self._record(cells)
            except _RowFault as fault:
                yield number, fault.args[0]

    def _unquoted_row(self) -> list[str]:
        """Where quotes do not pair up they are text, as in a TSV headline that starts with one."""
        first, lost = self._lines.keep_first_line()
        cells = first.split(self._separator)
        if lost or len(cells) != len(self._header):
            more = f", in the {lost + 1} lines from here" if lost else ""
            raise _RowFault(BadInput("syntax", f'a quote (") is not closed or not doubled{more}'))
        return cells

    def _record(self, cells: list[str]) -> dict[str, str] | BadInput:
        width = len(self._header)
        if len(cells) < self._least_cells or any(cells[width:]):
            return BadInput(
                "syntax",
                f"the row has {len(cells)} cells and the header {width}; "
                f"a cell with {self._separator!r} or a line break needs quotes",
            )
        record: dict[str, str] = {}
        for name, cell in zip(self._header, cells, strict=False):
            if not cell.isascii() and _UNDECODED.search(cell):
                return _not_decodable()
            if cell not in _NULLS:
                record.setdefault(name, cell)
        for name in self._id_columns:
            if _WHOLE_NUMBER.fullmatch(cell := record.get(name, "")):
                record[name] = cell.removesuffix(".0")
            elif _ROUNDED_NUMBER.fullmatch(cell):
                return BadInput(
                    "id", f"id {quoted(cell)} was rounded by a spreadsheet; format the column as text"
                )
        return record


class _RowFault(Exception):
    """Carries the `BadInput` of one row, which unlike one from the file does not end the reading."""


class _Lines:
    """Numbered lines that can be read again, since a stray quote makes `csv` swallow those after it."""

    def __init__(self, file: io.TextIOWrapper) -> None:
        self._file = file
        self._again: deque[str] = deque()
        self._row: list[str] = []
        self._row_size = 0
        self._number = 0
        self._reread_until = 0

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        line = self._again.popleft() if self._again else self._file.readline(MAX_RECORD_BYTES)
        if not line:
            raise StopIteration
        self._number += 1
        self._row.append(line)
        self._row_size += len(line)
        if self._row_size >= MAX_RECORD_BYTES:
            if len(self._row) > 1:
                raise csv.Error("a quote that never closes")
            while line and not line.endswith("\n"):
                line = self._file.readline(MAX_RECORD_BYTES)
            raise _RowFault(too_large("the row", MAX_RECORD_BYTES))
        return line

    def take(self, count: int) -> list[str]:
        """The first lines, or fewer if one is too long to be a row."""
        lines: list[str] = []
        while len(lines) < count and sum(map(len, lines)) < MAX_RECORD_BYTES:
            if not (line := self._file.readline(MAX_RECORD_BYTES)):
                break
            lines.append(line)
        self._number += len(lines)
        return lines

    def start_row(self) -> int:
        self._row, self._row_size = [], 0
        return self._number + 1

    def put_back(self, lines: list[str]) -> None:
        self._again.extendleft(reversed(lines))
        self._number -= len(lines)

    def keep_first_line(self) -> tuple[str, int]:
        """Puts back the row's other lines. A second time, it counts them lost, so that time stays linear."""
        first, *others = self._row
        if self._number - len(others) < self._reread_until:
            return first, len(others)
        self._reread_until = self._number
        self.put_back(others)
        return first, 0


def _not_decodable() -> BadInput:
    return BadInput(
        "encoding",
        "the text is not in the expected encoding; save it as UTF-8, or set csv_encoding (cp1252, utf-16, …)",
    )
