"""JSON as payloads, lines, arrays and indented objects. One broken record costs only itself."""

import io
import json
import re
from codecs import BOM_UTF8, getincrementaldecoder
from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import Any

import msgspec

from newsloom.errors import BadInput
from newsloom.readers.limits import MAX_DOCUMENT_BYTES, MAX_RECORD_BYTES, too_large

_decode = msgspec.json.Decoder().decode
# Slower, but it takes what Python and JavaScript really write: NaN, half an emoji, a raw tab in a string.
_LENIENT = json.JSONDecoder(strict=False, parse_constant=lambda _name: None)
_BETWEEN_VALUES = re.compile(r"[\s,\ufeff]*")
_UNDECODED = re.compile("[\udc80-\udcff]")
# Objects run together where files without a last line end were concatenated.
_JOINED = re.compile(rb"\}\s*(?:\xef\xbb\xbf)?\{")
_CHUNK = 1 << 20


def decode_json(data: bytes) -> Any:
    """Raises `BadInput`."""
    try:
        return _decode(data)
    except (msgspec.MsgspecError, ValueError, RecursionError):
        pass
    try:
        return _LENIENT.decode(data.decode("utf-8-sig").rstrip().removesuffix(","))
    except (ValueError, RecursionError) as error:
        raise _explained(error) from None


def json_lines(head: bytes, file: io.BufferedReader) -> Iterator[tuple[int, Any]]:
    """A value a line. `head` is the whole lines already read from `file`."""
    read_line = partial(file.readline, MAX_RECORD_BYTES)
    number, head_lines = 0, head.count(b"\n")
    for line in chain(io.BytesIO(head), iter(read_line, b"")):
        number += 1
        if len(line) == MAX_RECORD_BYTES and not line.endswith(b"\n"):
            yield number, too_large("the line", MAX_RECORD_BYTES)
            while (line := read_line()) and not line.endswith(b"\n"):
                pass
        elif line.isspace():
            if number % 64 == 0 and number > head_lines:
                number += read_blank(file).count(b"\n")
        else:
            try:
                record = decode_json(line)
            except BadInput as error:
                if not line.removeprefix(BOM_UTF8).strip():
                    continue
                record = error
                if _JOINED.search(line):
                    joined = [value for _, value in json_values(io.BufferedReader(io.BytesIO(line)))]
                    record = error if any(isinstance(value, BadInput) for value in joined) else joined
            yield number, record


def read_blank(file: io.BufferedReader) -> bytes:
    """The white space that comes next, as far as it is buffered: a long run of it goes in few calls."""
    ahead = file.peek()
    return file.read(len(ahead) - len(ahead.lstrip()))


def json_values(file: io.BufferedReader) -> Iterator[tuple[int, Any]]:
    """The values of a file however it is indented, with the outer arrays opened, in bounded memory."""
    text = _Window(file)
    in_array = False
    while first := text.next_value():
        line = text.line
        if first == ("]" if in_array else "["):
            in_array = not in_array
            text.advance(text.at + 1)
            continue
        try:
            yield line, text.decode()
        except BadInput as error:
            if lost := text.skip_record():
                error = BadInput(error.cause, f"{error.message}; {lost}")
            yield line, error
            in_array = in_array and not text.at_end()
    if text.fault:
        yield text.line, text.fault
    elif in_array:
        yield text.line, BadInput("syntax", "the JSON array has no closing ]; is the file cut short?")


class _Window:
    """The part of a file around the value being read."""

    def __init__(self, file: io.BufferedReader) -> None:
        # Bad bytes become surrogates, so that only the record that holds them is refused.
        self._decoder = io.IncrementalNewlineDecoder(getincrementaldecoder("utf-8")("surrogateescape"), True)
        self._file = file
        self.fault: BadInput | None = None
        self._text = ""
        self._indent = ""
        self.at = 0
        self.line = 1

    def at_end(self) -> bool:
        return self.at == len(self._text) and not self._extend(_CHUNK)

    def advance(self, to: int) -> None:
        self.line += self._text.count("\n", self.at, to)
        self.at = to

    def next_value(self) -> str:
        """Moves to the next value or bracket and returns its first character; "" at the end."""
        while not self.at_end():
            gap = _BETWEEN_VALUES.match(self._text, self.at)
            assert gap
            self.advance(gap.end())
            if "\n" in gap[0]:
                self._indent = gap[0].rpartition("\n")[2][:100]
            if self.at < len(self._text):
                return self._text[self.at]
        return ""

    def decode(self) -> Any:
        while True:
            try:
                value, end = _LENIENT.raw_decode(self._text, self.at)
            except json.JSONDecodeError as error:
                held = len(self._text) - self.at
                if error.msg.startswith("Unterminated") or len(self._text) - error.pos < 16:
                    if held >= MAX_DOCUMENT_BYTES:
                        raise too_large("the JSON object", MAX_DOCUMENT_BYTES) from None
                    if self._extend(min(max(3 * held, _CHUNK), MAX_DOCUMENT_BYTES - held)):
                        continue
                line = self.line + self._text.count("\n", self.at, error.pos)
                raise _explained(error, line if line > self.line else None) from None
            except (ValueError, RecursionError) as error:
                raise _explained(error) from None
            if not self._text.isascii() and _UNDECODED.search(self._text, self.at, end):
                raise _not_utf8()
            self.advance(end)
            return value

    def skip_record(self) -> str:
        """Moves to the next object that starts a line at this one's depth; says what that passes over."""
        first_line, starts = self.line, re.compile(rf"\n(?:{re.escape(self._indent)}\{{|(?=\]))")
        if not self._indent:
            starts = re.compile(r"\n(?=[^\s}\]\"]|\]\s*$)")
        while not (found := starts.search(self._text, self.at)):
            self.advance(max(self.at, len(self._text) - 128))
            if not self._extend(_CHUNK):
                self.advance(len(self._text))
                return "nothing after it could be read" if self.line != first_line + 1 else ""
        self.advance(found.start())
        return f"lines {first_line} to {self.line} were skipped" if self.line > first_line else ""

    def _extend(self, count: int) -> bool:
        parts: list[bytes] = []
        try:
            while count > 0 and not self.fault and (part := self._file.read1(_CHUNK)):
                parts.append(part)
                count -= len(part)
        except BadInput as error:  # what came before the damage is still good
            self.fault = error
        more = self._decoder.decode(b"".join(parts), count > 0)
        if more:
            self._text, self.at = self._text[self.at :] + more, 0
        return bool(more)


def _not_utf8() -> BadInput:
    return BadInput("encoding", "this is not UTF-8, as JSON must be")


def _explained(error: Exception, line: int | None = None) -> BadInput:
    if isinstance(error, UnicodeDecodeError):
        return _not_utf8()
    if isinstance(error, RecursionError):
        return BadInput("size", "the JSON is nested too deeply")
    if not isinstance(error, json.JSONDecodeError):
        return BadInput("size", "the JSON has a number with too many digits")
    if _UNDECODED.match(error.doc, error.pos):
        return _not_utf8()
    place = f"line {line}, column {error.colno}" if line else f"column {error.colno}"
    near = error.doc[max(error.pos - 15, error.pos - error.colno + 1) : error.pos + 15].partition("\n")[0]
    problem = error.msg.removesuffix(" at")
    return BadInput("syntax", f"broken JSON: {problem[0].lower()}{problem[1:]} at {place}, near {near!r}")
