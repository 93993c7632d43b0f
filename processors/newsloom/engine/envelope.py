"""A batch of featurised input, as it travels from an extractor to an engine."""

import msgspec
from msgspec import Struct

from newsloom.engine.steps import Tick
from newsloom.errors import StateError

ENVELOPE_FORMAT = 1


class Entry(Struct, tag=0, array_like=True, gc=False):
    """One version of an article. Times are epoch milliseconds."""

    id: str
    stream: str | None
    language: str
    row: int  # its place in its language's `Features`
    title: str
    url: str | None
    source: str | None
    published_at: int
    date_assumed: bool
    updated_at: int | None
    metadata: bytes | None  # JSON
    digest: int  # equal for a resent version
    fingerprint: int  # equal for copies of one text; 0 for a text that has no copies
    origin: str


class Withdrawal(Struct, tag=1, array_like=True, gc=False):
    id: str
    stream: str | None
    at: int


class Features(Struct, array_like=True, gc=False):
    """The bytes of arrays that describe all the articles of one language in an envelope."""

    moments: bytes  # int64
    lags: bytes  # int32
    sources: bytes  # uint32
    use_bounds: bytes  # int64; these six are a `TermCounts`
    uses: bytes
    vocabulary: bytes
    spellings: bytes
    passage_bounds: bytes  # int64
    passages: bytes  # uint32
    time_bounds: bytes  # int64
    times: bytes  # TIME


class Envelope(Struct, tag="envelope", array_like=True):
    entries: list[Entry | Withdrawal]
    features: dict[str, Features]


_decoder: msgspec.msgpack.Decoder[Envelope | Tick] = msgspec.msgpack.Decoder(Envelope | Tick)


def encode_input(step_input: Envelope | Tick) -> bytes:
    return bytes([ENVELOPE_FORMAT]) + msgspec.msgpack.encode(step_input)


def decode_input(data: bytes) -> Envelope | Tick:
    if data[:1] != bytes([ENVELOPE_FORMAT]):
        raise StateError(
            f"a record of the features topic is not in envelope format {ENVELOPE_FORMAT}: "
            "upgrade the cluster workers before the extractors, and let nothing else write to that topic"
        )
    try:
        return _decoder.decode(memoryview(data)[1:])
    except msgspec.DecodeError as error:
        raise StateError(
            f"a record of the features topic is not an envelope ({error}): let nothing else write there"
        ) from None
