import json
import math
import shutil

import numpy as np
import onnx
import onnxruntime
import pyarrow.parquet as pq
import pytest
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from sail_pdf import Error
from sail_pdf.core.process import process_state
from sail_pdf.embedding.models.embedding import DEFAULT_MODEL, Model, choose_model, embed
from sail_pdf.embedding.models.reranker import RERANKER, load_reranker
from sail_pdf.search.demo import DEMO_DOCUMENTS
from support import SEARCH, run_script, save

MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def file_of(model, name):
    return model.files.need(name)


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


def plain_logit(weights, pair):
    """BERT in floating point, straight from its paper."""

    def dense(values, name):
        return values @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def normalised(values, name):
        values = (values - values.mean(1, keepdims=True)) / np.sqrt(values.var(1, keepdims=True) + 1e-12)
        return values * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    rows = {"word": pair.ids, "position": range(len(pair)), "token_type": pair.type_ids}
    state = normalised(
        sum(weights[f"bert.embeddings.{k}_embeddings.weight"][v] for k, v in rows.items()), "bert.embeddings"
    )
    for layer in (f"bert.encoder.layer.{number}" for number in range(6)):
        query, key, value = (
            dense(state, f"{layer}.attention.self.{name}").reshape(-1, 12, 32) for name in ("query", "key", "value")
        )
        attention = np.exp(np.einsum("ihd,jhd->hij", query, key).astype(float) / math.sqrt(32))
        mixed = np.einsum("hij,jhd->ihd", attention / attention.sum(2, keepdims=True), value).reshape(-1, 384)
        state = normalised(state + dense(mixed, f"{layer}.attention.output.dense"), f"{layer}.attention.output")
        wide = dense(state, f"{layer}.intermediate.dense")
        wide *= (1 + np.vectorize(math.erf)(wide / math.sqrt(2))) / 2
        state = normalised(state + dense(wide, f"{layer}.output.dense"), f"{layer}.output")
    return dense(np.tanh(dense(state[0], "bert.pooler.dense")), "classifier").item()


def test_the_reranker_agrees_with_plain_arithmetic():
    reranker, weights = load_reranker(), load_file(RERANKER.need("model.safetensors"))
    question, texts = "When is a double payment refunded?", [pages[1][:300] for pages in DEMO_DOCUMENTS.values()]
    expected = [plain_logit(weights, reranker.tokenizer.encode(question, text)) for text in texts]
    assert max(expected) > 3 and min(expected) < -9
    assert reranker.scores(question, texts) == pytest.approx(expected, abs=0.5)


@pytest.mark.parametrize(
    ("text", "is_english"),
    [
        ("What does a return ticket cost?", True),
        ("ferry timetable", True),
        ("Myelin sheaths regulate oligodendrocyte differentiation in the cortex", True),
        ("Wann ist die Miete fällig?", False),
        ("Quel est le prix du billet ?", False),
        ("Nebenkostenabrechnung", False),
        ("Сколько стоит билет?", False),
        ("請求書", False),
    ],
)
def test_only_english_is_reranked(text, is_english):
    assert load_reranker().understands(text) == is_english


def test_a_german_question_finds_an_english_page_and_offline_too(tmp_path, cli, ask, pages_table):
    pages, index = pages_table(tmp_path / "pages", DEMO_DOCUMENTS), tmp_path / "index"
    cli("index", pages, "--index", index, "--model", MULTILINGUAL)
    assert json.loads((index / "index.json").read_text())["model"]["tokens"] == 128
    hits = ask(index, question := "Wie viele Urlaubstage habe ich im Jahr?")
    assert (hits[0]["file"], hits[0]["page"]) == ("onboarding-guide.pdf", 2)
    assert hits == ask(index, question, "--no-rerank")
    run_script(SEARCH, "index", pages, "--index", tmp_path / "b", "--model", MULTILINGUAL, env={"HF_HUB_OFFLINE": "1"})


@pytest.fixture
def own_model(tmp_path, model):
    """A folder with the default model, to which a test adds settings."""

    def with_settings(**files):
        for name, content in files.items():
            name = "1_Pooling/config" if name == "pooling" else name
            save(tmp_path / "model" / f"{name}.json", json.dumps(content).encode())
        return tmp_path / "model"

    save(tmp_path / "model" / "model.onnx", file_of(model, model.weights).read_bytes())
    shutil.copy(file_of(model, "tokenizer.json"), tmp_path / "model")
    return with_settings


def test_a_models_own_pooling_prefixes_and_length_are_kept(tmp_path, own_model, cli, ask, pages_table, model):
    folder = own_model(
        pooling={"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False},
        config_sentence_transformers={"prompts": {"query": "ask: ", "document": "text: "}},
        sentence_bert_config={"max_seq_length": 48},
    )
    pages = pages_table(tmp_path / "pages", {"/a.pdf": ["The cat sleeps.", "The tide turns. " * 40]})
    cli("index", pages, "--index", tmp_path / "index", "--model", folder)
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()

    def first_token(text):
        ids = np.array([tokenizer.encode(text).ids])
        inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        vector = onnxruntime.InferenceSession(folder / "model.onnx").run(None, inputs)[0][0, 0]
        return vector / np.linalg.norm(vector)

    vectors = stored_vectors(tmp_path / "index")
    assert max(len(tokenizer.encode(f"text: {text}")) for text in vectors) in range(36, 49)
    own_model(pooling={"pooling_mode_mean_tokens": True})  # the index keeps the way in which it was made
    cli("index", pages, "--index", tmp_path / "index", "--model", folder)
    score = ask(tmp_path / "index", "cat", "--mode", "vector")[0]["score"]
    assert score == pytest.approx(first_token("ask: cat") @ first_token("text: The cat sleeps."), abs=1e-4)


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"pooling": {"pooling_mode_lasttoken": True}}, "lasttoken"),
        ({"modules": [{"type": "sentence_transformers.models.Dense", "path": "2_Dense"}]}, "Dense"),
    ],
)
def test_a_model_that_we_would_run_wrongly_is_refused(own_model, files, reason):
    with pytest.raises(Error, match=reason):
        choose_model(str(own_model(**files)))


def test_onnx_with_external_data(own_model, model):
    graph = onnx.load(file := own_model() / "model.onnx")
    onnx.save(graph, file, save_as_external_data=True, location="model.onnx_data")
    assert file.stat().st_size < 2e6
    assert embed("The cat sleeps.", choose_model(str(file.parent))) @ embed("The cat sleeps.", model) > 0.9999
