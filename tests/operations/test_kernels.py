"""The image's build step leaves a worker nothing to compile."""

import sys

from numba.core.dispatcher import Dispatcher

from deploy.compile_kernels import compile_kernels
from newsloom.engine.engine import Engine
from newsloom.engine.envelope import decode_input, encode_input
from newsloom.engine.rows import StoredRows
from newsloom.engine.steps import Tick
from newsloom.extraction import Extractor
from newsloom.readers import Reader
from newsloom.settings import load_settings
from tests.operations.files import ROOT, check
from tests.streaming.feed import START, invented_articles

ODD_RECORDS = [
    {"id": "hr", "title": "Trajekt se jučer nasukao kod Splita, 3. ožujka", "language": "hr"},
    {"id": "zh", "title": "渡轮昨天搁浅", "language": "zh"},
    {"id": "wordless", "title": "?", "language": "de"},
    {"id": "a0-1400", "status": "retracted"},
    {"id": "a0-1401", "title": "Ferry refloated last Monday", "language": "en"},
]


def loaded_kernels():
    modules = [module for name, module in sys.modules.items() if name.startswith("newsloom.")]
    kernels = {
        value for module in modules for value in vars(module).values() if isinstance(value, Dispatcher)
    }
    # An inlined helper has no cache, so a call from Python would compile it in every process.
    assert not [kernel for kernel in kernels if kernel.signatures and not kernel.stats.cache_path]
    return {f"{kernel.__name__}{signature}" for kernel in kernels for signature in kernel.signatures}


def print_missed_kernels():
    compile_kernels()
    ready = loaded_kernels()
    assert ready
    feed = list(invented_articles(1500, minutes_apart=200))
    batches = [
        feed[:1],
        *(feed[at : at + 300] for at in range(1, 1500, 300)),
        *([each] for each in ODD_RECORDS),
    ]
    for profile in ("news", "paper"):
        settings = load_settings(
            {"profile": profile, "hold_articles": 100, "sweep_articles": 100}, environment={}
        )
        reader, extractor = Reader(settings.input), Extractor(settings.method)
        rows = {}
        for number, batch in enumerate(batches):
            engine = Engine(settings.method, settings.retention, rows=StoredRows(rows.items()), durable=True)
            items = [reader.record(record, received=START.replace(year=2021)) for record in batch]
            for work in (decode_input(encode_input(extractor.extract(items))), Tick(at=number * 10**9)):
                rows = {key: row for key, row in (rows | engine.step(work).rows).items() if row is not None}
    print(*sorted(loaded_kernels() - ready), sep="\n", end="")


def test_another_feed_needs_no_further_kernel():
    # In this process, other tests may have loaded anything.
    code = "from tests.operations.test_kernels import print_missed_kernels; print_missed_kernels()"
    assert check(sys.executable, "-c", code, cwd=ROOT) == ""
