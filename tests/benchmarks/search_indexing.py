"""CPU time of indexing a BEIR collection, beside the plain method on the same documents.

    uv run tests/benchmarks/search_indexing.py BEIR_FOLDER [--every N] [--earlier MAIN_PY]

The plain method also runs in a mapInArrow on Sail: the fp32 model, on chunks of 60 words that overlap by 15, padded to
128 tokens, in batches of 32. It builds no keyword index. Start-up counts for both.
"""

import argparse
import json
import os
import sys
import tempfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from measure import measure

SEARCH = Path(__file__).parents[2] / "multimodal" / "pdf-search" / "main.py"


def write_pages_table(beir, folder, every=1):
    """One document is one page, and its path ends in its id."""
    documents = [json.loads(line) for line in (beir / "corpus.jsonl").read_bytes().splitlines()][::every]
    rows = [{"path": f"/beir/{doc['_id']}", "page": 1, "text": f"{doc['title']}\n{doc['text']}"} for doc in documents]
    folder.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.Table.from_pylist(rows), folder / "corpus.parquet")
    return len(rows)


def index_plainly(pages, out, weights, tokenizer_file, workers):
    import numpy as np
    import onnxruntime
    from pysail.spark import SparkConnectServer
    from pyspark.sql import SparkSession
    from tokenizers import Tokenizer

    def udf(batches):
        tokenizer = Tokenizer.from_file(tokenizer_file)
        tokenizer.enable_truncation(128)
        tokenizer.enable_padding(length=128)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        session = onnxruntime.InferenceSession(weights, options)
        for batch in batches:
            texts = [text.split() for text in batch["text"].to_pylist()]
            chunks = [" ".join(words[at : at + 60]) for words in texts for at in range(0, max(len(words) - 15, 1), 45)]
            for some in (chunks[at : at + 32] for at in range(0, len(chunks), 32)):
                encoded = [tokenizer.encode(chunk) for chunk in some]
                ids, mask = np.array([e.ids for e in encoded]), np.array([e.attention_mask for e in encoded])
                tokens = session.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": ids * 0})[0]
                sums = (tokens * mask[..., None].astype(np.float32)).sum(axis=1)
                vectors = list(sums / np.linalg.norm(sums, axis=1, keepdims=True))
                yield pa.record_batch({"text": some, "embedding": pa.array(vectors, pa.list_(pa.float32()))})

    server = SparkConnectServer("127.0.0.1", 0)
    server.start()
    spark = SparkSession.builder.remote("sc://{}:{}".format(*server.listening_address)).create()
    frame = spark.read.parquet(pages).repartition(int(workers))
    frame.mapInArrow(udf, "text string, embedding array<float>").write.parquet(out)
    os._exit(0)


def main():
    from sail_pdf.core.process import usable_cores
    from sail_pdf.embedding.models.embedding import DEFAULT_MODEL, choose_model

    parser = argparse.ArgumentParser()
    parser.add_argument("beir", type=Path)
    parser.add_argument("--every", type=int, default=1, help="take every Nth document")
    parser.add_argument("--earlier", type=Path, help="an earlier release's main.py, to take the plain method's place")
    options = parser.parse_args()
    model, workers = choose_model(DEFAULT_MODEL), usable_cores()
    files = [model.files.need(file) for file in ("onnx/model.onnx", "tokenizer.json")]
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        print(f"{write_pages_table(options.beir, folder / 'pages', options.every):,} documents")
        ours = measure(sys.executable, SEARCH, "index", folder / "pages", "--index", folder / "index")
        if options.earlier:
            peer_name, peer_table = "earlier", "earlier/chunks"
            peer = measure(sys.executable, options.earlier, "index", folder / "pages", "--index", folder / "earlier")
        else:
            peer_name = peer_table = "plain"
            peer = measure(sys.executable, __file__, "--plain", folder / "pages", folder / "plain", *files, workers)
        for name, cost, table in (("pdf-search", ours, "index/chunks"), (peer_name, peer, peer_table)):
            chunks = pq.read_table(folder / table).num_rows
            print(f"{name}: {cost.cpu:.1f} CPU s, {cost.wall:.1f} s, {cost.megabytes:.0f} MB, {chunks:,} chunks")
    print(f"CPU ratio: {ours.cpu / peer.cpu:.3f}")


if __name__ == "__main__":
    index_plainly(*sys.argv[2:]) if sys.argv[1:2] == ["--plain"] else main()
