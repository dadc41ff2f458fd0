"""Keep a data source from running ahead of its query."""

import time
import weakref
from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa

from sail_pdf.core.isolation.runs import shared_run
from sail_pdf.core.isolation.workers import Row

QUEUE_BATCHES = 16  # how many batches Sail queues for each partition of a source
QUEUE_BYTES = 16e6  # how far a partition may run ahead of the query
PATIENCE_SECONDS = 60  # a query that lets go of no batch for so long is collecting them, as a join does


def paced(rows: Iterable[Row], schema: pa.Schema) -> Iterator[pa.RecordBatch]:
    """Batches, as small as may be without ever filling Sail's queue.

    Sail waits for room in its queue while holding the GIL, so a Python UDF downstream could never make room. It
    does not say how full the queue is, but a batch whose memory has been freed has left it, as have all before.
    """
    sent: list[tuple[weakref.ref[np.ndarray], int]] = []

    def tracked(rows: list[Row]) -> pa.RecordBatch:
        memory = np.frombuffer(pa.RecordBatch.from_pylist(rows, schema).serialize(), np.uint8)
        sent.append((weakref.ref(memory), memory.size))
        return pa.ipc.read_record_batch(pa.py_buffer(memory), schema)

    def queued() -> int:
        del sent[: max((index for index, (memory, _) in enumerate(sent, 1) if memory() is None), default=0)]
        return len(sent)

    held: list[Row] = []
    last_sent, waited_out = 0.0, None
    for row in rows:
        held.append(row)
        # Batches grow as the queue fills, and two places stay free: for the empty batch below, and for the last.
        if time.monotonic() - last_sent < 0.05 or queued() >= QUEUE_BATCHES - 2 or len(held) < 2 ** (queued() - 2):
            continue
        yield tracked(held)
        held, last_sent = [], time.monotonic()
        if queued() and sent[0] is not waited_out and sum(size for _, size in sent) > QUEUE_BYTES:
            yield tracked([row]).slice(1)  # a step that keeps its input, such as a sort, still drops an empty batch
            deadline = time.monotonic() + PATIENCE_SECONDS
            # A UDF holds on to its last batch until the next comes.
            while queued() > 2 and not shared_run().ended and time.monotonic() < deadline:
                time.sleep(0.01)
            waited_out = sent[0] if len(sent) > 2 else None
    if held:
        yield tracked(held)
