"""Reads a file of messages, one JSON object a line."""

import io
from collections.abc import Iterator
from typing import TextIO

import msgspec

from newsloom.errors import BadInput, NewsloomError
from newsloom.messages import MAX_MESSAGE_BYTES, Message, decode_message, encode_message, subject
from newsloom.readers.opening import Source, opened

# Room for a message that another tool has written again with spaces and escapes.
_MAX_LINE = 16 * MAX_MESSAGE_BYTES


def read_messages(path: str) -> Iterator[Message]:
    """The messages of a file, compressed or not; "-" is standard input.

    Raises `NewsloomError`, naming the line, at the first one that is no message of the same run.
    """
    source = Source(path, size=None, in_folder=False)
    try:
        with opened(source, on_read=lambda count: None) as (content, _):
            yield from _decoded(io.TextIOWrapper(content, encoding="utf-8-sig"), source.name)
    except BadInput as error:
        raise NewsloomError(f"{source.name}: {error}") from None
    except UnicodeDecodeError:
        raise NewsloomError(f"{source.name} is not UTF-8: it is cut short, or in another encoding") from None


def _decoded(file: TextIO, name: str) -> Iterator[Message]:
    births: dict[str, int] = {}
    for number, line in enumerate(iter(lambda: file.readline(_MAX_LINE), ""), 1):
        if line.isspace():
            continue
        try:
            message = decode_message(line)
        except (msgspec.DecodeError, RecursionError) as error:
            raise NewsloomError(f"{name}, line {number}: {_fault(line, error)}") from None
        if getattr(message, "revision", None) == 1:
            # Runs number their events alike, so two in one file would fold into nonsense.
            digest = hash(encode_message(message))
            if births.setdefault(subject(message), digest) != digest:
                raise NewsloomError(
                    f"{name}, line {number}: {subject(message)} is created a second time; "
                    "the file mixes the messages of separate runs"
                )
        yield message


def _fault(line: str, error: Exception) -> str:
    if len(line) == _MAX_LINE:
        return "too long to be a message; the file must have one JSON object a line"
    if isinstance(error, msgspec.ValidationError):
        return f"not a message ({error}); `newsloom run --messages FILE` writes the file to give here"
    if "truncated" in str(error):
        return "the message is cut short; the file must be complete, with one JSON object a line"
    return str(error)
