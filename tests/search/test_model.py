import json
import shutil

import numpy as np
import onnxruntime
import pyarrow.parquet as pq
import pytest
from tokenizers import Tokenizer

from sail_pdf import Error
from sail_pdf.core.process import process_state
from sail_pdf.search.demo import DEMO_DOCUMENTS
from sail_pdf.search.models.embedding import DEFAULT_MODEL, Model, embed, model_file


def file_of(model, name):
    return model_file(model.name, model.revision, name)


def stored_vectors(index):
    return {row["text"]: np.array(row["embedding"]) for row in pq.read_table(index / "chunks").to_pylist()}


def test_vectors_agree_with_the_fp32_model_and_ignore_their_neighbours(tmp_path, cli, pages_table, model):
    cli("index", pages_table(tmp_path / "all", DEMO_DOCUMENTS), "--index", tmp_path / "index")
    vectors = stored_vectors(tmp_path / "index")

    tokenizer = Tokenizer.from_file(str(file_of(model, "tokenizer.json")))
    tokenizer.no_truncation()
    tokenizer.enable_padding()
    encoded = tokenizer.encode_batch(list(vectors))
    ids, mask = np.array([e.ids for e in encoded]), np.array([e.attention_mask for e in encoded])
    session = onnxruntime.InferenceSession(file_of(model, "onnx/model.onnx"))
    tokens = session.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": ids * 0})[0]
    reference = (tokens * mask[..., None]).sum(axis=1)
    reference /= np.linalg.norm(reference, axis=1, keepdims=True)
    ours = np.array(list(vectors.values()))
    assert len(ours) > 10
    assert np.linalg.norm(ours, axis=1) == pytest.approx(1, abs=1e-5)
    assert (ours * reference).sum(axis=1).min() > 0.98
    for text, vector in vectors.items():
        assert np.array_equal(embed(text, model), vector)


def test_an_index_keeps_to_the_model_of_a_folder(tmp_path, cli, ask, pages_table, model):
    folder, index = tmp_path / "model", tmp_path / "index"
    folder.mkdir()
    pages = pages_table(tmp_path / "pages", {"/a.pdf": ["The cat sleeps.", "Invoices are due monthly."]})
    with pytest.raises(Error, match="no ONNX weights"):
        cli("index", pages, "--index", index, "--model", folder)
    shutil.copy(file_of(model, "onnx/model.onnx"), folder / "model.onnx")
    with pytest.raises(Error, match=r"tokenizer\.json"):
        cli("index", pages, "--index", index, "--model", folder)
    assert not index.exists()

    shutil.copy(file_of(model, "tokenizer.json"), folder)
    cli("index", pages, "--index", index, "--model", folder)
    recorded = Model(**json.loads((index / "index.json").read_text())["model"])
    assert recorded.name == str(folder)
    # The int8 default would give this text a cosine of about 0.99 with its fp32 vector.
    assert ask(index, "The cat sleeps.", "--mode", "vector")[0]["score"] == pytest.approx(1, abs=1e-4)
    with pytest.raises(Error, match="use a new --index"):
        cli("index", pages, "--index", index, "--model", DEFAULT_MODEL)

    shutil.copy(file_of(model, model.weights), folder / "model.onnx")
    del process_state()[repr(recorded)]
    with pytest.raises(Error, match="no longer the one"):
        ask(index, "cat")
